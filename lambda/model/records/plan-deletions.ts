import { getAccountIds, InstanceKey } from '../instance-key';
import { DeletionState } from './deletion-state';
import { ActivePlan, PlanRecord } from './plan';

const NO_DELETIONS: DeletionState = { approved: new Map(), pending: new Map(), recentExpirations: [] };

export function getDeletionState(plan: PlanRecord | undefined): DeletionState {
  return plan?.current?.deletions ?? NO_DELETIONS;
}

export function withDeletionState(plan: ActivePlan, deletions: DeletionState): ActivePlan {
  return { ...plan, current: { ...plan.current, deletions } };
}

/** Returns the instances of the stack set `name` that any of `plans` has approved for deletion. */
export function getApprovedKeys(plans: PlanRecord[], name: string): Set<InstanceKey> {
  return new Set(plans.flatMap((plan) => [...getDeletionState(plan).approved.get(name) ?? []]));
}

export function listAccountsWithPendingDeletions(plans: PlanRecord[]): Set<string> {
  return getAccountIds(plans.flatMap((plan) => [...getDeletionState(plan).pending.values()].flatMap((pending) => [...pending.keys()])));
}
