import { expandMatrix, InstanceKey } from '../model/instance-key';
import { filterInstanceKeys, Instance, Inventory, updateInstances } from '../model/inventory';
import { Action, Operation } from '../model/operation';
import { IMPORTED_OVERRIDES } from '../model/overrides';

export function listTargetKeys(action: Action, inventory: Inventory): InstanceKey[] {
  return action.targets ? expandMatrix(action.targets) : [...inventory.keys()];
}

/** Returns true if `instance` is in the state that a successful `action` leaves it in. */
export function hasExpectedState(action: Action, instance: Instance | undefined): boolean {
  return action.kind === 'delete' ? instance === undefined : instance?.state === 'current';
}

/**
 * Updates `inventory` as if `operation` had succeeded for every target.
 * A later listing corrects every field except `overridesId`, which ListStackInstances does not return.
 */
export function applyExpectedResult({ id, action }: Operation, inventory: Inventory): void {
  const keys = listTargetKeys(action, inventory);
  const succeeded = { state: 'current', hasStack: true, createFailed: undefined, operationId: id, reason: undefined, failureCause: undefined } as const;
  switch (action.kind) {
    case 'delete':
      return keys.forEach((key) => inventory.delete(key));
    case 'updateStackSet':
      // UpdateStackSet marks every instance outdated, including those that it does not target.
      updateInstances(inventory, filterInstanceKeys(inventory, ({ state }) => state === 'current'), { state: 'outdated' });
      return updateInstances(inventory, keys, succeeded);
    case 'updateInstances':
      return updateInstances(inventory, keys, action.overridesId === undefined ? succeeded : { ...succeeded, overridesId: action.overridesId });
    case 'import': {
      const imported: Instance = { ...succeeded, ouId: action.targets.ouId, overridesId: IMPORTED_OVERRIDES };
      return keys.forEach((key) => inventory.set(key, imported));
    }
    case 'create': {
      // A create without `overridesId` registers the root. It updates its existing target, which keeps its overrides.
      if (action.overridesId === undefined) return updateInstances(inventory, keys, succeeded);
      const created: Instance = { ...succeeded, ouId: action.targets.ouId, overridesId: action.overridesId };
      return keys.forEach((key) => inventory.set(key, created));
    }
  }
}
