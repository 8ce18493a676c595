// AWS can report an operation as SUCCEEDED without reaching its targets. Without a bound, the control loop would repeat it forever.

import { TerminalError } from '../model/errors';
import { InstanceKey } from '../model/instance-key';
import { RunState, StallDetectionState } from '../model/records/run-state';
import { StackSetContext } from './stack-set-context';

const MAX_STALLED_ITERATIONS = 4;

export function recordRemainingCount(state: StallDetectionState, remainingCount: number): void {
  const hasDecreased = remainingCount < (state.minRemainingCount ?? Infinity);
  if (hasDecreased) state.minRemainingCount = remainingCount;
  state.stalledIterationCount = hasDecreased ? 0 : state.stalledIterationCount + 1;
}

/** Makes the next iteration count as progress. For events that legitimately add or repeat work, such as a retry. */
export function resetStallDetection({ stallDetection }: RunState): void {
  stallDetection.minRemainingCount = undefined;
}

export function isStalled(state: StallDetectionState): boolean {
  return state.stalledIterationCount > MAX_STALLED_ITERATIONS;
}

/** Records each of `remainingKeys` as failed. If there are none, it is a setting of the stack set that does not change. */
export function failStalledInstances(context: StackSetContext, remainingKeys: InstanceKey[]): void {
  const { run } = context;
  const reason = run.stallDetection.lastOperationReason ?? 'AWS ended its operations without reaching this instance, and gave no reason';
  remainingKeys.forEach((key) => run.instances.failures.set(key, reason));
  context.emit({ type: 'instances-stalled', count: remainingKeys.length, reason });
  resetStallDetection(run);
  if (remainingKeys.length > 0) return;
  context.recordTerminalError(new TerminalError('StackSetSettingsNotApplied', `The settings of the stack set did not change as requested: ${reason}`));
}
