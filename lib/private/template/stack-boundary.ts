import {
  CfnElement, DefaultTokenResolver, IResolvable, IResolveContext, IPostProcessor, Lazy, Reference, Stack, Stage, StringConcat, Tokenization,
} from 'aws-cdk-lib';
import { IConstruct } from 'constructs';
import { SynthError, throwIfAny } from '../../contract/synth-error-codes';
import { TemplateSynthesizer } from './template-synthesizer';

/** `Stack` and `CfnElement` have this method, but the typings of aws-cdk-lib omit it. */
interface Renderable {
  _toCloudFormation(): object;
}

const guardedStages = new WeakSet<Stage>();

export function renderCloudFormation(construct: Stack | CfnElement): object {
  return (construct as unknown as Renderable)._toCloudFormation();
}

/** Rejects references into and out of each `StackSetStack` in the stage of `stack`. The CDK would convert them to exports and imports. */
export function addBoundaryGuard(stack: Stack): void {
  const stage = Stage.of(stack)!;
  if (!guardedStages.has(stage)) new BoundaryGuard(stack, 'BoundaryGuard');
  guardedStages.add(stage);
}

/** Adds nothing to the template. It validates during the CDK's reference discovery, because `node.addValidation` runs after exports are created. */
class BoundaryGuard extends CfnElement {
  public _toCloudFormation(): object {
    return { Metadata: Lazy.uncachedAny({ produce: ({ preparing }) => (preparing ? this.validateStage() : undefined) }) };
  }

  private validateStage(): void {
    const stage = Stage.of(this)!;
    const constructs = stage.node.findAll().filter((construct) => construct !== this && Stage.of(construct) === stage);
    throwIfAny([
      ...constructs.filter(CfnElement.isCfnElement).flatMap(validateReferences),
      ...constructs.filter(Stack.isStack).flatMap(validateStackDependencies),
    ]);
  }
}

class ReferenceCollector extends DefaultTokenResolver {
  public readonly targets = new Set<IConstruct>();

  public resolveToken(token: IResolvable, context: IResolveContext, postProcessor: IPostProcessor): unknown {
    if (Reference.isReference(token)) this.targets.add(token.target);
    return super.resolveToken(token, context, postProcessor);
  }
}

function validateReferences(element: CfnElement): SynthError[] {
  const crossesBoundary = (target: IConstruct): boolean => findStackSetStack(target) !== findStackSetStack(element);
  const collector = new ReferenceCollector(new StringConcat());
  try {
    Tokenization.resolve(renderCloudFormation(element), { scope: element, resolver: collector, preparing: true });
  } catch (error) {
    // If the parent stack has an explicit `env`, the CDK treats the reference as cross-environment and throws before it can be collected.
    const targetPath = /Cannot use resource '(.+?)' in a cross-environment/.exec((error as Error).message)?.[1];
    const target = targetPath && element.node.root.node.findAll().find(({ node }) => node.path === targetPath);
    if (!target || !crossesBoundary(target)) throw error;
    collector.targets.add(target);
  }
  return [...collector.targets].filter(crossesBoundary).map((target) => {
    const explanation = findStackSetStack(target)
      ? 'is in a StackSetStack and exists once in each stack instance. Add a CfnOutput to that stack, and read it with StackSet.output().'
      : 'is outside its StackSetStack. Add a CfnParameter to the StackSetStack, and pass the value in the parameters of the stack set.';
    return new SynthError('CrossStackSetStackReference', `${element.node.path} refers to ${target.node.path}, which ${explanation}`);
  });
}

function validateStackDependencies(stack: Stack): SynthError[] {
  return stack.dependencies.filter(findStackSetStack).map((dependency) => new SynthError('CrossStackSetStackReference',
    `${stack.node.path} depends on ${dependency.node.path}, a StackSetStack, which the CDK CLI does not deploy. `
    + 'Use runOrder, or depend on the wave of its stack set.'));
}

/** Returns the `StackSetStack` that contains `construct`, if there is one. */
function findStackSetStack(construct: IConstruct): IConstruct | undefined {
  return construct.node.scopes.find((scope) => Stack.isStack(scope) && scope.synthesizer instanceof TemplateSynthesizer);
}
