import { InstanceKey } from '../model/instance-key';
import { Action } from '../model/operation';
import { groupIntoTargets, limitToFirstRegion, TargetingContext } from './operation-targets';
import { InstanceRemovalAction } from './removal-plan';

/** Returns the DeleteStackInstances operations for `actionsByKey`. `regionOrder` is given if regions go one at a time. */
export function planDeleteActions(
  actionsByKey: Map<InstanceKey, InstanceRemovalAction>, targeting: TargetingContext, regionOrder?: string[],
): Action[] {
  return limitToFirstRegion([...actionsByKey.keys()], regionOrder, (keys) => [...Map.groupBy(keys, (key) => actionsByKey.get(key))].flatMap(
    ([action, groupKeys]) => groupIntoTargets(groupKeys, targeting).map((targets) => ({ kind: 'delete', targets, retainStacks: action === 'detach' })),
  ));
}
