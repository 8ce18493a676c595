// The rules are those of the User Guide, "Configure a custom execution role template for StackSets".
import { createValidationError } from '../validation';
import { parseAndValidateTemplate } from './templates';

/** Throws the error with which StackSets rejects the role template `text`, or `roleName`. */
export function checkRoleTemplate(text: string, roleName: string): void {
  const { Resources, Outputs } = parseAndValidateTemplate(text);
  const [role, ...otherResources] = Object.values<any>(Resources);
  if (otherResources.length > 0 || role.Type !== 'AWS::IAM::Role' || role.Properties?.Path !== undefined) {
    throw createValidationError('The execution role template must have exactly one resource, an AWS::IAM::Role without a Path');
  }
  // The template's role "must have this same name" (API reference, ExecutionRoleName).
  if (!/^stacksets-exec-custom-[\w+=,.@-]{0,42}$/.test(roleName) || (typeof role.Properties?.RoleName !== 'object' && role.Properties?.RoleName !== roleName)) {
    throw createValidationError('ExecutionRoleName must begin with stacksets-exec-custom- and name the role that the execution role template creates');
  }
  const statements = [role.Properties.AssumeRolePolicyDocument?.Statement ?? []].flat();
  if (statements.length !== 1 || !JSON.stringify(statements[0].Principal ?? {}).includes('AWSServiceRoleForCloudFormationStackSetsOrgAdmin')) {
    throw createValidationError('The execution role must have one trust statement, for AWSServiceRoleForCloudFormationStackSetsOrgAdmin');
  }
  if (!Outputs?.StackSetExecutionRoleName) throw createValidationError('The execution role template must have the output StackSetExecutionRoleName');
}
