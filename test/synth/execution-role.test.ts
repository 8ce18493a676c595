import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { aws_iam as iam, CfnOutput } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { Capability, PermissionModel, StackSetStack, StackSetTemplate } from '../../lib';
import { createEmptyStack, createRoleTemplateText, createStack, createTemplateText } from '../support/fixtures';

const ROLE_NAME = 'stacksets-exec-custom-sam';
const capabilities = [Capability.NAMED_IAM, Capability.AUTO_EXPAND];

function synthesize(templateText: string, { roleName = ROLE_NAME, stackSets = [{ name: 'api' }] as any[] } = {}) {
  const permissionModel = PermissionModel.serviceManaged({ executionRole: { roleName, template: StackSetTemplate.fromString(templateText) } });
  return Template.fromStack(createStack(stackSets.map((stackSet) => ({ capabilities, ...stackSet })), { permissionModel }));
}

const createTrustPolicy = (...principals) => ({ AssumeRolePolicyDocument: { Statement: principals.map((Principal) => ({ Effect: 'Allow', Principal })) } });
const TRUSTED = { AWS: 'arn:aws:iam::111122223333:role/aws-service-role/x/AWSServiceRoleForCloudFormationStackSetsOrgAdmin' };

test.each([
  ['a second resource', createTemplateText({ role: ROLE_NAME }), 'has the resources [AWS::SQS::Queue, AWS::IAM::Role]'],
  ['a Path', createRoleTemplateText(ROLE_NAME, { Path: '/ops/' }), 'sets Path'],
  ['another role name', createRoleTemplateText(`${ROLE_NAME}2`), `has the RoleName "${ROLE_NAME}2"`],
  ['no role name', createRoleTemplateText(ROLE_NAME, { RoleName: undefined }), 'has no RoleName'],
  ['no output', createRoleTemplateText(ROLE_NAME, {}, { Outputs: {} }), 'has no output StackSetExecutionRoleName'],
  ['a required parameter', createRoleTemplateText(ROLE_NAME, {}, { Parameters: { Id: { Type: 'String' } } }), 'has the parameter "Id" without a Default'],
  ['no trust policy', createRoleTemplateText(ROLE_NAME, { AssumeRolePolicyDocument: undefined }), 'has another trust policy'],
  ['two trust statements', createRoleTemplateText(ROLE_NAME, createTrustPolicy(TRUSTED, TRUSTED)), 'has another trust policy'],
  ['another principal', createRoleTemplateText(ROLE_NAME, createTrustPolicy({ AWS: 'arn:aws:iam::111122223333:root' })), 'has another trust policy'],
])('rejects a role template with %s', (_title, text, expectedMessage) => {
  expect(() => synthesize(text)).toThrow(`The template of the execution role ${expectedMessage}`);
});

test('rejects a role name of more than 64 characters', () => {
  const roleName = ROLE_NAME.padEnd(65, 'x');
  expect(() => synthesize(createRoleTemplateText(roleName), { roleName })).toThrow('Use at most 64');
});

test('accepts the template in the documentation', () => {
  const page = readFileSync(join(__dirname, '../../docs/execution-roles.md'), 'utf8');
  synthesize(/```yaml\n(.*?)```/s.exec(page)![1]).resourceCountIs('Custom::StackSetWave', 1);
});

test('accepts a role that a StackSetStack defines', () => {
  const stack = createEmptyStack();
  const roleStack = new StackSetStack(stack, 'Role');
  const role = new iam.Role(roleStack, 'Role', { roleName: ROLE_NAME, assumedBy: new iam.ArnPrincipal(TRUSTED.AWS) });
  new CfnOutput(roleStack, 'StackSetExecutionRoleName', { value: role.roleName });
  const permissionModel = PermissionModel.serviceManaged({ executionRole: { roleName: ROLE_NAME, template: StackSetTemplate.fromStack(roleStack) } });
  Template.fromStack(createStack([{ name: 'api', capabilities, permissionModel }], {}, stack)).resourceCountIs('Custom::StackSetWave', 1);
});

describe('two stack sets with one role name', () => {
  const synthesizePair = (second) => synthesize(createRoleTemplateText(ROLE_NAME), { stackSets: [{ name: 'api' }, { name: 'web', ...second }] });

  test.each([{}, { regions: ['eu-west-1'] }, { targets: { accounts: ['Audit'] } }])('are rejected if they can share an account: %j', (second) => {
    expect(() => synthesizePair(second)).toThrow(/\[DuplicateExecutionRoleName\] The stack sets "api" and "web"/);
  });

  test('are accepted in different OUs', () => {
    synthesizePair({ targets: { organizationalUnits: ['Dev'] } }).resourceCountIs('Custom::StackSetWave', 1);
  });
});
