import { CfnResource, CfnWaitCondition, CfnWaitConditionHandle } from 'aws-cdk-lib';
import { Construct, IConstruct } from 'constructs';
import { addLazyDependencies, appendHashToLogicalId, LazyCustomResource } from './lazy-resources';

export interface StepResourceProps {
  readonly type: string;
  readonly waitConditionSeconds: number;
  readonly getConfigurationHash: () => string;
  readonly renderProperties: (waitHandle: string) => object;
  readonly getPredecessors: () => IConstruct[];
  /** Returns the resources whose attributes the properties use. */
  readonly getReferencedResources: () => IConstruct[];
}

/**
 * The resources with which CloudFormation waits for one step of a rollout. They are created directly in `scope`.
 *
 * A custom resource must respond within an hour, so a wait condition blocks later steps until the provider signals the end of this one.
 */
export class StepResource {
  public readonly resource: CfnResource;
  public readonly waitCondition: CfnResource;

  constructor(scope: Construct, props: StepResourceProps) {
    const handle = new CfnWaitConditionHandle(scope, 'Handle');
    this.resource = new LazyCustomResource(scope, 'Resource', props.type, () => props.renderProperties(handle.ref));
    this.waitCondition = new CfnWaitCondition(scope, 'Finished', { handle: handle.ref, timeout: String(props.waitConditionSeconds) });
    this.waitCondition.node.addDependency(this.resource);
    // A wait condition and its handle cannot be updated or reused, so every configuration change replaces both.
    [handle, this.waitCondition].forEach((resource) => appendHashToLogicalId(resource, props.getConfigurationHash));
    addLazyDependencies(this.resource, props.getPredecessors);
    // A handle expires 12 hours after its creation, so it is created only when the step has nothing else to wait for.
    addLazyDependencies(handle, () => [...props.getPredecessors(), ...props.getReferencedResources()]);
  }

  /** The resources that a successor depends on. */
  public get dependencyRoots(): IConstruct[] {
    return [this.resource, this.waitCondition];
  }
}
