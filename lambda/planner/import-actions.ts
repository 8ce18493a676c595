import { getAccountId, getRegion, InstanceKey } from '../model/instance-key';
import { Action } from '../model/operation';
import { RetainedStackIds } from '../model/retained-stack';

/** The limit of ImportStacksToStackSet for inline stack ids. */
const MAX_STACKS_PER_IMPORT = 10;

export interface ImportInput {
  readonly retainedStackIds: RetainedStackIds;
  /** Absent for a self-managed stack set. */
  readonly rootId?: string;
  /** See `ImportState.importsIndividually`. */
  readonly importsIndividually?: boolean;
}

/** Returns the ImportStacksToStackSet operations for the retained stacks of `keys`. */
export function planImportActions(keys: InstanceKey[], { retainedStackIds, rootId, importsIndividually }: ImportInput): Action[] {
  const stackCount = importsIndividually ? 1 : MAX_STACKS_PER_IMPORT;
  return [...Map.groupBy(keys, getRegion)].flatMap(([region, regionKeys]) => Array.from(
    Map.groupBy(regionKeys, (_, index) => Math.floor(index / stackCount)).values(),
    (batchKeys) => ({
      kind: 'import',
      targets: { ouId: rootId, accountIds: batchKeys.map(getAccountId), regions: [region] },
      stackIds: batchKeys.map((key) => retainedStackIds.get(key)!),
    }),
  ));
}
