import type { Clock } from '../clock';
import { AccountRegionMap, type InstanceLocation } from '../instance-location';
import { formatArn } from '../partitions';

export const ALARM_STATES = ['OK', 'ALARM', 'INSUFFICIENT_DATA'] as const;
export type AlarmState = typeof ALARM_STATES[number];
export type AlarmType = 'MetricAlarm' | 'CompositeAlarm' | 'LogAlarm';

/** Maps a CloudFormation resource type to the type of the alarm that it creates. */
export const ALARM_TYPES: Readonly<Record<string, AlarmType>> = {
  'AWS::CloudWatch::Alarm': 'MetricAlarm',
  'AWS::CloudWatch::CompositeAlarm': 'CompositeAlarm',
  'AWS::CloudWatch::LogAlarm': 'LogAlarm',
};

export interface Alarm {
  readonly name: string;
  readonly type: AlarmType;
  readonly state: AlarmState;
  readonly reason: string;
  readonly transitionedAt: Date;
}

export interface AlarmTransition {
  readonly previous: Alarm;
  readonly current: Alarm;
}

/** The CloudWatch alarms of every account and region. Metrics and composite rules are not evaluated: only `setState` changes a state. */
export class Alarms {
  private readonly byLocation = new AccountRegionMap(() => ({ alarms: new Map<string, Alarm>(), transitions: [] as AlarmTransition[] }));

  constructor(private readonly clock: Clock) {}

  /** Creates the alarm. An existing alarm keeps its state, as with PutMetricAlarm. */
  public put(name: string, type: AlarmType, location: InstanceLocation): Alarm {
    const { alarms } = this.byLocation.getOrCreate(location);
    const initial = { state: 'INSUFFICIENT_DATA', reason: 'Unchecked: Initial alarm creation', transitionedAt: this.clock.date } as const;
    const alarm = { ...initial, ...alarms.get(name), name, type };
    alarms.set(name, alarm);
    return alarm;
  }

  /** Creates a metric alarm if no alarm is called `name`. */
  public setState(name: string, state: AlarmState, location: InstanceLocation): void {
    const { alarms, transitions } = this.byLocation.getOrCreate(location);
    const previous = alarms.get(name) ?? this.put(name, 'MetricAlarm', location);
    if (previous.state === state) return;
    const current = { ...previous, state, reason: `The simulation set the state to ${state}`, transitionedAt: this.clock.date };
    alarms.set(name, current);
    transitions.push({ previous, current });
  }

  /** Returns false if the alarm does not exist. CloudWatch retains the history of a deleted alarm. */
  public delete(name: string, location: InstanceLocation): boolean {
    return this.byLocation.getOrCreate(location).alarms.delete(name);
  }

  public list(location: InstanceLocation): Alarm[] {
    return [...this.byLocation.getOrCreate(location).alarms.values()];
  }

  /** Returns the oldest transition first. */
  public listTransitions(location: InstanceLocation): readonly AlarmTransition[] {
    return this.byLocation.getOrCreate(location).transitions;
  }
}

export function formatAlarmArn(name: string, location: InstanceLocation): string {
  return formatArn('cloudwatch', location, `alarm:${name}`);
}

/** Returns the name and location in an alarm's ARN. A plain name is in `defaultLocation`. */
export function resolveAlarm(nameOrArn: string, defaultLocation: InstanceLocation): { name: string; location: InstanceLocation } {
  const [, region, account, name] = /^arn:[^:]+:cloudwatch:([^:]+):(\d+):alarm:(.+)$/.exec(nameOrArn) ?? [];
  return name ? { name, location: { account, region } } : { name: nameOrArn, location: defaultLocation };
}
