import { listDefinitionChanges } from '../../model/definition';
import { InstanceKey } from '../../model/instance-key';
import { Inventory } from '../../model/inventory';
import { runsAppliedDefinition, StackSetRecord } from '../../model/records/stack-set';
import { StackSetDefinitionSpec } from '../../model/specs';
import { InstanceComparison, listChangedKeys, listUnreachedKeys } from '../../planner/instance-changes';

/** What the stages and the canary need to know about the changes to one stack set. */
export interface StackSetWork {
  readonly inventory: Inventory;
  /** The instances that must pass the canary and the gates, sorted by account and then by region order. */
  readonly changedKeys: InstanceKey[];
  /** See `listUnreachedKeys`. */
  readonly unreachedKeys: Set<InstanceKey>;
  /** Absent if the change needs no canary. */
  readonly canary?: StackSetDefinitionSpec['canary'];
}

export function describeStackSetWork(
  { record, desired, definitionChanged }: Omit<InstanceComparison, 'isDesiredDefinition'>, spec: StackSetDefinitionSpec, catchUpAccounts: Set<string>,
): StackSetWork {
  const comparison: InstanceComparison = {
    record,
    desired,
    definitionChanged,
    isDesiredDefinition: (hashes) => !definitionChanged && listDefinitionChanges(hashes, record.appliedDefinition).length === 0,
  };
  const changedKeys = [...listChangedKeys(comparison, catchUpAccounts)];
  const canary = definitionChanged || !isOnlyExtended(record, changedKeys) ? spec.canary : undefined;
  return { inventory: record.inventory, changedKeys, unreachedKeys: listUnreachedKeys(comparison), canary };
}

/** Returns true if `changedKeys` are all new instances of a definition that already runs elsewhere. */
function isOnlyExtended(record: StackSetRecord, changedKeys: InstanceKey[]): boolean {
  const { inventory } = record;
  return inventory.values().some((instance) => runsAppliedDefinition(record, instance)) && !changedKeys.some((key) => inventory.get(key)?.hasStack);
}
