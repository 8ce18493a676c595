import { OperationPreferencesProperties } from '../../lib/contract/resource-properties';
import { DefinitionHashes } from './definition';
import { AccountRegionMatrix, InstanceKey } from './instance-key';
import { Instance } from './inventory';

/** The instances that one StackSets operation targets. */
export interface OperationTargets extends AccountRegionMatrix {
  /** The OU or root that `accountIds` filters. Service-managed stack sets only. */
  readonly ouId?: string;
}

/**
 * One StackSets operation. Without `overridesId`, `updateInstances` keeps the overrides, and `create` only registers the root
 * as a target. Without `targets`, `updateStackSet` updates all instances. An `import` has one region, and one of `stackIds` for each account.
 */
export type Action =
  | { readonly kind: 'create'; readonly targets: OperationTargets; readonly overridesId?: string }
  | { readonly kind: 'updateInstances'; readonly targets: OperationTargets; readonly overridesId?: string }
  | { readonly kind: 'updateStackSet'; readonly targets?: OperationTargets; readonly roleUpdate?: RoleUpdate }
  | { readonly kind: 'import'; readonly targets: OperationTargets; readonly stackIds: string[] }
  | { readonly kind: 'delete'; readonly targets: OperationTargets; readonly retainStacks: boolean };

/** Makes an `updateStackSet` action send the custom execution role instead of the definition. */
export interface RoleUpdate {
  readonly executionRoleHash: string;
  /** If true, the operation updates one instance at a time, and stops at the first failure. */
  readonly isSerial: boolean;
}

export interface Operation {
  id: string;
  readonly action: Action;
  /** Set if the operation was added to a batch that was already running. */
  readonly addedAt?: number;
  /** Set if the provider stops the operation although the run continues. */
  isWithdrawn?: boolean;
  /** Absent until the operation has ended. */
  result?: OperationResult;
}

export interface OperationResult {
  /** `UNSENT`: AWS rejected the request, or the provider never sent it. */
  readonly status: 'SUCCEEDED' | 'FAILED' | 'STOPPED' | 'UNSENT';
  readonly reason?: string;
  readonly succeededCount?: number;
  readonly cancelledCount?: number;
  readonly failedCount: number;
}

export const UNSENT_RESULT: OperationResult = { status: 'UNSENT', failedCount: 0 };

/** Operations on one stack set that are stored before they are sent, and verified together when all have ended. */
export interface OperationBatch {
  /** The `RunState.runId` of the run that started the batch. */
  readonly runId: string;
  readonly startedAt: number;
  readonly operations: Operation[];
  /** The definition that an `updateStackSet` action of the batch sends. */
  readonly definitionHashes?: DefinitionHashes;
  /** The targets that were known to have no stack when the batch started. */
  keysWithoutStack?: Set<InstanceKey>;
  /** Whether verification has already applied the expected result of the operations to the inventory. */
  expectedResultApplied?: boolean;
  /** The number of instance listings that did not match the operations' counts. */
  staleListingCount: number;
  progressReportedAt?: number;
}

export function addsInstances({ kind }: Action): boolean {
  return kind === 'create' || kind === 'import';
}

/** Returns the operations of the ended `batch` that AWS accepted. */
export function listSentOperations(batch: OperationBatch): Operation[] {
  return batch.operations.filter((operation) => operation.result!.status !== 'UNSENT');
}

/** Returns true if the state of `instance` is the result of `operation`, or if AWS did not report its last operation. */
export function wasUpdatedByOperation(operation: Operation, instance: Instance): boolean {
  return (instance.operationId ?? operation.id) === operation.id;
}

export function hasSequentialRegions(preferences: OperationPreferencesProperties): boolean {
  return preferences.regionConcurrencyType === 'SEQUENTIAL' || Boolean(preferences.regionOrder?.length);
}

/** AWS applies a concurrency limit to each operation separately, so a stack set with a limit runs one operation at a time. */
export function hasConcurrencyLimit(preferences: OperationPreferencesProperties): boolean {
  return hasSequentialRegions(preferences) || hasAccountLimit(preferences);
}

/** Returns true if `preferences` limit the number of accounts that an operation changes at a time. */
export function hasAccountLimit(preferences: OperationPreferencesProperties): boolean {
  return preferences.maxConcurrentCount !== undefined
    || (preferences.maxConcurrentPercentage ?? 100) < 100
    || preferences.concurrencyMode === 'STRICT_FAILURE_TOLERANCE';
}

/** Ends the id of an import operation. AWS lists no action for an import, and `ordered-stacksets destroy` must recognize one. */
export const IMPORT_ID_SUFFIX = '-import';
