import type {
  AutoDeployment, DeploymentTargets, Parameter, StackInstanceResourceDriftsSummary, StackSetOperationPreferences,
} from '@aws-sdk/client-cloudformation';
import { getLocationKey, type InstanceLocation } from '../instance-location';
import { EvaluatedStack } from '../organization/instance-stacks';
import { Attempt } from '../random';
import { ParameterValues, Template } from '../template';
import { History } from './history';

export interface FinishedAttempt extends Attempt {
  readonly status: 'SUCCEEDED' | 'FAILED';
  readonly reason?: string;
  readonly start: number;
  readonly end: number;
}

/** A resource that was changed out of band. */
export type ResourceDrift = Omit<StackInstanceResourceDriftsSummary, 'Timestamp'>;

export interface Definition {
  readonly templateText: string;
  readonly template: Template;
  /** The parameter values, with defaults applied. */
  readonly parameters: ParameterValues;
  readonly tags: Record<string, string>;
  readonly capabilities: string[];
  readonly description?: string;
  readonly serviceManaged: boolean;
  readonly administrationRoleArn: string;
  readonly executionRoleName: string;
  readonly roleTemplate?: string;
}

export interface StackSet {
  readonly name: string;
  readonly id: string;
  readonly arn: string;
  /** The administrator's account and region. */
  readonly adminLocation: InstanceLocation;
  readonly requestToken?: string;
  readonly firstDefinition: Definition;
  definition: Definition;
  deleted: boolean;
  managedExecution: boolean;
  autoDeployment?: AutoDeployment;
  /** Keyed by `getLocationKey()`. */
  readonly instances: Map<string, Instance>;
  /** All instances including removed ones, so that a page token, which is an index, stays valid after a deletion. */
  readonly allInstances: Instance[];
  /** The regions of each targeted OU. */
  readonly targets: Map<string, Set<string>>;
  /** In request order. */
  readonly operations: Operation[];
  /** The operations that are queued or running, in request order. */
  readonly activeOperations: Set<Operation>;
}

export interface InstanceState {
  /** REMOVED is not an AWS status. It marks a deleted instance. */
  readonly status: 'CURRENT' | 'OUTDATED' | 'INOPERABLE' | 'REMOVED';
  readonly detailedStatus: string;
  readonly reason?: string;
  readonly lastOperationId?: string;
  readonly stackId?: string;
  /** The result of the last drift detection. */
  readonly driftStatus?: 'DRIFTED' | 'IN_SYNC' | 'UNKNOWN';
}

/** The location of an existing or new instance, and the OU through which it was targeted. */
export interface Target extends InstanceLocation {
  readonly ouId?: string;
}

export interface Instance extends Target {
  readonly state: History<InstanceState>;
  overrides: ParameterValues;
  /** The stack as last deployed. It may have been deleted out of band since. */
  stack?: EvaluatedStack;
  /** The id of the stack that the last create started. If that create failed, StackSets has deleted the stack. */
  attemptedStackId?: string;
  drift?: ResourceDrift;
  /** True while a running operation includes the instance. */
  inOperation: boolean;
}

export type OperationStatus = 'QUEUED' | 'RUNNING' | 'STOPPING' | 'SUCCEEDED' | 'FAILED' | 'STOPPED';

export interface InstanceResult {
  readonly status: 'PENDING' | 'RUNNING' | 'SUCCEEDED' | 'FAILED' | 'CANCELLED' | 'SKIPPED';
  readonly reason?: string;
}

/** The result of an operation for one instance. */
export interface InstanceTask {
  readonly instance: Instance;
  readonly result: History<InstanceResult>;
}

export type ResultCounts = Record<InstanceResult['status'], number>;

export interface OperationRequest {
  readonly id?: string;
  readonly kind: 'CreateInstances' | 'UpdateInstances' | 'DeleteInstances' | 'UpdateSet' | 'ImportStacks' | 'DetectDrift';
  readonly preferences?: StackSetOperationPreferences;
  readonly deploymentTargets?: DeploymentTargets;
  readonly overrides?: Parameter[];
  readonly retainStacks?: boolean;
  /** The stacks that an import attaches, by `getLocationKey()`. */
  readonly importedStackIds?: Map<string, string>;
  readonly outdatesAll?: boolean;
  /** True if auto-deployment started the operation. */
  readonly automatic?: boolean;
  /** Operations on other stack sets that must end before this one starts. */
  readonly dependencies?: Operation[];
  /** Returns the operation's targets. Called when the operation is dequeued, since they can change while it is queued. */
  selectTargets(): Target[];
}

export interface Operation extends OperationRequest {
  readonly id: string;
  readonly set: StackSet;
  readonly definition: Definition;
  readonly status: History<OperationStatus>;
  readonly creationTime: Date;
  endTime?: Date;
  reason?: string;
  tasks: InstanceTask[];
  /** What a drift detection has found, by `getLocationKey()`. */
  drifts?: Map<string, ResourceDrift>;
  /** Keyed by region. Undefined until `OPERATION_START_SECONDS` have passed. */
  counts?: Map<string, ResultCounts>;
  accounts?: { readonly total: number; readonly withoutRole: number };
}

export function findInstance(set: StackSet, location: InstanceLocation): Instance | undefined {
  return set.instances.get(getLocationKey(location));
}

/** Overrides of parameters that the template no longer declares have no effect. */
export function getEffectiveParameters(definition: Definition, overrides: ParameterValues): ParameterValues {
  if (Object.keys(overrides).length === 0) return definition.parameters;
  return Object.fromEntries(Object.entries(definition.parameters).map(([key, value]) => [key, overrides[key] ?? value]));
}

export function setInstanceState(
  instance: Instance, time: number, change: Pick<InstanceState, 'status' | 'detailedStatus' | 'reason' | 'lastOperationId'>,
): void {
  const { status, detailedStatus, reason, lastOperationId = instance.state.current.lastOperationId } = change;
  const stackId = instance.stack?.stackId ?? instance.attemptedStackId;
  instance.state.set(time, { status, detailedStatus, reason, lastOperationId, stackId, driftStatus: instance.state.current.driftStatus });
}

export function removeInstance(set: StackSet, instance: Instance, time: number): void {
  setInstanceState(instance, time, { status: 'REMOVED', detailedStatus: 'SUCCEEDED' });
  set.instances.delete(getLocationKey(instance));
}

/** Converts `list` to a map. An entry with UsePreviousValue gets its value from `previous`, and is omitted if there is none. */
export function resolveParameterValues(list: Parameter[], previous: ParameterValues): ParameterValues {
  return Object.fromEntries(list
    .map((entry) => [entry.ParameterKey, entry.UsePreviousValue ? previous[entry.ParameterKey!] : entry.ParameterValue])
    .filter(([, value]) => value !== undefined));
}
