import { computeHash } from '../../lib/contract/hash';
import { Override } from '../../lib/contract/resource-properties';
import { expandMatrix, getAccountId, getRegion, InstanceKey } from '../model/instance-key';
import { Account, OrganizationIndex } from '../model/organization';
import { DesiredInstances, getOverridesId, NO_OVERRIDES, OverrideValues } from '../model/overrides';
import { PlanSpec, StackSetTargetSpec } from '../model/specs';

/** Returns the accounts that `stackSet` targets, in any state. */
export function listTargetedAccounts(stackSet: StackSetTargetSpec, organization: OrganizationIndex): Account[] {
  const unreachableId = stackSet.permissionModel === 'SERVICE_MANAGED' ? organization.snapshot.managementAccountId : undefined;
  const members = organization.selectAccounts(stackSet.targets).filter((account) => account.id !== unreachableId);
  return [...members, ...listNonMemberAccounts(stackSet, organization)];
}

/** A self-managed stack set keeps its stacks in an account that it lists by id, even after the account leaves the organization. */
function listNonMemberAccounts({ permissionModel, targets }: StackSetTargetSpec, organization: OrganizationIndex): Account[] {
  if (permissionModel !== 'SELF_MANAGED') return [];
  const isNonMember = (selector: string): boolean => organization.resolvedSelectors.accountIds[selector] === selector
    && !organization.getAccount(selector);
  return (targets.accounts ?? [])
    .filter((selector) => isNonMember(selector) && !targets.excludedAccounts?.includes(selector))
    .map((id) => ({ id, name: '', state: 'SUSPENDED' }));
}

/** Returns `regions` in deployment order. */
export function getOrderedRegions({ regions, preferences }: Pick<StackSetTargetSpec, 'regions' | 'preferences'>): string[] {
  return [...new Set([...(preferences.regionOrder ?? []).filter((region) => regions.includes(region)), ...regions])];
}

/** Returns the instances to deploy: those of the active targeted accounts, sorted by account and then by region order. */
export function getDesiredInstanceKeys(stackSet: StackSetTargetSpec, organization: OrganizationIndex): InstanceKey[] {
  return getInstanceKeys(stackSet, organization, (account) => account.state === 'ACTIVE');
}

/** Returns the instances that must not be removed: the desired ones, and those of targeted accounts that are suspended or closed. */
export function getTargetedInstanceKeys(stackSet: StackSetTargetSpec, organization: OrganizationIndex): InstanceKey[] {
  return getInstanceKeys(stackSet, organization, () => true);
}

function getInstanceKeys(stackSet: StackSetTargetSpec, organization: OrganizationIndex, isIncluded: (account: Account) => boolean): InstanceKey[] {
  const accountIds = listTargetedAccounts(stackSet, organization).filter(isIncluded).map((account) => account.id);
  return (stackSet.restrictions ?? []).reduce((keys, { targets, regions }) => {
    const allowedAccountIds = organization.selectAccountIds(targets);
    return keys.filter((key) => allowedAccountIds.has(getAccountId(key)) || regions?.includes(getRegion(key)) === false);
  }, expandMatrix({ accountIds, regions: getOrderedRegions(stackSet) }));
}

/** Returns the parameter overrides of each of `keys`. If several of `overrides` set one parameter, the last one wins. */
export function resolveOverrides(keys: InstanceKey[], overrides: Override[], organization: OrganizationIndex): DesiredInstances {
  const indexesWithoutTargets = [...overrides.keys()].filter((index) => !overrides[index].targets);
  const indexesByAccountId = new Map<string, number[]>();
  for (const [index, { targets }] of overrides.entries()) {
    for (const { id } of targets ? organization.selectAccounts(targets) : []) indexesByAccountId.getOrInsert(id, []).push(index);
  }
  const valuesByOverridesId: Record<string, OverrideValues> = { [NO_OVERRIDES]: {} };
  const idsByMatchingIndexes = new Map<string, string>();

  const resolveOverridesId = (key: InstanceKey): string => {
    const indexes = [...indexesWithoutTargets, ...indexesByAccountId.get(getAccountId(key)) ?? []]
      .filter((index) => overrides[index].regions?.includes(getRegion(key)) ?? true)
      .sort((a, b) => a - b);
    return idsByMatchingIndexes.getOrInsertComputed(indexes.join(), () => {
      const values: OverrideValues = Object.assign({}, ...indexes.map((index) => overrides[index].parameters));
      const overridesId = getOverridesId(values);
      valuesByOverridesId[overridesId] = values;
      return overridesId;
    });
  };
  const overridesIdByKey = new Map(keys.map((key) => [key, overrides.length === 0 ? NO_OVERRIDES : resolveOverridesId(key)]));
  return { overridesIdByKey, valuesByOverridesId };
}

/** Returns a hash that changes whenever a change in `organization` affects the instances or overrides of `spec`. */
export function computeMembershipHash(spec: PlanSpec, organization: OrganizationIndex): string {
  return computeHash(spec.stackSets.map((stackSet) => {
    const secondaryAccountIds = stackSet.secondarySelectors.map((targets) => organization.selectAccountIds(targets));
    return listTargetedAccounts(stackSet, organization).map(({ id, state }) => [id, state, ...secondaryAccountIds.map((ids) => ids.has(id))].join());
  }));
}
