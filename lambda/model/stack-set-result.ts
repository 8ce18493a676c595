import { getAccountIds, InstanceKey } from './instance-key';
import { RunState } from './records/run-state';

/** The result of one run on one stack set. */
export interface StackSetResult {
  readonly name: string;
  readonly succeededCount: number;
  readonly remainingCount: number;
  /** Whether the run found instances that the deployment changes. See `listChangedKeys`. */
  readonly hasChanges?: boolean;
  /** The reason for each instance that failed. */
  readonly failures: Map<InstanceKey, string>;
  readonly skippedAccounts: string[];
  /** An error of the stack set as a whole. */
  readonly errorMessage?: string;
  readonly blockingOperationId?: string;
  /** Whether dependent stack sets may start, without the accounts in `failures`. */
  readonly passed: boolean;
}

/** Returns the result of a stack set that did not start because a dependency did not pass. */
export function createNotStartedResult(name: string, remainingCount: number): StackSetResult {
  return { name, succeededCount: 0, remainingCount, failures: new Map(), skippedAccounts: [], passed: false };
}

export function hasPassed(result: StackSetResult): boolean {
  return result.passed;
}

export function succeededWithoutFailures(result: StackSetResult): boolean {
  return result.passed && result.failures.size === 0;
}

export function listFailedAccounts(results: StackSetResult[]): string[] {
  return [...getAccountIds(results.flatMap((result) => [...result.failures.keys()]))].sort();
}

/** Combines the results of one stack set. The counts of a stage include the earlier stages, but its failures and skipped accounts do not. */
export function mergeStageResults(results: StackSetResult[]): StackSetResult | undefined {
  if (results.length <= 1) return results.at(0);
  return {
    ...results.findLast(({ succeededCount, passed }) => succeededCount > 0 || !passed) ?? results[0],
    failures: new Map(results.flatMap(({ failures }) => [...failures])),
    skippedAccounts: [...new Set(results.flatMap(({ skippedAccounts }) => skippedAccounts))],
  };
}

/** Returns the fields of a result that come directly from the state of its `run`. */
export function getRunResultFields(run: RunState): Pick<StackSetResult, 'failures' | 'skippedAccounts' | 'errorMessage' | 'blockingOperationId'> {
  const { instances: { failures, skippedAccounts }, error, observation: { blockingOperationId } } = run;
  return { failures, skippedAccounts, errorMessage: error?.message, blockingOperationId };
}
