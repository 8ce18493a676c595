// Converts the instances of a stack set to the options `targets`, `regions`, `restrictions` and `parameterOverrides`.

import { expandMatrix, getAccountId, getAccountIds, getRegion, InstanceKey, Organization, OverrideValues } from '../../lambda/api';
import { Override, Targets } from '../../lib/contract/resource-properties';
import { TargetInference } from './target-inference';
import { ExistingStackSet } from './types';

export interface Placement {
  readonly targets: Targets;
  readonly regions: string[];
  readonly restrictions: { readonly regions: string[]; readonly targets: Targets }[];
}

export function inferPlacement(stackSet: ExistingStackSet, organization: Organization, inference: TargetInference): Placement {
  const { live, overridesByKey, autoDeploymentTargets } = stackSet;
  // No instance is created in an inactive account, nor by a service-managed stack set in the management account, so those need no exclusion.
  const unreachableId = live.permissionModel === 'SERVICE_MANAGED' ? organization.managementAccountId : undefined;
  const reachableIds = new Set(organization.accounts.filter(({ id, state }) => state === 'ACTIVE' && id !== unreachableId).map(({ id }) => id));
  const keysByRegion = Map.groupBy(overridesByKey.keys(), getRegion);
  const inferTargets = (regions: string[]): Targets => {
    const includedIds = getAccountIds(regions.flatMap((region) => keysByRegion.get(region) ?? []));
    const knownTargets = autoDeploymentTargets.filter((target) => target.regions.some((region) => regions.includes(region)));
    const knownOuIds = new Set(knownTargets.map(({ ouId }) => ouId));
    return inference.inferTargets({ includedIds, excludedIds: reachableIds.difference(includedIds), knownOuIds });
  };

  const regionTargets = [...new Set([...keysByRegion.keys(), ...autoDeploymentTargets.flatMap((target) => target.regions)])].sort()
    .map((region) => ({ region, targets: inferTargets([region]) }))
    .filter(({ targets }) => targets.organizationalUnits ?? targets.accounts);
  const regions = regionTargets.map(({ region }) => region);
  const targets = inferTargets(regions);
  const groups = Map.groupBy(regionTargets, (entry) => JSON.stringify(entry.targets));
  groups.delete(JSON.stringify(targets));
  const restrictions = Array.from(groups.values(), (group) => ({ regions: group.map(({ region }) => region), targets: group[0].targets }));
  return { targets, regions, restrictions };
}

/**
 * Returns entries that give each instance exactly its overrides in `overridesByKey`. No two entries set one parameter in the same instance.
 *
 * Values that the same instances have share an entry. If all of `Prod` has `Size=large` and `Days=30`, and its account `a` also has `Debug=on`,
 * the result is `{ Prod: Size, Days }` and `{ a: Debug }`.
 */
export function groupOverrides(overridesByKey: Map<InstanceKey, OverrideValues>, inference: TargetInference): Override[] {
  const keysByRegion = Map.groupBy(overridesByKey.keys(), getRegion);
  const accountIdsByRegion = new Map(Array.from(keysByRegion, ([region, keys]) => [region, getAccountIds(keys)]));
  const assignments = [...overridesByKey].flatMap(([key, values]) => Object.entries(values).map(([name, value]) => ({ key, name, value })));
  const valueGroups = Map.groupBy(assignments, ({ name, value }) => `${name}=${value}`).values();

  return [...Map.groupBy(valueGroups, (group) => group.map(({ key }) => key).join()).values()].flatMap((groups) => {
    const parameters = Object.fromEntries(groups.map(([{ name, value }]) => [name, value]));
    return splitByRegion(groups[0].map(({ key }) => key), overridesByKey).map((keys) => {
      const includedIds = getAccountIds(keys);
      const regions = [...new Set(keys.map(getRegion))].sort();
      const excludedIds = regions.reduce((ids, region) => ids.union(accountIdsByRegion.get(region)!), new Set<string>()).difference(includedIds);
      return {
        targets: excludedIds.size > 0 ? inference.inferTargets({ includedIds, excludedIds }) : undefined,
        regions: regions.length < keysByRegion.size ? regions : undefined,
        parameters,
      };
    });
  });
}

/** Splits `keys` into groups, each of which has every existing instance of its accounts in its regions. */
function splitByRegion(keys: InstanceKey[], existingKeys: Map<InstanceKey, unknown>): InstanceKey[][] {
  const keysByRegion = Map.groupBy(keys, getRegion);
  const coveredKeys = expandMatrix({ accountIds: [...getAccountIds(keys)], regions: [...keysByRegion.keys()] });
  if (coveredKeys.filter((key) => existingKeys.has(key)).length === keys.length) return [keys];
  return Array.from(Map.groupBy(keysByRegion.values(), (regionKeys) => regionKeys.map(getAccountId).sort().join()).values(), (group) => group.flat());
}
