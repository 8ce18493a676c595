import type { Propagation } from '../propagation';
import { ServiceError } from '../service';
import { ALLOW_ALL_POLICY, type PolicyDocument } from './policy';

const MAX_INLINE_POLICY_CHARACTERS = 10_240;
const MAX_MANAGED_POLICY_CHARACTERS = 6_144;
const MAX_MANAGED_POLICIES_PER_ROLE = 10;

/** The policies that one stack resource attaches to roles. */
interface Grant {
  readonly account: string;
  readonly roleNames: readonly string[];
  readonly inline?: readonly PolicyDocument[];
  readonly managedPolicyArns?: readonly string[];
}

/** The roles and policies that parent stacks have deployed. */
export class Roles {
  private readonly roles = new Set<string>();
  private readonly grants = new Map<string, Grant>();
  /** The versions of `grants` that have propagated. Quotas apply to `grants`, and authorization to these. */
  private readonly effectiveGrants = new Map<string, Grant>();
  private readonly managedPolicies = new Map<string, PolicyDocument>();

  constructor(private readonly propagation: Propagation) {}

  public has(account: string, name: string): boolean {
    return this.roles.has(`${account}/${name}`);
  }

  public add(account: string, name: string): void {
    this.roles.add(`${account}/${name}`);
  }

  public remove(account: string, name: string): void {
    this.roles.delete(`${account}/${name}`);
  }

  public putManagedPolicy(arn: string, document: PolicyDocument): void {
    if (countPolicyCharacters([document]) > MAX_MANAGED_POLICY_CHARACTERS) {
      throw new ServiceError('LimitExceeded', `Cannot exceed quota for PolicySize: ${MAX_MANAGED_POLICY_CHARACTERS}`, 409);
    }
    this.propagation.scheduleChange(arn, () => this.managedPolicies.set(arn, document));
  }

  public putGrant(id: string, grant: Grant): void {
    for (const name of grant.roleNames) {
      const others = this.listGrants(grant.account, name).filter((other) => other !== this.grants.get(id));
      if (countPolicyCharacters([grant, ...others].flatMap(({ inline }) => inline ?? [])) > MAX_INLINE_POLICY_CHARACTERS) {
        throw new ServiceError('LimitExceeded', `Maximum policy size of ${MAX_INLINE_POLICY_CHARACTERS} bytes exceeded for role ${name}`, 409);
      }
      if ([grant, ...others].flatMap(({ managedPolicyArns }) => managedPolicyArns ?? []).length > MAX_MANAGED_POLICIES_PER_ROLE) {
        throw new ServiceError('LimitExceeded', `Cannot exceed quota for PoliciesPerRole: ${MAX_MANAGED_POLICIES_PER_ROLE}`, 409);
      }
    }
    this.grants.set(id, grant);
    this.propagation.scheduleChange(id, () => this.effectiveGrants.set(id, grant));
  }

  public deleteGrant(id: string): void {
    this.grants.delete(id);
    this.effectiveGrants.delete(id);
    this.propagation.cancelChanges(id);
  }

  /** Returns the policies attached to a role. AdministratorAccess is the only AWS managed policy that is modelled. */
  public getPolicies(roleArn: string): PolicyDocument[] {
    const { account, name } = parseRoleArn(roleArn);
    if (!this.has(account, name)) return [];
    return this.listGrants(account, name, this.effectiveGrants).flatMap(({ inline = [], managedPolicyArns = [] }) => [
      ...inline,
      ...managedPolicyArns.flatMap((arn) => arn.endsWith(':aws:policy/AdministratorAccess') ? ALLOW_ALL_POLICY : this.managedPolicies.get(arn) ?? []),
    ]);
  }

  private listGrants(account: string, name: string, grants = this.grants): Grant[] {
    return [...grants.values()].filter((grant) => grant.account === account && grant.roleNames.includes(name));
  }
}

export function parseRoleArn(arn: string): { account: string; name: string } {
  return { account: arn.split(':')[4], name: arn.split('/').at(-1)! };
}

/** IAM's size quotas exclude whitespace. */
function countPolicyCharacters(documents: readonly PolicyDocument[]): number {
  return documents.map((document) => JSON.stringify(document)).join('').replace(/\s/g, '').length;
}
