import { Annotations, aws_iam as iam, Lazy, Stack } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { computeHash } from '../../../contract/hash';
import { SynthError } from '../../../contract/synth-error-codes';
import { addToPolicyReport, createsIamResources } from '../customized-roles';
import { appendHashToLogicalId } from '../lazy-resources';
import { suppressNagFindings } from '../nag-suppressions';
import { AdoptedStackSet, buildAdoptionStatements, buildPolicyDocument } from './policies';
import { estimatePolicyLength } from './policy-size';

/** IAM's default quota of managed policies for one role. */
const MANAGED_POLICY_QUOTA = 10;
/** One attachment stays free, so that a policy can be replaced. */
const MAX_POLICY_COUNT = MANAGED_POLICY_QUOTA - 1;
/** IAM allows 6,144 characters. The rest is for the keys of the document, and for a region name that is longer than its estimate. */
const MAX_STATEMENTS_LENGTH = 6080;

/**
 * The managed policies that name the stack sets with `adopt: true`, for all `OrderedStackSets` of a stack.
 *
 * A change replaces a policy instead of updating it. A rollback reverts an adoption in its cleanup phase, when an updated policy would
 * already be restored. The hash of a name selects its policy, so adding or removing one name usually replaces one policy.
 */
export class AdoptionPolicies extends Construct {
  private readonly stackSets: AdoptedStackSet[] = [];
  private cachedPolicies?: iam.PolicyStatement[][];

  constructor(scope: Construct, id: string, private readonly role: iam.IRole) {
    super(scope, id);
    this.node.addValidation({ validate: () => this.validatePolicyCount() });
  }

  public addStackSet(stackSet: AdoptedStackSet): void {
    // The number of policies is known only at synth, when no construct can be added.
    if (this.stackSets.length === 0) {
      for (let index = 0; index < MAX_POLICY_COUNT; index++) new OptionalPolicy(this, `Policy${index}`, this.role, () => this.policies[index] ?? []);
    }
    this.stackSets.push(stackSet);
    this.cachedPolicies = undefined;
  }

  /** The statements of each policy. Empty if the names do not fit. */
  private get policies(): iam.PolicyStatement[][] {
    return this.cachedPolicies ??= partitionIntoPolicies(Stack.of(this), this.stackSets);
  }

  private validatePolicyCount(): string[] {
    const [stackSetCount, policyCount] = [this.stackSets.length, this.policies.length];
    if (policyCount === 0) {
      return [new SynthError('PolicyTooLarge', `The names of the ${stackSetCount} stack sets with adopt: true do not fit in ${MAX_POLICY_COUNT} `
        + 'managed policies. Adopt them in several deployments, and remove adopt: true from those that are already adopted.').message];
    }
    if (2 * policyCount > MANAGED_POLICY_QUOTA) {
      Annotations.of(this).addWarningV2('cdk-ordered-stacksets:adoptionPolicies', `The names of the ${stackSetCount} stack sets with adopt: true take `
        + `${policyCount} of the role's ${MANAGED_POLICY_QUOTA} managed policies, so IAM may reject a deployment that changes several of those names. `
        + 'Remove adopt: true from all of them once they are adopted.');
    }
    return [];
  }
}

/** A managed policy that is in the template only if it has statements. */
class OptionalPolicy extends iam.CfnManagedPolicy {
  constructor(scope: Construct, id: string, role: iam.IRole, private readonly getStatements: () => iam.PolicyStatement[]) {
    super(scope, id, { roles: [role.roleName], policyDocument: Lazy.uncachedAny({ produce: () => buildPolicyDocument(getStatements()) }) });
    appendHashToLogicalId(this, () => computeHash(this.stack.resolve(buildPolicyDocument(getStatements()))).slice(0, 10));
    suppressNagFindings(this, 'adoptionPolicy');
    addToPolicyReport(this, role, getStatements);
  }

  protected shouldSynthesize(): boolean {
    return createsIamResources(this) && this.getStatements().length > 0;
  }
}

/** Returns the statements of the fewest policies that hold `stackSets`, or no policies if `MAX_POLICY_COUNT` are too few. */
function partitionIntoPolicies(stack: Stack, stackSets: AdoptedStackSet[]): iam.PolicyStatement[][] {
  const sorted = stackSets.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  for (let policyCount = 1; policyCount <= MAX_POLICY_COUNT; policyCount++) {
    const groups = Map.groupBy(sorted, ({ name }) => parseInt(computeHash(name).slice(0, 8), 16) % policyCount);
    const policies = Array.from({ length: policyCount }, (_, index) => buildAdoptionStatements(stack, groups.get(index) ?? []));
    if (policies.every((statements) => estimatePolicyLength(statements) <= MAX_STATEMENTS_LENGTH)) return policies;
  }
  return [];
}
