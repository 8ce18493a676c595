import { isDeepStrictEqual } from 'node:util';
import { getLocationKey } from '../instance-location';
import { EvaluatedStack } from '../organization/instance-stacks';
import { StackSetsContext } from './context';
import { Instance, InstanceResult, Operation, ResourceDrift } from './model';

/** Returns the drift of the first property of the first resource of `stack`. */
export function createResourceDrift({ stackId, parsedTemplate }: EvaluatedStack): ResourceDrift {
  const [logicalId, { Type, Properties = {} }] = Object.entries(parsedTemplate.Resources).find(([, resource]) => resource.Type)!;
  const [name = 'Tags'] = Object.keys(Properties);
  const ExpectedValue = JSON.stringify(Properties[name] ?? null);
  return {
    StackId: stackId,
    LogicalResourceId: logicalId,
    ResourceType: Type,
    StackResourceDriftStatus: 'MODIFIED',
    PropertyDifferences: [{ PropertyPath: `/${name}`, DifferenceType: 'NOT_EQUAL', ExpectedValue, ActualValue: 'modified out of band' }],
  };
}

/** Returns the StackSetDriftDetectionDetails of a drift detection. */
export function describeDriftDetection({ tasks, status, drifts }: Operation): object {
  const countTasks = (...statuses: string[]): number => tasks.filter(({ result }) => statuses.includes(result.current.status)).length;
  const [driftedCount, failedCount] = [drifts?.size ?? 0, countTasks('FAILED')];
  const finalStatuses: Record<string, string> = { SUCCEEDED: failedCount > 0 ? 'PARTIAL_SUCCESS' : 'COMPLETED', FAILED: 'FAILED', STOPPED: 'STOPPED' };
  return {
    DriftStatus: driftedCount > 0 ? 'DRIFTED' : 'IN_SYNC',
    DriftDetectionStatus: finalStatuses[status.current] ?? 'IN_PROGRESS',
    TotalStackInstancesCount: tasks.length,
    DriftedStackInstancesCount: driftedCount,
    InSyncStackInstancesCount: countTasks('SUCCEEDED') - driftedCount,
    InProgressStackInstancesCount: countTasks('PENDING', 'RUNNING'),
    FailedStackInstancesCount: failedCount,
  };
}

/** Checks `instance` for the drift detection `operation`. A drift ends when the stack is replaced, or the template changes the property. */
export function checkDrift({ clock, stacks }: StackSetsContext, operation: Operation, instance: Instance): InstanceResult {
  const { stack, drift, state } = instance;
  if (!stack || !stacks.exists(stack.stackId)) {
    state.set(clock.now, { ...state.current, driftStatus: 'UNKNOWN' });
    // AWS does not document the result for a missing stack. This is the message of DescribeStacks.
    return { status: 'FAILED', reason: stack ? `Stack with id ${stack.stackId} does not exist` : 'The instance has no stack' };
  }
  const isDrifted = drift !== undefined && isDeepStrictEqual(drift, createResourceDrift(stack));
  if (isDrifted) (operation.drifts ??= new Map()).set(getLocationKey(instance), drift);
  state.set(clock.now, { ...state.current, driftStatus: isDrifted ? 'DRIFTED' : 'IN_SYNC' });
  return { status: 'SUCCEEDED' };
}
