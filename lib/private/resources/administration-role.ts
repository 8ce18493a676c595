import { aws_iam as iam, region_info as regionInfo, Stack } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { computeHash } from '../../contract/hash';
import { filterResolved } from '../model/tokens';
import { formatRoleArn } from './arns';
import { createsIamResources } from './customized-roles';
import { suppressNagFindings } from './nag-suppressions';

const SERVICE_PRINCIPAL = 'cloudformation.amazonaws.com';

/** The role that StackSets assumes in order to assume the execution roles of self-managed stack sets. */
export class AdministrationRole extends Construct {
  public readonly role: iam.Role;
  private readonly grantedPolicyIds = new Set<string>();
  private readonly trustedPartitions = new Set<string>();

  constructor(scope: Construct, id: string) {
    super(scope, id);
    this.role = new iam.Role(this, 'Role', { assumedBy: new iam.ServicePrincipal(SERVICE_PRINCIPAL) });
  }

  /** Each `executionRoleName` has a separate policy, so that a role name that is no longer used stays granted until its stacks are deleted. */
  public grantAssumeExecutionRole(executionRoleName: string, regions: string[]): void {
    const stack = Stack.of(this);
    const id = `Assume${computeHash(stack.resolve(executionRoleName))}`;
    if (!this.grantedPolicyIds.has(id)) {
      this.grantedPolicyIds.add(id);
      const statements = [new iam.PolicyStatement({ actions: ['sts:AssumeRole'], resources: [formatRoleArn(stack, '*', executionRoleName)] })];
      if (createsIamResources(this)) suppressNagFindings(new iam.Policy(this, id, { roles: [this.role], statements }), 'administrationPolicy');
      else this.role.addToPrincipalPolicy(statements[0]);
    }
    [[stack.region], regions].flatMap(filterResolved).forEach((region) => this.trustOptInRegions(region));
  }

  /**
   * Trusts the regional service principal of every opt-in region in the partition of `region`.
   * Trusting only the targeted regions would prevent the deletion of stacks in a region that is removed from `regions`.
   */
  private trustOptInRegions(region: string): void {
    const { partition } = regionInfo.RegionInfo.get(region);
    if (!partition || this.trustedPartitions.has(partition)) return;
    this.trustedPartitions.add(partition);
    const servicePrincipals = regionInfo.RegionInfo.regions
      .filter((other) => other.partition === partition && other.isOptInRegion)
      .map((other) => `cloudformation.${other.name}.amazonaws.com`);
    if (servicePrincipals.length === 0) return;
    this.role.assumeRolePolicy!.addStatements(
      iam.PolicyStatement.fromJson({ Effect: 'Allow', Action: 'sts:AssumeRole', Principal: { Service: servicePrincipals } }),
    );
  }
}
