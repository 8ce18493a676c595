import { IResolvable, Stack } from 'aws-cdk-lib';
import { computeHash } from '../../contract/hash';
import { CommonProperties, SCHEMA_VERSION, StackSetDefinitionProperties } from '../../contract/resource-properties';
import { SynthError } from '../../contract/synth-error-codes';
import { bindStackSet, BoundStackSet } from './bound-stack-set';
import { DeploymentDeclaration } from './declarations';
import { checkOrder } from './order-check/check-order';
import { buildOrderCheckInput } from './order-check/order-check-input';
import { listSharedValues } from './order-check/shared-values';
import { buildCommonProperties, buildDefinitionProperties, buildPlanProperties, PlanSpecificProperties } from './property-builders';
import { findTokens } from './tokens';
import { validateUniqueRoleNames } from './validation/execution-role';
import { getPropertiesSizeWarning, validateLimits } from './validation/limits';
import { validateOutput } from './validation/outputs';
import { validateRelations } from './validation/relations';
import { validateStackSet } from './validation/stack-set';
import { validateStages } from './validation/stages';

/** The resource properties, configuration hash and validation errors that follow from the `declaration` of one `OrderedStackSets`. */
export class ResolvedConfiguration {
  /** Sorted by `runOrder` and name. `dependsOn` includes the dependencies inferred from the templates. */
  public readonly stackSets: BoundStackSet[];
  public readonly sizeWarning?: string;
  public readonly errors: SynthError[];
  /** Covers all waves, so that a change to any wave runs each again: an account added to wave 2 must first pass wave 1. */
  public readonly hash: string;
  public readonly commonProperties: CommonProperties;
  public readonly planProperties: PlanSpecificProperties;

  private readonly definitionsByRunOrder = new Map<number, StackSetDefinitionProperties[]>();
  private readonly tokensByRunOrder = new Map<number, Set<IResolvable>>();

  constructor(stack: Stack, public readonly declaration: DeploymentDeclaration) {
    const { timeoutSeconds, constructCount, outputs } = declaration;
    // Sorting makes the template independent of the order of declaration.
    const boundStackSets = declaration.stackSets
      .map((stackSet) => bindStackSet(stack, stackSet))
      .sort((a, b) => a.runOrder - b.runOrder || (a.name < b.name ? -1 : 1));
    const orderCheckInputs = boundStackSets.map((stackSet) => buildOrderCheckInput(stack, stackSet));
    const orderCheck = checkOrder(orderCheckInputs);
    this.stackSets = boundStackSets.map((stackSet) => ({
      ...stackSet, dependsOn: [...stackSet.dependsOn ?? [], ...orderCheck.inferredDependsOn.get(stackSet.name) ?? []],
    }));

    for (const [runOrder, stackSets] of Map.groupBy(this.stackSets, (stackSet) => stackSet.runOrder)) {
      const definitions = stackSets.map(buildDefinitionProperties);
      this.definitionsByRunOrder.set(runOrder, definitions);
      // `noEcho` is set if the template is an asset. Its URL is omitted: `hash` already covers it, and it would add a token per stack set.
      this.tokensByRunOrder.set(runOrder, findTokens(definitions.map((definition) => (
        definition.noEcho ? { ...definition, template: undefined } : definition
      ))));
    }
    this.planProperties = buildPlanProperties(stack, declaration, this.stackSets);

    // These values are in no plan or wave property, but a change to them must also run the waves again.
    const triggers = [declaration.revision, constructCount, ...outputs.map((output) => output.resource.node.id).sort()];
    const [resolvedPlan, resolvedWaves, resolvedTriggers] = stack.resolve([
      this.planProperties, Object.fromEntries(this.definitionsByRunOrder), triggers,
    ]);
    // `stated` only repeats parts of the waves, and hashing it would replace resources in the stacks that were deployed without it.
    const hashedPlan = { ...resolvedPlan, stackSets: resolvedPlan.stackSets.map(({ stated: _stated, ...stackSet }: any) => stackSet) };
    this.hash = computeHash([SCHEMA_VERSION, hashedPlan, resolvedWaves, resolvedTriggers, timeoutSeconds]).slice(0, 10);
    this.commonProperties = buildCommonProperties(declaration, [this.hash, ...findTokens([this.planProperties, triggers])]);
    // `hash` omits the shared values, because they follow from the templates and parameters that it covers.
    const sharedValues = listSharedValues(orderCheckInputs);
    this.planProperties = { ...this.planProperties, ...sharedValues };

    this.sizeWarning = getPropertiesSizeWarning([resolvedPlan, ...Object.values<object>(resolvedWaves)]);
    this.errors = [
      ...boundStackSets.flatMap(validateStackSet),
      ...validateRelations(boundStackSets, declaration.siblingStackSetNames),
      ...validateUniqueRoleNames(stack, boundStackSets),
      ...orderCheck.errors,
      ...outputs.flatMap((output) => [...validateOutput(output, boundStackSets, declaration.stages !== undefined || declaration.isPerAccount)]),
      ...validateStages(stack, declaration),
      ...validateLimits(declaration, { ...resolvedPlan, ...sharedValues }, resolvedWaves),
    ];
  }

  public getDefinitions(runOrder: number): StackSetDefinitionProperties[] {
    return this.definitionsByRunOrder.get(runOrder) ?? [];
  }

  /** Returns the deploy-time values of the waves before `runOrder`. CloudFormation updates a resource that lists them whenever one changes. */
  public getUpstreamTokens(runOrder: number): IResolvable[] {
    const earlierWaves = [...this.tokensByRunOrder].filter(([waveRunOrder]) => waveRunOrder < runOrder);
    return [...new Set(earlierWaves.flatMap(([, tokens]) => [...tokens]))];
  }
}
