import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { createDeterministicOrganization, type DeterministicOrganization } from '../support/deployments';
import { createStack, createTemplate, deployAndExpectSuccess, getAccountId } from '../support/fixtures';
import { runCommandOnSimulator } from './command';

let org: DeterministicOrganization;

beforeEach(async () => {
  org = createDeterministicOrganization({ Prod: 3, Dev: 1 });
  const template = createTemplate({ parameters: { Size: {} } });
  await deployAndExpectSuccess(org, createStack([{ name: 'queues', template, parameters: { Size: 'small' } }]));
  await org.advance(600);
});
afterEach(() => org.close());

function runDrift(...options: string[]) {
  return runCommandOnSimulator(org, ['drift', 'Baseline', ...options], { secondsPerCall: 60 });
}

test('drift exits with 0 if nothing has drifted', async () => {
  expect(await runDrift()).toMatchObject({ code: 0, stdout: 'Stack Baseline: no drift, in 3 instances of 1 stack set\n' });
});

test('drift exits with 1 and says how to repair each finding, and status shows the result', async () => {
  org.driftStack('queues', getAccountId(1), 'us-east-1');
  org.deleteStack('queues', getAccountId(2), 'us-east-1');
  const { code, stdout } = await runDrift();
  expect(code).toBe(1);
  expect(stdout).toMatch(/queues: The stack was deleted in its account\n.*Account2\) us-east-1\n.*ordered-stacksets reconcile Baseline/);
  expect(stdout).toMatch(/Resource Queue \(AWS::SQS::Queue\) was modified: \/DelaySeconds\n.*Account1\) us-east-1\n.*Restore the property/);
  expect(org.stacks()).toHaveLength(2);

  const status = await runCommandOnSimulator(org, ['status', 'Baseline']);
  expect(status.stdout).toMatch(/Last drift check \(.* UTC\): 2 drifted, in 3 instances/);
  expect(status.code).toBe(1);
});

test('drift reports changed parameters and overrides, and an instance outside the targets', async () => {
  const credentials = { accessKeyId: 'dummy', secretAccessKey: 'dummy' };
  const client = new CloudFormation({ endpoint: await org.endpoint(), region: 'us-east-1', credentials });
  const buildTargets = (path, index) => ({
    StackSetName: 'queues',
    Regions: ['us-east-1'],
    DeploymentTargets: {
      OrganizationalUnitIds: [org.organizationalUnitId(path)], Accounts: [getAccountId(index)], AccountFilterType: 'INTERSECTION' as const,
    },
  });
  const parameters = [{ ParameterKey: 'Size', ParameterValue: 'changed' }];
  await client.updateStackSet({ StackSetName: 'queues', UsePreviousTemplate: true, Parameters: parameters });
  await client.updateStackInstances({ ...buildTargets('Prod', 1), ParameterOverrides: parameters });
  await client.createStackInstances(buildTargets('Dev', 4));
  await org.advance(600);
  const { findings } = (await runDrift('--json')).json().stackSets[0];
  expect(findings.map(({ kind, properties, instances }) => [kind, properties, instances.map(({ accountName }) => accountName)])).toEqual([
    ['definitionChanged', ['parameter Size'], []],
    ['overridesChanged', ['Size'], ['Account1']],
    ['instanceUnexpected', undefined, ['Account4']],
  ]);
});
