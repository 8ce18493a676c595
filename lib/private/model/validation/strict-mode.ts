import type { OperationPreferences } from '../../../rollout';

/** Returns a warning if `STRICT_FAILURE_TOLERANCE`, which caps concurrency at the failure tolerance plus one, reduces the requested concurrency. */
export function getStrictModeWarning(preferences: OperationPreferences = {}, allowedFailures = 0): string | undefined {
  if (preferences.concurrencyMode !== 'STRICT_FAILURE_TOLERANCE') return undefined;
  const { maxConcurrentCount, maxConcurrentPercentage = 100, failureToleranceCount = allowedFailures, failureTolerancePercentage } = preferences;
  const maxAccountCount = failureToleranceCount + 1;
  const isConcurrencyReachable = failureTolerancePercentage
    ? failureTolerancePercentage >= (maxConcurrentCount === undefined ? maxConcurrentPercentage : 100)
    : maxConcurrentCount !== undefined && maxConcurrentCount <= maxAccountCount;
  if (isConcurrencyReachable || maxConcurrentCount === 1) return undefined;
  const effectiveLimit = failureTolerancePercentage ? `${failureTolerancePercentage}% of the accounts plus one` : `${maxAccountCount} account(s)`;
  return `STRICT_FAILURE_TOLERANCE runs at most ${effectiveLimit} at once, not the requested ${maxConcurrentCount ?? `${maxConcurrentPercentage}%`}. `
    + 'Use SOFT_FAILURE_TOLERANCE, or increase the failure tolerance.';
}
