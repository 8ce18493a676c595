import { getLocationKey, getRegionalKey, type InstanceLocation } from '../instance-location';
import { Organization } from '../organization/organization';
import { createValidationError } from '../validation';
import { createNotFoundError } from './errors';
import { StackSet } from './model';

interface SetRequest {
  readonly StackSetName?: string;
  readonly CallAs?: string;
}

/** Stores the stack sets, and determines which are visible to a caller. */
export class StackSetRegistry {
  /** Includes deleted stack sets. */
  public readonly stackSets: StackSet[] = [];
  private readonly byNameOrId = new Map<string, StackSet>();

  constructor(private readonly organization: Organization) {}

  public listActive(): StackSet[] {
    return this.stackSets.filter((set) => !set.deleted);
  }

  public add(set: StackSet): void {
    this.stackSets.push(set);
    for (const name of [set.name, set.id, set.arn]) this.byNameOrId.set(getRegionalKey(set.adminLocation, name), set);
  }

  /** Marks `set` as deleted. Its name can be reused, and it can still be found by id. */
  public delete(set: StackSet): void {
    set.deleted = true;
    this.byNameOrId.delete(getRegionalKey(set.adminLocation, set.name));
    for (const { autoDeployment } of this.stackSets) {
      if (autoDeployment?.DependsOn) autoDeployment.DependsOn = autoDeployment.DependsOn.filter((arn) => arn !== set.arn);
    }
  }

  public find(nameOrId: string, adminLocation: InstanceLocation): StackSet | undefined {
    return this.byNameOrId.get(getRegionalKey(adminLocation, nameOrId));
  }

  /** Returns the account and region that own the caller's stack sets. For a delegated administrator, that is the management account. */
  public getAdminLocation(request: SetRequest, caller: InstanceLocation): InstanceLocation {
    if (request.CallAs !== 'DELEGATED_ADMIN') return { account: caller.account, region: caller.region };
    if (!this.organization.delegatedAdministrators.includes(caller.account)) {
      throw createValidationError('Account used is not a delegated administrator');
    }
    return { account: this.organization.managementAccount, region: caller.region };
  }

  public listVisible(request: SetRequest, caller: InstanceLocation): StackSet[] {
    const adminLocation = getLocationKey(this.getAdminLocation(request, caller));
    return this.stackSets.filter((set) => getLocationKey(set.adminLocation) === adminLocation && isVisible(set, request));
  }

  public get(request: SetRequest, caller: InstanceLocation, { orDeleted: includeDeleted = false } = {}): StackSet {
    const set = this.find(request.StackSetName!, this.getAdminLocation(request, caller));
    if (!set || !isVisible(set, request) || (set.deleted && !includeDeleted)) {
      throw createNotFoundError('StackSet', `StackSet ${request.StackSetName} not found`);
    }
    return set;
  }
}

function isVisible(set: StackSet, request: SetRequest): boolean {
  return set.definition.serviceManaged || request.CallAs !== 'DELEGATED_ADMIN';
}
