import { UNKNOWN_DEFINITION_HASHES, UNKNOWN_HASH } from '../model/definition';
import { expandMatrix, InstanceKey } from '../model/instance-key';
import { Instance, Inventory, updateInstances } from '../model/inventory';
import { addsInstances, listSentOperations, Operation, OperationBatch, wasUpdatedByOperation } from '../model/operation';
import { markFailedCreates } from '../planner/failed-creates';
import { applyExpectedResult, hasExpectedState, listTargetKeys } from '../planner/inventory-update';
import { ReasonSizeLimiter } from '../reporting/reason-limits';
import { mergeCachedInstance, refreshInventory, SMALL_INVENTORY_SIZE } from './observe';
import { StackSetContext } from './stack-set-context';

/** The delay before each repetition of a listing that does not match the operations' counts. */
const RELIST_DELAYS_MS = [2000, 4000, 8000, 16_000, 19_000, 19_000];

/**
 * Updates the inventory with what the ended `batch` actually did.
 *
 * The status of an operation is not evidence: with a failure tolerance, SUCCEEDED includes failed accounts. Its counts are strongly
 * consistent but name no instance. A listing names instances but is eventually consistent. So verification combines the two:
 *
 * 1. Apply the expected result to the inventory, as if every target had succeeded.
 * 2. If succeededCount + failedCount equals the number of targets, list the unsuccessful instances once. If there are exactly
 *    failedCount, and all are FAILED, every other target has succeeded.
 * 3. Otherwise list the targets until the listing matches the counts, at most 7 times.
 * 4. Mark as outdated each target of an update that is not shown to have been reached, so that the next batch repeats it.
 *
 * Example: an update of 1,000 instances ends with succeededCount 998 and failedCount 2. One call lists 2 FAILED instances, which
 * verifies all 1,000. If it lists only 1, the listing is stale, and step 3 repeats a full listing until it shows 998 and 2.
 * If the counts are 990 and 2, then 8 targets were never reached, and step 3 identifies them.
 */
export async function verifyBatch(context: StackSetContext, batch: OperationBatch): Promise<void> {
  const { record } = context;
  const operations = listSentOperations(batch);
  if (operations.length === 0) return;
  record.lastOperationEndedAt = Date.now();

  const isVerifiedByCounts = !batch.expectedResultApplied && await verifyByCounts(context, batch, operations);
  if (!isVerifiedByCounts) await listUntilConsistent(context, batch, operations);
  operations.forEach((operation) => markUnverifiedOutdated(operation, record.inventory));
  markFailedCreates(batch, record.inventory);
}

/** Steps 1 and 2. Returns true if they determined the state of every target. */
async function verifyByCounts(context: StackSetContext, batch: OperationBatch, operations: Operation[]): Promise<boolean> {
  const { record } = context;
  await recordAppliedDefinition(context, batch);
  const countsCoverTargets = operations.every((operation) => doCountsCoverTargets(operation, record.inventory));
  const unsuccessful = countsCoverTargets ? await listUnsuccessfulInstances(context, operations) : undefined;
  operations.forEach((operation) => applyExpectedResult(operation, record.inventory));
  batch.expectedResultApplied = true;

  const failedCount = operations.reduce((sum, { result }) => sum + result!.failedCount, 0);
  if (unsuccessful?.size !== failedCount || !unsuccessful.values().every(({ state }) => state === 'failed')) {
    // A listing that started before the operations ended is out of date.
    record.partialListing = undefined;
    return false;
  }
  const limiter = new ReasonSizeLimiter(context.run.instances.failures.values());
  unsuccessful.forEach((listed, key) => record.inventory.set(key, mergeCachedInstance(context, listed, record.inventory.get(key), limiter)));
  return true;
}

/** Step 3. */
async function listUntilConsistent(context: StackSetContext, batch: OperationBatch, operations: Operation[]): Promise<void> {
  const { record } = context;
  const targetKeys = operations.every(({ action }) => action.targets) ? operations.flatMap(({ action }) => expandMatrix(action.targets!)) : undefined;
  for (;;) {
    await refreshInventory(context, targetKeys);
    if (operations.every((operation) => matchesOperationCounts(operation, record.inventory))) return;
    if (batch.staleListingCount >= RELIST_DELAYS_MS.length) break;
    await context.job.sleepOrRequeue(RELIST_DELAYS_MS[batch.staleListingCount++]);
  }
  // The inventory may be wrong, so the next run must not use it without a listing.
  record.externalOperationsHash = undefined;
}

async function recordAppliedDefinition(context: StackSetContext, batch: OperationBatch): Promise<void> {
  const { record } = context;
  const { action, result } = listSentOperations(batch).find((operation) => operation.action.kind === 'updateStackSet') ?? {};
  if (action?.kind !== 'updateStackSet') return;
  // An operation that was stopped before it reached any instance may or may not have stored its definition.
  const isDefinitionUnknown = result!.status === 'STOPPED' && !result!.succeededCount && !result!.failedCount;
  const previousRoleHash = record.appliedDefinition ? record.appliedDefinition.executionRoleHash : UNKNOWN_HASH;
  const sentRoleHash = action.roleUpdate && (isDefinitionUnknown ? UNKNOWN_HASH : action.roleUpdate.executionRoleHash);
  record.appliedDefinition = {
    requestHashes: isDefinitionUnknown ? UNKNOWN_DEFINITION_HASHES : batch.definitionHashes!,
    executionRoleHash: sentRoleHash ?? previousRoleHash,
  };
  await context.describeStackSet();
}

/** Returns true if the counts of the operation and a list of its failed instances determine the state of every target. */
function doCountsCoverTargets({ action, result }: Operation, inventory: Inventory): boolean {
  const { succeededCount, failedCount } = result!;
  const targetKeys = listTargetKeys(action, inventory);
  // The expected result of a delete removes the instance from the inventory, so a failed one must be listed in full again.
  if (action.kind === 'delete' ? failedCount > 0 : failedCount > SMALL_INVENTORY_SIZE) return false;
  return succeededCount === targetKeys.length - failedCount;
}

/** Returns the instances that `operations` reached and that are not current. For a large stack set, lists only the FAILED ones. */
async function listUnsuccessfulInstances({ api, record }: StackSetContext, operations: Operation[]): Promise<Inventory> {
  const createdCount = operations.reduce((sum, { action, result }) => sum + (addsInstances(action) ? result!.succeededCount! : 0), 0);
  const isUnsuccessful = ([, instance]: [InstanceKey, Instance]): boolean => instance.state !== 'current'
    && operations.some((operation) => wasUpdatedByOperation(operation, instance));
  const pages = api.listInstancePages(record.inventory.size + createdCount > SMALL_INVENTORY_SIZE ? { status: 'FAILED' } : {});
  return new Map((await Array.fromAsync(pages, ({ instances }) => instances.filter(isUnsuccessful))).flat());
}

/** Returns true if `inventory` shows at least as many succeeded, failed and cancelled targets as the result of `operation` counts. */
function matchesOperationCounts(operation: Operation, inventory: Inventory): boolean {
  const { action } = operation;
  const { succeededCount = 0, cancelledCount = 0, failedCount } = operation.result!;
  const instances = listTargetKeys(action, inventory).map((key) => inventory.get(key));
  const reachedStates = instances.flatMap((instance) => (instance && wasUpdatedByOperation(operation, instance) ? [instance.state] : []));
  const countStates = (...states: Instance['state'][]): number => reachedStates.filter((state) => states.includes(state)).length;
  const listedSuccessCount = action.kind === 'delete'
    ? instances.filter((instance) => !instance).length + countStates('skipped')
    : countStates('current', 'skipped');
  return instances.every((instance) => instance?.state !== 'running')
    && countStates('failed', 'inoperable') >= failedCount
    // A cancelled create leaves an instance. It must be in the inventory, because a later update would create its stack.
    && (!addsInstances(action) || countStates('cancelled') >= cancelledCount)
    && listedSuccessCount >= succeededCount;
}

/** Step 4. A target that is CURRENT from an earlier operation is not known to run what `operation` sent. */
function markUnverifiedOutdated(operation: Operation, inventory: Inventory): void {
  const { action } = operation;
  if (action.kind !== 'updateStackSet' && action.kind !== 'updateInstances') return;
  const unverifiedKeys = listTargetKeys(action, inventory).filter((key) => {
    const instance = inventory.get(key);
    return instance && !(hasExpectedState(action, instance) && wasUpdatedByOperation(operation, instance));
  });
  const sentOverrides = action.kind === 'updateInstances' && action.overridesId !== undefined;
  const currentKeys = unverifiedKeys.filter((key) => inventory.get(key)!.state === 'current');
  // AWS may return the new overrides of an instance whose stack never received them. The state `cancelled` prevents reading them back.
  updateInstances(inventory, currentKeys, { state: sentOverrides ? 'cancelled' : 'outdated' });
  if (sentOverrides) updateInstances(inventory, unverifiedKeys, { overridesId: undefined });
}
