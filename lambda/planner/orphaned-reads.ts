import { computeHash } from '../../lib/contract/hash';
import { PlanRecord } from '../model/records/plan';
import { PlanSpec } from '../model/specs';

/**
 * Describes each SSM parameter or export that a stack set still reads after `spec` has removed its only writer.
 * Existing stacks keep working, so without this check the first failure would be that of the next new account.
 */
export function listOrphanedReads(spec: PlanSpec, plans: PlanRecord[]): string[] {
  const isSibling = (name: string): boolean => spec.siblingStackSetNames.includes(name);
  const deployedSpec = plans.find(({ id }) => id === spec.planId)?.current?.spec;
  const siblingSpecs = plans.flatMap(({ id, current }) => (id === spec.planId ? [] : current?.spec ?? []));
  const remainingHashes = new Set([spec, ...siblingSpecs].flatMap(({ writtenValueHashes = {} }) => Object.values(writtenValueHashes).flat()));
  // A stack set that moves to another construct keeps writing its values.
  const previousWriters = Object.entries(deployedSpec?.writtenValueHashes ?? {}).filter(([name]) => !isSibling(name));
  const readers = [
    ...Object.entries(spec.externalReads ?? {}),
    ...siblingSpecs.flatMap(({ externalReads = {} }) => Object.entries(externalReads)).filter(([name]) => isSibling(name)),
  ];
  return readers.flatMap(([readerName, labels]) => labels.flatMap((label) => {
    const hash = computeHash(label);
    const writerName = remainingHashes.has(hash) ? undefined : previousWriters.find(([, hashes]) => hashes.includes(hash))?.[0];
    if (!writerName) return [];
    return `Stack set ${readerName} reads the ${label}, which stack set ${writerName} would no longer create, `
      + 'so its next new stack would fail.';
  }));
}
