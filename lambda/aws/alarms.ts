import { AlarmType, CloudWatchClient, type MetricAlarm, paginateDescribeAlarmHistory, paginateDescribeAlarms } from '@aws-sdk/client-cloudwatch';
import { parseArn } from '../model/stack';
import { assumeRole, type SessionCredentials } from './assume-role';
import type { ClientOptions } from './clients';

const MAX_NAMES_PER_CALL = 100;
/** Without AlarmTypes, CloudWatch returns only metric alarms. */
const ALARM_TYPES = Object.values(AlarmType);
/** CloudWatch returns composite alarms only if the resource of the permission is `*`. */
const READ_PERMISSION = { Action: ['cloudwatch:DescribeAlarms', 'cloudwatch:DescribeAlarmHistory'], Resource: '*' };

export interface AlarmRequest {
  readonly alarmArns: string[];
  readonly ownAccountId: string;
  /** The role to assume in each account other than `ownAccountId`. */
  readonly roleName?: string;
  /** Epoch milliseconds. If it is undefined, no reading has `firedAt`. */
  readonly firedSince?: number;
}

export interface AlarmReading {
  readonly arn: string;
  readonly state: 'OK' | 'ALARM' | 'INSUFFICIENT_DATA' | 'MISSING';
  /** CloudWatch's reason for the transition at `firedAt`, or else for `state`. */
  readonly reason?: string;
  /** The time of the latest transition into ALARM at or after `firedSince`, also if the alarm has recovered. */
  readonly firedAt?: number;
}

type Alarm = Pick<MetricAlarm, 'AlarmArn' | 'AlarmName' | 'StateValue' | 'StateReason' | 'StateTransitionedTimestamp'>;
type Firing = Pick<AlarmReading, 'firedAt' | 'reason'>;

/** Returns one reading for each of `request.alarmArns`, in the same order. */
export async function readAlarms(options: ClientOptions, request: AlarmRequest): Promise<AlarmReading[]> {
  const arnsByAccount = Map.groupBy(new Set(request.alarmArns), (arn) => parseArn(arn).accountId);
  const readings = await Promise.all(arnsByAccount.values().map((arns) => readAccountAlarms(options, request, arns)));
  const readingsByArn = new Map(readings.flat().map((reading) => [reading.arn, reading]));
  return request.alarmArns.map((arn) => readingsByArn.get(arn) ?? { arn, state: 'MISSING' });
}

async function readAccountAlarms(options: ClientOptions, request: AlarmRequest, arns: string[]): Promise<AlarmReading[]> {
  const credentials = await getAccountCredentials(options, request, arns[0]);
  const readings = await Promise.all(Map.groupBy(arns, (arn) => parseArn(arn).region).entries().map(async ([region, regionalArns]) => {
    const client = new CloudWatchClient({ ...options, region, ...credentials && { credentials } });
    const regionalReadings: AlarmReading[] = [];
    // The calls to one region are sequential, because they share its rate limit.
    for (const alarm of await describeAlarms(client, regionalArns)) {
      const firing = await findLatestFiring(client, alarm, request.firedSince);
      regionalReadings.push({ arn: alarm.AlarmArn!, state: alarm.StateValue!, reason: alarm.StateReason, ...firing });
    }
    return regionalReadings;
  }));
  return readings.flat();
}

/** Returns undefined if the alarm `arn` is in `ownAccountId`. */
async function getAccountCredentials(
  options: ClientOptions, { ownAccountId, roleName }: AlarmRequest, arn: string,
): Promise<SessionCredentials | undefined> {
  const { partition, accountId } = parseArn(arn);
  if (accountId === ownAccountId) return undefined;
  if (!roleName) throw new Error(`The alarm ${arn} is not in account ${ownAccountId}, so reading it requires a role in account ${accountId}.`);
  return assumeRole(options, { partition, accountId, roleName }, READ_PERMISSION);
}

/** Omits the alarms that do not exist. */
async function describeAlarms(client: CloudWatchClient, arns: string[]): Promise<Alarm[]> {
  // The name follows the sixth colon of the ARN, and may contain colons.
  const names = arns.map((arn) => arn.split(':').slice(6).join(':'));
  const alarms: Alarm[] = [];
  for (let index = 0; index < names.length; index += MAX_NAMES_PER_CALL) {
    const input = { AlarmNames: names.slice(index, index + MAX_NAMES_PER_CALL), AlarmTypes: ALARM_TYPES };
    for await (const page of paginateDescribeAlarms({ client, pageSize: MAX_NAMES_PER_CALL }, input)) {
      alarms.push(...page.MetricAlarms ?? [], ...page.CompositeAlarms ?? [], ...page.LogAlarms ?? []);
    }
  }
  return alarms;
}

async function findLatestFiring(client: CloudWatchClient, alarm: Alarm, firedSince: number | undefined): Promise<Firing | undefined> {
  if (firedSince === undefined) return undefined;
  const transitionedAt = alarm.StateTransitionedTimestamp?.getTime();
  if (transitionedAt !== undefined) {
    if (transitionedAt < firedSince) return undefined;
    if (alarm.StateValue === 'ALARM') return { firedAt: transitionedAt };
  }
  const pages = paginateDescribeAlarmHistory({ client }, {
    AlarmName: alarm.AlarmName,
    AlarmTypes: ALARM_TYPES,
    HistoryItemType: 'StateUpdate',
    StartDate: new Date(firedSince),
    ScanBy: 'TimestampDescending',
  });
  for await (const { AlarmHistoryItems = [] } of pages) {
    for (const { HistoryData, Timestamp } of AlarmHistoryItems) {
      const { newState } = JSON.parse(HistoryData!);
      if (newState.stateValue === 'ALARM') return { firedAt: Timestamp!.getTime(), reason: newState.stateReason };
    }
  }
  return undefined;
}
