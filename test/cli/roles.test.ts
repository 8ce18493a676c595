import { aws_iam as iam, aws_ssm as ssm } from 'aws-cdk-lib';
import { OrderedStackSets, PermissionModel } from '../../lib';
import type { SimulatedOrganization } from '../../simulator';
import { createEmptyStack, createOrganization, createStack, createTemplate, deployAndExpectSuccess, getAccountId } from '../support/fixtures';
import { expectOneLineError, runCommand, runCommandOnSimulator, synthesizeAssembly } from './command';

let org: SimulatedOrganization;
beforeEach(() => { org = createOrganization({ Prod: 2, Security: 1 }, { instanceSeconds: () => 1, delegatedAdministrators: [getAccountId(3)] }); });
afterEach(() => org.close());

test('plan assumes the lookup role of a stack in another account', async () => {
  const stack = createEmptyStack('Baseline', { env: { account: getAccountId(3), region: 'us-east-1' } });
  createStack([{ name: 'a' }], { permissionModel: PermissionModel.serviceManaged({ delegatedAdmin: true }) }, stack);
  const { code, stdout } = await runCommandOnSimulator(org, ['plan', synthesizeAssembly(stack)]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^Stack Baseline in 100000000003 .*Instances: 2 to create/s)]);
});

test('plan uses the caller\'s credentials if the lookup role is denied, but never instead of --role-arn', async () => {
  org.faults = { refuseCall: ({ operation }) => (operation === 'AssumeRole' ? 'AccessDenied' : undefined) };
  const args = ['plan', synthesizeAssembly(createStack([{ name: 'a' }]))];
  const { code, stdout } = await runCommandOnSimulator(org, args);
  expect([code, stdout]).toEqual([0, expect.stringContaining('role/cdk-hnb659fds-lookup-role-100000000000-us-east-1 cannot be assumed')]);
  expectOneLineError(await runCommandOnSimulator(org, [...args, '--role-arn', `arn:aws:iam::${getAccountId(0)}:role/Plan`]), /AccessDenied/);
});

test('grantPlan allows every call of plan, and no read of a job record', async () => {
  const createVersion = (version) => {
    const stack = createEmptyStack();
    const parameters = { Size: ssm.StringParameter.valueForStringParameter(stack, '/size') };
    const template = createTemplate({ version, parameters: { Size: {} } });
    new OrderedStackSets(stack, 'Sets', {
      targets: { organizationalUnits: ['Prod'] }, stackSets: [{ name: 'a', template, parameters }, { name: `b${version}`, template, parameters }],
    }).grantPlan(new iam.Role(stack, 'Plan', { roleName: 'Plan', assumedBy: new iam.AccountRootPrincipal() }));
    return stack;
  };
  org.putParameter('/size', 'small');
  await deployAndExpectSuccess(org, createVersion(1));
  org.putParameter('/size', 'large');
  const roleArn = `arn:aws:iam::${getAccountId(0)}:role/Plan`;
  const { code, stdout, stderr } = await runCommandOnSimulator(org, ['plan', synthesizeAssembly(createVersion(2)), '--role-arn', roleArn]);
  expect([code, stderr, stdout]).toEqual([0, '', expect.stringContaining('Size: small -> large (2 stacks)')]);
  expectOneLineError(await runCommandOnSimulator(org, ['status', 'Baseline', '--role-arn', roleArn]), /not authorized .*dynamodb:/);
});

test('--role-arn rejects a role name', async () => {
  expectOneLineError(await runCommand(['status', 'Baseline', '--role-arn', 'Plan']), /\[InvalidArgument\] .*ARN of a role/);
});
