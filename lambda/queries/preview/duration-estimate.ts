import { OperationPreferencesProperties } from '../../../lib/contract/resource-properties';
import { getRegion, InstanceKey } from '../../model/instance-key';
import { PlanWave, RolloutStep } from '../../planner/rollout-graph';

/** The assumed time for which one instance is deployed. The real time depends on the template. */
export const ASSUMED_INSTANCE_SECONDS = 60;

/**
 * Returns the time in which one operation deploys `keys`.
 *
 * Example: 25 accounts in each of two sequential regions, with `maxConcurrentCount: 10`, take 2 * 3 * `ASSUMED_INSTANCE_SECONDS`.
 */
export function estimateOperationSeconds(keys: InstanceKey[], preferences: OperationPreferencesProperties): number {
  const { maxConcurrentCount, maxConcurrentPercentage = 100, failureToleranceCount, failureTolerancePercentage = 0 } = preferences;
  const batchCounts = Array.from(Map.groupBy(keys, getRegion).values(), ({ length }) => {
    const toleratedCount = failureToleranceCount ?? Math.floor(length * failureTolerancePercentage / 100);
    const strictLimit = preferences.concurrencyMode === 'STRICT_FAILURE_TOLERANCE' ? toleratedCount + 1 : Infinity;
    const concurrency = Math.min(maxConcurrentCount ?? Math.floor(length * maxConcurrentPercentage / 100), strictLimit);
    // `concurrency` is 0 for a small percentage, and NaN for a deploy-time value.
    return Math.ceil(length / (concurrency || 1));
  });
  const isSequential = preferences.regionConcurrencyType === 'SEQUENTIAL';
  return ASSUMED_INSTANCE_SECONDS * (isSequential ? batchCounts.reduce((total, count) => total + count, 0) : Math.max(0, ...batchCounts));
}

/** Returns the length of the longest path through `steps`. A step that `secondsByStepId` lacks takes no time. */
export function estimateGraphSeconds(steps: RolloutStep<PlanWave>[], secondsByStepId: Map<string, number>): number {
  // Per-account ordering saves no time if all instances take equally long.
  const dependenciesById = new Map(steps.map((step) => [step.id, [...step.dependsOn, ...step.kind === 'stackSet' ? step.accountDependsOn : []]]));
  const endTimesById = new Map<string, number>();
  const getEndTime = (id: string): number => endTimesById.getOrInsertComputed(id, () => (
    Math.max(0, ...dependenciesById.get(id)!.map(getEndTime)) + (secondsByStepId.get(id) ?? 0)
  ));
  return Math.max(...steps.map(({ id }) => getEndTime(id)));
}
