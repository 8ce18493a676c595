import { Organization } from '../../lambda/api';
import { isOuId, isRootId, normalizeOuPath, ROOT_OU } from '../../lib/contract/identifiers';
import { Targets } from '../../lib/contract/resource-properties';
import { findInterpretedText } from './interpreted-text';

const TARGET_LISTS = ['organizationalUnits', 'accounts', 'excludedOrganizationalUnits', 'excludedAccounts'] as const;

/** The targets may select, or not select, an account that is in neither set. */
export interface AccountSelection {
  readonly includedIds: ReadonlySet<string>;
  readonly excludedIds: ReadonlySet<string>;
  /** The OUs that the stack set is known to target. */
  readonly knownOuIds?: ReadonlySet<string>;
}

interface TargetEntry {
  readonly list: typeof TARGET_LISTS[number];
  readonly selector: string;
}

interface OuNode {
  readonly id: string;
  readonly selector: string;
  readonly accountIds: string[];
  readonly children: OuNode[];
}

interface SubtreeSolution {
  readonly includedCount: number;
  /** The entries that select exactly the included accounts of the subtree. */
  readonly entries: TargetEntry[];
  /** The entries that remove exactly its excluded accounts, if an ancestor is targeted. */
  readonly exclusions: TargetEntry[];
}

/**
 * Converts sets of accounts to short `Targets`, bottom-up over the OU tree.
 *
 * An OU also selects the accounts that join it later, so it replaces the entries of its subtree only with evidence that it is meant.
 * For example, `Work` has the children `Prod` with 10 accounts and `Dev` with 2:
 * - All 12 accounts become `Work`. The 10 become `Work/Prod`, not `Work` without `Work/Dev`.
 * - 9 accounts of `Prod` become `Work/Prod` with one excluded account, because that is less than half as many entries.
 * - One account stays an account, even if it is alone in its OU.
 */
export class TargetInference {
  private readonly root?: OuNode;
  private readonly memberIds: Set<string>;

  constructor({ rootId, accounts, organizationalUnits }: Organization) {
    const accountsByParentId = Map.groupBy(accounts, ({ parentId }) => parentId);
    const ousByParentId = Map.groupBy(organizationalUnits, ({ parentId }) => parentId);
    const ousByPath = Map.groupBy(organizationalUnits, ({ path }) => path);
    const buildNode = (id: string, selector: string): OuNode => ({
      id,
      selector,
      accountIds: (accountsByParentId.get(id) ?? []).map((account) => account.id),
      children: (ousByParentId.get(id) ?? [])
        .map((ou) => buildNode(ou.id, ousByPath.get(ou.path)!.length === 1 && isLiteralPath(ou.path) ? ou.path : ou.id)),
    });
    this.root = rootId === undefined ? undefined : buildNode(rootId, ROOT_OU);
    this.memberIds = new Set(accounts.map(({ id }) => id));
  }

  public inferTargets(selection: AccountSelection): Targets {
    const entries: TargetEntry[] = [
      ...this.root ? solveSubtree(this.root, selection).entries : [],
      ...[...selection.includedIds].filter((id) => !this.memberIds.has(id)).map((selector) => ({ list: 'accounts' as const, selector })),
    ];
    const entriesByList = Map.groupBy(entries, ({ list }) => list);
    return Object.fromEntries(TARGET_LISTS.filter((list) => entriesByList.has(list))
      .map((list) => [list, entriesByList.get(list)!.map(({ selector }) => selector).sort()]));
  }
}

function solveSubtree(node: OuNode, selection: AccountSelection): SubtreeSolution {
  const listAccounts = (list: TargetEntry['list'], ids: ReadonlySet<string>): TargetEntry[] => (
    node.accountIds.filter((id) => ids.has(id)).map((selector) => ({ list, selector }))
  );
  const children = node.children.map((child) => solveSubtree(child, selection));
  const includedAccounts = listAccounts('accounts', selection.includedIds);
  const includedCount = children.reduce((sum, child) => sum + child.includedCount, includedAccounts.length);
  const exclusions = [...listAccounts('excludedAccounts', selection.excludedIds), ...children.flatMap((child) => child.exclusions)];
  const withoutOu = [...includedAccounts, ...children.flatMap((child) => child.entries)];
  const withOu: TargetEntry[] = [{ list: 'organizationalUnits', selector: node.selector }, ...exclusions];

  const isKnown = selection.knownOuIds?.has(node.id) ?? false;
  const usesOu = exclusions.length === 0
    ? isKnown || withoutOu.length > 1
    : (isKnown && exclusions.length <= includedCount) || withOu.length * 2 < withoutOu.filter(({ list }) => list === 'accounts').length;
  const excludesOu = withoutOu.length === 0 && exclusions.length > 1;
  return {
    includedCount,
    entries: usesOu ? withOu : withoutOu,
    exclusions: excludesOu ? [{ list: 'excludedOrganizationalUnits', selector: node.selector }] : exclusions,
  };
}

/** Returns false if `path`, as a selector, could mean another OU or could be changed before the provider reads it. */
function isLiteralPath(path: string): boolean {
  return normalizeOuPath(path.trim()) === path && path !== ROOT_OU && !isOuId(path) && !isRootId(path) && !findInterpretedText(path);
}
