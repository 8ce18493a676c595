import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CfnStackSet } from 'aws-cdk-lib';
import { load } from 'js-yaml';
import { createBaselineStack } from '../../examples/baseline/app';
import { SimulatedOrganization, type SimulatedOrganizationOptions } from '../../simulator';
import { getFirstStartTime, getLastEndTime } from '../support/deployments';
import { createEmptyStack, deployAndExpectSuccess, destroyAndExpectSuccess, listInstanceAccounts } from '../support/fixtures';

const EXAMPLES = join(__dirname, '..', '..', 'examples');
const FIRST_WAVE = ['audit-role', 'incident-response-role', 'alerting'];
const { accounts } = load(readFileSync(join(EXAMPLES, 'baseline', 'organization.yaml'), 'utf8')) as SimulatedOrganizationOptions;

test('the six stack sets of the example deploy in two waves, and a destroy leaves nothing', async () => {
  const org = new SimulatedOrganization({ accounts, seed: 1 });
  const { attempts } = await deployAndExpectSuccess(org, createBaselineStack());
  const first = attempts.filter(({ stackSet }) => FIRST_WAVE.includes(stackSet));
  expect(getLastEndTime(first)).toBeLessThanOrEqual(getFirstStartTime(attempts.filter((attempt) => !first.includes(attempt))));
  expect(attempts.filter(({ status }) => status === 'FAILED')).toEqual([]);

  const production = accounts.filter(({ organizationalUnit }) => organizationalUnit === 'Workloads/Prod').map(({ id }) => id);
  expect(listInstanceAccounts(org, 'alerting-validator')).toEqual(production);
  expect(org.stacks()).toHaveLength(5 * (accounts.length - 1) + production.length);
  await destroyAndExpectSuccess(org);
  expect(org.stacks()).toEqual([]);
});

test('the same templates as unordered native stack sets fail on the missing parameter', async () => {
  const source = new SimulatedOrganization({
    accounts: accounts.filter(({ name }) => ['Management', 'Audit', 'BillingProd'].includes(name)), instanceSeconds: () => 2,
  });
  await deployAndExpectSuccess(source, createBaselineStack());
  const definitions = new Map(source.stacks().map((stack) => [stack.stackSet, stack]));
  expect(definitions.size).toBe(6);

  const org = new SimulatedOrganization({ accounts, seed: 1 });
  const stack = createEmptyStack();
  for (const [name, { template, parameters }] of definitions) {
    org.putObject('templates', name, template);
    new CfnStackSet(stack, name, {
      stackSetName: name,
      permissionModel: 'SERVICE_MANAGED',
      autoDeployment: { enabled: false },
      capabilities: ['CAPABILITY_NAMED_IAM'],
      templateUrl: `https://s3.us-east-1.amazonaws.com/templates/${name}`,
      parameters: Object.entries(parameters).map(([parameterKey, parameterValue]) => ({ parameterKey, parameterValue })),
      stackInstancesGroup: [{
        regions: ['us-east-1'],
        deploymentTargets: { organizationalUnitIds: [org.organizationalUnitId(name === 'alerting-validator' ? 'Workloads/Prod' : 'Root')] },
      }],
    });
  }
  const run = await org.deploy(stack);
  expect(run.status).toMatch(/^ROLLBACK_/);
  expect(run.attempts.find(({ status }) => status === 'FAILED')!.reason).toMatch(/Unable to fetch parameters \[.*topic-arn\] from parameter store/);
});
