import {
  createDeterministicOrganization, createRolesStack, deployAndExpectRollback, expectNoActivity, expectNoWrites, getPeakConcurrency, HOUR, SERIAL,
  targetOus, withInstanceDuration,
} from '../support/deployments';
import {
  createStack, deployAndExpectSuccess, destroyAndExpectSuccess, getAccountId, listInstanceAccounts, listLogEvents, listTemplateVersions,
} from '../support/fixtures';

const createStackWithSets = (count) => createStack(Array.from({ length: count }, (_, index) => ({ name: `set${index}` })));

test('300 accounts, one at a time and a minute each, complete in one wave', async () => {
  const org = createDeterministicOrganization({ Prod: 300 }, withInstanceDuration(60));
  const run = await deployAndExpectSuccess(org, createRolesStack(1, SERIAL));
  expect(listInstanceAccounts(org, 'roles')).toHaveLength(300);
  expect(getPeakConcurrency(run.attempts)).toBe(1);
  expect(run.seconds).toBeGreaterThanOrEqual(5 * HOUR);
  expect(Math.max(...run.executions.map(({ historyEvents }) => historyEvents))).toBeLessThan(25_000 * 5 / 12);
});

test('a delete across 70 accounts that takes over two hours completes, and shows its progress', async () => {
  const org = createDeterministicOrganization({ Prod: 70 }, { instanceSeconds: ({ action }) => (action === 'DELETE' ? 110 : 5) });
  await deployAndExpectSuccess(org, createRolesStack(1, SERIAL));
  const run = await destroyAndExpectSuccess(org);
  expect(run.seconds).toBeGreaterThan(2 * HOUR);
  expect(run.attempts).toHaveLength(70);
  expect(listLogEvents(run, 'progress').filter(({ succeeded, total }) => succeeded > 0 && succeeded < total).length).toBeGreaterThan(10);
});

test('a removal that exceeds the one-hour timeout of the update\'s cleanup still finishes', async () => {
  const org = createDeterministicOrganization({ Prod: 2 }, { instanceSeconds: ({ action }) => (action === 'DELETE' ? 0.6 * HOUR : 5) });
  await deployAndExpectSuccess(org, createRolesStack(1, SERIAL));
  expect((await org.deploy(createStack([]))).status).toBe('UPDATE_COMPLETE');
  expect(org.stackSetNames()).toEqual([]);
});

test('a rollback that takes over an hour completes', async () => {
  const org = createDeterministicOrganization({ Prod: 3 }, {
    instanceSeconds: ({ action, number }) => (action === 'UPDATE' && number > 1 ? 0.6 * HOUR : 2),
  });
  await deployAndExpectSuccess(org, createRolesStack(1, SERIAL));
  org.failing = { account: getAccountId(3), action: 'UPDATE', number: 1 };
  expect((await deployAndExpectRollback(org, createRolesStack(2, SERIAL))).seconds).toBeGreaterThan(HOUR);
  expect(listTemplateVersions(org, 'roles')).toEqual([1, 1, 1]);
  await expectNoActivity(org);
});

test('800 accounts in 8 regions, deployed again as they are, make paginated read calls and no write call', async () => {
  const org = createDeterministicOrganization({ Prod: 800 });
  const regions = ['us-east-1', 'us-east-2', 'us-west-1', 'us-west-2', 'eu-west-1', 'eu-west-2', 'eu-west-3', 'eu-north-1'];
  await deployAndExpectSuccess(org, createRolesStack(1, { regions }));
  expect(org.instances()).toHaveLength(6400);
  const run = await deployAndExpectSuccess(org, createRolesStack(1, { regions, revision: 'again' }));
  expectNoWrites(run);
  expect(run.calls.length).toBeLessThan(250);
});

test('more than 50 OUs can be targeted, and dropped', async () => {
  const units = Array.from({ length: 60 }, (_, index) => `Team${index}`);
  const org = createDeterministicOrganization(Object.fromEntries([...units, 'Other'].map((unit) => [unit, 1])));
  await deployAndExpectSuccess(org, createRolesStack(1, targetOus(...units)));
  expect(listInstanceAccounts(org, 'roles')).toHaveLength(60);
  await deployAndExpectSuccess(org, createRolesStack(1, { ...targetOus('Team0'), maxDeletedStacks: 59 }));
  expect(listInstanceAccounts(org, 'roles')).toEqual([getAccountId(1)]);
});

test('under 1% of the calls of a 50-set wave are throttled', async () => {
  const org = createDeterministicOrganization({ Prod: 2 }, withInstanceDuration(20));
  const { calls } = await deployAndExpectSuccess(org, createStackWithSets(50));
  expect(org.instances()).toHaveLength(100);
  expect(calls.filter(({ error }) => /Throttling|TooManyRequests/.test(error ?? '')).length / calls.length).toBeLessThan(0.01);
});

test('a wave of 20 sets succeeds although a fifth of its calls are throttled', async () => {
  const org = createDeterministicOrganization({ Prod: 1 }, { faults: { throttling: 0.2 } });
  expect((await deployAndExpectSuccess(org, createStackWithSets(20))).attempts).toHaveLength(20);
});
