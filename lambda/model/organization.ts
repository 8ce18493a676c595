import { Targets } from '../../lib/contract/resource-properties';

export interface Account {
  readonly id: string;
  readonly name: string;
  readonly email?: string;
  /** AWS skips accounts that are not active. Both kinds can be reactivated, so they keep their instances. */
  readonly state: 'ACTIVE' | 'SUSPENDED' | 'CLOSED';
  /** The id of its OU or of the root. Absent if the OU tree was not read. */
  readonly parentId?: string;
}

export interface OrganizationalUnit {
  readonly id: string;
  /** Such as `Workloads/Prod`. */
  readonly path: string;
  readonly parentId: string;
}

/** A snapshot of AWS Organizations. */
export interface Organization {
  /** Absent if Organizations cannot be read. `accounts` then contains only the account ids that the plan lists. */
  readonly rootId?: string;
  readonly managementAccountId?: string;
  readonly accounts: Account[];
  readonly organizationalUnits: OrganizationalUnit[];
}

/**
 * Maps each selector (an OU path or id; an account name, email or id) to the id that it resolved to at deployment.
 * Renaming an OU or an account therefore does not change the targets.
 */
export interface ResolvedSelectors {
  readonly ouIds: Record<string, string>;
  readonly accountIds: Record<string, string>;
}

export const NO_RESOLVED_SELECTORS: ResolvedSelectors = { ouIds: {}, accountIds: {} };

/** Resolves `Targets` to the accounts of one organization snapshot. */
export class OrganizationIndex {
  private readonly accountsById: Map<string, Account>;
  private readonly ousByParentId: Map<string, OrganizationalUnit[]>;

  constructor(public readonly snapshot: Organization, public readonly resolvedSelectors: ResolvedSelectors) {
    this.accountsById = new Map(snapshot.accounts.map((account) => [account.id, account]));
    this.ousByParentId = Map.groupBy(snapshot.organizationalUnits, (ou) => ou.parentId);
  }

  public getAccount(accountId: string): Account | undefined {
    return this.accountsById.get(accountId);
  }

  /** Returns true if the snapshot lists `accountId` as closed or suspended. AWS skips such accounts. */
  public isInactive(accountId: string): boolean {
    return (this.getAccount(accountId)?.state ?? 'ACTIVE') !== 'ACTIVE';
  }

  /** Returns `<account id> (<name>)`, or the id alone if the name is unknown. */
  public formatAccount(accountId: string): string {
    const name = this.getAccount(accountId)?.name;
    return name ? `${accountId} (${name})` : accountId;
  }

  /** Returns the accounts that `targets` selects, sorted by id. */
  public selectAccounts(targets: Targets): Account[] {
    const includeNested = targets.includeNested !== false;
    const isIncluded = this.createMatcher(targets.organizationalUnits, targets.accounts, includeNested);
    const isExcluded = this.createMatcher(targets.excludedOrganizationalUnits, targets.excludedAccounts, includeNested);
    // Without OUs, only the listed accounts are visited, so that one override for each account takes linear time.
    const candidates = targets.organizationalUnits?.length
      ? this.snapshot.accounts
      : [...new Set(targets.accounts?.flatMap((selector) => this.getAccount(this.resolvedSelectors.accountIds[selector]) ?? []))];
    return candidates.filter((account) => isIncluded(account) && !isExcluded(account)).sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  public selectAccountIds(targets: Targets): Set<string> {
    return new Set(this.selectAccounts(targets).map((account) => account.id));
  }

  private createMatcher(ouSelectors: string[] = [], accountSelectors: string[] = [], includeNested: boolean): (account: Account) => boolean {
    const accountIds = new Set(accountSelectors.map((selector) => this.resolvedSelectors.accountIds[selector]));
    const parentIds = new Set(ouSelectors.map((selector) => this.resolvedSelectors.ouIds[selector]));
    if (includeNested && ouSelectors.length > 0 && parentIds.has(this.snapshot.rootId!)) return () => true;
    // Set.forEach also visits the elements added during the iteration, so this adds all descendants.
    if (includeNested) parentIds.forEach((parentId) => this.ousByParentId.get(parentId)?.forEach((child) => parentIds.add(child.id)));
    return (account) => accountIds.has(account.id) || (account.parentId !== undefined && parentIds.has(account.parentId));
  }
}
