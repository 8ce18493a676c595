import { isDeepStrictEqual } from 'node:util';
import type { CloudContext } from '../context';
import type { InstanceLocation } from '../instance-location';
import { formatArn } from '../partitions';
import type { ParameterValues, StackOutput, Template } from '../template';

/** Maps each logical id to the logical ids of its direct dependencies. */
type DependencyGraph = ReadonlyMap<string, readonly string[]>;

/** A template with its parameters, ready to deploy. */
export interface StackDefinition {
  readonly text: string;
  readonly template: Template;
  readonly providedParameters: ParameterValues;
  /** `providedParameters`, with defaults applied and SSM parameters resolved. */
  readonly parameters: ParameterValues;
  readonly graph: DependencyGraph;
}

export interface Resource {
  readonly logicalId: string;
  readonly type: string;
  readonly properties: Record<string, any>;
  /** The latest definition that declared the resource. It supplies the deletion policies and the dependencies that order deletion. */
  readonly origin: StackDefinition;
  readonly status: string;
  /** Undefined if creation failed before a physical resource existed. */
  readonly physicalId?: string;
  readonly attributes?: Record<string, unknown>;
  /** If true, `Fn::GetAtt` fails for a name that is not in `attributes`. Otherwise it returns a generated value. */
  readonly attributesAreComplete?: boolean;
}

export const NESTED_STACK_TYPE = 'AWS::CloudFormation::Stack';

/** A stack that is deployed directly or as a nested stack, and not through a stack set. */
export class ParentStack implements InstanceLocation {
  public readonly account: string;
  public readonly region: string;
  public readonly id: string;
  public readonly creationTime: Date;
  /** The start of the latest update. A rollback does not change it. */
  public lastUpdatedTime?: Date;
  public status = 'REVIEW_IN_PROGRESS';
  public statusReason?: string;
  public definition?: StackDefinition;
  /** Whether the last deployment was started with rollback disabled. */
  public isRollbackDisabled = false;
  public readonly resources = new Map<string, Resource>();
  /** The old physical resources of replacements. The next cleanup phase deletes them. */
  public replacedResources: Resource[] = [];
  /** The state that a rollback restores. */
  public lastStableState?: { readonly definition: StackDefinition; readonly resources: ReadonlyMap<string, Resource> };
  /** The change set of the latest deployment, or undefined after a direct deployment. Only its `Remove` changes are modelled. */
  public changeSet?: { readonly id: string; readonly removals: Resource[] };
  public readonly failedDeletions = new WeakSet<Resource>();
  public terminationProtection = false;
  /** The mode of the latest deployment. */
  public deploymentMode: 'STANDARD' | 'EXPRESS' = 'STANDARD';
  public outputs: StackOutput[] = [];
  public imports = new Set<string>();
  public readonly nestedStacks: ParentStack[] = [];
  /** The cleanup phase of a nested stack, which waits for that of its parent. */
  public pendingCleanup?: () => Promise<void>;
  private changeSetCount = 0;

  constructor(
    private readonly context: CloudContext, public readonly name: string, location: InstanceLocation, public readonly parent?: ParentStack,
  ) {
    this.account = location.account;
    this.region = location.region;
    this.id = formatArn('cloudformation', location, `stack/${name}/${context.random.nextUuid()}`);
    this.creationTime = context.clock.date;
  }

  public get root(): ParentStack {
    return this.parent?.root ?? this;
  }

  /** Returns this stack and the stacks that are nested in it at any depth. */
  public listHierarchy(): ParentStack[] {
    return [this, ...this.nestedStacks.flatMap((nested) => nested.listHierarchy())];
  }

  /** Runs the cleanup phases of the nested stacks, and then `cleanUp`. A nested stack defers both until its parent calls this method. */
  public async runCleanupPhase(cleanUp: () => Promise<void>): Promise<void> {
    this.pendingCleanup = async () => {
      this.pendingCleanup = undefined;
      await Promise.all(this.nestedStacks.map((nested) => nested.pendingCleanup?.()));
      await cleanUp();
    };
    if (!this.parent) await this.pendingCleanup();
  }

  /** Returns true if the stack already has this template text and these parameters. */
  public isUpToDate({ text, parameters }: StackDefinition): boolean {
    return this.status.endsWith('_COMPLETE') && this.definition?.text === text && isDeepStrictEqual(this.definition.parameters, parameters);
  }

  public getResourceStatus(resource: Resource): string {
    return this.failedDeletions.has(resource) ? 'DELETE_FAILED' : resource.status;
  }

  public setStatus(status: string, reason?: string): void {
    this.status = status;
    this.statusReason = reason;
    if (status === 'UPDATE_IN_PROGRESS') this.lastUpdatedTime = this.context.clock.date;
    this.emitEvent({ logicalId: this.name, type: 'AWS::CloudFormation::Stack', physicalId: this.id }, status, reason);
  }

  public emitEvent({ logicalId, type, physicalId }: Pick<Resource, 'logicalId' | 'type' | 'physicalId'>, status: string, reason?: string): void {
    const time = this.context.clock.now;
    const stack = { stackId: this.id, stackName: this.name, parentId: this.parent?.id };
    this.context.eventLog.addStackEvent({ time, ...stack, logicalId, resourceType: type, physicalId, status, reason });
  }

  public createChangeSetId(name: string): string {
    return this.id.replace(/:stack\/.*/, `:changeSet/${name}/${this.id.split('/').at(-1)}-${++this.changeSetCount}`);
  }

  /** Generates a physical name in CloudFormation's format: stack name, `logicalId` and a random suffix. */
  public generatePhysicalName(logicalId: string): string {
    return `${this.name.slice(0, 25)}-${logicalId.slice(0, 25)}-${this.context.random.nextSuffix()}`;
  }
}
