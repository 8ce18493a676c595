import type { Clock } from '../clock';
import type { InstanceLocation } from '../instance-location';
import { formatArn } from '../partitions';
import { type Service, ServiceError } from '../service';

export const CALENDAR_STATES = ['OPEN', 'CLOSED'] as const;
export type CalendarState = typeof CALENDAR_STATES[number];

/** A calendar has `state` before `transitionAt` (epoch milliseconds, or Infinity), and the opposite state from then on. */
interface Calendar {
  readonly state: CalendarState;
  readonly transitionAt: number;
}

/** SSM Change Calendar. Every calendar is shared with all accounts of its region, which refer to it by ARN. */
export class ChangeCalendars {
  private readonly byArn = new Map<string, Calendar>();

  public readonly service: Service = {
    GetCalendarState: ({ CalendarNames, AtTime = this.clock.date.toISOString() }, caller) => {
      const calendars = (CalendarNames as string[]).map((name) => this.getCalendar(name, caller));
      const requestedAt = Date.parse(AtTime);
      const State = getCombinedState(calendars, requestedAt);
      const transitionTimes = calendars.map(({ transitionAt }) => transitionAt)
        .filter((time) => time > requestedAt && getCombinedState(calendars, time) !== State);
      const nextTime = Math.min(...transitionTimes);
      return { State, AtTime, NextTransitionTime: Number.isFinite(nextTime) ? new Date(nextTime).toISOString() : undefined };
    },
  };

  constructor(private readonly clock: Clock) {}

  public setState(nameOrArn: string, state: CalendarState, location: InstanceLocation, forSeconds = Infinity): void {
    this.byArn.set(resolveCalendarArn(nameOrArn, location), { state, transitionAt: this.clock.date.getTime() + Math.round(forSeconds * 1000) });
  }

  private getCalendar(nameOrArn: string, caller: InstanceLocation): Calendar {
    const arn = resolveCalendarArn(nameOrArn, caller);
    const calendar = this.byArn.get(arn);
    if (!calendar || arn.split(':')[3] !== caller.region) {
      throw new ServiceError('InvalidDocument', `Document with name ${nameOrArn} does not exist.`);
    }
    return calendar;
  }
}

export function resolveCalendarArn(nameOrArn: string, location: InstanceLocation): string {
  return nameOrArn.startsWith('arn:') ? nameOrArn : formatArn('ssm', location, `document/${nameOrArn}`);
}

function getCombinedState(calendars: Calendar[], time: number): CalendarState {
  return calendars.every(({ state, transitionAt }) => state === (time < transitionAt ? 'OPEN' : 'CLOSED')) ? 'OPEN' : 'CLOSED';
}
