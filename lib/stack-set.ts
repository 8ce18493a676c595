import { ITaggableV2, TagManager, TagType } from 'aws-cdk-lib';
import { Construct, Dependable, IConstruct } from 'constructs';
import { assertOptionKeys } from './private/model/validation/option-keys';
import { DeploymentContext } from './private/resources/deployment-context';

/** Options of `StackSet.output`, which select the stack instance. */
export interface OutputOptions {
  /** The account of the instance: an id, a name or an email address. */
  readonly account: string;

  /**
   * The region of the instance.
   *
   * @default - the stack set's region, if it has only one
   */
  readonly region?: string;

  /**
   * The name of a role in `account` that trusts the provider's role and can call `cloudformation:DescribeStacks`.
   *
   * @default - the construct's `outputRoleName`
   */
  readonly roleName?: string;
}

/** One stack set of an `OrderedStackSets`. A construct that depends on it is deployed after its whole wave has finished. */
export class StackSet extends Construct implements ITaggableV2 {
  /** @internal */
  public static _create(scope: Construct, name: string, runOrder: number, deployment: DeploymentContext): StackSet {
    // A duplicate `name` gets a unique id here, so that synth can report it together with all other errors.
    let id = `StackSet-${String(name).replace(/[^\w-]/g, '')}`;
    while (scope.node.tryFindChild(id)) id += '+';
    return new StackSet(scope, id, name, runOrder, deployment);
  }

  /** The stack set's name. */
  public readonly stackSetName: string;

  /** The `runOrder` of the stack set's wave. */
  public readonly runOrder: number;

  /** Collects the tags that `Tags.of` applies to the stack set and its stacks. */
  public readonly cdkTagManager: TagManager = new TagManager(TagType.MAP, 'AWS::CloudFormation::StackSet');

  private constructor(scope: Construct, id: string, name: string, runOrder: number, private readonly deployment: DeploymentContext) {
    super(scope, id);
    this.stackSetName = name;
    this.runOrder = runOrder;
    // This construct has no CloudFormation resource, so a dependency on it must include its wave.
    const getDependencyRoots = (): IConstruct[] => [this, ...deployment.getCompletionResources(this)];
    Dependable.implement(this, {
      get dependencyRoots(): IConstruct[] {
        return getDependencyRoots();
      },
    });
  }

  /** Returns the output `outputName` of one instance, read after this stack set's wave has finished. Later waves can use it as a parameter. */
  public output(outputName: string, options: OutputOptions): string {
    assertOptionKeys('StackSet.output', options, { account: true, region: true, roleName: true });
    return this.deployment.resolveOutput(this, outputName, options);
  }
}
