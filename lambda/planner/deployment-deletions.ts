// Determines, before any change, which stacks a deployment would delete, and whether that needs a confirmation.

import { computeHash } from '../../lib/contract/hash';
import { getAccountIds, getRegion, InstanceKey } from '../model/instance-key';
import { Organization, OrganizationIndex } from '../model/organization';
import { DeletionState, KeysByStackSet, mergeKeys } from '../model/records/deletion-state';
import { isProtectionOverridden } from '../model/records/operator-input';
import { ActivePlan, getLatestTargetSpec, getPreviousSpec, getTargetSpec, PlanRecord } from '../model/records/plan';
import { getApprovedKeys, getDeletionState, withDeletionState } from '../model/records/plan-deletions';
import { StackSetRecord } from '../model/records/stack-set';
import { StateSnapshot } from '../model/records/state-snapshot';
import { getMaxDeletedStacks, StackSetTargetSpec } from '../model/specs';
import { getTargetedInstanceKeys } from './desired-state';
import { syncDeletionState } from './pending-deletions';
import { listDeletedStacks, planRemovals } from './removal-plan';
import { resolveSelectors } from './selector-resolution';

const MAX_LISTED_ACCOUNTS = 3;

export interface DeploymentDeletionsInput {
  /** The state before the deployment. Its `stackSets` include a record for each stack set to adopt, with the listed inventory. */
  readonly snapshot: StateSnapshot;
  /** The record after the deployment, without its deletion state. */
  readonly plan: ActivePlan;
  readonly organization: OrganizationIndex;
  readonly adoptedNames: Set<string>;
  /** The stack sets that a failed deployment began to adopt. They are adoptions in `changeIdentity` only. */
  readonly resumedNames?: string[];
  readonly now: number;
}

export interface DeploymentDeletions {
  readonly state: DeletionState;
  /** What the deployment may do only with a confirmation token. */
  readonly confirmations: string[];
  /** Identifies the change of targets independently of the organization, for `computeConfirmationToken`. */
  readonly changeIdentity: unknown;
}

/**
 * Approves the instances that the configuration drops: those that the previous specs target in the current organization, and the new
 * specs do not. Any other untargeted instance is the result of a change in the organization, and is a pending deletion.
 *
 * Example: `Work` is renamed and an empty OU takes its name. The previous spec `Work` now also resolves to the empty OU, so the
 * configuration drops nothing, and every instance is pending.
 */
export function planDeploymentDeletions(input: DeploymentDeletionsInput): DeploymentDeletions {
  const { snapshot, plan, organization, adoptedNames, resumedNames = [], now } = input;
  const { spec } = plan.current;
  const replaced = snapshot.plans.find(({ id }) => id === plan.id);
  const records = snapshot.stackSets.filter(
    ({ name }) => getTargetSpec(plan, name) ?? (getPreviousSpec(plan, name) && !spec.siblingStackSetNames.includes(name)),
  );
  const previousSpecs = records.flatMap(({ name }) => (adoptedNames.has(name) ? [] : getLatestTargetSpec(snapshot.plans, name) ?? []));
  const previousIndex = resolveSpecs(previousSpecs, organization.snapshot, [replaced, ...snapshot.plans]);

  const carriedKeys = mergeKeys(records.map(({ name }) => [name, getApprovedKeys(snapshot.plans, name)]));
  const approved = mergeKeys(
    carriedKeys,
    previousSpecs.map((previousSpec) => [previousSpec.name, getTargetedInstanceKeys(previousSpec, previousIndex)]),
    records.filter(({ name }) => adoptedNames.has(name)).map(({ name, inventory }) => [name, inventory.keys()]),
  );
  // A stack set that moves from another construct brings its pending deletions along.
  const pending = new Map([...snapshot.plans, replaced].flatMap((other) => [...getDeletionState(other).pending]));
  const unsyncedState = { ...getDeletionState(replaced), approved, pending };
  const nextPlan = withDeletionState(plan, unsyncedState);
  const removals = planRemovals(records, {
    plans: [nextPlan], planId: plan.id, activePlans: [{ plan: nextPlan, organizations: [organization] }], organization, isAfterDeployment: true,
  });

  // The deletions of a revision that succeeded or was confirmed have already passed this check.
  const wasChecked = replaced?.status === 'succeeded' || getDeletionState(replaced).isConfirmed === true;
  const isLeftover = (name: string): boolean => !getTargetSpec(plan, name) && !getTargetSpec(replaced, name);
  const deletedKeys = mergeKeys(removals.map((removal) => {
    const { name } = removal.spec;
    return [name, listDeletedStacks(removal).filter((key) => !(wasChecked && (isLeftover(name) || carriedKeys.get(name)?.has(key))))];
  }));
  const isProtected = (record: StackSetRecord): boolean => !isProtectionOverridden(record, snapshot.plans, snapshot.operatorInput)
    && [getTargetSpec(plan, record.name), ...previousSpecs].some((candidate) => candidate?.name === record.name && candidate.terminationProtection);
  const protectedNames = new Set(records.filter(isProtected).map(({ name }) => name));
  const confirmations = checkDeletionLimit(deletedKeys, { maxDeletedStacks: getMaxDeletedStacks(spec), protectedNames, adoptedNames, organization });

  return {
    state: { ...syncDeletionState(unsyncedState, removals, now), isConfirmed: confirmations.length > 0 || (wasChecked && deletedKeys.size === 0) },
    confirmations,
    changeIdentity: describeTargetChanges(previousSpecs, plan, adoptedNames.union(new Set(resumedNames))),
  };
}

/** Resolves the selectors of `specs` in `organization`. One that no longer resolves keeps its id from the first of `plans` that has it. */
function resolveSpecs(specs: StackSetTargetSpec[], organization: Organization, plans: (PlanRecord | undefined)[]): OrganizationIndex {
  const resolutions = plans.flatMap((plan) => [plan?.current, plan?.previous]).flatMap((stored) => stored?.resolvedSelectors ?? []);
  return new OrganizationIndex(organization, resolveSelectors({ stackSets: specs, accountLookups: {} }, organization, resolutions).resolvedSelectors);
}

/** Returns the previous and new targets of each stack set that is adopted or dropped, or whose targets change. */
function describeTargetChanges(previousSpecs: StackSetTargetSpec[], plan: ActivePlan, adoptedNames: Set<string>): unknown {
  const hashTargets = (spec?: StackSetTargetSpec): string => computeHash(spec && [spec.targets, spec.regions, spec.restrictions, spec.retain]);
  return [
    ...previousSpecs.filter(({ name }) => !adoptedNames.has(name))
      .map((spec) => [spec.name, hashTargets(spec), hashTargets(getTargetSpec(plan, spec.name))]),
    ...Array.from(adoptedNames, (name) => [name, 'adopted', hashTargets(getTargetSpec(plan, name))]),
  ].filter(([, before, after]) => before !== after).sort();
}

export interface DeletionLimits {
  readonly maxDeletedStacks: number;
  readonly protectedNames: Set<string>;
  readonly adoptedNames: Set<string>;
  readonly organization: OrganizationIndex;
}

/** Returns nothing if deleting the stacks of `deletedKeys` needs no confirmation. Otherwise returns why it does, and what is deleted. */
export function checkDeletionLimit(
  deletedKeys: KeysByStackSet, { maxDeletedStacks, protectedNames, adoptedNames, organization }: DeletionLimits,
): string[] {
  const stackCount = deletedKeys.values().reduce((sum, keys) => sum + keys.size, 0);
  const getQualifier = (name: string): string => (adoptedNames.has(name) ? 'adopted ' : protectedNames.has(name) ? 'termination-protected ' : '');
  if (stackCount <= maxDeletedStacks && !deletedKeys.keys().some(getQualifier)) return [];

  const stackSets = [...deletedKeys].sort(([a, aKeys], [b, bKeys]) => getQualifier(b).length - getQualifier(a).length || bKeys.size - aKeys.size);
  return [
    `The deployment would delete ${formatStackCount(stackCount)}${stackCount > maxDeletedStacks ? `, and maxDeletedStacks is ${maxDeletedStacks}` : ''}.`,
    ...stackSets.map(([name, keys]) => `The ${getQualifier(name)}stack set ${name} would lose ${formatStackCount(keys.size)} in ${formatLocations(keys)}.`),
  ];

  function formatLocations(keys: Set<InstanceKey>): string {
    const accountIds = [...getAccountIds(keys)].sort();
    const accounts = accountIds.slice(0, MAX_LISTED_ACCOUNTS).map((accountId) => organization.formatAccount(accountId)).join(', ');
    const omitted = accountIds.length > MAX_LISTED_ACCOUNTS ? ` and ${accountIds.length - MAX_LISTED_ACCOUNTS} more accounts` : '';
    return `${[...new Set(keys.values().map(getRegion))].sort().join(', ')}: ${accounts}${omitted}`;
  }
}

function formatStackCount(count: number): string {
  return `${count} stack${count === 1 ? '' : 's'}`;
}
