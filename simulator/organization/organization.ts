import { getSeededUuid } from '../random';
import { UsageError } from '../usage-errors';
import { AccountOptions, SimulationOptions } from './options';

const ROOT_NAME = 'Root';
const MAX_DEPTH = 5;

export type AccountState = 'PENDING_ACTIVATION' | 'ACTIVE' | 'SUSPENDED' | 'PENDING_CLOSURE' | 'CLOSED';

export interface OrganizationalUnit {
  readonly id: string;
  name: string;
  readonly parent?: OrganizationalUnit;
  readonly children: OrganizationalUnit[];
  readonly accounts: Account[];
}

export interface Account {
  readonly id: string;
  readonly name: string;
  readonly email: string;
  state: AccountState;
  /** Undefined once the account has left the organization. */
  ou?: OrganizationalUnit;
}

export interface OrganizationEvent {
  readonly eventName: string;
  readonly requestParameters: Record<string, string>;
  /** Set when an account joins, moves or leaves. `from` and `to` are its ancestor OU ids before and after. */
  readonly move?: { readonly account: string; readonly from: string[]; readonly to: string[] };
}

/** The tree of OUs and accounts. */
export class Organization {
  public readonly id = 'o-simulated0';
  public readonly root: OrganizationalUnit = { id: 'r-sim0', name: ROOT_NAME, children: [], accounts: [] };
  public readonly managementAccount: string;
  public readonly delegatedAdministrators: readonly string[];
  public readonly members: Account[] = [];

  private readonly accounts = new Map<string, Account>();
  private readonly ous = new Map([[this.root.id, this.root]]);
  private readonly listeners: Array<(event: OrganizationEvent) => void> = [];
  private createdOuCount = 0;

  constructor(options: SimulationOptions, private readonly seed: number) {
    if (options.accounts.length === 0) throw new UsageError('NoAccounts', 'The accounts option is empty. List at least the management account.');
    this.managementAccount = options.accounts[0].id;
    this.delegatedAdministrators = options.delegatedAdministrators ?? [];
    options.accounts.forEach((account) => this.addAccount(account));
    options.organizationalUnits?.forEach((path) => this.addOu(path));
    this.delegatedAdministrators.forEach((id) => this.getMember(id));
  }

  public onEvent(listener: (event: OrganizationEvent) => void): void {
    this.listeners.push(listener);
  }

  /** Finds an account by id, including an account that has left the organization. */
  public findAccount(id: string): Account | undefined {
    return this.accounts.get(id);
  }

  public findOu(id: string): OrganizationalUnit | undefined {
    return this.ous.get(id);
  }

  /** Returns the ancestor OU ids of an account, from its parent to the root. Empty for an account outside the organization. */
  public getAncestorOuIds(accountId: string): string[] {
    return getOuIdsToRoot(this.accounts.get(accountId)?.ou);
  }

  public getOuByPath(path: string): OrganizationalUnit {
    return splitOuPath(path).reduce((parent, name) => {
      const child = findChild(parent, name);
      if (!child) throw new UsageError('OrganizationalUnitNotFound', `The organization has no OU '${path}'. Add it to organizationalUnits.`);
      return child;
    }, this.root);
  }

  /** Returns the OU at `path`, and creates it and its ancestors if they are missing. */
  public addOu(path: string): OrganizationalUnit {
    const names = splitOuPath(path);
    if (names.length > MAX_DEPTH) {
      throw new UsageError('OrganizationalUnitTooDeep', `OU '${path}' is nested too deeply. Use at most ${MAX_DEPTH} levels.`);
    }
    return names.reduce((parent, name) => findChild(parent, name) ?? this.createOu(parent, name), this.root);
  }

  public renameOu(path: string, name: string): void {
    const ou = this.getOuByPath(path);
    if (!ou.parent || findChild(ou.parent, name)) {
      throw new UsageError(
        'InvalidOrganizationalUnitRename',
        `OU '${path}' cannot be renamed to '${name}'. Choose an OU other than the root, and a name that no sibling OU has.`,
      );
    }
    ou.name = name;
    this.emitEvent({ eventName: 'UpdateOrganizationalUnit', requestParameters: { organizationalUnitId: ou.id, name } });
  }

  public deleteOu(path: string): void {
    const ou = this.getOuByPath(path);
    if (!ou.parent || ou.accounts.length + ou.children.length > 0) {
      throw new UsageError(
        'OrganizationalUnitNotDeletable', `OU '${path}' is the root or is not empty. Move its accounts and delete its child OUs first.`,
      );
    }
    removeItem(ou.parent.children, ou);
    this.ous.delete(ou.id);
    this.emitEvent({ eventName: 'DeleteOrganizationalUnit', requestParameters: { organizationalUnitId: ou.id } });
  }

  public addAccount({ id, name, email, organizationalUnit }: AccountOptions): void {
    if (!/^\d{12}$/.test(id)) throw new UsageError('InvalidAccountId', `Account id '${id}' is not valid. Use 12 digits.`);
    if (this.accounts.get(id)?.ou) {
      throw new UsageError('DuplicateAccount', `Account ${id} is already in the organization. Give each account a unique id.`);
    }
    const ou = this.addOu(organizationalUnit ?? ROOT_NAME);
    const account: Account = { id, name, email: email ?? `${id}@example.com`, state: 'ACTIVE' };
    this.accounts.set(id, account);
    this.members.push(account);
    // This event and AccountDepartedOrganization are the only ones that cover every way of joining and leaving.
    this.setParent(account, ou, 'AccountJoinedOrganization');
  }

  public moveAccount(id: string, path: string): void {
    this.setParent(this.getMember(id), this.addOu(path), 'MoveAccount');
  }

  public closeAccount(id: string): void {
    this.getMember(id).state = 'CLOSED';
    this.emitEvent({ eventName: 'CloseAccount', requestParameters: { accountId: id } });
  }

  public reopenAccount(id: string): void {
    this.getMember(id).state = 'ACTIVE';
  }

  public setAccountState(id: string, state: AccountState): void {
    this.getMember(id).state = state;
  }

  public suspendAccount(id: string, suspended: boolean): void {
    this.getMember(id).state = suspended ? 'SUSPENDED' : 'ACTIVE';
  }

  public removeAccount(id: string): void {
    const account = this.getMember(id);
    removeItem(this.members, account);
    this.setParent(account, undefined, 'AccountDepartedOrganization');
  }

  private getMember(id: string): Account {
    const account = this.accounts.get(id);
    if (!account?.ou) throw new UsageError('AccountNotFound', `Account ${id} is not in the organization. Add it to accounts, or call addAccount().`);
    return account;
  }

  private setParent(account: Account, ou: OrganizationalUnit | undefined, eventName: string): void {
    const move = { account: account.id, from: getOuIdsToRoot(account.ou), to: getOuIdsToRoot(ou) };
    const parents = account.ou && ou && { sourceParentId: account.ou.id, destinationParentId: ou.id };
    if (account.ou) removeItem(account.ou.accounts, account);
    account.ou = ou;
    ou?.accounts.push(account);
    this.emitEvent({ eventName, requestParameters: { accountId: account.id, ...parents }, move });
  }

  private createOu(parent: OrganizationalUnit, name: string): OrganizationalUnit {
    const id = `ou-sim0-${getSeededUuid(this.seed, 'unit', this.createdOuCount++).slice(0, 8)}`;
    const ou: OrganizationalUnit = { id, name, parent, children: [], accounts: [] };
    parent.children.push(ou);
    this.ous.set(id, ou);
    this.emitEvent({ eventName: 'CreateOrganizationalUnit', requestParameters: { parentId: parent.id, name } });
    return ou;
  }

  private emitEvent(event: OrganizationEvent): void {
    for (const listener of this.listeners) listener(event);
  }
}

/** Returns the id of `ou`, followed by the ids of its ancestors up to the root. */
export function getOuIdsToRoot(ou: OrganizationalUnit | undefined): string[] {
  return ou ? [ou.id, ...getOuIdsToRoot(ou.parent)] : [];
}

function splitOuPath(path: string): string[] {
  return path.split('/').filter((name, index) => name !== '' && !(index === 0 && name === ROOT_NAME));
}

function findChild(parent: OrganizationalUnit, name: string): OrganizationalUnit | undefined {
  return parent.children.find((child) => child.name === name);
}

function removeItem<T>(items: T[], item: T): void {
  items.splice(items.indexOf(item), 1);
}
