import { isDeepStrictEqual } from 'node:util';
import type { DeploymentTargets, Parameter } from '@aws-sdk/client-cloudformation';
import { StackFailure } from '../template';

/** An entry of `StackInstancesGroup`, which is also the target part of a call. */
export interface InstanceGroup {
  readonly DeploymentTargets: DeploymentTargets;
  readonly Regions: string[];
  readonly ParameterOverrides?: Parameter[];
}

/** The accounts in `listed` or, if `isComplement` is true, all accounts except those. */
interface AccountSet {
  readonly isComplement: boolean;
  readonly listed: string[];
}

/** A group's accounts in one region and, under service-managed permissions, one OU. */
interface GroupSlice {
  readonly region: string;
  readonly ouId?: string;
  readonly accounts: AccountSet;
}

/**
 * Returns the parts of `groups` that no group in `others` covers.
 *
 * Example: OU X in regions 1 and 2, minus account A of OU X in region 1, gives two groups: OU X with DIFFERENCE [A] in region 1, and all of OU
 * X in region 2.
 */
export function subtractGroups(groups: InstanceGroup[], others: InstanceGroup[]): InstanceGroup[] {
  const covered = others.flatMap(splitIntoSlices);
  return groups.flatMap((group) => mergeSlices(group, splitIntoSlices(group).map((slice) => subtractSlices(slice, covered))));
}

/** Returns the parts of `groups` that a group in `oldGroups` covers with different ParameterOverrides. */
export function getGroupsWithChangedOverrides(groups: InstanceGroup[], oldGroups: InstanceGroup[]): InstanceGroup[] {
  return groups.flatMap((group) => {
    const differing = oldGroups.filter((other) => !isDeepStrictEqual(other.ParameterOverrides ?? [], group.ParameterOverrides ?? []));
    return subtractGroups([group], subtractGroups([group], differing));
  });
}

function splitIntoSlices({ DeploymentTargets: targets, Regions }: InstanceGroup): GroupSlice[] {
  const { OrganizationalUnitIds: ouIds, Accounts: listed = [], AccountFilterType: filter } = targets;
  if (!ouIds) return Regions.map((region) => ({ region, accounts: { isComplement: false, listed } }));
  if (listed.length > 0 && (filter ?? 'UNION') === 'UNION') {
    throw new StackFailure('AccountFilterType must be NONE, INTERSECTION or DIFFERENCE when both Accounts and OrganizationalUnitIds are specified');
  }
  const accounts = { isComplement: filter !== 'INTERSECTION', listed: filter === 'NONE' ? [] : listed };
  return Regions.flatMap((region) => ouIds.map((ouId) => ({ region, ouId, accounts })));
}

function subtractSlices(slice: GroupSlice, others: GroupSlice[]): GroupSlice {
  const overlapping = others.filter((other) => other.region === slice.region && other.ouId === slice.ouId);
  return { ...slice, accounts: overlapping.map((other) => other.accounts).reduce(subtractAccounts, slice.accounts) };
}

function subtractAccounts(a: AccountSet, b: AccountSet): AccountSet {
  const [inA, inB] = [new Set(a.listed), new Set(b.listed)];
  if (!a.isComplement) return { isComplement: false, listed: a.listed.filter((account) => inB.has(account) === b.isComplement) };
  if (b.isComplement) return { isComplement: false, listed: b.listed.filter((account) => !inA.has(account)) };
  return { isComplement: true, listed: [...inA.union(inB)] };
}

/** Merges `slices` into as few groups as possible: first across OUs, then across regions. */
function mergeSlices(group: InstanceGroup, slices: GroupSlice[]): InstanceGroup[] {
  const nonEmptySlices = slices.filter(({ accounts }) => accounts.isComplement || accounts.listed.length > 0);
  const perRegion = groupByJson(nonEmptySlices, (slice) => [slice.region, slice.accounts]).map((matching) => ({
    region: matching[0].region,
    targets: toDeploymentTargets(matching.flatMap((slice) => slice.ouId ?? []), matching[0].accounts),
  }));
  return groupByJson(perRegion, (entry) => entry.targets).map((matching) => ({
    DeploymentTargets: matching[0].targets,
    Regions: matching.map((entry) => entry.region),
    ParameterOverrides: group.ParameterOverrides,
  }));
}

function toDeploymentTargets(ouIds: string[], { isComplement, listed }: AccountSet): DeploymentTargets {
  if (ouIds.length === 0) return { Accounts: listed };
  if (listed.length === 0) return { OrganizationalUnitIds: ouIds };
  return { OrganizationalUnitIds: ouIds, Accounts: listed, AccountFilterType: isComplement ? 'DIFFERENCE' : 'INTERSECTION' };
}

function groupByJson<T>(items: T[], getKey: (item: T) => unknown): T[][] {
  return [...Map.groupBy(items, (item) => JSON.stringify(getKey(item))).values()];
}
