// Support for `Role.customizeRoles`, with which an administrator creates the roles from a report instead of CloudFormation.
import { aws_iam as iam } from 'aws-cdk-lib';
import { IConstruct } from 'constructs';

const CONTEXT_KEY = '@aws-cdk/iam:customizeRoles';

/** Returns false if the app may not create IAM resources in `scope`. */
export function createsIamResources(scope: IConstruct): boolean {
  const options: iam.CustomizeRolesOptions | undefined = scope.node.tryGetContext(CONTEXT_KEY);
  return options === undefined || options.preventSynthesis === false;
}

/** Adds the result of `getStatements` to the report for `role`, which has no other way to learn of the low-level `policy` resource. */
export function addToPolicyReport(policy: IConstruct, role: iam.IRole, getStatements: () => iam.PolicyStatement[]): void {
  if (policy.node.tryGetContext(CONTEXT_KEY) === undefined) return;
  let isReported = false;
  // Validation is the last phase before the report is written, so the statements are final.
  policy.node.addValidation({
    validate() {
      if (!isReported) getStatements().forEach((statement) => role.addToPrincipalPolicy(statement));
      isReported = true;
      return [];
    },
  });
}

/** An inline policy of `role` that follows `Role.customizeRoles`. */
export class RolePolicy extends iam.CfnPolicy {
  constructor(scope: IConstruct, id: string, role: iam.IRole, getStatements: () => iam.PolicyStatement[], props: Omit<iam.CfnPolicyProps, 'roles'>) {
    super(scope, id, { ...props, roles: [role.roleName] });
    addToPolicyReport(this, role, getStatements);
  }

  protected shouldSynthesize(): boolean {
    return createsIamResources(this);
  }
}
