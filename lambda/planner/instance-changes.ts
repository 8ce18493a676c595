import { DefinitionHashes } from '../model/definition';
import { getAccountId, InstanceKey } from '../model/instance-key';
import { filterInstanceKeys, InstanceDefinition, Inventory, updateInstances } from '../model/inventory';
import { Action } from '../model/operation';
import { StackSetRecord } from '../model/records/stack-set';
import { listTargetKeys } from './inventory-update';

/** Compares the instances of a stack set with its desired state. */
export interface InstanceComparison {
  readonly record: StackSetRecord;
  /** The desired instances, each with the id of its desired overrides. */
  readonly desired: Map<InstanceKey, string>;
  /** Whether the stack set's definition differs from the desired one. */
  readonly definitionChanged: boolean;
  readonly isDesiredDefinition: (hashes: DefinitionHashes) => boolean;
}

/**
 * Returns the instances that run the desired definition and overrides although an UpdateStackSet has marked them outdated, or will.
 *
 * Example: a deployment sends template B to a canary, and is rolled back to A. All other instances are outdated, and still run A.
 */
export function listUnreachedKeys({ record: { inventory }, desired, isDesiredDefinition }: InstanceComparison): Set<InstanceKey> {
  const resultsByHashes = new Map<DefinitionHashes, boolean>();
  return new Set(desired.keys().filter((key) => {
    const { state, definition, overridesId = desired.get(key) } = inventory.get(key) ?? {};
    return state === 'outdated' && definition?.hashes && overridesId === desired.get(key)
      && resultsByHashes.getOrInsertComputed(definition.hashes, isDesiredDefinition);
  }));
}

/**
 * Returns the instances that a deployment changes, which must pass the canary and the gates of their stage.
 *
 * If the deployment does not change the stack set, that excludes the work that a reconciliation does without any gate:
 * repeating a failed update, and creating the instances of `catchUpAccounts`.
 */
export function listChangedKeys(comparison: InstanceComparison, catchUpAccounts: Set<string>): Set<InstanceKey> {
  const { record: { inventory, undoLog }, desired, definitionChanged } = comparison;
  const unreachedKeys = listUnreachedKeys(comparison);
  const isStackSetChanged = definitionChanged || undoLog?.hasUpdates === true;
  return new Set(desired.keys().filter((key) => {
    const instance = inventory.get(key);
    if (!instance?.hasStack) return isStackSetChanged || !catchUpAccounts.has(getAccountId(key));
    if (unreachedKeys.has(key)) return false;
    if (instance.state === 'current') return definitionChanged || instance.overridesId !== desired.get(key);
    return isStackSetChanged || instance.overridesId !== desired.get(key);
  }));
}

/**
 * Updates `Instance.definition` before `actions` are sent. `definition` is what the current instances run.
 * The targets of an action lose the field, because what they run is unknown until the action has been verified.
 */
export function recordInstanceDefinitions(inventory: Inventory, actions: Action[], definition: InstanceDefinition): void {
  if (actions.some(({ kind, targets }) => kind === 'updateStackSet' && targets)) {
    updateInstances(inventory, filterInstanceKeys(inventory, ({ state }) => state === 'current'), { definition });
  }
  const targetKeys = actions.flatMap((action) => listTargetKeys(action, inventory));
  updateInstances(inventory, targetKeys.filter((key) => inventory.get(key)?.definition), { definition: undefined });
}
