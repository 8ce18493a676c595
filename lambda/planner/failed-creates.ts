// StackSets deletes the stack of a failed create, but keeps its StackId. A listing therefore shows a failed create and a failed
// update alike, and only the history of an instance distinguishes them. Without that history, the instance is assumed to have a stack:
// the opposite error would detach a working stack without approval.
//
// Example: a batch creates A and updates B, and both are then listed as FAILED with a StackId. A had no stack before the batch, so it
// still has none. If someone else's operation later fails in A, an earlier one may have created the stack, so A is assumed to have one.

import { InstanceKey } from '../model/instance-key';
import { Inventory, updateInstances } from '../model/inventory';
import { Action, listSentOperations, OperationBatch } from '../model/operation';
import { listTargetKeys } from './inventory-update';

/** Returns the targets of `actions` that are known to have no stack. */
export function findTargetsWithoutStack(actions: Action[], inventory: Inventory): Set<InstanceKey> {
  return new Set(actions.filter(({ kind }) => kind !== 'delete').flatMap((action) => listTargetKeys(action, inventory)).filter((key) => {
    const instance = inventory.get(key);
    // `outdated` without a StackId can be a stale listing of a create that has since succeeded.
    return !instance || instance.createFailed || (!instance.hasStack && instance.state !== 'outdated');
  }));
}

/** Marks each instance that had no stack before the verified `batch`, and whose operation in that batch did not succeed. */
export function markFailedCreates(batch: OperationBatch, inventory: Inventory): void {
  const operationIds = new Set<string | undefined>(listSentOperations(batch).map(({ id }) => id));
  const failedKeys = [...batch.keysWithoutStack ?? []].filter((key) => {
    const instance = inventory.get(key);
    // Verification changes a `current` instance to `cancelled` without a reason. That instance has a stack.
    return instance?.reason && operationIds.has(instance.operationId) && (instance.state === 'failed' || instance.state === 'cancelled');
  });
  updateInstances(inventory, failedKeys, { hasStack: false, createFailed: true });
}
