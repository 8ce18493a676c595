import type { StackSetOperationPreferences as Preferences } from '@aws-sdk/client-cloudformation';
import { Unknowns } from '../unknowns';
import { createValidationError } from '../validation';

export interface RegionLimits {
  readonly tolerance: number;
  readonly concurrency: number;
}

export function checkPreferences(provided: Preferences | undefined, regions: string[] | undefined, unknowns: Unknowns): void {
  const preferences = provided ?? {};
  for (const [name, minimum] of [['FailureTolerance', 0], ['MaxConcurrent', 1]] as const) {
    const count = preferences[`${name}Count`];
    const percentage = preferences[`${name}Percentage`];
    if (count !== undefined && percentage !== undefined) {
      throw createValidationError(`Exactly one of ${name}Count or ${name}Percentage must be specified`);
    }
    if ((count ?? percentage ?? minimum) < minimum || (percentage ?? 0) > 100) {
      throw createValidationError(`Value '${count ?? percentage}' of ${name} is out of range`);
    }
  }
  const { RegionOrder = [], MaxConcurrentCount = 1, FailureToleranceCount = 0, FailureTolerancePercentage } = preferences;
  if (unknowns.strayRegionOrderRejected && RegionOrder.some((region) => isParallel(preferences) || regions?.includes(region) === false)) {
    throw createValidationError('RegionOrder needs SEQUENTIAL region concurrency, and can only name regions of the operation');
  }
  const exceedsTolerance = !isSoftFailureTolerance(preferences) && FailureTolerancePercentage === undefined
    && MaxConcurrentCount > FailureToleranceCount + 1;
  if (unknowns.excessConcurrencyRejected && exceedsTolerance) {
    throw createValidationError('MaxConcurrentCount can be at most one more than FailureToleranceCount');
  }
}

/** Returns the limits for a region that has `instanceCount` instances. Percentages round down. */
export function getRegionLimits(preferences: Preferences, instanceCount: number): RegionLimits {
  const applyPercentage = (percentage = 0): number => Math.floor(percentage * instanceCount / 100);
  return {
    tolerance: preferences.FailureToleranceCount ?? applyPercentage(preferences.FailureTolerancePercentage),
    concurrency: Math.max(1, preferences.MaxConcurrentCount ?? applyPercentage(preferences.MaxConcurrentPercentage)),
  };
}

/**
 * Returns how many instances of a region may run concurrently. STRICT_FAILURE_TOLERANCE keeps `failureCount` at or below `tolerance + 1`.
 *
 * Example: with concurrency 10 and tolerance 3, it allows 4 instances at first, and 2 after two failures.
 */
export function getMaxRunningCount(preferences: Preferences, limits: RegionLimits, failureCount: number): number {
  return isSoftFailureTolerance(preferences) ? limits.concurrency : Math.min(limits.concurrency, limits.tolerance + 1 - failureCount);
}

export function isParallel(preferences: Preferences): boolean {
  return preferences.RegionConcurrencyType === 'PARALLEL';
}

function isSoftFailureTolerance(preferences: Preferences): boolean {
  return preferences.ConcurrencyMode === 'SOFT_FAILURE_TOLERANCE';
}
