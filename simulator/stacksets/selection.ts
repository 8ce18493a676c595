import type { DeploymentTargets } from '@aws-sdk/client-cloudformation';
import { getOuIdsToRoot } from '../organization/organization';
import { checkAtMost, checkPattern, createValidationError } from '../validation';
import { StackSetsContext } from './context';
import { createNotFoundError } from './errors';
import { findInstance, Instance, StackSet, Target } from './model';

const MAX_OUS = 50;
const MAX_LISTED_ACCOUNTS = 1000;

interface TargetInput {
  readonly Accounts?: string[];
  readonly DeploymentTargets?: DeploymentTargets;
  readonly Regions?: string[];
}

type TargetAction = 'create' | 'update' | 'delete';

/** The accounts, OUs and regions of a request. The constructor throws the validation errors that StackSets would return. */
export class TargetSelection {
  private readonly regions: string[];
  private readonly accounts: Set<string>;
  private readonly ouIds: string[];
  private readonly filter: string;

  constructor(private readonly context: StackSetsContext, private readonly set: StackSet, input: TargetInput, action: TargetAction) {
    const targets = input.DeploymentTargets;
    const listed = input.Accounts ?? targets?.Accounts;
    if (Boolean(input.Accounts) === Boolean(targets)) throw createValidationError('Exactly one of Accounts or DeploymentTargets must be specified');
    if (targets?.AccountsUrl) throw createValidationError('The simulator does not model AccountsUrl. List the accounts instead.');
    this.regions = validateUniqueList(input.Regions, /^[a-z]+(-[a-z]+)+-\d+$/, 'regions');
    this.accounts = new Set(validateUniqueList(listed, /^\d{12}$/, 'accounts'));
    this.ouIds = validateUniqueList(targets?.OrganizationalUnitIds, /^(ou-[a-z0-9]{4,32}-[a-z0-9]{8,32}|r-[a-z0-9]{4,32})$/, 'organizationalUnitIds');
    this.filter = targets?.AccountFilterType ?? 'UNION';
    if (this.regions.length === 0) throw createValidationError('Regions must list at least one region');
    if (context.unknowns.accountListLimited) checkAtMost(this.accounts.size, MAX_LISTED_ACCOUNTS, 'accounts');

    if (set.definition.serviceManaged) {this.checkServiceManaged(input, action);} else if (this.ouIds.length > 0 || this.accounts.size === 0) {
      throw createValidationError('StackSets with SELF_MANAGED permission model can only have accounts as target');
    }
    if (action !== 'create') this.checkInstancesExist(action);
  }

  /** Returns the targets of a create. An OU target never includes the management account. */
  public listTargets(): Target[] {
    if (this.ouIds.length === 0) return [...this.accounts].flatMap((account) => this.regions.map((region) => ({ account, region })));
    const { organization } = this.context;
    const candidates = this.filter === 'INTERSECTION' ? [...this.accounts] : organization.members.map((account) => account.id);
    return candidates.flatMap((account) => {
      const ouId = organization.getAncestorOuIds(account).find((id) => this.ouIds.includes(id));
      if (!ouId || account === organization.managementAccount || !this.passesFilter(account, true)) return [];
      return this.regions.map((region) => ({ account, region, ouId }));
    });
  }

  /** Returns the existing instances that an update or delete applies to. */
  public listInstances({ ignoresAccountFilter = false } = {}): Instance[] {
    const candidates = this.ouIds.length === 0 || (this.filter === 'INTERSECTION' && !ignoresAccountFilter)
      ? [...this.accounts].flatMap((account) => this.regions.flatMap((region) => findInstance(this.set, { account, region }) ?? []))
      : [...this.set.instances.values()].filter((instance) => this.regions.includes(instance.region));
    return candidates.filter((instance) => {
      const isInOus = this.ouIds.some((ouId) => this.isInstanceInOu(ouId, instance));
      return ignoresAccountFilter ? isInOus : this.passesFilter(instance.account, isInOus);
    });
  }

  /** Adds the OUs to the auto-deployment targets, which ignore account filters. */
  public registerOus(): void {
    for (const ouId of this.ouIds) this.set.targets.set(ouId, new Set([...this.set.targets.get(ouId) ?? [], ...this.regions]));
  }

  public unregisterOus(): void {
    if (this.isFiltered() && !this.context.unknowns.filteredDeleteUnregistersUnit) return;
    for (const [ouId, regions] of this.set.targets) {
      if (!this.ouIds.includes(ouId) && (this.isFiltered() || !this.hasListedAncestor(ouId))) continue;
      this.regions.forEach((region) => regions.delete(region));
      if (regions.size === 0) this.set.targets.delete(ouId);
    }
  }

  private isFiltered(): boolean {
    return this.filter === 'INTERSECTION' || this.filter === 'DIFFERENCE';
  }

  private hasListedAncestor(ouId: string): boolean {
    return getOuIdsToRoot(this.context.organization.findOu(ouId)?.parent).some((id) => this.ouIds.includes(id));
  }

  private passesFilter(account: string, isInOus: boolean): boolean {
    const listed = this.accounts.has(account);
    if (this.ouIds.length === 0) return listed;
    switch (this.filter) {
      case 'INTERSECTION': return isInOus && listed;
      case 'DIFFERENCE': return isInOus && !listed;
      case 'UNION': return isInOus || listed;
      default: return isInOus;
    }
  }

  private isInstanceInOu(ouId: string, instance: Instance): boolean {
    const { organization, unknowns } = this.context;
    if (ouId === instance.ouId) return true;
    return (ouId === organization.root.id || unknowns.instancesMatchedByCurrentUnit)
      && organization.getAncestorOuIds(instance.account).includes(ouId);
  }

  private checkServiceManaged(input: TargetInput, action: TargetAction): void {
    const { organization, unknowns } = this.context;
    if (input.Accounts || (this.ouIds.length === 0 && (action !== 'update' || this.accounts.size === 0))) {
      throw createValidationError('StackSets with SERVICE_MANAGED permission model can only have OrganizationalUnit as target');
    }
    checkAtMost(this.ouIds.length, MAX_OUS, 'organizational units');
    if (this.isFiltered() && this.accounts.size === 0) {
      throw createValidationError(`Accounts must be specified with AccountFilterType ${this.filter}`);
    }
    if (action === 'create' && this.filter === 'UNION' && (this.accounts.size > 0 || input.DeploymentTargets?.AccountFilterType)) {
      throw createValidationError('AccountFilterType must be NONE, INTERSECTION or DIFFERENCE when creating stack instances');
    }
    for (const ouId of this.ouIds) {
      if (!organization.findOu(ouId) && (action === 'create' || unknowns.deletedUnitRejected)) {
        throw createValidationError(`Organizational unit ${ouId} does not exist`);
      }
      if (unknowns.overlappingUnitsRejected && this.hasListedAncestor(ouId)) {
        throw createValidationError(`Organizational unit ${ouId} lies within another of the targets`);
      }
      if (action !== 'create' && !this.isKnownToSet(ouId)) throw createValidationError(`Organizational unit ${ouId} not found in StackSet`);
    }
  }

  private isKnownToSet(ouId: string): boolean {
    const { organization, unknowns } = this.context;
    if (this.set.targets.has(ouId)) return true;
    if (ouId === organization.root.id) return !unknowns.filteredDeleteUnregistersUnit;
    return [...this.set.instances.values()].some((instance) => this.isInstanceInOu(ouId, instance));
  }

  /** An update requires an instance for every listed account and region. A self-managed delete requires at least one instance. */
  private checkInstancesExist(action: TargetAction): void {
    if (this.filter === 'DIFFERENCE' || this.filter === 'NONE' || (action === 'delete' && this.ouIds.length > 0)) return;
    const found = new Set(this.listInstances());
    if (action === 'delete' && found.size > 0) return;
    for (const account of this.accounts) {
      const region = this.regions.find((candidate) => !found.has(findInstance(this.set, { account, region: candidate })!));
      if (region) throw createInstanceNotFoundError(this.set, { account, region });
    }
  }
}

export function createInstanceNotFoundError(set: StackSet, { account, region }: Target): Error {
  return createNotFoundError('StackInstance', `Stack instance with [${account}, ${region}] not found in StackSet ${set.id}`);
}

function validateUniqueList(provided: string[] | undefined, pattern: RegExp, member: string): string[] {
  const values = provided ?? [];
  values.forEach((value) => checkPattern(value, pattern, member));
  if (new Set(values).size < values.length) throw createValidationError(`The list of ${member} cannot have duplicate entries`);
  return values;
}
