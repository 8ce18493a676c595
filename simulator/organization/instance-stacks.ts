import { getLocationKey, type InstanceLocation } from '../instance-location';
import { isAssumed, ParameterValues, StackFailure, StackOutput, Template } from '../template';
import { toParameterList, toTagList } from '../views';
import { ALARM_TYPES, Alarms } from './alarms';
import { Environment, Environments, EXPORT, getNameKey, SSM_PARAMETER } from './environments';
import { SimulationOptions } from './options';
import { createResourceFailure, evaluateStack, StackContents } from './stack-contents';

const UUID_LENGTH = 36;

/** The desired configuration of an instance's stack. */
export interface StackRequest extends InstanceLocation {
  readonly stackSet: string;
  readonly stackName: string;
  readonly stackId: string;
  /** The template's text. */
  readonly template: string;
  readonly parameters: ParameterValues;
  readonly tags: Readonly<Record<string, string>>;
}

export interface InstanceStack extends StackRequest {
  readonly outputs: StackOutput[];
}

export interface EvaluatedStack extends StackRequest {
  readonly parsedTemplate: Template;
  readonly contents: StackContents;
}

interface LiveStack {
  readonly stack: EvaluatedStack;
  readonly updated: boolean;
}

/** The stacks that stack sets have deployed. A failed change throws a StackFailure and modifies nothing. */
export class InstanceStacks {
  private readonly byId = new Map<string, LiveStack>();
  /** Maps the `getNameKey()` of each export to the names of the stacks that import it. */
  private readonly importers = new Map<string, Set<string>>();

  constructor(
    private readonly environments: Environments,
    private readonly alarms: Alarms,
    private readonly partition: string,
    private readonly options: SimulationOptions,
  ) {}

  public listStacks(): InstanceStack[] {
    return [...this.byId.values()].map(({ stack: { parsedTemplate: _parsed, contents, ...request } }) => ({ ...request, outputs: contents.outputs }));
  }

  /** Derives the stack id from `stackName`, which ends in the same UUID. */
  public formatStackId(stackName: string, { account, region }: InstanceLocation): string {
    // Unlike a template literal, join creates a flat string, which uses less memory and is faster as a map key.
    return ['arn', this.partition, 'cloudformation', region, account, `stack/${stackName}/${stackName.slice(-UUID_LENGTH)}`].join(':');
  }

  public exists(stackId: string): boolean {
    return this.byId.has(stackId);
  }

  public find(stackId: string): EvaluatedStack | undefined {
    return this.byId.get(stackId)?.stack;
  }

  public describe(stackIdOrName: string, caller: InstanceLocation): Record<string, unknown> | undefined {
    const live = this.byId.get(stackIdOrName) ?? this.byId.get(this.formatStackId(stackIdOrName, caller));
    if (!live || getLocationKey(live.stack) !== getLocationKey(caller)) return undefined;
    const { stack, updated } = live;
    return {
      StackId: stack.stackId,
      StackName: stack.stackName,
      StackStatus: updated ? 'UPDATE_COMPLETE' : 'CREATE_COMPLETE',
      Parameters: toParameterList(stack.parsedTemplate, stack.parameters),
      Outputs: stack.contents.outputs,
      Tags: toTagList(stack.tags),
    };
  }

  /** Evaluates the template with the current SSM parameters and exports. */
  public evaluate(request: StackRequest, parsedTemplate: Template): EvaluatedStack {
    // Spreading the request would be several times slower.
    const { stackSet, account, region, stackName, stackId, template, parameters, tags } = request;
    const identity = { partition: this.partition, account, region, stackName, stackId };
    const contents = evaluateStack(identity, parsedTemplate, parameters, this.environments, this.options);
    return { stackSet, account, region, stackName, stackId, template, parameters, tags, parsedTemplate, contents };
  }

  /** Creates or updates the stack. */
  public put(stack: EvaluatedStack): void {
    const previous = this.byId.get(stack.stackId)?.stack;
    const environment = this.environments.getEnvironment(stack);
    this.checkNamesAreUnique(stack, environment);
    this.checkImportsExist(stack);
    if (previous) {
      this.checkExportsInUse(previous, getExports(stack));
      this.remove(stack.stackId, stack);
    }

    this.byId.set(stack.stackId, { stack, updated: previous !== undefined });
    for (const { key, type, name, value, trustPolicy } of stack.contents.namedResources) {
      this.environments.owners.set(key, stack.stackId);
      if (trustPolicy) this.environments.trustPolicies.set(key, trustPolicy);
      if (value !== undefined) environment.parameters.set(name, { value, secure: false });
      if (type in ALARM_TYPES) this.alarms.put(name, ALARM_TYPES[type], stack);
    }
    for (const [name, value] of getExports(stack)) {
      this.environments.owners.set(getNameKey(EXPORT, name, stack), stack.stackId);
      environment.exports.set(name, value);
    }
    for (const key of stack.contents.possibleNameKeys) this.environments.possibleOwners.getOrInsert(key, new Set()).add(stack.stackId);
    for (const name of stack.contents.imports) {
      this.importers.getOrInsertComputed(getNameKey(EXPORT, name, stack), () => new Set()).add(stack.stackName);
    }
  }

  /** Deletes the stack, if it exists, unless one of its exports is in use. */
  public delete(stackId: string): void {
    const live = this.byId.get(stackId);
    if (live) this.checkExportsInUse(live.stack, []);
    this.remove(stackId);
  }

  /** Deletes the stack, if it exists, even if another stack imports its exports. The alarms that `replacement` also has keep their state. */
  public remove(stackId: string, replacement?: EvaluatedStack): void {
    const stack = this.byId.get(stackId)?.stack;
    if (!stack) return;
    this.byId.delete(stackId);
    const environment = this.environments.getEnvironment(stack);
    for (const { key, type, name, retained } of stack.contents.namedResources) {
      if (retained) {
        this.environments.owners.set(key, undefined);
        continue;
      }
      this.environments.owners.delete(key);
      this.environments.trustPolicies.delete(key);
      if (type === SSM_PARAMETER) environment.parameters.delete(name);
      if (type in ALARM_TYPES && !replacement?.contents.namedResources.some((resource) => resource.key === key)) this.alarms.delete(name, stack);
    }
    for (const [name] of getExports(stack)) {
      this.environments.owners.delete(getNameKey(EXPORT, name, stack));
      environment.exports.delete(name);
    }
    for (const key of stack.contents.possibleNameKeys) this.environments.possibleOwners.get(key)!.delete(stackId);
    for (const name of stack.contents.imports) this.importers.get(getNameKey(EXPORT, name, stack))!.delete(stack.stackName);
  }

  private checkNamesAreUnique(stack: EvaluatedStack, environment: Environment): void {
    const { owners } = this.environments;
    for (const resource of stack.contents.namedResources) {
      const owner = owners.get(resource.key);
      const isInUse = resource.type === SSM_PARAMETER ? environment.parameters.has(resource.name) : owners.has(resource.key);
      if (isInUse && owner !== stack.stackId) {
        throw createResourceFailure(resource, `${resource.name} already exists${owner ? ` in stack ${owner}` : ''}`);
      }
    }
    for (const [name] of getExports(stack)) {
      const owner = owners.get(getNameKey(EXPORT, name, stack));
      if (environment.exports.has(name) && owner !== stack.stackId) {
        throw new StackFailure(`Export with name ${name} already exists in stack ${owner ?? 'of this account'}`);
      }
    }
  }

  private checkImportsExist(stack: EvaluatedStack): void {
    const missing = stack.contents.imports.find((name) => this.environments.getEnvironment(stack).getExport(name) === undefined);
    if (missing) throw new StackFailure(`No export named ${missing} found`);
  }

  private checkExportsInUse(stack: EvaluatedStack, newExports: Array<[string, string]>): void {
    for (const [name, value] of getExports(stack)) {
      const importerNames = [...this.importers.get(getNameKey(EXPORT, name, stack)) ?? []];
      const newExport = newExports.find(([other]) => other === name);
      if (importerNames.length === 0 || newExport?.[1] === value) continue;
      throw new StackFailure(`Export ${name} cannot be ${newExport ? 'updated' : 'deleted'} as it is in use by ${importerNames.join(', ')}`);
    }
  }
}

function getExports(stack: EvaluatedStack): Array<[string, string]> {
  return stack.contents.outputs.filter(({ ExportName }) => ExportName && !isAssumed(ExportName))
    .map((output) => [output.ExportName!, output.OutputValue]);
}
