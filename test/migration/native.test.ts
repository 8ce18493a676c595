import { aws_iam as iam, CfnStackSet, RemovalPolicies, RemovalPolicy } from 'aws-cdk-lib';
import { PermissionModel, StackSetTemplate } from '../../lib';
import { createStackWithAssets } from '../assets/fixtures';
import { listInstanceAccounts, deployAndExpectSuccess, getAccountId, createEmptyStack, createOrganization, listStackIds, createStack, createTemplate } from '../support/fixtures';

const TEMPLATE_BODY = JSON.stringify({ Resources: { Topic: { Type: 'AWS::SNS::Topic' } } });
const alerting = { name: 'alerting', template: StackSetTemplate.fromString(TEMPLATE_BODY) };

function createTestOrganization() {
  return createOrganization({ Prod: 2 }, { instanceSeconds: () => 5, instanceFailure: ({ stackSet }) => (stackSet === 'broken' ? 'Invalid value' : undefined) });
}

async function deployNativeStackSet() {
  const org = createTestOrganization();
  const stack = createEmptyStack();
  const cfnStackSet = new CfnStackSet(stack, 'Alerting', {
    stackSetName: 'alerting',
    permissionModel: 'SERVICE_MANAGED',
    autoDeployment: { enabled: true, retainStacksOnAccountRemoval: false },
    templateBody: TEMPLATE_BODY,
    stackInstancesGroup: [{ deploymentTargets: { organizationalUnitIds: [org.organizationalUnitId('Prod')] }, regions: ['us-east-1'] }],
  });
  await deployAndExpectSuccess(org, stack);
  const deployRetainPolicy = () => {
    cfnStackSet.applyRemovalPolicy(RemovalPolicy.RETAIN);
    return deployAndExpectSuccess(org, stack);
  };
  return { org, stack, originalStackIds: listStackIds(org), deployRetainPolicy };
}

test('replacing a CfnStackSet that was not retained is rejected, because CloudFormation would delete its stacks', async () => {
  const { org, originalStackIds } = await deployNativeStackSet();
  const run = await org.deploy(createStack([alerting], { adopt: true }));
  expect(run.reason).toContain('alerting would be deleted along with its old resource Alerting. Retain');
  expect([run.attempts, listStackIds(org)]).toEqual([[], originalStackIds]);
});

test('adopting a set that a CfnStackSet still declares is rejected, because removing that resource would delete the stacks', async () => {
  const { org, stack } = await deployNativeStackSet();
  const run = await org.deploy(createStack([alerting], { adopt: true }, stack));
  expect([run.reason, run.attempts]).toEqual([expect.stringContaining('alerting is still declared by the resource Alerting'), []]);
});

test('without a change set to show the retention, the old resource must be removed in an earlier deployment', async () => {
  const { org, originalStackIds, deployRetainPolicy } = await deployNativeStackSet();
  await deployRetainPolicy();
  expect((await org.deploy(createStack([alerting], { adopt: true }), { direct: true })).reason).toMatch(/may be deleted.*remove it in another/);
  await deployAndExpectSuccess(org, createStack([]), { direct: true });
  await deployAndExpectSuccess(org, createStack([alerting], { adopt: true }), { direct: true });
  expect(listStackIds(org)).toEqual(originalStackIds);
});

test('a service-managed CfnStackSet is retained, then replaced, and a failed first attempt deletes no stack', async () => {
  const { org, originalStackIds, deployRetainPolicy } = await deployNativeStackSet();
  await deployRetainPolicy();
  const failed = await org.deploy(createStack([alerting, { name: 'broken', runOrder: 2, template: createTemplate() }], { adopt: true }));
  expect([failed.status, listStackIds(org)]).toEqual(['UPDATE_ROLLBACK_COMPLETE', originalStackIds]);
  await deployAndExpectSuccess(org, createStack([alerting], { adopt: true }));
  await deployAndExpectSuccess(org, createStack([alerting]));
  expect(listStackIds(org)).toEqual(originalStackIds);

  org.addAccount({ id: getAccountId(3), name: 'New', organizationalUnit: 'Prod' });
  await org.advance(900);
  expect(listInstanceAccounts(org, 'alerting')).toEqual([getAccountId(1), getAccountId(2), getAccountId(3)]);
});

test('adopting a set with the properties that cdk-stacksets generates keeps its stacks and its administration role', async () => {
  const org = createTestOrganization();
  const stack = createEmptyStack();
  const accounts = [getAccountId(1), getAccountId(2)];
  const role = new iam.Role(stack, 'AdminRole', { assumedBy: new iam.ServicePrincipal('cloudformation.amazonaws.com') });
  role.addToPrincipalPolicy(new iam.PolicyStatement({ actions: ['sts:AssumeRole'], resources: ['arn:aws:iam::*:role/AWSCloudFormationStackSetExecutionRole'] }));
  const stackSet = new CfnStackSet(stack, 'Worker', {
    stackSetName: 'worker',
    permissionModel: 'SELF_MANAGED',
    administrationRoleArn: role.roleArn,
    managedExecution: { Active: true },
    templateBody: TEMPLATE_BODY,
    stackInstancesGroup: [{ deploymentTargets: { accounts }, regions: ['us-east-1', 'eu-west-1'] }],
  });
  const created = await deployAndExpectSuccess(org, stack);
  const originalStackIds = listStackIds(org);
  const roleName = created.events.find(({ resourceType, physicalId }) => resourceType === 'AWS::IAM::Role' && physicalId)!.physicalId!;

  RemovalPolicies.of(stackSet).retain();
  RemovalPolicies.of(role).retain();
  await deployAndExpectSuccess(org, stack);

  const adoptingStack = createEmptyStack();
  const permissionModel = PermissionModel.selfManaged({ administrationRole: iam.Role.fromRoleName(adoptingStack, 'KeptRole', roleName) });
  const run = await deployAndExpectSuccess(org, createStackWithAssets([{ name: 'worker' }], { adopt: true, permissionModel, targets: { accounts } }, adoptingStack));
  await org.advance(900);
  expect(listStackIds(org)).toEqual(originalStackIds);
  expect(run.events.filter(({ status }) => status === 'DELETE_SKIPPED').map(({ resourceType }) => resourceType).sort())
    .toEqual(['AWS::CloudFormation::StackSet', 'AWS::IAM::Policy', 'AWS::IAM::Role']);
});
