import { getAccountId, getRegion, InstanceKey } from '../model/instance-key';
import { Inventory } from '../model/inventory';

/**
 * Returns the instances that receive a change first: those of `candidateKeys` in `canaryAccountIds`, or else a single one.
 *
 * `candidateKeys` is in order of preference. If any of them has a stack, the result includes one that has,
 * because UpdateStackSet stores a definition only by updating an existing instance.
 */
export function selectCanaryKeys(candidateKeys: InstanceKey[], inventory: Inventory, canaryAccountIds: Set<string> | undefined): InstanceKey[] {
  const selectedKeys = candidateKeys.filter((key) => canaryAccountIds?.has(getAccountId(key)));
  const hasStack = (key: InstanceKey): boolean => inventory.get(key)?.hasStack === true;
  // If no instance has a stack, an instance left by a failed create must receive the update.
  const exists = candidateKeys.some(hasStack) ? hasStack : (key: InstanceKey): boolean => inventory.has(key);
  const existingKeys = candidateKeys.filter(exists);
  if (existingKeys.length === 0) return selectedKeys.length > 0 ? selectedKeys : candidateKeys.slice(0, 1);
  if (selectedKeys.some(exists)) return selectedKeys;
  return [existingKeys.find((key) => getRegion(key) === getRegion(candidateKeys[0])) ?? existingKeys[0], ...selectedKeys];
}
