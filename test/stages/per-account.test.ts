import { Duration } from 'aws-cdk-lib';
import { Canary, Ordering } from '../../lib';
import { Run, SimulatedOrganizationOptions } from '../../simulator/testing';
import { createDeterministicOrganization, deployAndExpectRollback, getPeakConcurrency, PERMISSION_MODELS, REGIONS } from '../support/deployments';
import {
  createTemplate, deployAndExpectSuccess, destroyAndExpectSuccess, getAccountId, listAttempts, listTemplateVersions,
} from '../support/fixtures';
import { createStagedStack, getTimeSpan, SANDBOX } from './fixtures';

const NAMES = ['first', 'second', 'third'];
const PER_ACCOUNT = { ordering: Ordering.PER_ACCOUNT, regions: REGIONS };

/** Account 2 needs 15 minutes for the stack set `first` in one region. Every other attempt takes 20 seconds. */
function createOrganization(options: Partial<SimulatedOrganizationOptions> = {}) {
  return createDeterministicOrganization({ Sandbox: 3, Dev: 1, Prod: 2 }, {
    instanceSeconds: ({ account, stackSet, region }) => (account === getAccountId(2) && stackSet === 'first' && region === REGIONS[1] ? 900 : 20),
    ...options,
  });
}

function createWaves(version: number) {
  return NAMES.map((name, index) => ({ name, runOrder: index + 1, template: createTemplate({ version }) }));
}

function expectAccountOrder(run: Run) {
  for (const index of [1, 2, 3, 4, 5, 6]) {
    const spans = NAMES.map((name) => getTimeSpan(run, [index], name));
    spans.slice(1).forEach(({ start }, position) => expect(start).toBeGreaterThanOrEqual(spans[position].end));
  }
}

describe.each(PERMISSION_MODELS)('%s', (_, permissionModel) => {
  test('a slow account delays only itself, and each instance is changed once', async () => {
    const org = createOrganization();
    for (const version of [1, 2]) {
      const run = await deployAndExpectSuccess(org, createStagedStack(createWaves(version), [], { ...PER_ACCOUNT, permissionModel }));
      expectAccountOrder(run);
      expect(getTimeSpan(run, [1, 3, 4, 5, 6], 'third').end).toBeLessThan(getTimeSpan(run, [2], 'first').end);
      expect(run.attempts).toHaveLength(36);
      expect(listTemplateVersions(org, 'third')).toEqual(Array(12).fill(version));
    }
    await destroyAndExpectSuccess(org);
  });

  test('a failure in the first wave drains the later waves, and rolls back importers first', async () => {
    const org = createOrganization();
    const props = { ...PER_ACCOUNT, permissionModel };
    await deployAndExpectSuccess(org, createStagedStack(createWaves(1), [], props));
    const [first, second, third] = createWaves(2);
    org.failing = { stackSet: 'first', account: getAccountId(2), region: REGIONS[1], action: 'UPDATE', number: 1 };
    const run = await deployAndExpectRollback(org, createStagedStack([
      { ...first, template: createTemplate({ version: 2, exports: 'shared' }) },
      second,
      { ...third, template: createTemplate({ version: 2, imports: 'shared' }) },
      { name: 'added', runOrder: 3, template: createTemplate({ imports: 'shared' }) },
    ], [], props));
    expect(run.reason).toContain('Wave 1 failed');
    expect(listAttempts(run)).toEqual(expect.arrayContaining(['UPDATE third 1', 'CREATE added 1', 'DELETE added 1']));
    expect(listAttempts(run)).not.toContain('CREATE added 2');
    expect(NAMES.flatMap((name) => listTemplateVersions(org, name))).toEqual(Array(36).fill(1));
    expect(org.stackSetNames()).toEqual(NAMES);
  });
});

test('every account waits for a barrier', async () => {
  const [first, ...others] = createWaves(1);
  const run = await deployAndExpectSuccess(createOrganization(), createStagedStack([{ ...first, barrier: true }, ...others], [], PER_ACCOUNT));
  expect(getTimeSpan(run, [1, 2, 3, 4, 5, 6], 'second').start).toBeGreaterThan(getTimeSpan(run, [2], 'first').end);
});

test('an account that fails within allowedFailures is held back from waves that are already running', async () => {
  const org = createOrganization();
  org.failing = { stackSet: 'first', account: getAccountId(2), region: REGIONS[1] };
  const run = await deployAndExpectSuccess(org, createStagedStack(createWaves(1), [], { ...PER_ACCOUNT, allowedFailures: 1 }));
  expect(listAttempts(run).filter((attempt) => /(second|third) 2/.test(attempt))).toEqual([]);
  expect(listTemplateVersions(org, 'third')).toHaveLength(10);
});

test('a concurrency limit holds across operations', async () => {
  const props = { ...PER_ACCOUNT, operationPreferences: { maxConcurrentCount: 2 } };
  const run = await deployAndExpectSuccess(createOrganization(), createStagedStack(createWaves(1), [], props));
  expectAccountOrder(run);
  const groups = Map.groupBy(run.attempts, ({ stackSet, region }) => `${stackSet} ${region}`);
  expect(Math.max(...groups.values().map(getPeakConcurrency))).toBe(2);
});

test('a named canary and its bake time precede the other accounts, and stages stay in order', async () => {
  const props = { ...PER_ACCOUNT, canary: Canary.targets({ accounts: [getAccountId(3)] }, { bakeTime: Duration.minutes(2) }) };
  const run = await deployAndExpectSuccess(createOrganization(), createStagedStack(createWaves(1), [SANDBOX], props));
  expectAccountOrder(run);
  for (const name of NAMES) expect(getTimeSpan(run, [1, 2], name).start).toBeGreaterThan(getTimeSpan(run, [3], name).end + 120);
  expect(getTimeSpan(run, [4, 5, 6]).start).toBeGreaterThan(getTimeSpan(run, [1, 2, 3]).end);
});

test('the order holds if AWS runs one operation at a time', async () => {
  const org = createOrganization({
    unknowns: { concurrentManagedExecution: false },
    instanceSeconds: ({ account, stackSet }) => (stackSet === 'first' ? 25 * Number(account.at(-1)) : 120),
  });
  const run = await deployAndExpectSuccess(org, createStagedStack(createWaves(1), [], { ...PER_ACCOUNT, canary: Canary.none() }));
  expectAccountOrder(run);
  expect(org.instances().filter(({ status }) => status === 'CURRENT')).toHaveLength(36);
});
