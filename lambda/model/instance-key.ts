/** Identifies a stack instance within its stack set: `<account id>/<region>`. */
export type InstanceKey = string;

export function createInstanceKey(accountId: string, region: string): InstanceKey {
  return `${accountId}/${region}`;
}

export function isInstanceKey(value: unknown): value is InstanceKey {
  return typeof value === 'string' && /^\d{12}\/[a-z0-9-]+$/.test(value);
}

export function getAccountId(key: InstanceKey): string {
  return key.slice(0, key.indexOf('/'));
}

export function getRegion(key: InstanceKey): string {
  return key.slice(key.indexOf('/') + 1);
}

export function getAccountIds(keys: Iterable<InstanceKey>): Set<string> {
  return new Set(Array.from(keys, getAccountId));
}

/** The Cartesian product of `accountIds` and `regions`. One StackSets call can target exactly one matrix. */
export interface AccountRegionMatrix {
  readonly accountIds: string[];
  readonly regions: string[];
}

export function expandMatrix({ accountIds, regions }: AccountRegionMatrix): InstanceKey[] {
  return accountIds.flatMap((accountId) => regions.map((region) => createInstanceKey(accountId, region)));
}

/**
 * Returns disjoint matrices whose union is exactly `keys`, largest first. Accounts with the same regions share a matrix:
 * `a/1, a/2, b/1, b/2, c/1` becomes `{a, b} x {1, 2}` and `{c} x {1}`.
 */
export function groupIntoMatrices(keys: Iterable<InstanceKey>): AccountRegionMatrix[] {
  const accountsByRegions = Map.groupBy(Map.groupBy(keys, getAccountId), ([, accountKeys]) => accountKeys.map(getRegion).sort().join());
  return [...accountsByRegions]
    .map(([regions, accounts]) => ({ regions: regions.split(','), accountIds: accounts.map(([accountId]) => accountId).sort() }))
    .sort((a, b) => b.accountIds.length * b.regions.length - a.accountIds.length * a.regions.length);
}
