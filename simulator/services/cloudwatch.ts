import type { InstanceLocation } from '../instance-location';
import { type Alarm, type Alarms, type AlarmTransition, type AlarmType, formatAlarmArn } from '../organization/alarms';
import { getPage } from '../paging';
import type { Service } from '../service';
import { checkAtMost } from '../validation';

const PAGING = { size: 100, errorCode: 'ValidationError' };
const DEFAULT_PAGE_SIZE = 50;
const MAX_ALARM_NAMES = 100;
const DEFAULT_ALARM_TYPES: AlarmType[] = ['MetricAlarm'];

/** The history contains only items of the type StateUpdate. */
export function createCloudWatchService(alarms: Alarms): Service {
  return {
    DescribeAlarms({ AlarmNames, AlarmNamePrefix = '', AlarmTypes = DEFAULT_ALARM_TYPES, StateValue, ...pageRequest }, caller) {
      checkAtMost(AlarmNames?.length ?? 0, MAX_ALARM_NAMES, 'AlarmNames');
      const [page, NextToken] = getRecordPage(pageRequest, alarms.list(caller).filter(({ name, type, state }) => AlarmTypes.includes(type)
        && (!AlarmNames?.length || AlarmNames.includes(name)) && name.startsWith(AlarmNamePrefix) && state === (StateValue ?? state)));
      const describeType = (type: AlarmType): object[] => page.filter((alarm) => alarm.type === type).map((alarm) => describeAlarm(alarm, caller));
      return {
        MetricAlarms: describeType('MetricAlarm'), CompositeAlarms: describeType('CompositeAlarm'), LogAlarms: describeType('LogAlarm'), NextToken,
      };
    },
    DescribeAlarmHistory(input, caller) {
      // The JSON protocol sends StartDate and EndDate in epoch seconds.
      const { AlarmName, AlarmTypes = DEFAULT_ALARM_TYPES, HistoryItemType = 'StateUpdate', StartDate = 0, EndDate = Infinity, ScanBy } = input;
      const transitions = alarms.listTransitions(caller).filter(({ current: { name, type, transitionedAt } }) => {
        const seconds = transitionedAt.getTime() / 1000;
        return HistoryItemType === 'StateUpdate' && name === (AlarmName ?? name) && AlarmTypes.includes(type)
          && seconds >= StartDate && seconds <= EndDate;
      });
      const [page, NextToken] = getRecordPage(input, ScanBy === 'TimestampAscending' ? transitions : transitions.toReversed());
      return { AlarmHistoryItems: page.map(describeTransition), NextToken };
    },
  };
}

function getRecordPage<T>(request: { MaxRecords?: number; NextToken?: string }, records: readonly T[]): [T[], string | undefined] {
  return getPage(PAGING, { MaxResults: request.MaxRecords ?? DEFAULT_PAGE_SIZE, NextToken: request.NextToken }, records, (record) => record);
}

function describeAlarm({ name, state, reason, transitionedAt }: Alarm, location: InstanceLocation): object {
  return {
    AlarmName: name,
    AlarmArn: formatAlarmArn(name, location),
    StateValue: state,
    StateReason: reason,
    StateUpdatedTimestamp: transitionedAt,
    StateTransitionedTimestamp: transitionedAt,
  };
}

function describeTransition({ previous, current }: AlarmTransition): object {
  const [oldState, newState] = [previous, current].map(({ state, reason }) => ({ stateValue: state, stateReason: reason }));
  return {
    AlarmName: current.name,
    AlarmType: current.type,
    Timestamp: current.transitionedAt,
    HistoryItemType: 'StateUpdate',
    HistorySummary: `Alarm updated from ${previous.state} to ${current.state}`,
    HistoryData: JSON.stringify({ version: '1.0', oldState, newState }),
  };
}
