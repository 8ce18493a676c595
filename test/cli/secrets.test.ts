import { CloudFormationClient, UpdateStackInstancesCommand } from '@aws-sdk/client-cloudformation';
import { AssumeRoleCommand, STSClient } from '@aws-sdk/client-sts';
import { aws_s3 as s3 } from 'aws-cdk-lib';
import { PermissionModel, StackSetTemplate } from '../../lib';
import { createDeterministicOrganization, getAccountIds } from '../support/deployments';
import {
  createEmptyStack, createStack, createTemplate, createTemplateText, deployAndExpectSuccess, getAccountId, MANAGEMENT_ACCOUNT_ID,
} from '../support/fixtures';
import { runCommandOnSimulator, synthesizeAssembly } from './command';
import { describeChanges, listActions, listReportedActions, previewAndExpectReadOnly } from './preview';

const PARAMETERS = { Password: { NoEcho: true }, Size: {} };

/** The part of AWS's ReadOnlyAccess policy for the services that the command calls. */
const READ_ONLY_ACTIONS = [
  'cloudformation:Describe*', 'cloudformation:Get*', 'cloudformation:List*', 'dynamodb:Get*', 'dynamodb:Query', 'organizations:Describe*',
  'organizations:List*', 's3:Get*', 's3:List*', 'secretsmanager:Describe*', 'secretsmanager:List*', 'ssm:Get*',
];

async function getClientOptions(org) {
  return { endpoint: await org.endpoint(), region: 'us-east-1', credentials: { accessKeyId: 'dummy', secretAccessKey: 'dummy' } };
}

async function runAsReadOnly(org, args) {
  const sts = new STSClient(await getClientOptions(org));
  const { AccessKeyId } = (await sts.send(new AssumeRoleCommand({
    RoleArn: `arn:aws:iam::${MANAGEMENT_ACCOUNT_ID}:role/cdk-hnb659fds-lookup-role-${MANAGEMENT_ACCOUNT_ID}-us-east-1`,
    RoleSessionName: 'reader',
    Policy: JSON.stringify({ Statement: [{ Effect: 'Allow', Action: READ_ONLY_ACTIONS, Resource: '*' }] }),
  }))).Credentials!;
  const result = await runCommandOnSimulator(org, args, { env: { AWS_ACCESS_KEY_ID: AccessKeyId } });
  expect(result.stdout + result.stderr).not.toMatch(/hunter|encrypted:/);
  return result;
}

function createLoginStack({ password = 'hunter2', size = 'small', revision = '1', isInBucket = false, ...props }: any = {}) {
  const stack = createEmptyStack();
  return createStack([{
    name: 'login',
    template: isInBucket
      ? StackSetTemplate.fromBucket(s3.Bucket.fromBucketName(stack, 'Bucket', 'templates'), 'login.json')
      : createTemplate({ parameters: PARAMETERS }),
    parameters: { Password: password, Size: size },
    parameterOverrides: [{ targets: { accounts: getAccountIds(2) }, parameters: { Password: 'hunter-override' } }],
  }], { revision, ...props }, stack);
}

async function deployLoginStack(options) {
  const org = createDeterministicOrganization();
  org.putObject('templates', 'login.json', createTemplateText({ parameters: PARAMETERS }));
  await deployAndExpectSuccess(org, createLoginStack(options));
  return org;
}

describe.each([['an asset', false], ['a template in a bucket', true]])('with %s', (_, isInBucket) => {
  test('plan compares NoEcho values for a caller who may read the key', async () => {
    const org = await deployLoginStack({ isInBucket });
    expect(describeChanges(await previewAndExpectReadOnly(org, createLoginStack({ isInBucket, revision: '2' })))).toEqual([]);
    expect(listActions(await previewAndExpectReadOnly(org, createLoginStack({ isInBucket, password: 'hunter3' }))))
      .toEqual(['revisit login 2', 'update login 1']);
    await org.close();
  });

  test('plan tells a read-only caller that NoEcho values are unknown, and still shows the other changes', async () => {
    const org = await deployLoginStack({ isInBucket });
    const listPlannedActions = async (options) => {
      const assembly = synthesizeAssembly(createLoginStack({ isInBucket, ...options }));
      const [report] = (await runAsReadOnly(org, ['plan', assembly, '--no-lookup-role', '--json'])).json().stacks;
      return listReportedActions(report).map((line) => line.split(' ')[0]);
    };
    expect(await listPlannedActions({ password: 'hunter3' })).toEqual(['unknown', 'unknown']);
    expect(await listPlannedActions({ size: 'large' })).toEqual(['update', 'update']);
    await org.close();
  });
});

test('status shows a read-only caller the masked reason, and withholds one that the provider has not masked', async () => {
  const org = createDeterministicOrganization();
  org.failing = { account: getAccountId(2), reason: 'hunter-override is too weak' };
  await deployAndExpectSuccess(org, createLoginStack({ allowedFailures: 1, permissionModel: PermissionModel.selfManaged() }));
  expect((await runAsReadOnly(org, ['status', 'Baseline'])).stdout).toContain('**** is too weak');

  org.failing = { account: getAccountId(1), reason: 'hunter2 has expired' };
  await new CloudFormationClient(await getClientOptions(org)).send(new UpdateStackInstancesCommand({
    StackSetName: 'login',
    Regions: ['us-east-1'],
    ParameterOverrides: [{ ParameterKey: 'Size', ParameterValue: 'large' }],
    DeploymentTargets: { Accounts: getAccountIds(1) },
  }));
  await org.advance(60);
  expect((await runAsReadOnly(org, ['status', 'Baseline'])).stdout).toContain('[ReasonWithheld]');
  expect((await runCommandOnSimulator(org, ['status', 'Baseline'])).stdout).toContain('**** has expired');
  await org.close();
});
