import { AlarmReading } from '../aws/alarms';
import { CalendarReading } from '../aws/change-calendars';
import { describeError, isAccessDeniedError, isTerminalError, TerminalError } from '../model/errors';
import { PlanSpec } from '../model/specs';
import { hasUnknown } from '../model/unknown-values';
import { listStages } from '../planner/stages';
import { listFiringAlarms } from './alarms';
import { JobContext, StackContext } from './job-context';

export interface GateCheckResult {
  readonly errors: string[];
  readonly warnings: string[];
  readonly firingAlarms: AlarmReading[];
}

/**
 * Reads the alarms and calendars of `spec` before any change, so that a wrong name or permission does not fail a later stage.
 * With `isPreview`, a denied call is only a warning, because the caller does not have the provider's role.
 */
export async function checkGates(
  stack: StackContext & Partial<Pick<JobContext, 'isTerminalError'>>, spec: PlanSpec, isPreview: boolean,
): Promise<GateCheckResult> {
  const alarmArns = [...new Set(listStages(spec).flatMap((stage) => stage.alarmArns))].filter((arn) => !hasUnknown(arn));
  try {
    await readCalendars(stack, spec.changeCalendars?.filter((name) => !hasUnknown(name)) ?? []);
    return { errors: [], warnings: [], firingAlarms: await listFiringAlarms(stack, { alarmArns, roleName: spec.alarmRoleName }) };
  } catch (error) {
    if (isPreview && isAccessDeniedError(error)) {
      const warning = 'The alarms and calendars cannot be checked with your credentials. A missing one or a firing alarm rejects the deployment.';
      return { errors: [], warnings: [warning], firingAlarms: [] };
    }
    // A job retries an AccessDenied while the grant for a new alarm or calendar propagates.
    if (!(error instanceof TerminalError) || stack.isTerminalError?.(error) === false) throw error;
    return { errors: [error.message], warnings: [], firingAlarms: [] };
  }
}

/** Returns the combined state of the calendars `names`. Throws a `TerminalError` if one does not exist or may not be read. */
export async function readCalendars({ clients }: StackContext, names: string[]): Promise<CalendarReading> {
  if (names.length === 0) return { isOpen: true };
  const { readCalendarState } = await import('../aws/change-calendars.js');
  return readCalendarState(clients.options, names).catch((error) => {
    if (!isTerminalError(error)) throw error;
    throw new TerminalError('CalendarUnreadable',
      `The change calendars ${names.join(', ')} cannot be read (${describeError(error)}). Create them, or correct changeCalendars.`,
      { cause: error });
  });
}
