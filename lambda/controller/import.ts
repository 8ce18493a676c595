// A desired instance whose stack was retained is imported instead of created. The planner starts the imports, and this module
// handles their results.
//
// Example: account A was detached, with its stack id recorded, and is targeted again.
//
// 1. The planner imports the stack. A is in `unconfirmedImports` from before the call until the import is verified.
// 2. If the import succeeds, the recorded id is removed, and the planner updates the instance with its desired overrides.
// 3. If it fails, AWS leaves an inoperable instance, which is detached again. If the stack does not exist, the recorded id is
//    removed and the planner creates a stack. After any other failure the id stays, and A is held back until a later run.
//
// If no id was recorded, the planner creates a stack, which may conflict with a name in the retained one. AWS's reason then has
// the id of that stack. It is recorded, the failed instance is detached, and step 1 follows.

import { hasErrorName } from '../model/errors';
import { expandMatrix, getAccountId, getRegion, InstanceKey } from '../model/instance-key';
import { Instance } from '../model/inventory';
import { Action } from '../model/operation';
import { DesiredInstances } from '../model/overrides';
import { isUnconfirmedImport, StackSetRecord } from '../model/records/stack-set';
import { findConflictingStack, IMPORT_FAILED_REASON } from '../model/retained-stack';
import { planDeleteActions } from '../planner/removal-actions';
import { ReasonSizeLimiter } from '../reporting/reason-limits';
import { recordRetainedStacks, saveRetainedStackIds } from './retained-stacks';
import { StackSetContext } from './stack-set-context';
import { resetStallDetection } from './stall-detection';
import { PlannedActions } from './strategy';

/** Covers one detach after each attempt of an import that fails transiently. */
const MAX_DETACH_ATTEMPTS = 6;
/** More conflicts than this mean that the stack in AWS's reason cannot be found by an import. */
const MAX_CONFLICTS = 2;

/** Brings the recorded stack ids up to date. Returns the operations that detach the unconfirmed imports among `desired`, if there are any. */
export async function planImportCleanup(context: StackSetContext, desired: DesiredInstances): Promise<PlannedActions | undefined> {
  const { record, run: { imports } } = context;
  if (imports.obsoleteKeys?.size) {
    // Otherwise a crash could leave an unconfirmed import without a stack id.
    await context.saveRecord();
    await saveRetainedStackIds(context, new Map(imports.obsoleteKeys.keys().map((key) => [key, undefined])));
    imports.obsoleteKeys = undefined;
  }
  await recordConflictingStacks(context);

  const getAttemptCount = (key: InstanceKey): number => imports.detachAttemptCounts?.get(key) ?? 0;
  const keys = [...record.inventory.keys()]
    .filter((key) => isUnconfirmedImport(record, key) && desired.overridesIdByKey.has(key) && getAttemptCount(key) < MAX_DETACH_ATTEMPTS);
  if (keys.length === 0) return undefined;
  await recordRetainedStacks(context, keys);
  keys.forEach((key) => (imports.detachAttemptCounts ??= new Map()).set(key, getAttemptCount(key) + 1));
  return { actions: planDeleteActions(new Map(keys.map((key) => [key, 'detach'])), context.targeting), remainingKeys: keys };
}

/** Reads the reason of each conflict again, because the stored one may have lost its stack id to redaction or to a size limit. */
async function recordConflictingStacks(context: StackSetContext): Promise<void> {
  const { api, record, run: { imports } } = context;
  for (const key of imports.conflictKeys ?? []) {
    const stackId = findConflictingStack((await api.describeInstance(key))?.reason ?? '', record.name, key)?.stackId;
    if (stackId) await saveRetainedStackIds(context, new Map([[key, stackId]]));
    else failImport(context, key, record.inventory.get(key)?.reason ?? 'AWS did not give its id');
    (record.unconfirmedImports ??= new Set()).add(key);
    imports.conflictKeys!.delete(key);
    await context.yieldIfTimeExpired();
  }
}

/** Returns those of `eligible` that have a retained stack to import, or undefined if none has. */
export function selectImports(context: StackSetContext, eligible: Map<InstanceKey, string>): Map<InstanceKey, string> | undefined {
  const { retainedStackIds, record } = context;
  const entries = [...eligible].filter(([key]) => retainedStackIds?.has(key) && !record.inventory.get(key)?.hasStack);
  return entries.length > 0 ? new Map(entries) : undefined;
}

/** Called with the actions of a batch before it is stored. */
export function recordUnconfirmedImports(record: StackSetRecord, actions: Action[]): void {
  for (const action of actions) {
    if (action.kind === 'import') expandMatrix(action.targets).forEach((key) => (record.unconfirmedImports ??= new Set()).add(key));
    // A create without `overridesId` only registers the root.
    if (action.kind !== 'create' || action.overridesId === undefined) continue;
    expandMatrix(action.targets).forEach((key) => record.unconfirmedImports?.delete(key));
  }
}

/** Called with the targets `keys` that `action` has finished. */
export function confirmImports(context: StackSetContext, action: Action, keys: InstanceKey[]): void {
  if (action.kind !== 'import' && action.kind !== 'delete') return;
  const confirmedKeys = keys.filter((key) => context.record.unconfirmedImports?.delete(key));
  // Neither an import nor the detach of a failed one reduces the number of remaining instances.
  if (confirmedKeys.length > 0) resetStallDetection(context.run);
  if (action.kind === 'import') markObsolete(context, keys);
}

/** Returns true if the failure of `action` in `instance` is resolved by a later import or create, and so is no failure of the run. */
export function recoverFromFailure(context: StackSetContext, action: Action, key: InstanceKey, instance: Instance): boolean {
  const { imports, instances: { failedAttemptCounts } } = context.run;
  if (action.kind === 'import' && instance.failureCause === 'stackNotFound') {
    markObsolete(context, [key]);
    return true;
  }
  // After a failed update the instance has a stack of its own, which an import must not replace.
  const isCreate = action.kind === 'create' || !instance.hasStack;
  const attemptCount = failedAttemptCounts.get(key) ?? 0;
  if (instance.failureCause !== 'retainedStackConflict' || !isCreate) return false;
  failedAttemptCounts.set(key, attemptCount + 1);
  if (attemptCount < MAX_CONFLICTS) (imports.conflictKeys ??= new Set()).add(key);
  else failImport(context, key, instance.reason!);
  return true;
}

/** Handles the `error` with which AWS rejected a whole import. `reason` is its redacted description. */
export function handleRejectedImport(context: StackSetContext, action: Action & { kind: 'import' }, error: Error, reason: string): void {
  const { run } = context;
  const keys = expandMatrix(action.targets);
  const rejectedKeys = keys.length === 1 ? keys : keys.filter((_, index) => error.message.includes(action.stackIds[index]));
  resetStallDetection(run);
  if (rejectedKeys.length === 0) run.imports.importsIndividually = true;
  else if (hasErrorName(error, 'StackNotFoundException')) markObsolete(context, rejectedKeys);
  else rejectedKeys.forEach((key) => failImport(context, key, new ReasonSizeLimiter(run.instances.failures.values()).limitReason(reason)));
}

function markObsolete({ run }: StackSetContext, keys: InstanceKey[]): void {
  keys.forEach((key) => (run.imports.obsoleteKeys ??= new Set()).add(key));
}

function failImport(context: StackSetContext, key: InstanceKey, cause: string): void {
  const reason = `${IMPORT_FAILED_REASON} ${cause}`;
  context.run.instances.failures.set(key, reason);
  context.emit({ type: 'instance-failed', ...context.describeAccount(getAccountId(key)), region: getRegion(key), attempt: 1, reason });
}
