import { ALARM_TYPES, type Alarms, formatAlarmArn } from '../../organization/alarms';
import { getPhysicalName, type ResourceType, type ResourceTypes } from '../resource-type';

export function createAlarmTypes(alarms: Alarms): ResourceTypes {
  const alarm: ResourceType = {
    put(change) {
      const name = getPhysicalName(change, 'AlarmName');
      alarms.put(name, ALARM_TYPES[change.type], change.stack);
      return { physicalId: name, attributes: { Arn: formatAlarmArn(name, change.stack) } };
    },
    delete: ({ physicalId }, stack) => alarms.delete(physicalId, stack),
  };
  return Object.fromEntries(Object.keys(ALARM_TYPES).map((type) => [type, alarm]));
}
