import { Duration } from 'aws-cdk-lib';
import { AccountChanges, Capability, PermissionModel } from '../../lib';
import {
  createDeterministicOrganization, createFailingStackSet, createRolesStack, deployAndExpectRollback, expectNoWrites, filterAttempts, getAccountIds,
  getFirstStartTime, getLastEndTime, getParameterValues, getWaveAttributes, PERMISSION_MODELS, REGIONS, sumMetric, targetOus, withInstanceDuration,
} from '../support/deployments';
import {
  createEmptyStack, createStack, createTemplate, deployAndExpectSuccess, destroyAndExpectSuccess, expectFinishedBeforeStart, getAccountId,
  listAttempts, listInstanceAccounts, listLogEvents, listStackIds, listTemplateVersions,
} from '../support/fixtures';

const QUARTER_HOUR = 900;
const producer = { name: 'producer', template: createTemplate({ writes: '/topic' }) };
const consumer = { name: 'consumer', runOrder: 2, template: createTemplate({ reads: '/topic', parameters: { Size: { Default: 'small' } } }) };

function addAccount(org, organizationalUnit = 'Prod', index = 9) {
  org.addAccount({ id: getAccountId(index), name: `Account${index}`, organizationalUnit });
}

describe.each(PERMISSION_MODELS)('%s', (_, permissionModel) => {
  test('an account that joins gets its stacks in wave order, with its overrides, unless its OU is excluded', async () => {
    const org = createDeterministicOrganization({ Prod: 1 }, { organizationalUnits: ['Prod/Large', 'Prod/Quarantine'] });
    await deployAndExpectSuccess(org, createStack([
      producer,
      { ...consumer, parameterOverrides: [{ ...targetOus('Prod/Large'), parameters: { Size: 'large' } }] },
    ], {
      permissionModel, targets: { organizationalUnits: ['Prod'], excludedOrganizationalUnits: ['Prod/Quarantine'] },
    }));
    addAccount(org, 'Prod/Large');
    addAccount(org, 'Prod/Quarantine', 8);
    const run = await org.advance(QUARTER_HOUR);
    expect(listAttempts(run)).toEqual(['CREATE consumer 9', 'CREATE producer 9']);
    expectFinishedBeforeStart(run, 'producer', 'consumer');
    expect(getParameterValues(org, 'consumer', 'Size')).toEqual({ 1: 'small', 9: 'large' });
  });

  test('with deleteAfter 0, an account that moves loses its old stacks, last wave first, before it gains a role of the same name', async () => {
    const org = createDeterministicOrganization({ Prod: 1, Dev: 1 });
    const role = { template: createTemplate({ role: 'Operator' }), capabilities: [Capability.NAMED_IAM] };
    await deployAndExpectSuccess(org, createStack([
      { name: 'prod-role', ...role },
      { name: 'prod-alarms', runOrder: 2 },
      { name: 'dev-role', ...role, ...targetOus('Dev') },
    ], { permissionModel, accountChanges: AccountChanges.follow({ deleteAfter: Duration.seconds(0) }) }));
    org.moveAccount(getAccountId(1), 'Dev');
    const run = await org.advance(QUARTER_HOUR);
    expect(listAttempts(run)).toEqual(['CREATE dev-role 1', 'DELETE prod-alarms 1', 'DELETE prod-role 1']);
    expectFinishedBeforeStart(run, 'prod-alarms', 'prod-role');
    expectFinishedBeforeStart(run, 'prod-role', 'dev-role');
  });

  test('a suspended account is skipped, keeps its stack, and is updated after it is reactivated', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createRolesStack(1, { permissionModel }));
    const before = listStackIds(org);
    org.suspendAccount(getAccountId(1));
    expect((await org.advance(QUARTER_HOUR)).attempts).toEqual([]);
    const run = await deployAndExpectSuccess(org, createRolesStack(2, { permissionModel }));
    expect([listAttempts(run), getWaveAttributes(org, run, 1).SkippedAccounts]).toEqual([['UPDATE roles 2'], getAccountId(1)]);
    org.suspendAccount(getAccountId(1), false);
    expect(listAttempts(await org.advance(QUARTER_HOUR))).toEqual(['UPDATE roles 1']);
    expect([listStackIds(org), listTemplateVersions(org, 'roles')]).toEqual([before, [2, 2]]);
  });

  test('a suspended account does not block a destroy, and its stack is reported as not deleted', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createRolesStack(1, { permissionModel }));
    org.suspendAccount(getAccountId(1));
    const run = await destroyAndExpectSuccess(org);
    expect(listLogEvents(run, 'instances-detached').map(({ account }) => account)).toEqual(getAccountIds(1));
  });

  test('a closed account keeps its instance until it has left the organization, and its stack is not deleted', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createRolesStack(1, { permissionModel }));
    org.closeAccount(getAccountId(1));
    const runs = [await org.advance(QUARTER_HOUR)];
    expect(listInstanceAccounts(org, 'roles')).toEqual(getAccountIds(1, 2));
    org.removeAccount(getAccountId(1));
    runs.push(await org.advance(QUARTER_HOUR));
    expect(listInstanceAccounts(org, 'roles')).toEqual(getAccountIds(2));
    expect(runs.map((run) => [listAttempts(run), sumMetric(run, 'FailedReconciliations')])).toEqual([[[], 0], [[], 0]]);
  });

  test('an account that is closed and reopened keeps its stack id and is brought up to date', async () => {
    const org = createDeterministicOrganization();
    const createRoleStack = (version) => createStack(
      [{ name: 'roles', template: createTemplate({ role: 'Operator', version }), capabilities: [Capability.NAMED_IAM] }], { permissionModel },
    );
    await deployAndExpectSuccess(org, createRoleStack(1));
    const before = listStackIds(org);
    org.closeAccount(getAccountId(1));
    await org.advance(QUARTER_HOUR);
    await deployAndExpectSuccess(org, createRoleStack(2));
    org.reopenAccount(getAccountId(1));
    expect(listAttempts(await org.advance(QUARTER_HOUR))).toEqual(['UPDATE roles 1']);
    expect([listStackIds(org), listTemplateVersions(org, 'roles')]).toEqual([before, [2, 2]]);
  });
});

test('an account that joins sets over all of Root gets each stack once, in wave order', async () => {
  const org = createDeterministicOrganization({ Prod: 1 }, withInstanceDuration(20));
  await deployAndExpectSuccess(org, createStack([producer, consumer], targetOus('Root')));
  addAccount(org);
  const run = await org.advance(QUARTER_HOUR);
  expect(listAttempts(run)).toEqual(['CREATE consumer 9', 'CREATE producer 9']);
  expectFinishedBeforeStart(run, 'producer', 'consumer');
});

test('an account that joins gets its regions in regionOrder', async () => {
  const org = createDeterministicOrganization({ Prod: 1 });
  await deployAndExpectSuccess(org, createRolesStack(1, {
    ...targetOus('Root'), regions: REGIONS, operationPreferences: { regionOrder: ['eu-west-1'] },
  }));
  addAccount(org);
  const run = await org.advance(QUARTER_HOUR);
  expect(getLastEndTime(filterAttempts(run, { region: 'eu-west-1' })))
    .toBeLessThanOrEqual(getFirstStartTime(filterAttempts(run, { region: 'us-east-1' })));
});

test('an excluded account gets no stack when it moves into the targets', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createRolesStack(1, { targets: { organizationalUnits: ['Prod'], excludedAccounts: getAccountIds(3) } }));
  org.moveAccount(getAccountId(3), 'Prod');
  expect((await org.advance(QUARTER_HOUR)).attempts).toEqual([]);
});

test('in a region that Organizations sends no events to, an account has its stacks within 15 minutes', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createStack([producer, consumer], {}, createEmptyStack('Baseline', { env: { region: 'eu-west-1' } })));
  addAccount(org);
  expect(listAttempts(await org.advance(QUARTER_HOUR))).toEqual(['CREATE consumer 9', 'CREATE producer 9']);
});

test('with nothing changed, the scheduled check makes a few read calls and starts no execution', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createStack([producer, consumer]));
  const run = await org.advance(300);
  expect(run.executions).toEqual([]);
  expectNoWrites(run);
  expect(run.calls.length).toBeGreaterThan(0);
  expect(run.calls.length).toBeLessThan(15);
});

test('a renamed OU loses nothing, and its new accounts still get their stacks', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createRolesStack());
  org.renameOrganizationalUnit('Prod', 'Production');
  addAccount(org, 'Production');
  expect(listAttempts(await org.advance(QUARTER_HOUR))).toEqual(['CREATE roles 9']);
});

test('a failed lookup removes nothing and raises the metric', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createRolesStack());
  org.faults = { refuseCall: ({ operation }) => (operation === 'ListAccounts' ? 'AccessDeniedException' : undefined) };
  const run = await org.advance(QUARTER_HOUR);
  expectNoWrites(run);
  expect(sumMetric(run, 'FailedReconciliations')).toBeGreaterThan(0);
});

test('a new account that fails raises the metric, blocks no other account, and is retried', async () => {
  const org = createDeterministicOrganization({ Prod: 1 });
  await deployAndExpectSuccess(org, createStack([producer, consumer]));
  org.failing = { account: getAccountId(8) };
  [8, 9].forEach((index) => addAccount(org, 'Prod', index));
  expect(sumMetric(await org.advance(400), 'FailedReconciliations')).toBeGreaterThan(0);
  expect(listInstanceAccounts(org, 'consumer')).toEqual(getAccountIds(1, 9));
  org.failing = undefined;
  await org.advance(2 * QUARTER_HOUR);
  expect(listInstanceAccounts(org, 'consumer')).toEqual(getAccountIds(1, 8, 9));
});

test('after a rollback, a new account gets the last successful configuration', async () => {
  const org = createDeterministicOrganization({ Prod: 1 });
  await deployAndExpectSuccess(org, createRolesStack(1));
  await deployAndExpectRollback(org, createStack([{ name: 'roles', template: createTemplate({ version: 2 }) }, createFailingStackSet(2)]));
  addAccount(org);
  expect(listAttempts(await org.advance(QUARTER_HOUR))).toEqual(['CREATE roles 9']);
  expect(listTemplateVersions(org, 'roles')).toEqual([1, 1]);
});

test('an account that joins between two waves of a deployment still gets them in order', async () => {
  const org = createDeterministicOrganization({ Prod: 1 });
  const onEvent = ({ logicalId, status }) => /Wave1Finished/.test(logicalId) && status === 'CREATE_COMPLETE' && addAccount(org);
  const runs = [await deployAndExpectSuccess(org, createStack([producer, consumer]), { onEvent }), await org.advance(QUARTER_HOUR)];
  const attempts = runs.flatMap((run) => filterAttempts(run, { account: getAccountId(9) }));
  expect(attempts.map(({ stackSet, status }) => `${stackSet} ${status}`)).toEqual(['producer SUCCEEDED', 'consumer SUCCEEDED']);
});

test('a deployment preempts a running reconciliation', async () => {
  const org = createDeterministicOrganization({ Prod: 1 }, withInstanceDuration(40));
  await deployAndExpectSuccess(org, createRolesStack(1));
  addAccount(org);
  while ((await org.advance(10)).executions.length === 0 && org.now < 2 * QUARTER_HOUR);
  await org.advance(20);
  await deployAndExpectSuccess(org, createRolesStack(2));
  expect(listTemplateVersions(org, 'roles')).toEqual([2, 2]);
});

test.each([
  ['an OU', 'Prod'], ['Root', 'Root'],
])('with account changes ignored, a new account in %s waits for the next deployment', async (_, ouPath) => {
  const org = createDeterministicOrganization();
  const props = { accountChanges: AccountChanges.ignore(), ...targetOus(ouPath) };
  await deployAndExpectSuccess(org, createRolesStack(1, props));
  addAccount(org);
  expect((await org.advance(QUARTER_HOUR)).attempts).toEqual([]);
  expect(listAttempts(await deployAndExpectSuccess(org, createRolesStack(1, { ...props, revision: 'again' })))).toEqual(['CREATE roles 9']);
});

test('with retainStacksOnAccountRemoval, an account that moves out keeps its stack', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createRolesStack(1, { accountChanges: AccountChanges.follow({ retainStacksOnAccountRemoval: true }) }));
  org.moveAccount(getAccountId(1), 'Dev');
  await org.advance(QUARTER_HOUR);
  expect(listInstanceAccounts(org, 'roles')).toEqual(getAccountIds(2));
  expect(org.stacks()).toHaveLength(2);
});

test('an account that AWS deploys to during a deployment loses nothing in the cleanup', async () => {
  const org = createDeterministicOrganization({ Prod: 1 });
  await deployAndExpectSuccess(org, createStack([{ name: 'roles', regions: REGIONS }], targetOus('Root')));
  const onEvent = ({ logicalId, status }) => /Wave1Finished/.test(logicalId) && status === 'CREATE_IN_PROGRESS' && addAccount(org);
  const runs = [
    await deployAndExpectSuccess(org, createStack([{ name: 'roles', regions: ['us-east-1'] }], targetOus('Root')), { onEvent }),
    await org.advance(QUARTER_HOUR),
  ];
  expect(runs.flatMap((run) => filterAttempts(run, { account: getAccountId(9), region: 'us-east-1' })).map(({ action }) => action))
    .toEqual(['CREATE']);
  expect(org.instances().map(({ account, region }) => `${account} ${region}`).sort())
    .toEqual(getAccountIds(1, 9).map((account) => `${account} us-east-1`));
});

test('a self-managed account that is named by its id keeps its stacks when it leaves the organization', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createStack([
    { name: 'roles', permissionModel: PermissionModel.selfManaged(), targets: { accounts: getAccountIds(1, 2) } },
  ]));
  const before = listStackIds(org);
  org.removeAccount(getAccountId(2));
  await org.advance(900);
  expect(listStackIds(org)).toEqual(before);
});

test('an account that moved out keeps its stacks, even if a deployment fails in between', async () => {
  const org = createDeterministicOrganization();
  const accountChanges = AccountChanges.ignore({ retainStacksOnAccountRemoval: true });
  await deployAndExpectSuccess(org, createStack([{ name: 'roles' }], { accountChanges }));
  org.moveAccount(getAccountId(2), 'Dev');
  expect((await org.deploy(createStack([{ name: 'roles' }, createFailingStackSet(2)], { accountChanges }), { rollback: false })).status)
    .toBe('UPDATE_FAILED');
  await deployAndExpectSuccess(org, createStack([{ name: 'roles' }], { accountChanges, revision: 'again' }));
  expect(listInstanceAccounts(org, 'roles')).toEqual(getAccountIds(1));
  expect(org.stacks().map(({ account }) => account).sort()).toEqual(getAccountIds(1, 2));
});
