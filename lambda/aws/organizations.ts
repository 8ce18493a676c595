import {
  Account as SdkAccount, DescribeAccountCommand, DescribeOrganizationCommand, ListParentsCommand, OrganizationsClient, paginateListAccounts,
  paginateListOrganizationalUnitsForParent, paginateListRoots,
} from '@aws-sdk/client-organizations';
import { isAccountId } from '../../lib/contract/identifiers';
import { describeError, hasErrorName, ignoreErrors, isAccessDeniedError, RetryableError, TerminalError } from '../model/errors';
import { Account, Organization, OrganizationalUnit } from '../model/organization';
import { awaitAllOrThrow } from '../model/promises';
import { listSelectors, needsOuTree, PlanSelectors } from '../model/selectors';

/** Reads as much of the organization as `specs` need. For `knownAccountIds`, see `readOrganization`. */
export async function readOrganizationForPlans(
  client: OrganizationsClient, specs: PlanSelectors[], knownAccountIds: string[] = [],
): Promise<Organization> {
  try {
    return await readOrganization(client, { includeOuTree: specs.some(needsOuTree), knownAccountIds });
  } catch (error) {
    if (!isAccessDeniedError(error) && !hasErrorName(error, 'AWSOrganizationsNotInUseException')) throw error;
    // Self-managed stack sets that list only account ids do not need Organizations.
    const selectors = specs.map(listSelectors);
    const accountSelectors = [...new Set(selectors.flatMap(({ accounts }) => [...accounts.keys()]))];
    const isSelfManaged = specs.every((spec) => spec.stackSets.every(({ permissionModel }) => permissionModel === 'SELF_MANAGED'));
    if (isSelfManaged && accountSelectors.every(isAccountId) && selectors.every(({ organizationalUnits }) => organizationalUnits.size === 0)) {
      return { accounts: accountSelectors.map((id) => ({ id, name: '', state: 'ACTIVE' })), organizationalUnits: [] };
    }
    throw new TerminalError('OrganizationUnreadable',
      `The organization cannot be read (${describeError(error)}). Deploy to the management account or to a delegated administrator.`,
      { cause: error });
  }
}

export interface ReadOrganizationOptions {
  readonly includeOuTree: boolean;
  /** Each of these that the listing omits is described individually, so that an incomplete listing never removes an account. */
  readonly knownAccountIds?: string[];
}

export async function readOrganization(client: OrganizationsClient, options: ReadOrganizationOptions): Promise<Organization> {
  const readRootAndOus = async (): Promise<[string, OrganizationalUnit[]]> => {
    const [root] = (await Array.fromAsync(paginateListRoots({ client }, {}))).flatMap((page) => page.Roots ?? []);
    return [root.Id!, options.includeOuTree ? await listDescendantOus(client, root.Id!, '') : []];
  };
  const [description, accountPages, [rootId, organizationalUnits]] = await awaitAllOrThrow([
    client.send(new DescribeOrganizationCommand({})),
    Array.fromAsync(paginateListAccounts({ client }, {})),
    readRootAndOus(),
  ]);

  const accountsById = new Map(accountPages.flatMap((page) => page.Accounts ?? []).map((account) => [account.Id!, account]));
  const unlistedIds = (options.knownAccountIds ?? []).filter((id) => !accountsById.has(id));
  for (const account of await awaitAllOrThrow(unlistedIds.map((id) => findSdkAccount(client, id)))) {
    if (account) accountsById.set(account.Id!, account);
  }
  const accounts = options.includeOuTree
    ? await resolveParentIds(client, [...accountsById.values()], new Set([rootId, ...organizationalUnits.map(({ id }) => id)]))
    : Array.from(accountsById.values(), convertAccount);
  return { rootId, managementAccountId: description.Organization!.MasterAccountId, accounts, organizationalUnits };
}

/** Returns undefined if the account is not in the organization. */
export async function describeAccount(client: OrganizationsClient, accountId: string): Promise<Account | undefined> {
  const account = await findSdkAccount(client, accountId);
  return account && convertAccount(account);
}

/** Returns undefined if the caller's account is in no organization. */
export async function readOrganizationId(client: OrganizationsClient): Promise<string | undefined> {
  return (await ignoreErrors(['AWSOrganizationsNotInUseException'], client.send(new DescribeOrganizationCommand({}))))?.Organization!.Id;
}

async function findSdkAccount(client: OrganizationsClient, accountId: string): Promise<SdkAccount | undefined> {
  return (await ignoreErrors(['AccountNotFoundException'], client.send(new DescribeAccountCommand({ AccountId: accountId }))))?.Account;
}

/** Returns the OUs below `parentId`. `pathPrefix` is the path of that parent with a trailing slash, or empty for the root. */
async function listDescendantOus(client: OrganizationsClient, parentId: string, pathPrefix: string): Promise<OrganizationalUnit[]> {
  const children = (await Array.fromAsync(paginateListOrganizationalUnitsForParent({ client }, { ParentId: parentId })))
    .flatMap((page) => page.OrganizationalUnits ?? [])
    .map(({ Id, Name }) => ({ id: Id!, path: `${pathPrefix}${Name}`, parentId }));
  // An OU can be deleted during the traversal, but only if it is empty.
  const subtrees = await awaitAllOrThrow(children.map(({ id, path }) =>
    ignoreErrors(['ParentNotFoundException'], listDescendantOus(client, id, `${path}/`))));
  return [...children, ...subtrees.flatMap((subtree) => subtree ?? [])];
}

/**
 * Takes each parent from `Paths`: `o-a1/r-b2/ou-c3/111122223333/` gives `ou-c3`. Unless an account has exactly one path, which ends in
 * one of `knownParentIds`, its parent is read with ListParents, because an account without a parent would count as outside every OU.
 */
async function resolveParentIds(client: OrganizationsClient, sdkAccounts: SdkAccount[], knownParentIds: Set<string>): Promise<Account[]> {
  const resolvedAccounts = await awaitAllOrThrow(sdkAccounts.map(async (sdkAccount) => {
    const account = convertAccount(sdkAccount);
    const pathParentIds = (sdkAccount.Paths ?? []).map((path) => path.split('/').findLast((id) => /^(ou|r)-/.test(id)) ?? '');
    if (pathParentIds.length === 1 && knownParentIds.has(pathParentIds[0])) return [{ ...account, parentId: pathParentIds[0] }];
    const response = await ignoreErrors(['ChildNotFoundException'], client.send(new ListParentsCommand({ ChildId: account.id })));
    if (!response) return [];
    const parentId = response.Parents?.[0]?.Id;
    if (parentId && knownParentIds.has(parentId)) return [{ ...account, parentId }];
    throw new RetryableError('OrganizationChanged', `The organization changed while it was read: account ${account.id} is in an unknown OU. Try again.`);
  }));
  return resolvedAccounts.flat();
}

function convertAccount({ Id, Name, Email, State, Status }: SdkAccount): Account {
  // The deprecated Status field reports a closed account as SUSPENDED.
  const state = State ?? (Status === 'ACTIVE' ? 'ACTIVE' : 'CLOSED');
  const isClosed = state === 'CLOSED' || state === 'PENDING_CLOSURE';
  return { id: Id!, name: Name ?? '', email: Email, state: state === 'ACTIVE' ? state : isClosed ? 'CLOSED' : 'SUSPENDED' };
}
