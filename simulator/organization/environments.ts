import { isTrusted, TrustedCaller } from '../iam/trust-policy';
import { AccountRegionMap, getLocationKey, type InstanceLocation } from '../instance-location';
import { ASSUMED_VALUE } from '../template';
import { SimulationOptions } from './options';

export const DEFAULT_ADMINISTRATION_ROLE = 'AWSCloudFormationStackSetAdministrationRole';
export const DEFAULT_EXECUTION_ROLE = 'AWSCloudFormationStackSetExecutionRole';
export const SSM_PARAMETER = 'AWS::SSM::Parameter';
export const EXPORT = 'Export';
const ROLE_TYPE = 'AWS::IAM::Role';

export interface SsmParameter {
  readonly value: string;
  readonly secure: boolean;
}

/** Returns a key for `name` in the scope where it must be unique: global for a bucket, the account for a role, otherwise `location`. */
export function getNameKey(type: string, name: string, location: InstanceLocation): string {
  if (type === 'AWS::S3::Bucket') return `${type}|${name}`;
  return `${type}|${name}|${type === ROLE_TYPE ? location.account : getLocationKey(location)}`;
}

/** The SSM parameters and exports of one account and region. */
export class Environment {
  public readonly parameters = new Map<string, SsmParameter>();
  public readonly exports = new Map<string, string>();

  constructor(private readonly assumeExternalValues: SimulationOptions['assumeExternalValues']) {}

  public getParameter(name: string): SsmParameter | undefined {
    const stored = this.parameters.get(name);
    if (stored) return stored;
    const value = this.assumeExternalValues?.('ssm', name) ?? (name.startsWith('/aws/service/') ? ASSUMED_VALUE : undefined);
    return value === undefined ? undefined : { value, secure: false };
  }

  public getExport(name: string): string | undefined {
    return this.exports.get(name) ?? this.assumeExternalValues?.('export', name);
  }
}

/** The environment of each account and region, and the owners of the physical names that are in use. */
export class Environments {
  /** Maps `getNameKey()` to the id of the owning stack, or to undefined for a resource that was retained after its stack was deleted. */
  public readonly owners = new Map<string, string | undefined>();
  /** Maps `getNameKey()` to the ids of the stacks that create that name only if an unknown condition is true. */
  public readonly possibleOwners = new Map<string, Set<string>>();
  /** Maps the `getNameKey()` of each role that an instance created to its trust policy. */
  public readonly trustPolicies = new Map<string, unknown>();
  private readonly byLocation = new AccountRegionMap(() => new Environment(this.options.assumeExternalValues));

  constructor(private readonly options: SimulationOptions) {}

  public getEnvironment(location: InstanceLocation): Environment {
    return this.byLocation.getOrCreate(location);
  }

  private hasRole(account: string, name: string): boolean {
    return [DEFAULT_ADMINISTRATION_ROLE, DEFAULT_EXECUTION_ROLE, ...this.options.executionRoles ?? []].includes(name)
      || this.owners.has(getRoleKey(account, name)) || this.mayExist(getRoleKey(account, name));
  }

  /** Only a role that an instance created has a trust policy. Any other existing role trusts every caller. */
  public canAssumeRole(account: string, name: string, caller: TrustedCaller): boolean {
    return this.hasRole(account, name) && isTrusted(this.trustPolicies.get(getRoleKey(account, name)), caller);
  }

  public mayExist(nameKey: string): boolean {
    return Boolean(this.possibleOwners.get(nameKey)?.size);
  }

  public putRole(account: string, name: string, stackId: string): void {
    this.owners.set(getRoleKey(account, name), stackId);
  }

  public deleteRole(account: string, name: string): void {
    this.owners.delete(getRoleKey(account, name));
  }
}

function getRoleKey(account: string, name: string): string {
  return getNameKey(ROLE_TYPE, name, { account, region: '' });
}
