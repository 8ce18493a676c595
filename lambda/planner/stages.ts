import { getAccountId, getRegion, InstanceKey } from '../model/instance-key';
import { OrganizationIndex } from '../model/organization';
import { PlanSpec, StackSetTargetSpec, StageSpec } from '../model/specs';
import { getDesiredInstanceKeys } from './desired-state';

/** Returns the index of the stage in which the instance `key` of `stackSet` is deployed. */
export type StageResolver = (stackSet: Pick<StackSetTargetSpec, 'barrier'>, key: InstanceKey) => number;

const SINGLE_STAGE: StageSpec = { name: 'all', bakeSeconds: 0, alarmArns: [] };

/** Returns the stages of `spec`. A construct without stages has one, which has no gates of its own. */
export function listStages({ stages = [SINGLE_STAGE] }: Pick<PlanSpec, 'stages'>): StageSpec[] {
  return stages;
}

/** An instance belongs to the first stage that matches it, or to its stage in `delayedInstances` if that is later. */
export function createStageResolver(
  spec: Pick<PlanSpec, 'stages'>, organization: OrganizationIndex, delayedInstances = new Map<InstanceKey, number>(),
): StageResolver {
  const matchers = listStages(spec).map(({ targets, regions }) => {
    const accountIds = targets && organization.selectAccountIds(targets);
    return (key: InstanceKey): boolean => (accountIds?.has(getAccountId(key)) ?? true) && (regions?.includes(getRegion(key)) ?? true);
  });
  return ({ barrier }, key) => (barrier ? 0 : Math.max(matchers.findIndex((isMatch) => isMatch(key)), delayedInstances.get(key) ?? 0));
}

/** Returns a warning for each stage that has an approval, a bake time or alarms, but no instance. */
export function listEmptyStageWarnings(spec: PlanSpec, organization: OrganizationIndex): string[] {
  if (!spec.stages) return [];
  const getStageIndex = createStageResolver(spec, organization);
  const usedIndexes = new Set(spec.stackSets.flatMap((stackSet) => (
    [...new Set(getDesiredInstanceKeys(stackSet, organization).map((key) => getStageIndex(stackSet, key)))]
  )));
  const hasGates = (stage: StageSpec): boolean => stage.approvalTimeoutSeconds !== undefined || stage.bakeSeconds > 0 || stage.alarmArns.length > 0;
  return spec.stages.filter((stage, index) => hasGates(stage) && !usedIndexes.has(index))
    .map(({ name }) => `Stage ${name} matches no instance, so no deployment waits for its approval or bake time. Check its targets and regions.`);
}

/** Returns the accounts that have joined, moved or been reactivated between the snapshots `previous` and `current`. */
export function listNewAccounts(previous: OrganizationIndex, current: OrganizationIndex): string[] {
  return current.snapshot.accounts.filter(({ id, parentId }) => {
    const account = previous.getAccount(id);
    return account?.state !== 'ACTIVE' || (account.parentId !== undefined && parentId !== undefined && account.parentId !== parentId);
  }).map(({ id }) => id);
}
