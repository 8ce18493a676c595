// The changes that each request for a plan resource makes to the plan record. The provider stores the result; a preview does not.

import { ResolvedSelectors } from '../model/organization';
import { ActivePlan, getLastSucceededRevision, getTargetSpec, isActivePlan, PlanRecord } from '../model/records/plan';
import { StackSetRecord } from '../model/records/stack-set';
import { StateSnapshot } from '../model/records/state-snapshot';
import { getRevision, PlanSpec } from '../model/specs';

/** Returns the record after a deployment of `spec` at `now`, without its deletion state. */
export function buildDeployedPlan(snapshot: StateSnapshot, spec: PlanSpec, resolvedSelectors: ResolvedSelectors, now: number): ActivePlan {
  const replaced = snapshot.plans.find(({ id }) => id === spec.planId);
  const isManaged = (name: string): boolean => snapshot.stackSets.some((record) => record.name === name);
  const plan = buildNextPlanRecord(replaced, spec.planId, now, isManaged);
  // A dropped stack set is no longer in the template, so only the construct's removal policy can be changed to retain it.
  const retainsDroppedStackSets = spec.retainByDefault && !replaced?.current?.spec.retainByDefault;
  const isDropped = (name: string): boolean => !spec.stackSets.some((stackSet) => stackSet.name === name)
    && !spec.siblingStackSetNames.includes(name);
  return {
    ...plan,
    previousStackSets: Object.fromEntries(Object.entries(plan.previousStackSets).map(
      ([name, stackSet]) => [name, retainsDroppedStackSets && isDropped(name) ? { ...stackSet, retain: true } : stackSet],
    )),
    current: { revision: getRevision(spec), resolvedSelectors, spec, deploymentNumber: (plan.previous?.deploymentNumber ?? 0) + 1 },
    status: spec.stackSets.length === 0 ? 'succeeded' : 'inProgress',
  };
}

/**
 * Returns `plan` with the dropped stack sets `names` retained and unprotected. Another stack has adopted them, and they are not
 * deleted even if it reverts that adoption before the cleanup.
 */
export function withRetainedStackSets(plan: ActivePlan, names: string[]): ActivePlan {
  const previousStackSets = Object.entries(plan.previousStackSets)
    .map(([name, stackSet]) => [name, names.includes(name) ? { ...stackSet, retain: true, terminationProtection: false } : stackSet]);
  return { ...plan, previousStackSets: Object.fromEntries(previousStackSets) };
}

/** Returns the record after a rollback from `rolledBackRevision` to `current`. */
export function buildRolledBackPlan(
  replaced: PlanRecord | undefined, current: ActivePlan['current'], rolledBackRevision: string | undefined, now: number,
): ActivePlan {
  return { ...buildNextPlanRecord(replaced, current.spec.planId, now), previous: replaced?.current, current, status: 'succeeded', rolledBackRevision };
}

/** Returns the record after the construct has been removed from the stack. */
export function buildDeactivatedPlan(replaced: ActivePlan, now: number): PlanRecord {
  return { ...buildNextPlanRecord(replaced, replaced.id, now), previous: replaced.current, status: 'inProgress' };
}

/** Returns the fields that every new record inherits from `replaced`. It forgets the previous stack sets that fail `isManaged`. */
function buildNextPlanRecord(
  replaced: PlanRecord | undefined, id: string, now: number, isManaged: (name: string) => boolean = () => true,
): Omit<PlanRecord, 'status'> {
  const olderStackSets = Object.values(replaced?.previousStackSets ?? {}).filter(({ name }) => isManaged(name));
  const previousStackSets = [...olderStackSets, ...replaced?.current?.spec.stackSets ?? []];
  return {
    id,
    createdAt: replaced?.createdAt ?? now,
    updatedAt: now,
    previousStackSets: Object.fromEntries(previousStackSets.map((stackSet) => [stackSet.name, stackSet])),
    previous: getLastSucceededRevision(replaced),
    retry: replaced?.retry,
  };
}

/** Returns those of `records` whose undo log belongs to the current revision of `plan`, if all its waves have passed. */
export function listCommittableRecords(plan: PlanRecord, records: StackSetRecord[]): StackSetRecord[] {
  if (!isActivePlan(plan) || plan.status !== 'succeeded') return [];
  return records.filter(({ name, undoLog }) => undoLog?.revision === plan.current.revision && getTargetSpec(plan, name));
}

/**
 * Returns the records whose undo logs a deployment of `spec` commits first: those of the construct's earlier revision,
 * and those of stack sets that `spec` takes over from another construct.
 */
export function listRecordsToCommitBeforeDeployment({ plans, stackSets }: StateSnapshot, spec: PlanSpec): StackSetRecord[] {
  return plans.flatMap((plan) => {
    const records = listCommittableRecords(plan, stackSets);
    if (plan.id !== spec.planId) return records.filter((record) => spec.stackSets.some(({ name }) => name === record.name));
    return plan.current?.revision === getRevision(spec) ? [] : records;
  });
}
