// The transitions of `DeletionState` for instances that a change in the organization has left untargeted.

import { getAccountId, InstanceKey } from '../model/instance-key';
import { DeletionApproval, DeletionState, KeysByStackSet, mergeKeys, PendingDeletion } from '../model/records/deletion-state';
import { ActivePlan } from '../model/records/plan';
import { getDeletionState } from '../model/records/plan-deletions';
import { getMaxDeletedStacks, PlanSpec } from '../model/specs';
import { StackSetRemoval } from './removal-plan';

const DAY_MS = 24 * 3600_000;

/**
 * Returns `state` with exactly the pending deletions of `removals`, and without the approvals that `removals` no longer needs.
 * So an account that returns to the targets loses both, and a later departure starts again as a pending deletion.
 */
export function syncDeletionState(state: DeletionState, removals: StackSetRemoval[], now: number): DeletionState {
  const pendingRemovals = removals.filter(({ pendingKeys }) => pendingKeys.length > 0);
  const newDeletion: PendingDeletion = { since: now };
  return {
    ...state,
    approved: mergeKeys(removals.map(({ spec: { name }, instanceActions }) => [name, state.approved.get(name)?.intersection(instanceActions) ?? []])),
    pending: new Map(pendingRemovals.map(({ spec: { name }, pendingKeys }) => (
      [name, new Map(pendingKeys.map((key) => [key, state.pending.get(name)?.get(key) ?? newDeletion]))]
    ))),
  };
}

/** Returns the pending deletions of `state` that `previous` does not have. */
export function listNewPendingDeletions(previous: DeletionState, state: DeletionState): KeysByStackSet {
  return mergeKeys(Array.from(state.pending, ([name, pending]) => [name, pending.keys().filter((key) => !previous.pending.get(name)?.has(key))]));
}

/** Returns true if `approval` has not been applied to `plan`, and names one of its stack sets. */
export function hasUnappliedApproval(plan: ActivePlan, approval: DeletionApproval | undefined): approval is DeletionApproval {
  return approval !== undefined && approval.id !== getDeletionState(plan).appliedApprovalId
    && plan.current.spec.stackSets.some(({ name }) => approval.instances.has(name));
}

/** Approves the deletions of `approval` that are still pending. */
export function applyApproval(state: DeletionState, approval: DeletionApproval): DeletionState {
  return { ...approvePending(state, (name, key) => approval.instances.get(name)?.has(key) === true), appliedApprovalId: approval.id };
}

/**
 * Returns, by account id, the time at which `deleteAfter` expires for all pending deletions of the account. They are deleted together,
 * because a stack of a later wave may import from an earlier one. An account with a protected stack set or `requiresApproval` is absent.
 */
export function getExpiryTimes({ pending }: DeletionState, spec: PlanSpec): Map<string, number> {
  const { deleteAfterSeconds = Infinity } = spec;
  const expiryTimes = new Map<string, number>();
  for (const [name, deletions] of pending) {
    const isProtected = spec.stackSets.find((stackSet) => stackSet.name === name)?.terminationProtection;
    for (const [key, { since, requiresApproval }] of deletions) {
      const time = isProtected || requiresApproval ? Infinity : since + deleteAfterSeconds * 1000;
      expiryTimes.set(getAccountId(key), Math.max(time, expiryTimes.get(getAccountId(key)) ?? 0));
    }
  }
  return new Map(expiryTimes.entries().filter(([, time]) => time < Infinity));
}

/**
 * Approves the pending deletions whose `deleteAfter` has expired at `now`, unless that would exceed `maxDeletedStacks` within 24 hours.
 * Then all that expire up to 24 hours from now require an approval, so a large move is not deleted in part.
 *
 * Example, with a limit of 50: 100 accounts move within ten minutes. When the first 20 expire, 80 more are about to, so none is deleted.
 */
export function applyExpirations(state: DeletionState, spec: PlanSpec, now: number): DeletionState {
  const expiryTimes = getExpiryTimes(state, spec);
  const expiresBy = (time: number, key: InstanceKey): boolean => (expiryTimes.get(getAccountId(key)) ?? Infinity) <= time;
  const pendingKeys = [...state.pending.values()].flatMap((deletions) => [...deletions.keys()]);
  const [expiredCount, upcomingCount] = [now, now + DAY_MS].map((time) => pendingKeys.filter((key) => expiresBy(time, key)).length);
  if (expiredCount === 0) return state;

  const recentExpirations = state.recentExpirations.filter(({ time }) => time > now - DAY_MS);
  const recentCount = recentExpirations.reduce((sum, { stackCount }) => sum + stackCount, 0);
  if (Math.max(recentCount + expiredCount, upcomingCount) <= getMaxDeletedStacks(spec)) {
    return {
      ...approvePending(state, (_name, key) => expiresBy(now, key)),
      recentExpirations: [
        ...recentExpirations, { time: now, stackCount: expiredCount },
      ],
    };
  }
  const pending = new Map(Array.from(state.pending, ([name, deletions]) => [name, new Map(
    Array.from(deletions, ([key, deletion]) => [key, expiresBy(now + DAY_MS, key) ? { ...deletion, requiresApproval: true } : deletion]),
  )]));
  return { ...state, pending };
}

function approvePending(state: DeletionState, isApproved: (name: string, key: InstanceKey) => boolean): DeletionState {
  const approved = mergeKeys(Array.from(state.pending, ([name, deletions]) => [name, deletions.keys().filter((key) => isApproved(name, key))]));
  const remaining = Array.from(
    state.pending, ([name, deletions]) => [name, new Map(deletions.entries().filter(([key]) => !isApproved(name, key)))] as const,
  );
  return { ...state, approved: mergeKeys(state.approved, approved), pending: new Map(remaining.filter(([, deletions]) => deletions.size > 0)) };
}
