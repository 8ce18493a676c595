import { computeHash } from '../../../contract/hash';
import { SharedValues } from '../../../contract/resource-properties';
import { findValueReferences, ValueReference } from '../../template/value-references';
import { OrderCheckInput } from './order-check-input';

/** Returns what the provider needs in order to detect that a deployment removes the only writer of a value that is still read. */
export function listSharedValues(stackSets: OrderCheckInput[]): SharedValues {
  const references = stackSets.flatMap((stackSet) => findValueReferences(stackSet).map((reference) => (
    { ...reference, stackSet, label: formatValueLabel(reference) }
  )));
  const writes = references.filter(({ access }) => access === 'write');
  const writtenLabels = new Set(writes.map(({ label }) => label));
  const externalReads = references.filter(({ access, label, name, stackSet }) => (
    access === 'read' && !writtenLabels.has(label) && !stackSet.acknowledgeOrder.includes(name)
  ));
  const groupByStackSet = (entries: typeof references, format: (label: string) => string): Record<string, string[]> | undefined => (
    entries.length === 0 ? undefined : Object.fromEntries(Array.from(
      Map.groupBy(entries, ({ stackSet }) => stackSet.name), ([name, group]) => [name, group.map(({ label }) => format(label))],
    ))
  );
  return { writtenValueHashes: groupByStackSet(writes, computeHash), externalReads: groupByStackSet(externalReads, (label) => label) };
}

function formatValueLabel({ kind, name }: ValueReference): string {
  return `${kind === 'export' ? 'export' : 'SSM parameter'} "${name}"`;
}
