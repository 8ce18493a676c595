import type { StackSetOperationSummary } from '@aws-sdk/client-cloudformation';
import { computeHash } from '../../lib/contract/hash';
import { isOperationActive, PAGE_SIZE } from '../aws/stack-set-reader';
import { InstanceKey } from '../model/instance-key';
import { Instance } from '../model/inventory';
import { getOverridesId, OverrideValues } from '../model/overrides';
import { StackSetRecord } from '../model/records/stack-set';
import { ReasonSizeLimiter } from '../reporting/reason-limits';
import { StackSetView } from './stack-set-view';

/** Up to this number of instances, a full listing takes fewer calls than any alternative. */
export const SMALL_INVENTORY_SIZE = 2 * PAGE_SIZE;

/** Up to this number of instances, a listing finishes before the operations that run at the same time. */
const MAX_CONCURRENT_LISTING_SIZE = 20 * PAGE_SIZE;

/** The assumed maximum delay until a listing shows the result of an operation. AWS documents none. */
export const MAX_LISTING_LAG_MS = 5 * 60_000;

/** An instance names an earlier drift detection only if all later ones were stopped before they reached it. */
const MAX_STORED_DRIFT_OPERATIONS = 10;

export const NO_EXTERNAL_OPERATIONS_HASH = computeHash([]);

/**
 * Updates the inventory enough to plan from it. Returns false while an external operation, one that this stack did not start, is active.
 *
 * Instances change only through operations. So if the external operations are the same as at the last listing, a large inventory is
 * used without a listing: always if it is `inventoryConfirmed`, and otherwise until `validateInventory` checks it.
 * An inventory changed in the last 5 minutes is more recent than any listing.
 *
 * Example: an operator deletes an instance at 10:00. A run at 10:01 finds the new operation and lists the instances, but that listing may
 * not show the deletion yet. So a run at 11:00 lists them again, which sets `inventoryConfirmed`. A run at 12:00 lists only the operations.
 */
export async function observeStackSet(view: StackSetView): Promise<boolean> {
  const { record, run: { observation } } = view;
  if (observation.externalOperationsChecked) return true;

  const operations = await view.api.listOperations();
  const externalOperations = selectExternalOperations(view, operations);
  observation.blockingOperationId = externalOperations.find(({ Status }) => isOperationActive(Status))?.OperationId;
  if (observation.blockingOperationId) return false;

  const { drift = [], changing = [] } = Object.groupBy(externalOperations, (operation) => (isDriftDetection(operation) ? 'drift' : 'changing'));
  const externalOperationsHash = computeExternalOperationsHash(externalOperations);
  const isInventoryValid = externalOperationsHash === record.externalOperationsHash;
  const latestDrift = drift.sort((a, b) => Number(b.CreationTimestamp) - Number(a.CreationTimestamp)).slice(0, MAX_STORED_DRIFT_OPERATIONS);
  observation.driftOperationIds = isInventoryValid && drift.length > 0 ? latestDrift.map(({ OperationId }) => OperationId!) : undefined;
  // AWS does not document how long it lists an operation. While it lists any, it also lists every later one.
  const isHistoryComplete = operations.length > 0;
  observation.listingMayLag ||= changing.some(({ EndTimestamp }) => isWithinListingLag(EndTimestamp?.getTime() ?? Date.now()));
  if (isInventoryValid && mayListingLag(record)) {
    observation.inventoryRefreshed = true;
  } else if (!isInventoryValid || record.inventory.size <= SMALL_INVENTORY_SIZE) {
    await refreshInventory(view);
  } else if (record.inventoryConfirmed && isHistoryComplete && !record.activeBatch && !record.partialListing && !observation.inventoryRefreshed) {
    observation.inventoryRefreshed = true;
    observation.needsOperationsRecheck = true;
  }

  // ListStackSetOperations is eventually consistent, so a running instance also indicates an external operation.
  const runningInstance = record.inventory.values().find(({ state }) => state === 'running');
  observation.blockingOperationId = runningInstance && (runningInstance.operationId ?? 'unknown');
  record.externalOperationsHash = runningInstance ? undefined : externalOperationsHash;
  observation.externalOperationsChecked = !runningInstance;
  return !runningInstance;
}

/** Makes the inventory current for a reader that starts no operation. Returns the result of `observeStackSet`. */
export async function readCurrentInventory(view: StackSetView): Promise<boolean> {
  const isIdle = await observeStackSet(view);
  if (!view.run.observation.inventoryRefreshed) await refreshInventory(view);
  return isIdle;
}

export function selectExternalOperations(view: StackSetView, operations: StackSetOperationSummary[]): StackSetOperationSummary[] {
  return operations.filter(({ OperationId }) => !OperationId!.startsWith(view.operationIdPrefix));
}

/** Omits drift detections, which overwrite the LastOperationId of every instance and change nothing else. */
export function computeExternalOperationsHash(operations: StackSetOperationSummary[]): string {
  return computeHash(operations.filter((operation) => !isDriftDetection(operation)).map(({ OperationId }) => OperationId).sort());
}

function isDriftDetection({ Action }: StackSetOperationSummary): boolean {
  return Action === 'DETECT_DRIFT';
}

function isWithinListingLag(operationEndedAt: number): boolean {
  return Date.now() - operationEndedAt < MAX_LISTING_LAG_MS;
}

function mayListingLag(record: StackSetRecord): boolean {
  return isWithinListingLag(record.lastOperationEndedAt ?? 0);
}

/**
 * Checks a cached inventory while the first operations of a run execute. An unconfirmed one is listed, unless it is too large.
 * Any other is checked by a second operation list, because the first can omit an operation that had just started.
 */
export async function validateInventory(view: StackSetView): Promise<void> {
  const { record, run: { observation } } = view;
  if (observation.inventoryRefreshed && !observation.needsOperationsRecheck) return;
  if (!observation.inventoryRefreshed && record.inventory.size <= MAX_CONCURRENT_LISTING_SIZE) return refreshInventory(view);
  observation.inventoryRefreshed = true;
  observation.needsOperationsRecheck = false;
  observation.externalOperationsChecked = false;
}

/** Replaces the inventory with a listing, or only the entries for `keys` if given. The listing can span several invocations. */
export async function refreshInventory(view: StackSetView, keys?: InstanceKey[]): Promise<void> {
  const { record } = view;
  const { instances = new Map<InstanceKey, Instance>(), nextToken: startingToken } = record.partialListing ?? {};
  record.partialListing = undefined;
  const instancesByJson = new Map<string, Instance>();
  const limiter = new ReasonSizeLimiter(
    [...view.run.instances.failures.values(), ...Array.from(new Set(instances.values()), ({ reason }) => reason)],
  );

  for await (const { instances: page, nextToken } of view.api.listInstancePages({}, startingToken)) {
    for (const [key, listed] of page) {
      const instance = mergeCachedInstance(view, listed, record.inventory.get(key), limiter);
      instances.set(key, instancesByJson.getOrInsert(JSON.stringify(instance), instance));
    }
    if (!nextToken) break;
    await view.yieldIfTimeExpired().catch((error) => {
      record.partialListing = { nextToken, instances };
      throw error;
    });
  }
  if (keys) return keys.forEach((key) => (instances.has(key) ? record.inventory.set(key, instances.get(key)!) : record.inventory.delete(key)));
  record.inventory = instances;
  record.inventoryConfirmed = !view.run.observation.listingMayLag && !mayListingLag(record);
  view.run.observation.inventoryRefreshed = true;
}

/** Returns `listed` with a redacted reason, and with the fields of `cached` that a listing omits or may not show yet. */
export function mergeCachedInstance(view: StackSetView, listed: Instance, cached: Instance | undefined, limiter: ReasonSizeLimiter): Instance {
  const isAfterDriftDetection = cached !== undefined && view.run.observation.driftOperationIds?.includes(listed.operationId!) === true;
  const isSameOperation = isAfterDriftDetection || listed.operationId === cached?.operationId;
  // AWS lists an instance as current after a drift detection has found its stack missing.
  if (isSameOperation && listed.state === 'current' && cached?.failureCause === 'stackNotFound') return cached;
  // Only an external operation can change the overrides or the definition without the inventory recording it.
  const { overridesId, definition } = (isSameOperation || listed.operationId?.startsWith(view.operationIdPrefix) ? cached : undefined) ?? {};
  // An instance that UpdateStackSet marked outdated cannot become current without another operation.
  const wasOutdated = cached?.state === 'outdated' || cached?.state === 'cancelled';
  const isListingStale = !view.record.activeBatch && isSameOperation && wasOutdated && listed.state === 'current' && mayListingLag(view.record);
  const reason = listed.reason && limiter.limitReason(view.redactor.redactReason(listed.reason));
  const failedCreate = isSameOperation && cached?.createFailed && listed.state !== 'current' && { hasStack: false, createFailed: true };
  return { ...listed, ...failedCreate, state: isListingStale ? cached.state : listed.state, reason, overridesId, definition };
}

/**
 * Reads the overrides of those of `keys` whose `overridesId` is unknown, and adds their values to `valuesByOverridesId`.
 * This takes one DescribeStackInstance call for each instance.
 */
export async function readUnknownOverrides(
  view: StackSetView, keys: InstanceKey[], valuesByOverridesId: Record<string, OverrideValues> = {},
): Promise<void> {
  const { inventory } = view.record;
  const hasParameters = Object.keys(view.live!.parameters).length > 0;
  for (const key of keys.filter((candidate) => inventory.get(candidate)!.overridesId === undefined)) {
    const values = hasParameters ? (await view.api.describeInstance(key))?.overrides ?? {} : {};
    const overridesId = getOverridesId(values);
    valuesByOverridesId[overridesId] = values;
    inventory.set(key, { ...inventory.get(key)!, overridesId });
    await view.yieldIfTimeExpired();
  }
}
