import { RESOURCE_TYPES } from '../../lib/contract/resource-properties';

/** The phase of the CloudFormation stack that contains the constructs. It determines the workflow of each request. */
export type StackPhase = 'deploying' | 'cleanup' | 'rollback' | 'rollbackCleanup' | 'createRollback' | 'deleting' | 'stable' | 'failed';

/** An `AWS::CloudFormation::StackSet` resource in the same stack. */
export interface NativeStackSetResource {
  readonly logicalId: string;
  readonly stackSetName: string;
  /** What the deployment does with the resource. `retained` and `deleted` both remove it from the stack. */
  readonly change: 'retained' | 'deleted' | 'kept' | 'unknown';
}

/** The stack whose owner tag a stack set has. */
export interface OwnerStack {
  /** The stack sets for which it has termination protection. */
  readonly protectedNames: string[];
  /** Why `protectedNames` may be incomplete, such as `is in another account or region`. */
  readonly unverifiedReason?: string;
}

/** What the events of a stack show about its creates and updates. */
export interface DeploymentHistory {
  /** The last status of the stack before its deletion began. */
  readonly lastStatus: string;
  /** The end of the last deployment that succeeded. */
  readonly lastSuccessTime?: number;
  readonly isNested: boolean;
}

/** Returns true if the provider serves the custom resources of `resourceType`. */
export function isProviderResourceType(resourceType: string | undefined): boolean {
  return Object.values<string | undefined>(RESOURCE_TYPES).includes(resourceType);
}

export function getStackName(stackId: string): string {
  return stackId.split('/')[1];
}

export function parseArn(arn: string): { partition: string; region: string; accountId: string } {
  const [, partition, , region, accountId] = arn.split(':');
  return { partition, region, accountId };
}

/** Returns true if a stack operation is running. A stack in REVIEW_IN_PROGRESS has only a change set. */
export function isStackInProgress(stackStatus: string): boolean {
  return stackStatus.endsWith('_IN_PROGRESS') && stackStatus !== 'REVIEW_IN_PROGRESS';
}

/** Returns true from the start of the stack's deletion, or of the rollback of its creation. */
export function isDeletingOrRollingBack(stackStatus: string): boolean {
  return /^(DELETE|ROLLBACK)_/.test(stackStatus);
}

/** Returns true if the last stack operation has succeeded, or has not failed so far. */
export function isStackSucceeding(stackStatus: string): boolean {
  return /^(CREATE|UPDATE|IMPORT|DELETE)_(COMPLETE|IN_PROGRESS)/.test(stackStatus);
}

/** Returns true if no stack operation is running, and the last one succeeded or was rolled back in full. */
export function isStackStable(stackStatus: string): boolean {
  return /^(CREATE|(UPDATE|IMPORT)(_ROLLBACK)?)_COMPLETE$/.test(stackStatus);
}

/** Returns true if the stack's deletion, or the rollback of its creation, has failed. CloudFormation may have deleted the provider anyway. */
export function hasFailedDestroy(stackStatus: string): boolean {
  return stackStatus === 'DELETE_FAILED' || stackStatus === 'ROLLBACK_FAILED';
}
