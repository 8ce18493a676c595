import { getAccountId } from '../model/instance-key';
import { OrganizationIndex } from '../model/organization';
import { KeysByStackSet, mergeKeys } from '../model/records/deletion-state';
import { ActivePlan, getTargetSpec, isActivePlan } from '../model/records/plan';
import { getDeletionState } from '../model/records/plan-deletions';
import { StateSnapshot } from '../model/records/state-snapshot';
import { getExpiryTimes } from '../planner/pending-deletions';
import { planRemovals, resolveInstanceActions, StackSetRemoval } from '../planner/removal-plan';
import { getInstanceLocation, InstanceLocation } from './instance-location';

/** Instances whose deletion is due or has failed. */
export interface PendingRemoval {
  readonly stackSet: string;
  readonly deletesStackSet: boolean;
  readonly instances: InstanceLocation[];
}

/** Instances that a change in the organization has left untargeted. They stay until their deletion is approved. */
export interface StackSetPendingDeletions {
  readonly stackSet: string;
  /** `deleteAt` is the time in ISO 8601 at which `deleteAfter` expires. Without it, the deletion needs an approval. */
  readonly instances: (InstanceLocation & { readonly deleteAt?: string })[];
}

export interface OutstandingRemovals {
  readonly pendingRemovals: PendingRemoval[];
  readonly pendingDeletions: StackSetPendingDeletions[];
}

/** Returns the removal plans of all constructs according to the stored state. `activePlans` are those whose instances stay. */
export function planStoredRemovals(snapshot: StateSnapshot, activePlans = snapshot.plans.filter(isActivePlan)): StoredRemoval[] {
  const { plans, stackSets, organizations } = snapshot;
  const removals = plans.filter(({ id }) => organizations.has(id)).flatMap((plan) => planRemovals(stackSets, {
    plans,
    planId: plan.id,
    activePlans: activePlans.map((activePlan) => ({ plan: activePlan, organizations: [organizations.get(activePlan.id)!] })),
    organization: organizations.get(plan.id)!,
    isAfterDeployment: false,
    // The stored snapshot can lack an account that has joined since.
    queriedAccountIds: [],
  }).map((removal) => ({ removal, organization: organizations.get(plan.id)! })));
  return [...new Map(removals.map((stored) => [stored.removal.spec.name, stored])).values()];
}

export interface StoredRemoval {
  readonly removal: StackSetRemoval;
  readonly organization: OrganizationIndex;
}

/** Returns the instances of `plan` whose deletion is pending: those that its record lists, and those that `storedRemovals` adds. */
export function listPendingKeys(plan: ActivePlan, storedRemovals: StoredRemoval[]): KeysByStackSet {
  return mergeKeys(
    Array.from(getDeletionState(plan).pending, ([name, deletions]) => [name, deletions.keys()]),
    storedRemovals.filter(({ removal }) => getTargetSpec(plan, removal.spec.name)).map(({ removal }) => [removal.spec.name, removal.pendingKeys]),
  );
}

export function describePendingDeletions(plan: ActivePlan, pendingKeys: KeysByStackSet, organization: OrganizationIndex): StackSetPendingDeletions[] {
  const expiryTimes = getExpiryTimes(getDeletionState(plan), plan.current.spec);
  return Array.from(pendingKeys, ([stackSet, keys]) => ({
    stackSet,
    instances: [...keys].sort().map((key) => {
      const expiryTime = expiryTimes.get(getAccountId(key));
      return { ...getInstanceLocation(key, organization), deleteAt: expiryTime === undefined ? undefined : new Date(expiryTime).toISOString() };
    }),
  }));
}

export function describePendingRemovals(storedRemovals: StoredRemoval[]): PendingRemoval[] {
  return storedRemovals.flatMap(({ removal, organization }) => {
    const instances = [...resolveInstanceActions(removal).keys()].sort().map((key) => getInstanceLocation(key, organization));
    const deletesStackSet = removal.stackSetAction === 'delete';
    return deletesStackSet || instances.length > 0 ? { stackSet: removal.spec.name, deletesStackSet, instances } : [];
  });
}
