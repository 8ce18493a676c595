import { buildPlannerInput, readEligibleInstances } from '../../controller/planner-input';
import { StackSetView } from '../../controller/stack-set-view';
import { isCiphertext } from '../../model/cipher';
import { DefinitionChange, MASKED_VALUE, listMaskedNames } from '../../model/definition';
import { getAccountId, getRegion, InstanceKey } from '../../model/instance-key';
import { DesiredInstances } from '../../model/overrides';
import { getTargetSpec, PlanRecord } from '../../model/records/plan';
import { StackSetDefinitionSpec } from '../../model/specs';
import { hasUnknown, replaceUnknowns } from '../../model/unknown-values';
import { withKeptOverrides } from '../../planner/adopted-secrets';
import { buildForwardState, Eligibility } from '../../planner/desired-stack-set';
import { resolveOverrides } from '../../planner/desired-state';
import { createOwnershipError } from '../../planner/preflight-checks';
import { simulateActions } from '../../planner/simulate-actions';
import { createCreationReasonGetter, getUpdateReason } from './change-reasons';
import { compareDefinition, createNoOpUpdateCheck, listUnknownParts } from './definition-changes';
import { PlanPreview } from './plan-preview';
import { createInstanceChange, PreviewContext } from './preview-context';
import { encryptForComparison } from './secret-comparison';
import { readStackSetVersions } from './stack-set-versions';
import { describeStackSetWork, StackSetWork } from './stack-set-work';
import { InstanceChange, StackSetPreview, UNKNOWN_TARGETS } from './types';

const MAX_LISTED_INSTANCES = 5;

export interface StackSetPreviewInput {
  readonly view: StackSetView;
  readonly plan: PlanPreview;
  readonly spec: StackSetDefinitionSpec;
  readonly deployedSpec?: StackSetDefinitionSpec;
  readonly plans: PlanRecord[];
  readonly heldBackAccounts: Set<string>;
  readonly catchUpAccounts: Set<string>;
}

/** Returns what a wave would do to the stack set `input.spec`. */
export async function previewStackSet(input: StackSetPreviewInput, context: PreviewContext): Promise<StackSetPreview> {
  const { view, view: { live }, plan, spec, spec: { name } } = input;
  const action = !live ? 'create' : view.isOwned(live) ? 'keep' : 'adopt';
  if (action === 'adopt' && !getTargetSpec(plan.record, name)!.adopt) context.errors.push(createOwnershipError(name, live!).message);
  if (!plan.setsWithUnknownTargets.includes(name)) {
    return { name, action, ...await previewInstances({ ...input, spec: await encryptForComparison(view, spec, input.deployedSpec) }, context) };
  }

  const reason = 'may be deleted: the targets are known only at deploy time';
  const instances = Array.from(view.record.inventory.keys(), (key) => createInstanceChange('unknown', key, reason, plan.organization));
  return { name, action, unknown: [UNKNOWN_TARGETS, ...listUnknownParts(spec)], instances };
}

/**
 * Plans twice if `input.spec` has deploy-time values. The changes that happen even if each has its deployed value are certain.
 * The additional changes that happen if each differs are reported as `unknown`.
 */
async function previewInstances(
  input: StackSetPreviewInput, { warnings, workByStackSet }: PreviewContext,
): Promise<Omit<StackSetPreview, 'name' | 'action'>> {
  const { view, plan: { organization }, spec, deployedSpec } = input;
  const assumedSpec = replaceUnknowns(spec, deployedSpec, (_placeholder, deployedValue) => deployedValue);
  const { changes, readError } = await compareDefinition(view, assumedSpec);
  const assumedRun = await dryRunStackSet({ ...input, spec: assumedSpec }, changes.length > 0);
  const changesByKey = new Map(describeChanges({ ...input, spec: assumedSpec }, assumedRun, changes));

  const { inoperableKeys } = assumedRun.eligibility;
  if (inoperableKeys.length > 0) {
    const locations = inoperableKeys.slice(0, MAX_LISTED_INSTANCES).map((key) => `${organization.formatAccount(getAccountId(key))} ${getRegion(key)}`);
    const omitted = inoperableKeys.length > locations.length ? ` and ${inoperableKeys.length - locations.length} more` : '';
    warnings.push(`Stack set ${spec.name} would fail in ${locations.join(', ')}${omitted}: an earlier delete left the instance inoperable.`);
  }
  if (spec.noEcho?.length && changesByKey.values().some(({ action }) => action === 'import')) {
    warnings.push(`Stack set ${spec.name} has NoEcho parameters. AWS imports no retained stack that has one, and its account would be held back.`);
  }
  if (readError) warnings.push(`Stack set ${spec.name} cannot be compared with your credentials. ${readError}`);

  const unknown = [...listUnknownParts(spec), ...readError ? ['a secret or template that could not be read'] : []];
  let dryRun = assumedRun;
  if (unknown.length > 0) {
    const mayChangeDefinition = readError !== undefined || hasUnknown([{ ...spec, overrides: [] }, spec.overrides.map(({ regions }) => regions)]);
    const reason = `updated if this has changed: ${unknown.join(', ')}`;
    dryRun = await dryRunStackSet(input, view.live !== undefined && mayChangeDefinition);
    for (const key of dryRun.targetedKeys) {
      if ((changesByKey.get(key)?.action ?? 'revisit') === 'revisit') changesByKey.set(key, createInstanceChange('unknown', key, reason, organization));
    }
  }
  workByStackSet.set(spec.name, dryRun.work);
  if (view.live && changes.length === 0 && changesByKey.size === 0) return { unknown, instances: [] };

  const mayChangeSecrets = readError !== undefined || hasUnknown(spec.secretParameters);
  const mayChangeTemplate = hasUnknown(spec.template) || (readError !== undefined && spec.template.object !== undefined);
  const deployedKeys = [...view.record.inventory.keys()];
  const deployedInstances = resolveOverrides(deployedKeys, deployedSpec?.overrides ?? [], input.plan.deployed?.organization ?? organization);
  const versions = await readStackSetVersions({
    ...input,
    ...dryRun,
    changes: [...changes, ...mayChangeSecrets ? ['secrets' as const] : [], ...mayChangeTemplate ? ['template' as const] : []],
    deployedValuesByOverridesId: deployedInstances.valuesByOverridesId,
    keys: [...changesByKey.keys()],
  });
  return { unknown, instances: [...changesByKey.values()], versions };
}

interface DryRunResult {
  readonly desiredInstances: DesiredInstances;
  readonly eligibility: Eligibility;
  readonly autoDeploymentChanged: boolean;
  /** The instances that an operation would create or update, sorted. */
  readonly targetedKeys: InstanceKey[];
  readonly work: StackSetWork;
}

async function dryRunStackSet(input: StackSetPreviewInput, definitionChanged: boolean): Promise<DryRunResult> {
  const { view, plan: { record, organization }, spec, heldBackAccounts } = input;
  const desired = buildForwardState({
    targetSpec: getTargetSpec(record, spec.name)!,
    definitionSpec: spec,
    organization,
    stackId: view.stack.stackId,
    heldBackAccounts,
    plans: input.plans,
  });
  const noEchoNames = spec.noEcho ?? listMaskedNames(view.live?.parameters ?? {});
  const desiredInstances = withKeptOverrides(desired.getInstances(view.record), view.record, noEchoNames);
  const eligibility = await readEligibleInstances(view, desiredInstances);
  // The planner compares the parameters with those that AWS shows, and an unchanged ciphertext has the value that AWS has.
  const parameters = Object.fromEntries(Object.entries(spec.parameters).map(([name, value]) => {
    const liveValue = view.live?.parameters[name] ?? MASKED_VALUE;
    return [name, isCiphertext(value) && value === input.deployedSpec?.parameters[name] && liveValue !== MASKED_VALUE ? liveValue : value];
  }));
  // A canary changes the order of the updates, but not which instances they reach.
  const plannerInput = buildPlannerInput(view, desired, { eligibility, selected: eligibility.eligible, parameters, definitionChanged });
  const committedRecord = input.plan.committedStackSetNames.includes(spec.name) ? { ...view.record, undoLog: undefined } : view.record;
  const comparison = { record: committedRecord, desired: eligibility.eligible, definitionChanged: definitionChanged || !view.live };
  const work = describeStackSetWork(comparison, spec, input.catchUpAccounts);
  // Without stages, one update of all instances may be the cheapest way to reach some of them. A stage cannot send it.
  const mayUpdateAll = !record.current?.spec.stages || plannerInput.autoDeploymentChanged;
  const changedKeys = new Set(work.changedKeys);
  const isReached = (key: InstanceKey): boolean => mayUpdateAll || changedKeys.has(key) || view.record.inventory.get(key)?.state !== 'current';
  const targetedKeys = [...simulateActions(plannerInput)].filter((key) => isReached(key) && !organization.isInactive(getAccountId(key))).sort();
  return { desiredInstances, eligibility, autoDeploymentChanged: plannerInput.autoDeploymentChanged, targetedKeys, work };
}

function describeChanges(input: StackSetPreviewInput, dryRun: DryRunResult, changes: DefinitionChange[]): [InstanceKey, InstanceChange][] {
  const { view, view: { record: { inventory } }, plan, plan: { organization }, spec, deployedSpec } = input;
  const { desiredInstances, autoDeploymentChanged } = dryRun;
  const deployedVersion = deployedSpec && {
    spec: deployedSpec, instances: resolveOverrides([...inventory.keys()], deployedSpec.overrides, plan.deployed?.organization ?? organization),
  };
  const isNoOpUpdate = createNoOpUpdateCheck(view, changes, deployedVersion, { spec, instances: desiredInstances });
  const getCreationReason = createCreationReasonGetter(view, plan);
  const changedParameters = Object.keys({ ...deployedSpec?.parameters, ...spec.parameters })
    .filter((name) => deployedSpec?.parameters[name] !== spec.parameters[name]);

  return dryRun.targetedKeys.map((key) => {
    const instance = inventory.get(key);
    if (!instance?.hasStack && view.retainedStackIds?.has(key)) {
      return [key, createInstanceChange('import', key, 'its stack was retained', organization)];
    }
    if (!instance?.hasStack) return [key, createInstanceChange('create', key, getCreationReason(key), organization)];
    const reason = getUpdateReason(instance, desiredInstances.overridesIdByKey.get(key), { changes, changedParameters, autoDeploymentChanged });
    return [key, createInstanceChange(isNoOpUpdate(key) || dryRun.work.unreachedKeys.has(key) ? 'revisit' : 'update', key, reason, organization)];
  });
}
