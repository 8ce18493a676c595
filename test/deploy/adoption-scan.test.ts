import { createDeterministicOrganization, createNativeStack, getFirstStartTime, HOUR } from '../support/deployments';
import { createStack, createTemplate, deployAndExpectSuccess, listCalls } from '../support/fixtures';

const REGIONS = ['us-east-1', 'us-east-2', 'us-west-1', 'us-west-2', 'eu-west-1', 'eu-west-2', 'eu-west-3', 'eu-central-1'];
const ACCOUNT_COUNT = 950;

test('reading the overrides can outlast the hour of a custom resource, precedes every change, and happens once', async () => {
  const org = createDeterministicOrganization({ Prod: ACCOUNT_COUNT });
  await deployAndExpectSuccess(org, createNativeStack(org, 'roles', {
    operationPreferences: { maxConcurrentPercentage: 100, failureTolerancePercentage: 100, regionConcurrencyType: 'PARALLEL' },
    stackInstancesGroup: [{ regions: REGIONS, deploymentTargets: { organizationalUnitIds: [org.organizationalUnitId('Prod')] } }],
  }));
  await org.destroy('Native');
  const startTime = org.now;
  const template = createTemplate({ parameters: { Size: { Default: 'small' } } });
  const run = await deployAndExpectSuccess(org, createStack([{ name: 'first' }, { name: 'roles', runOrder: 2, adopt: true, regions: REGIONS, template }]));
  const reads = listCalls(run, 'DescribeStackInstance').filter(({ error }) => !error);
  expect(reads).toHaveLength(ACCOUNT_COUNT * REGIONS.length);
  expect(reads.at(-1)!.time - startTime).toBeGreaterThan(HOUR);
  expect(getFirstStartTime(run.attempts)).toBeGreaterThan(reads.at(-1)!.time);
});
