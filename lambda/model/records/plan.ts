import { ResolvedSelectors } from '../organization';
import { PlanSpec, StackSetTargetSpec } from '../specs';
import { DeletionState } from './deletion-state';

const INITIAL_RETRY_DELAY_MS = 5 * 60_000;
const MAX_RETRY_DELAY_MS = 6 * 3600_000;

export interface PlanRevision {
  readonly revision: string;
  readonly resolvedSelectors: ResolvedSelectors;
  /** One more than that of the last revision that succeeded before it. Absent for 0. */
  readonly deploymentNumber?: number;
  /** Absent if nothing is approved or pending. */
  readonly deletions?: DeletionState;
  /** The alarms that were firing before the deployment, and that its `confirmationToken` accepted. */
  readonly confirmedAlarmArns?: string[];
}

/** The next scheduled attempt at unfinished work. */
export interface RetrySchedule {
  readonly dueAt: number;
  readonly attemptCount: number;
  /** The result of `computeMembershipHash` at the last attempt. A different hash starts an attempt before `dueAt`. */
  readonly membershipHash?: string;
}

/** The configuration of one construct. `id` is the logical id of its plan resource. */
export interface PlanRecord {
  readonly id: string;
  readonly createdAt: number;
  readonly updatedAt: number;
  /** Absent after the construct has been removed from the stack. */
  readonly current?: PlanRevision & { readonly spec: PlanSpec };
  /** The revision that a rollback restores. */
  readonly previous?: PlanRevision;
  /** The stack sets of earlier revisions, by name. Removal uses their order, because the stacks to delete were deployed in it. */
  readonly previousStackSets: Record<string, StackSetTargetSpec>;
  /** `succeeded`: all waves of `current` have passed. `createRolledBack`: the stack's first deployment is being rolled back. */
  readonly status: 'inProgress' | 'succeeded' | 'createRolledBack';
  /** The revision that was just rolled back. A delayed request for it is ignored. */
  readonly rolledBackRevision?: string;
  readonly retry?: RetrySchedule;
}

/** The plan of a construct that is in the stack. */
export type ActivePlan = PlanRecord & Required<Pick<PlanRecord, 'current'>>;

export function isActivePlan(plan: PlanRecord | undefined): plan is ActivePlan {
  return plan?.current !== undefined;
}

/** Returns true if `revision` is the current one of `plan`, and all its waves have passed. */
export function isDeployedRevision(plan: PlanRecord | undefined, revision: string): boolean {
  return plan?.status === 'succeeded' && plan.current?.revision === revision;
}

/** Returns the spec of the stack set `name` in the current revision of `plan`. */
export function getTargetSpec(plan: PlanRecord | undefined, name: string): StackSetTargetSpec | undefined {
  return plan?.current?.spec.stackSets.find((stackSet) => stackSet.name === name);
}

/** Returns the spec of the stack set `name` in the revision before the current one, or in the last that contained it. */
export function getPreviousSpec(plan: PlanRecord | undefined, name: string): StackSetTargetSpec | undefined {
  return plan && Object.hasOwn(plan.previousStackSets, name) ? plan.previousStackSets[name] : undefined;
}

/** A revision that failed with rollback disabled does not count. */
export function getLastSucceededRevision(plan: PlanRecord | undefined): PlanRevision | undefined {
  return plan?.status === 'succeeded' ? plan.current : plan?.previous;
}

/** Returns the spec of the stack set `name` in a current revision, or else in the last revision that contained it. */
export function getLatestTargetSpec(plans: PlanRecord[], name: string): StackSetTargetSpec | undefined {
  const newestFirst = plans.toSorted((a, b) => b.updatedAt - a.updatedAt);
  return newestFirst.map((plan) => getTargetSpec(plan, name)).find(Boolean) ?? newestFirst.map((plan) => getPreviousSpec(plan, name)).find(Boolean);
}

/** Returns the distinct `runOrder` values of `plan`, ascending. */
export function listRunOrders(plan: ActivePlan): number[] {
  return [...new Set(plan.current.spec.stackSets.map((stackSet) => stackSet.runOrder))].sort((a, b) => a - b);
}

/** Returns the attributes of the plan resource: one account id for each call of `accountId()`. */
export function getPlanAttributes({ accountLookups }: PlanSpec, { accountIds }: ResolvedSelectors): Record<string, string> {
  return Object.fromEntries(Object.entries(accountLookups).map(([attribute, selector]) => [attribute, accountIds[selector] ?? '']));
}

/** Returns the schedule after another failed attempt at `now`. The delay doubles, from 5 minutes up to 6 hours. */
export function getNextRetry(previous: RetrySchedule | undefined, now: number): RetrySchedule {
  const attemptCount = previous?.attemptCount ?? 0;
  return { dueAt: now + Math.min(MAX_RETRY_DELAY_MS, INITIAL_RETRY_DELAY_MS * 2 ** attemptCount), attemptCount: attemptCount + 1 };
}
