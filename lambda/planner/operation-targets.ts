import { getRegion, groupIntoMatrices, InstanceKey } from '../model/instance-key';
import { Inventory } from '../model/inventory';
import { Action, OperationTargets } from '../model/operation';

/** AWS documents no limit. */
const MAX_ACCOUNTS_PER_OPERATION = 1000;

/** What is needed to turn instance keys into the targets of an API call. */
export interface TargetingContext {
  readonly inventory: Inventory;
  /** Absent for a self-managed stack set. */
  readonly rootId?: string;
  /** If true, operations target the root instead of the recorded OU of each instance. */
  readonly targetRootOu?: boolean;
}

/**
 * Returns operation targets that together cover exactly `keys`.
 *
 * An instance that does not exist yet is targeted through the root with an account filter, so it does not depend on an OU
 * that may later be moved, overlapped or deleted.
 */
export function groupIntoTargets(keys: InstanceKey[], { inventory, rootId, targetRootOu }: TargetingContext): OperationTargets[] {
  const getOuId = (key: InstanceKey): string | undefined => rootId && ((targetRootOu ? undefined : inventory.get(key)?.ouId) || rootId);
  return [...Map.groupBy(keys, getOuId)].flatMap(([ouId, ouKeys]) => groupIntoMatrices(ouKeys).flatMap(({ accountIds, regions }) => Array.from(
    { length: Math.ceil(accountIds.length / MAX_ACCOUNTS_PER_OPERATION) },
    (_, index) => ({ ouId, regions, accountIds: accountIds.slice(index * MAX_ACCOUNTS_PER_OPERATION, (index + 1) * MAX_ACCOUNTS_PER_OPERATION) }),
  )));
}

/**
 * Returns `buildActions(keys)`. If that is more than one operation and `regionOrder` is given, returns the actions for the first
 * region only, because AWS applies a region order only within one operation.
 */
export function limitToFirstRegion(
  keys: InstanceKey[], regionOrder: string[] | undefined, buildActions: (keys: InstanceKey[]) => Action[],
): Action[] {
  const actions = buildActions(keys);
  if (!regionOrder || actions.length <= 1) return actions;
  const keysByRegion = Map.groupBy(keys, getRegion);
  const firstRegion = [...regionOrder, ...keysByRegion.keys()].find((region) => keysByRegion.has(region))!;
  return buildActions(keysByRegion.get(firstRegion)!);
}
