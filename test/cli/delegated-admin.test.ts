import { AssumeRoleCommand, STSClient } from '@aws-sdk/client-sts';
import type { Stack } from 'aws-cdk-lib';
import { PermissionModel } from '../../lib';
import type { SimulatedOrganization } from '../../simulator';
import {
  createEmptyStack, createOrganization, createStack, createTemplate, deployAndExpectSuccess, getAccountId, listAttempts, type StackSetFixture,
} from '../support/fixtures';
import { createTemporaryPath, synthesizeAssembly, runCommandOnSimulator } from './command';
import { createImportedStack, createUnmanagedStackSets } from './import-support';
import { listReportedActions } from './preview';

/** The IAM actions that the documentation lists for each command. */
const STATUS_ACTIONS = ['cloudformation:Describe*', 'cloudformation:List*', 'dynamodb:GetItem', 'dynamodb:Query'];
const PLAN_ACTIONS = [...STATUS_ACTIONS, 'cloudformation:GetTemplate', 'organizations:Describe*', 'organizations:List*', 'ssm:GetParameter'];
const DELEGATION_ACTION = 'organizations:ListDelegatedAdministrators';

let org: SimulatedOrganization;
beforeEach(() => {
  org = createOrganization({ Prod: 2, Security: 1 }, { instanceSeconds: () => 1, delegatedAdministrators: [getAccountId(3)], executionRoles: ['Operator'] });
});
afterEach(() => org.close());

function createDelegatedStack(stackSets: StackSetFixture[]): Stack {
  const stack = createEmptyStack('Baseline', { env: { account: getAccountId(3), region: 'us-east-1' } });
  return createStack(stackSets, { permissionModel: PermissionModel.serviceManaged({ delegatedAdmin: true }) }, stack);
}

/** Runs the command in the delegated administrator's account, with a session policy that allows only `actions`. */
async function runCommandWithActions(actions: string[], args: string[]): ReturnType<typeof runCommandOnSimulator> {
  const sts = new STSClient({ endpoint: await org.endpoint(), region: 'us-east-1', credentials: { accessKeyId: 'dummy', secretAccessKey: 'dummy' } });
  const { Credentials } = await sts.send(new AssumeRoleCommand({
    RoleArn: `arn:aws:iam::${getAccountId(3)}:role/Operator`,
    RoleSessionName: 'test',
    Policy: JSON.stringify({ Statement: [{ Effect: 'Allow', Action: actions, Resource: '*' }] }),
  }));
  return runCommandOnSimulator(org, args, { env: { AWS_ACCESS_KEY_ID: Credentials!.AccessKeyId } });
}

test('plan lists what a delegated administrator\'s deployments do', async () => {
  const first = createDelegatedStack([{ name: 'a' }, { name: 'b', runOrder: 2 }]);
  const second = createDelegatedStack([{ name: 'a', template: createTemplate({ version: 2 }), targets: { accounts: ['Account1', 'Account3'] } }]);
  for (const stack of [first, second]) {
    const planResult = await runCommandWithActions(PLAN_ACTIONS, ['plan', synthesizeAssembly(stack), '--no-lookup-role', '--json']);
    expect([planResult.code, planResult.stderr]).toEqual([0, '']);
    const [preview] = planResult.json().stacks;
    expect(preview).toMatchObject({ account: getAccountId(3), deployed: stack === second });
    expect(listReportedActions(preview)).toEqual(listAttempts(await deployAndExpectSuccess(org, stack)).map((line) => line.toLowerCase()));
  }
});

test('status reads a delegated administrator\'s stack sets from AWS', async () => {
  await deployAndExpectSuccess(org, createDelegatedStack([{ name: 'a' }]));
  const runStatusCommand = () => runCommandWithActions([...STATUS_ACTIONS, DELEGATION_ACTION], ['status', 'Baseline', '--json']);
  expect((await runStatusCommand()).json()).toMatchObject({ healthy: true, waves: [{ state: 'complete', done: 2 }] });

  org.deleteStackInstance('a', getAccountId(2), 'us-east-1');
  const statusResult = await runStatusCommand();
  expect([statusResult.code, statusResult.json().waves]).toMatchObject([1, [{ state: 'incomplete', done: 1, total: 2 }]]);
});

test('status names the permission without which AWS denies the delegation', async () => {
  await deployAndExpectSuccess(org, createDelegatedStack([{ name: 'a' }]));
  const { code, stderr } = await runCommandWithActions(STATUS_ACTIONS, ['status', 'Baseline']);
  expect([code, stderr]).toEqual([2, expect.stringContaining(DELEGATION_ACTION)]);
});

test('import finds the service-managed stack sets, and a delegated administrator can adopt them', async () => {
  await createUnmanagedStackSets(org, { a: {} });
  const outputDirectory = createTemporaryPath('imported');
  const actions = ['cloudformation:Describe*', 'cloudformation:List*', 'organizations:Describe*', 'organizations:List*'];
  expect(await runCommandWithActions(actions, ['import', '--all', '--output-directory', outputDirectory])).toMatchObject({ code: 0 });
  const stack = createImportedStack(outputDirectory, undefined, { account: getAccountId(3), region: 'us-east-1' });
  expect(listAttempts(await deployAndExpectSuccess(org, stack))).toEqual(['UPDATE a 1', 'UPDATE a 2']);
});
