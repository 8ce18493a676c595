import {
  createDeterministicOrganization, deployAndExpectRollback, filterAttempts, getAccountIds, getWaveAttributes, PERMISSION_MODELS, REGIONS, sumMetric,
} from '../support/deployments';
import {
  createStack, createTemplate, deployAndExpectSuccess, destroyAndExpectSuccess, expectFinishedBeforeStart, getAccountId, listAttempts,
  listInstanceAccounts, listLogEvents,
} from '../support/fixtures';

const createTwoWaveStack = (props = {}, version = 1) => createStack(
  [{ name: 'first', template: createTemplate({ version }) }, { name: 'second', runOrder: 2, template: createTemplate({ version }) }],
  { allowedFailures: 1, ...props },
);

describe.each(PERMISSION_MODELS)('%s', (_, permissionModel) => {
  test('a failed account is held back from later waves, reported, and caught up in order by a later deployment', async () => {
    const org = createDeterministicOrganization({ Prod: 3 });
    org.failing = { stackSet: 'first', account: getAccountId(2) };
    const run = await deployAndExpectSuccess(org, createTwoWaveStack({ permissionModel }));
    expect(listInstanceAccounts(org, 'second')).toEqual(getAccountIds(1, 3));
    expect([1, 2].map((runOrder) => getWaveAttributes(org, run, runOrder).HeldBackAccounts)).toEqual([getAccountId(2), getAccountId(2)]);
    expect(JSON.stringify(listLogEvents(run, 'wave-passed')[0].heldBack)).toContain('Account2');
    expect([sumMetric(run, 'FailedInstances'), sumMetric(run, 'FailedWaves')]).toEqual([1, 0]);

    org.failing = undefined;
    const later = await deployAndExpectSuccess(org, createTwoWaveStack({ permissionModel, revision: 'again' }));
    expect(listAttempts(later)).toEqual(['CREATE first 2', 'CREATE second 2']);
    expectFinishedBeforeStart(later, 'first', 'second');
    expect(getWaveAttributes(org, later, 2).HeldBackAccounts).toBe('');
  });

  test('an account that fails an update keeps its old stacks of later waves', async () => {
    const org = createDeterministicOrganization({ Prod: 3 });
    await deployAndExpectSuccess(org, createTwoWaveStack({ permissionModel }));
    org.failing = { stackSet: 'first', account: getAccountId(2) };
    const run = await deployAndExpectSuccess(org, createTwoWaveStack({ permissionModel }, 2));
    expect(filterAttempts(run, { stackSet: 'second' }).map(({ account }) => account).sort()).toEqual(getAccountIds(1, 3));
    expect(org.stacks()).toHaveLength(6);
  });
});

test('allowedFailures counts accounts, not instances, and covers the canary\'s account', async () => {
  const org = createDeterministicOrganization({ Prod: 3 });
  org.failing = { stackSet: 'first', account: getAccountId(1), action: 'CREATE' };
  await deployAndExpectSuccess(org, createTwoWaveStack({ regions: REGIONS }));
  expect(listInstanceAccounts(org, 'second')).toEqual(getAccountIds(2, 3));
  await destroyAndExpectSuccess(org);
});

test('one failure more than allowed fails the wave', async () => {
  const org = createDeterministicOrganization({ Prod: 4 });
  org.failing = { account: getAccountIds(2, 3), action: 'CREATE' };
  const run = await deployAndExpectRollback(org, createTwoWaveStack());
  expect(run.reason).toMatch(/Account2.*Account3/);
  expect(filterAttempts(run, { stackSet: 'second' })).toEqual([]);
});

test('a failed account is held back from a dependent set of the same wave', async () => {
  const org = createDeterministicOrganization();
  org.failing = { stackSet: 'base', account: getAccountId(2) };
  await deployAndExpectSuccess(org, createStack([{ name: 'base', allowedFailures: 1 }, { name: 'dependent', dependsOn: ['base'] }]));
  expect(listInstanceAccounts(org, 'dependent')).toEqual(getAccountIds(1));
});
