import type { Cloud } from './cloud';
import type { ParentStack } from './cloudformation/parent-stack';
import type { Call, Execution, LogLine, Notification, StackEvent } from './event-log';
import type { FinishedAttempt } from './stacksets/model';

/** The result of one `deploy`, `destroy`, `continueRollback` or `advance`. Times are seconds since the simulation began. */
export interface Run {
  /** The stack's status, such as `UPDATE_ROLLBACK_COMPLETE`. After `advance`, the status of the most recently used stack, or `''`. */
  readonly status: string;
  /** The first status reason among the events of the stack and its nested stacks in this run, which is normally the cause of a failure. */
  readonly reason?: string;
  readonly start: number;
  /** The simulated duration. */
  readonly seconds: number;
  /** The attempts on stack instances that ended during the run. */
  readonly attempts: FinishedAttempt[];
  /** The calls to CloudFormation and Organizations, by providers and by native stack set resources. */
  readonly calls: Call[];
  /** The calls to all services, by all callers. */
  readonly allCalls: Call[];
  readonly events: StackEvent[];
  readonly logs: LogLine[];
  readonly outputs: Record<string, string>;
  /** The state machine executions that started during the run. */
  readonly executions: Execution[];
  /** The events that were sent to EventBridge. */
  readonly notifications: Notification[];
}

/** Starts recording a run. The returned function builds the `Run` from everything recorded since this call. */
export function beginRun({ clock, eventLog, simulation }: Cloud): (stack?: ParentStack) => Run {
  const start = clock.now;
  const attempts = trackNewItems(simulation.attempts);
  const calls = trackNewItems(eventLog.calls);
  const events = trackNewItems(eventLog.events);
  const logs = trackNewItems(eventLog.logs);
  const executions = trackNewItems(eventLog.executions);
  const notifications = trackNewItems(eventLog.notifications);
  return (stack) => ({
    status: stack?.status ?? '',
    reason: events().find(({ stackId, reason }) => reason && stack?.listHierarchy().some(({ id }) => id === stackId))?.reason,
    start,
    seconds: clock.now - start,
    attempts: attempts(),
    calls: calls().filter(({ service, source }) => source !== 'administrator' && ['cloudformation', 'organizations'].includes(service)),
    allCalls: calls(),
    events: events(),
    logs: logs(),
    outputs: Object.fromEntries(stack?.outputs.map(({ OutputKey, OutputValue }) => [OutputKey, OutputValue]) ?? []),
    executions: executions(),
    notifications: notifications(),
  });
}

function trackNewItems<T>(items: readonly T[]): () => T[] {
  const start = items.length;
  return () => items.slice(start);
}
