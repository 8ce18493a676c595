import { createHash } from 'node:crypto';
import { Duration } from 'aws-cdk-lib';
import { Canary, Capability } from '../../lib';
import {
  createDeterministicOrganization, createFailingStackSet, deployAndExpectRollback, expectNoActivity, filterAttempts, HOUR, PERMISSION_MODELS,
  REGIONS, SERIAL, withInstanceDuration,
} from '../support/deployments';
import {
  createStack, createTemplate, deployAndExpectSuccess, getAccountId, listAttempts, listCalls, listLogEvents, listStackIds, listTemplateVersions,
} from '../support/fixtures';

const twoWaves = [{ name: 'first' }, { name: 'second', runOrder: 2 }];
const ALL_AT_ONCE = { canary: Canary.none(), operationPreferences: { failureTolerancePercentage: 100 } };

describe.each(PERMISSION_MODELS)('%s', (_, permissionModel) => {
  test('with tolerance 100%, one failing account fails the wave, is named, and wave 2 never starts', async () => {
    const org = createDeterministicOrganization({ Prod: 3 });
    org.failing = { account: getAccountId(2), action: 'CREATE', reason: 'Queue quota reached' };
    const run = await deployAndExpectRollback(org, createStack(twoWaves, { permissionModel, ...ALL_AT_ONCE }));
    for (const part of [
      'first', getAccountId(2), 'Account2', 'us-east-1', 'Queue quota reached', 'deploy again', 'log group',
    ]) expect(run.reason).toContain(part);
    expect(filterAttempts(run, { stackSet: 'second' })).toEqual([]);
    expect(org.stackSetNames()).toEqual([]);
  });

  test('by default a broken template reaches one instance, on create and on update', async () => {
    const org = createDeterministicOrganization({ Prod: 3 });
    const props = { permissionModel, regions: REGIONS };
    expect(filterAttempts(await deployAndExpectRollback(org, createStack([createFailingStackSet(1)], props)), { action: 'CREATE' })).toHaveLength(1);
    await deployAndExpectSuccess(org, createStack([{ name: 'broken' }], props));
    expect(filterAttempts(await deployAndExpectRollback(org, createStack([createFailingStackSet(1)], props)), { status: 'FAILED' })).toHaveLength(1);
    // The stack does not wait until AWS's OUTDATED status is cleared from the other instances.
    await org.advance(120);
    expect(org.instances().map(({ status }) => status)).toEqual(Array(6).fill('CURRENT'));
  });

  test('a failure within AWS\'s tolerance blocks the next wave, and with rollback disabled a rerun repairs only that instance', async () => {
    const org = createDeterministicOrganization({ Prod: 10 });
    const buildStack = () => createStack(twoWaves, { permissionModel, operationPreferences: { failureTolerancePercentage: 25 } });
    org.failing = { account: getAccountId(7) };
    const failed = await org.deploy(buildStack(), { rollback: false });
    expect(failed.status).toBe('CREATE_FAILED');
    expect(filterAttempts(failed, { stackSet: 'second' })).toEqual([]);

    org.failing = undefined;
    const rerun = await deployAndExpectSuccess(org, buildStack(), { rollback: false });
    expect(listAttempts(rerun).filter((attempt) => attempt.includes('first'))).toEqual(['CREATE first 7']);
    expect(org.stacks()).toHaveLength(20);
  });

  test('a transient failure is retried with back-off, on that instance only', async () => {
    const org = createDeterministicOrganization({ Prod: 3 });
    org.failing = { account: getAccountId(2), number: [1, 2], reason: 'Rate exceeded' };
    const run = await deployAndExpectSuccess(org, createStack([{ name: 'roles' }], { permissionModel, ...ALL_AT_ONCE }));
    expect(listAttempts(run)).toEqual(['CREATE roles 1', 'CREATE roles 2', 'CREATE roles 2', 'CREATE roles 2', 'CREATE roles 3']);
    const [first, second, third] = filterAttempts(run, { account: getAccountId(2) });
    expect(third.start - second.end).toBeGreaterThan(second.start - first.end);
  });
});

test.each([
  [
    'role propagation',
    'Account 100000000002 should have \'AWSCloudFormationStackSetExecutionRole\' role with trust relationship to Role \'AWSCloudFormationStackSetAdministrationRole\'.',
  ],
  ['an internal failure', 'Internal Failure'],
])('an update that fails with %s is retried', async (_, reason) => {
  const org = createDeterministicOrganization({ Prod: 3 });
  await deployAndExpectSuccess(org, createStack([{ name: 'roles' }]));
  org.failing = { account: getAccountId(2), action: 'UPDATE', number: 1, reason };
  const run = await deployAndExpectSuccess(org, createStack([{ name: 'roles', template: createTemplate({ version: 2 }) }]));
  expect(listAttempts(run)).toEqual(['UPDATE roles 1', 'UPDATE roles 2', 'UPDATE roles 2', 'UPDATE roles 3']);
  expect(listTemplateVersions(org, 'roles')).toEqual([2, 2, 2]);
});

test.each([
  ['a transient failure that persists fails after a few attempts', 'Internal Failure', 4],
  ['a permanent failure is not retried', 'Value 9000 is invalid for DelaySeconds', 1],
  [
    'a denial by a service control policy is not retried',
    'User is not authorized to perform: sqs:CreateQueue with an explicit deny in a service control policy',
    1,
  ],
])('%s', async (_, reason, tries) => {
  const org = createDeterministicOrganization({ Prod: 1 });
  org.failing = { action: 'CREATE', reason };
  const run = await deployAndExpectRollback(org, createStack([{ name: 'roles' }]));
  expect(filterAttempts(run, { action: 'CREATE' })).toHaveLength(tries);
  expect(run.reason).toContain(reason);
});

test('a failure stops and drains its siblings before it is reported, so the rollback gets no 409 response', async () => {
  const org = createDeterministicOrganization({ Prod: 8 }, withInstanceDuration(40));
  const run = await deployAndExpectRollback(org, createStack([createFailingStackSet(1), { name: 'slow', canary: Canary.none(), ...SERIAL }]));
  const reported = run.events.find(({ status }) => status === 'CREATE_FAILED')!.time;
  const created = filterAttempts(run, { stackSet: 'slow', action: 'CREATE' });
  expect(created.length).toBeLessThan(4);
  expect(created.filter(({ end }) => end > reported)).toEqual([]);
  expect(run.calls.filter(({ error }) => error?.includes('OperationInProgress'))).toEqual([]);
  await expectNoActivity(org);
});

test('at the timeout the operation is stopped and drained, and the message gives counts and what to change', async () => {
  const org = createDeterministicOrganization({ Prod: 20 }, withInstanceDuration(20));
  const run = await org.deploy(createStack(twoWaves, { timeout: Duration.minutes(3), ...SERIAL }), { rollback: false });
  const doneCount = org.stacks().length;
  expect(doneCount).toBeLessThan(12);
  expect(run.reason).toContain(`timed out: ${doneCount} done, 0 failed, ${20 - doneCount} remaining`);
  expect(run.reason).toMatch(/concurrency.*`timeout`/);
  await expectNoActivity(org);
});

test('a failure after the first hour still reaches CloudFormation with its reason', async () => {
  const org = createDeterministicOrganization({ Prod: 2 }, {
    instanceSeconds: ({ action, account }) => (action === 'CREATE' && account === getAccountId(2) ? HOUR : 2),
  });
  org.failing = { account: getAccountId(2), action: 'CREATE', reason: 'Queue quota reached' };
  const run = await deployAndExpectRollback(org, createStack(twoWaves));
  expect(run.reason).toMatch(/100000000002.*Queue quota reached/);
  expect(org.stackSetNames()).toEqual([]);
});

describe('a failure message', () => {
  test('groups accounts by root cause, the most frequent first and cancellations last', async () => {
    const org = createDeterministicOrganization({ Prod: 6 }, {
      instanceFailure: ({ account, action }) => (
        action === 'DELETE' ? undefined : account === getAccountId(1) ? 'Rare cause' : `Common cause in ${account}`
      ),
    });
    const operationPreferences = { maxConcurrentCount: 4 };
    const { reason } = await deployAndExpectRollback(org, createStack([{ name: 'roles' }], { canary: Canary.none(), operationPreferences }));
    expect(reason).toMatch(/Account2.*Account3.*Account4.*Common cause.*Account1.*Rare cause.*2 cancelled/);
    expect(reason!.match(/Common cause/g)).toHaveLength(1);
  });

  test.each([
    ['Japanese', '権限がありません'], ['emoji', '🔥'], ['characters that JSON escapes', '"\\\n\u0001'],
  ])('in %s fits the response, and the log has all of it', async (_, text) => {
    const getReason = (account) => `${account.slice(-2)} ${text.repeat(1200 / text.length)}`;
    const org = createDeterministicOrganization({ Prod: 12 }, {
      instanceFailure: ({ account, action }) => (action === 'CREATE' ? getReason(account) : undefined),
    });
    const run = await deployAndExpectRollback(org, createStack([{ name: 'roles' }], ALL_AT_ONCE));
    expect(run.reason).toMatch(/12 failed.*Full report/s);
    expect(run.reason).not.toMatch(/\p{Surrogate}|\uFFFD/u);
    expect(listLogEvents(run, 'instance-failed').map(({ reason }) => reason).sort())
      .toEqual(filterAttempts(run, { action: 'CREATE' }).map(({ reason }) => reason).sort());
  });

  const createRandomText = (attempt, outputLength) => createHash('shake256', { outputLength }).update(JSON.stringify(attempt)).digest('base64url');
  const createFailingOrganization = (accounts, getReason) => createDeterministicOrganization({ Prod: accounts }, {
    instanceFailure: (attempt) => (attempt.action === 'CREATE' ? getReason(attempt) : undefined),
  });

  test('groups reasons that differ only in request ids and encoded data as one cause', async () => {
    const org = createFailingOrganization(
      600, (attempt) => `Denied (Request ID: ${createRandomText(attempt, 12)}). Encoded message: ${createRandomText(attempt, 900)}`,
    );
    const { reason } = await deployAndExpectRollback(org, createStack([{ name: 'roles' }], ALL_AT_ONCE));
    expect(reason).toMatch(/600 failed.*and 592 more accounts: Denied/);
  });

  test('is not needed for transient failures, however many reasons they give', async () => {
    const org = createFailingOrganization(
      200, (attempt) => (attempt.number === 1 ? `Rate exceeded for ${createRandomText(attempt, 600).replace(/.{20}/g, '$& ')}` : undefined),
    );
    expect((await deployAndExpectSuccess(org, createStack([{ name: 'roles' }], ALL_AT_ONCE))).attempts).toHaveLength(400);
  });

  test('is given, and the rollback completes, when the reasons of many sets exceed the item size of the state table', async () => {
    const org = createFailingOrganization(60, (attempt) => `Invalid: ${createRandomText(attempt, 900).replace(/.{20}/g, '$& ')}`);
    const run = await deployAndExpectRollback(org, createStack(Array.from({ length: 12 }, (_, index) => ({ name: `set${index}` })), ALL_AT_ONCE));
    expect(run.reason).toMatch(/720 failed.*Invalid: /);
    expect(org.stackSetNames()).toEqual([]);
  });

  test('explains a renamed set that collides with the stacks of its old name, and the two-step remediation succeeds', async () => {
    const org = createDeterministicOrganization();
    const createNamedStack = (name) => createStack([{ name, template: createTemplate({ role: 'Auditor' }), capabilities: [Capability.NAMED_IAM] }]);
    await deployAndExpectSuccess(org, createNamedStack('old'));
    const before = listStackIds(org);
    expect((await deployAndExpectRollback(org, createNamedStack('new'))).reason).toMatch(/\[RenamedStackSetConflict\].*\(old\).*two deployments/s);
    expect(listStackIds(org)).toEqual(before);
    await deployAndExpectSuccess(org, createStack([]));
    await deployAndExpectSuccess(org, createNamedStack('new'));
    expect(org.stackSetNames()).toEqual(['new']);
  });

  test('names the call that AWS refused', async () => {
    const org = createDeterministicOrganization(undefined, {
      faults: { refuseCall: ({ operation }) => (operation === 'CreateStackInstances' ? 'AccessDenied' : undefined) },
    });
    const run = await deployAndExpectRollback(org, createStack([{ name: 'roles' }]));
    expect(run.reason).toMatch(/roles.*CreateStackInstances was refused/);
    expect(listCalls(run, 'DeleteStackSet')).toHaveLength(1);
  });
});
