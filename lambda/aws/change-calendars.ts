import { GetCalendarStateCommand, SSMClient } from '@aws-sdk/client-ssm';
import { parseArn } from '../model/stack';
import type { ClientOptions } from './clients';

export interface CalendarReading {
  /** True if every calendar is open. */
  readonly isOpen: boolean;
  /**
   * Epoch milliseconds, or undefined if no transition is scheduled. With `isOpen`, the time at which the first calendar closes. Otherwise the
   * time at which the last closed calendar opens; another calendar may have closed by then.
   */
  readonly nextTransitionAt?: number;
}

/** Makes one call for each name or ARN, because AWS does not document NextTransitionTime for several calendars. */
export async function readCalendarState(options: ClientOptions, calendarNames: string[]): Promise<CalendarReading> {
  const openingTimes: number[] = [];
  const closingTimes: number[] = [];
  for (const name of calendarNames) {
    const client = new SSMClient(name.startsWith('arn:') ? { ...options, region: parseArn(name).region } : options);
    const { State, NextTransitionTime } = await client.send(new GetCalendarStateCommand({ CalendarNames: [name] }));
    (State === 'OPEN' ? closingTimes : openingTimes).push(NextTransitionTime ? Date.parse(NextTransitionTime) : Infinity);
  }
  const isOpen = openingTimes.length === 0;
  const transitionAt = isOpen ? Math.min(...closingTimes) : Math.max(...openingTimes);
  return { isOpen, nextTransitionAt: Number.isFinite(transitionAt) ? transitionAt : undefined };
}
