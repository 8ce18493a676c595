// Converts the model to custom resource properties. This is the only module of the constructs that uses the stored field names.
// The configuration hash covers these properties, so any change to their values makes deployed stacks run every wave again.
import { IResolvable, Stack } from 'aws-cdk-lib';
import { computeHash } from '../../contract/hash';
import {
  CommonProperties, OutputProperties, PlanProperties, SCHEMA_VERSION, SharedTargets, StackSetCallOptions,
  StackSetDefinitionProperties, StackSetTargetProperties, Targets, StepProperties,
} from '../../contract/resource-properties';
import { BoundStackSet } from './bound-stack-set';
import { DeploymentDeclaration, getCallAs, getExecutionRoleName, isRetained, OutputDeclaration } from './declarations';
import { buildStatedSettings } from './stated-settings';

/** Targets whose JSON is at most this long stay inline, which keeps `cdk diff` readable. */
const MAX_INLINE_TARGETS_LENGTH = 500;

/** The properties that only the plan resource has, with long duplicate targets moved to `sharedTargets`. */
export interface PlanSpecificProperties extends Omit<PlanProperties, keyof CommonProperties | 'stackSets'> {
  readonly stackSets: (Omit<StackSetTargetProperties, 'targets'> & { readonly targets: Targets | SharedTargets })[];
  readonly sharedTargets?: Record<string, Targets>;
}

export function buildCommonProperties({ planId, timeoutSeconds }: DeploymentDeclaration, revisionInputs: unknown[]): CommonProperties {
  return { format: SCHEMA_VERSION, planId, revision: revisionInputs, timeoutSeconds };
}

export function buildPlanProperties(stack: Stack, declaration: DeploymentDeclaration, stackSets: BoundStackSet[]): PlanSpecificProperties {
  return {
    ...deduplicateTargets(stack, stackSets.map(buildTargetProperties)),
    neighbours: declaration.siblingStackSetNames,
    followAccounts: declaration.accountChanges._follow,
    retainOnAccountRemoval: declaration.accountChanges._retainStacks,
    deleteAfterSeconds: declaration.accountChanges._deleteAfterSeconds,
    maxDeletedStacks: declaration.maxDeletedStacks,
    confirmationToken: declaration.confirmationToken,
    retainByDefault: isRetained(declaration) || undefined,
    accountLookups: declaration.accountLookups,
    stages: declaration.stages,
    changeCalendars: declaration.changeCalendars,
    isPerAccount: declaration.isPerAccount || undefined,
    alarmRoleName: declaration.alarmRoleName,
  };
}

export interface StepPosition {
  readonly stageIndex: number;
  /** The wave whose definitions the resource carries as its own. */
  readonly runOrder?: number;
  /** The other waves whose definitions it carries. */
  readonly lookahead: number[];
  /** It lists the deploy-time values of the waves before this `runOrder`. */
  readonly inputsBefore: number;
}

export interface WaveLookup {
  getDefinitions(runOrder: number): StackSetDefinitionProperties[];
  getUpstreamTokens(runOrder: number): IResolvable[];
}

export function buildStepProperties(waves: WaveLookup, position: StepPosition): Pick<StepProperties, 'stage' | 'stackSets' | 'inputs'> {
  const ownDefinitions = position.runOrder === undefined ? [] : waves.getDefinitions(position.runOrder);
  const laterDefinitions = position.lookahead.flatMap(
    (runOrder) => waves.getDefinitions(runOrder).map((definition) => ({ ...definition, runOrder })),
  );
  const stage = position.stageIndex || undefined;
  return { stage, stackSets: [...ownDefinitions, ...laterDefinitions], inputs: waves.getUpstreamTokens(position.inputsBefore) };
}

/** `region` and `roleName` are absent only if `output` fails validation. */
export function buildOutputProperties(output: OutputDeclaration, accountId: string, upstreamTokens: IResolvable[]): Partial<OutputProperties> {
  const { stackSet, region, outputName, roleName } = output;
  return { inputs: upstreamTokens, stackSet: stackSet.name, callAs: getCallAs(stackSet), account: accountId, region, outputName, roleName };
}

export function buildDefinitionProperties(stackSet: BoundStackSet): StackSetDefinitionProperties {
  const templateParameters = stackSet.boundTemplate?.summary?.parameters;
  return {
    ...buildCallOptions(stackSet),
    template: stackSet.boundTemplate?.source ?? { url: '' },
    parameters: stackSet.parameters ?? {},
    secretParameters: Object.fromEntries(Object.entries(stackSet.secretParameters ?? {}).map(([name, secret]) => [name, secret._source])),
    noEcho: templateParameters && Object.keys(templateParameters).filter((name) => templateParameters[name].noEcho),
    overrides: stackSet.parameterOverrides ?? [],
    capabilities: stackSet.capabilities ?? [],
    description: stackSet.description || undefined,
    tags: stackSet.tags,
    administrationRoleArn: stackSet.administrationRoleArn,
    executionRoleName: getExecutionRoleName(stackSet),
    executionRoleTemplate: stackSet.boundRoleTemplate?.source,
    canary: stackSet.canary._settings,
    allowedFailures: stackSet.allowedFailures ?? 0,
  };
}

function buildTargetProperties(stackSet: BoundStackSet): StackSetTargetProperties {
  const secondarySelectors = [stackSet.canary._settings, ...stackSet.restrictions ?? [], ...stackSet.parameterOverrides ?? []];
  return {
    ...buildCallOptions(stackSet),
    runOrder: stackSet.runOrder,
    targets: stackSet.targets ?? {},
    regions: stackSet.regions,
    restrictions: stackSet.restrictions,
    otherTargets: secondarySelectors.flatMap((selector) => selector?.targets ?? []),
    retain: isRetained(stackSet),
    terminationProtection: stackSet.terminationProtection ?? false,
    adopt: stackSet.adopt ?? false,
    protectedRegions: stackSet.protectedRegions ?? [],
    stated: stackSet.adopt ? buildStatedSettings(stackSet) : undefined,
    barrier: stackSet.barrier || undefined,
  };
}

function buildCallOptions(stackSet: BoundStackSet): StackSetCallOptions {
  return {
    name: stackSet.name,
    permissionModel: stackSet.permissionModel._selfManaged ? 'SELF_MANAGED' : 'SERVICE_MANAGED',
    callAs: getCallAs(stackSet),
    preferences: stackSet.operationPreferences ?? {},
    dependsOn: stackSet.dependsOn ?? [],
  };
}

/** Stores long targets once if several `stackSets` have them. An LZA configuration lists every account for every stack set. */
function deduplicateTargets(stack: Stack, stackSets: StackSetTargetProperties[]): Pick<PlanSpecificProperties, 'stackSets' | 'sharedTargets'> {
  const keys = stackSets.map(({ targets }) => (
    JSON.stringify(targets).length > MAX_INLINE_TARGETS_LENGTH ? computeHash(stack.resolve(targets)) : undefined
  ));
  const sharedTargets: Record<string, Targets> = {};
  const deduplicatedStackSets = stackSets.map((stackSet, index) => {
    const key = keys[index];
    if (!key || keys.indexOf(key) === keys.lastIndexOf(key)) return stackSet;
    sharedTargets[key] = stackSet.targets;
    return { ...stackSet, targets: { shared: key } };
  });
  return { stackSets: deduplicatedStackSets, sharedTargets: Object.keys(sharedTargets).length > 0 ? sharedTargets : undefined };
}
