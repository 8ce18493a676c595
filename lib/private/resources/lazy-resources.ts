import { CfnElement, CfnResource, Lazy, Stack } from 'aws-cdk-lib';
import { Construct, Dependable, IConstruct } from 'constructs';

/** A custom resource that calls `produceProperties` at synth, when all stack sets and tags are known. */
export class LazyCustomResource extends CfnResource {
  constructor(scope: Construct, id: string, type: string, private readonly produceProperties: () => object) {
    super(scope, id, { type });
  }

  protected get cfnProperties(): Record<string, unknown> {
    return { ...this.produceProperties() };
  }
}

/**
 * Appends `getHash()` to the logical id of `element`, so that each new hash replaces the resource.
 * In its cleanup phase CloudFormation deletes the old resource after a successful update, and the new resource after a rollback.
 */
export function appendHashToLogicalId(element: CfnElement, getHash: () => string): void {
  const stack = Stack.of(element);
  element.overrideLogicalId(Lazy.uncachedString({ produce: () => `${stack.getLogicalId(element)}${getHash()}` }));
}

/** Makes `construct` depend on the result of `getDependencies`, which the CDK calls at synth. */
export function addLazyDependencies(construct: IConstruct, getDependencies: () => IConstruct[]): void {
  const dependable = {};
  Dependable.implement(dependable, {
    get dependencyRoots(): IConstruct[] {
      return getDependencies();
    },
  });
  construct.node.addDependency(dependable);
}
