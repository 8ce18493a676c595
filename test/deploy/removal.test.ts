import { CfnWaitConditionHandle, RemovalPolicy } from 'aws-cdk-lib';
import { Canary } from '../../lib';
import {
  createDeterministicOrganization, createFailingStackSet, createRolesStack, deployAndExpectConfirmationRequest, deployAndExpectRollback,
  expectNoWrites, filterAttempts, getAccountIds, getFirstStartTime, getLastEndTime, getWaveAttributes, HOUR, PERMISSION_MODELS, SERIAL,
  STOPS_AT_FAILED_DELETE, sumMetric, targetOus,
} from '../support/deployments';
import {
  createEmptyStack, createStack, createTemplate, deployAndExpectSuccess, destroyAndExpectSuccess, expectFinishedBeforeStart, getAccountId,
  listAttempts, listInstanceAccounts, listLogEvents, listStackIds, listTemplateVersions,
} from '../support/fixtures';

const RETAIN = { removalPolicy: RemovalPolicy.RETAIN };

test('dropped sets are deleted after the deployment has succeeded, in reverse runOrder and dependsOn order', async () => {
  const org = createDeterministicOrganization({ Prod: 1 });
  await deployAndExpectSuccess(org, createStack([{ name: 'base' }, { name: 'dependent', dependsOn: ['base'] }, { name: 'last', runOrder: 2 }]));
  const run = await deployAndExpectSuccess(org, createStack([{ name: 'added', runOrder: 3 }]));
  expectFinishedBeforeStart(run, 'added', 'last');
  expectFinishedBeforeStart(run, 'last', 'dependent');
  expectFinishedBeforeStart(run, 'dependent', 'base');
  expect(org.stackSetNames()).toEqual(['added']);
});

test('removing the construct from its stack removes its sets, last wave first', async () => {
  const org = createDeterministicOrganization({ Prod: 1 });
  await deployAndExpectSuccess(org, createStack([{ name: 'first' }, { name: 'second', runOrder: 2 }]));
  const emptyStack = createEmptyStack();
  new CfnWaitConditionHandle(emptyStack, 'Placeholder');
  expectFinishedBeforeStart(await deployAndExpectSuccess(org, emptyStack), 'second', 'first');
  expect(org.stackSetNames()).toEqual([]);
});

test('with RETAIN, a dropped set and a destroyed stack leave their stacks as they are', async () => {
  const org = createDeterministicOrganization({ Prod: 1 });
  await deployAndExpectSuccess(org, createStack([{ name: 'dropped', ...RETAIN }, { name: 'kept', ...RETAIN }, { name: 'plain' }]));
  expect(listAttempts(await deployAndExpectSuccess(org, createStack([{ name: 'kept', ...RETAIN }, { name: 'plain' }])))).toEqual([]);
  const run = await org.destroy('Baseline');
  expect([run.status, listAttempts(run)]).toEqual(['DELETE_COMPLETE', ['DELETE plain 1']]);
  expect(org.stackSetNames().sort()).toEqual(['dropped', 'kept']);
});

test('a protected set can lose targets with a confirmation, and can be dropped once its protection is off', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createRolesStack(1, { terminationProtection: true, ...targetOus('Prod', 'Dev') }));
  const confirmationToken = await deployAndExpectConfirmationRequest(org, createRolesStack(1, { terminationProtection: true }));
  const run = await deployAndExpectSuccess(org, createRolesStack(1, { terminationProtection: true, confirmationToken }));
  expect(listAttempts(run)).toEqual(['DELETE roles 3']);
  expectNoWrites(await deployAndExpectSuccess(org, createRolesStack()));
  await deployAndExpectSuccess(org, createStack([]));
  expect(org.stackSetNames()).toEqual([]);
});

test('with rollback disabled, a failed update removes nothing, and the next one repairs the rest and then removes', async () => {
  const org = createDeterministicOrganization({ Prod: 3 });
  await deployAndExpectSuccess(org, createStack([{ name: 'roles' }, { name: 'dropped' }]));
  org.failing = { account: getAccountId(3) };
  expect((await org.deploy(createRolesStack(2), { rollback: false })).status).toBe('UPDATE_FAILED');
  expect(listInstanceAccounts(org, 'dropped')).toHaveLength(3);
  org.failing = undefined;
  const run = await deployAndExpectSuccess(org, createRolesStack(2), { rollback: false });
  expect(listAttempts(run)).toEqual(['DELETE dropped 1', 'DELETE dropped 2', 'DELETE dropped 3', 'UPDATE roles 3']);
});

test('a rollback removes the sets and instances that were added, importer first', async () => {
  const org = createDeterministicOrganization({ Prod: 1, Dev: 1 });
  const exporter = { name: 'exporter', template: createTemplate({ exports: 'Key' }) };
  await deployAndExpectSuccess(org, createStack([exporter]));
  const before = listStackIds(org);
  const run = await deployAndExpectRollback(org, createStack([
    exporter,
    { name: 'importer', runOrder: 2, template: createTemplate({ imports: 'Key' }) },
    createFailingStackSet(3),
  ], targetOus('Prod', 'Dev')));
  const [importer, exported] = ['importer', 'exporter'].map((stackSet) => filterAttempts(run, { stackSet, action: 'DELETE' }));
  expect(getLastEndTime(importer)).toBeLessThanOrEqual(getFirstStartTime(exported));
  expect([org.stackSetNames(), listStackIds(org)]).toEqual([['exporter'], before]);
});

describe.each(PERMISSION_MODELS)('%s', (model, permissionModel) => {
  test('with RETAIN, a dropped target keeps its stack', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createRolesStack(1, { permissionModel, ...RETAIN, ...targetOus('Prod', 'Dev') }));
    await deployAndExpectSuccess(org, createRolesStack(1, { permissionModel, ...RETAIN }));
    expect(listInstanceAccounts(org, 'roles')).toEqual(getAccountIds(1, 2));
    expect(org.stacks()).toHaveLength(3);
  });

  test('a stack that cannot be deleted is retried, then reported with the command that detaches it', async () => {
    const org = createDeterministicOrganization(undefined, STOPS_AT_FAILED_DELETE);
    await deployAndExpectSuccess(org, createRolesStack(1, { permissionModel }));
    org.failing = { account: getAccountId(2), action: 'DELETE', reason: 'The bucket is not empty' };
    const run = await org.destroy('Baseline');
    expect(run.status).toBe('DELETE_FAILED');
    expect(filterAttempts(run, { account: getAccountId(2) }).length).toBeGreaterThan(1);
    expect(run.reason).toMatch(/Account2.*The bucket is not empty/);
    const targets = model === 'self-managed'
      ? `--accounts ${getAccountId(2)}`
      : `--deployment-targets OrganizationalUnitIds=[\\w-]+,Accounts=${getAccountId(2)},AccountFilterType=INTERSECTION`;
    expect(run.reason)
      .toMatch(new RegExp(`aws cloudformation delete-stack-instances .*--stack-set-name roles ${targets} --regions us-east-1 --retain-stacks`));

    org.deleteStackInstance('roles', getAccountId(2), 'us-east-1');
    await destroyAndExpectSuccess(org);
  });

  test('a closed account is skipped and reported', async () => {
    const org = createDeterministicOrganization();
    org.closeAccount(getAccountId(1));
    const run = await deployAndExpectSuccess(org, createRolesStack(1, { permissionModel }));
    expect(listAttempts(run)).toEqual(['CREATE roles 2']);
    expect(getWaveAttributes(org, run, 1).SkippedAccounts).toBe(getAccountId(1));
  });

  test.each(['closeAccount', 'removeAccount'])('after %s, an untargeted instance whose stack cannot be reached is detached and reported', async (change) => {
    const org = createDeterministicOrganization(undefined, { unknowns: { selfManagedSkipsClosedAccounts: false } });
    await deployAndExpectSuccess(org, createRolesStack(1, { permissionModel, ...targetOus('Prod', 'Dev') }));
    org[change](getAccountId(3));
    org.failing = { account: getAccountId(3), reason: 'Account should have \'AWSCloudFormationStackSetExecutionRole\' role with trust relationship' };
    const runs = [await deployAndExpectSuccess(org, createRolesStack(1, { permissionModel }))];
    await org.approve('Baseline', { deletions: true });
    runs.push(await org.advance(900));
    expect(listInstanceAccounts(org, 'roles')).toEqual(getAccountIds(1, 2));
    expect(runs.flatMap((run) => listLogEvents(run, 'instances-detached')).map(({ account }) => account)).toEqual(getAccountIds(3));
  });

  test('an account that closes in the middle of an update does not fail it', async () => {
    const org = createDeterministicOrganization({ Prod: 3 }, {
      unknowns: { selfManagedSkipsClosedAccounts: false },
      instanceSeconds: ({ action, account }) => {
        if (action === 'UPDATE' && account === getAccountId(1)) org.at(1, () => org.closeAccount(getAccountId(3)));
        return 2;
      },
    });
    await deployAndExpectSuccess(org, createRolesStack(1, { permissionModel }));
    const run = await deployAndExpectSuccess(org, createRolesStack(2, { permissionModel }));
    expect(listTemplateVersions(org, 'roles').sort()).toEqual([1, 2, 2]);
    expect(getWaveAttributes(org, run, 1).SkippedAccounts).toBe(getAccountId(3));
  });

  test('a set or an instance deleted manually is restored by a new revision, and nothing else is touched', async () => {
    const org = createDeterministicOrganization();
    const buildStack = (revision) => createStack([{ name: 'first' }, { name: 'second' }], { permissionModel, revision });
    await deployAndExpectSuccess(org, buildStack('1'));
    org.deleteStackSet('first');
    org.deleteStackInstance('second', getAccountId(2), 'us-east-1');
    expect(listAttempts(await deployAndExpectSuccess(org, buildStack('2')))).toEqual(['CREATE first 1', 'CREATE first 2', 'CREATE second 2']);
  });
});

test('a removal that fails during cleanup raises a metric, holds earlier waves back, and is finished by the next deployment', async () => {
  const org = createDeterministicOrganization({ Prod: 1 });
  await deployAndExpectSuccess(org, createStack([{ name: 'first' }, { name: 'second', runOrder: 2 }]));
  org.failing = { stackSet: 'second', action: 'DELETE' };
  const run = await org.deploy(createStack([]));
  expect(run.reason).toContain('delete-stack-instances');
  expect(sumMetric(run, 'FailedRemovals')).toBeGreaterThan(0);
  expect(org.stacks()).toHaveLength(2);

  org.failing = undefined;
  await deployAndExpectSuccess(org, createStack([], { revision: 'again' }));
  expect(org.stackSetNames()).toEqual([]);
});

test('a removal that continues after its IAM grants are deleted can still restore the root OU target', async () => {
  const org = createDeterministicOrganization(undefined, { unknowns: { filteredDeleteUnregistersUnit: true } });
  await deployAndExpectSuccess(org, createRolesStack(1));
  org.failing = { account: getAccountId(2), action: 'DELETE' };
  await org.deploy(createStack([]));
  org.failing = undefined;
  await deployAndExpectSuccess(org, createStack([], { revision: 'again' }));
  expect(org.stackSetNames()).toEqual([]);
});

describe('a deletion that does not finish', () => {
  test('keeps the stack sets of a construct that the failed one depends on, and names the command that finishes it', async () => {
    const org = createDeterministicOrganization({ Prod: 1 });
    const stack = createStack([{ name: 'dns' }], {}, createStack([{ name: 'network' }]), 'Later');
    stack.node.findChild('Later').node.addDependency(stack.node.findChild('Sets'));
    await deployAndExpectSuccess(org, stack);
    org.failing = { stackSet: 'dns', action: 'DELETE' };
    const run = await org.destroy('Baseline');
    expect([run.status, run.reason]).toEqual(['DELETE_FAILED', expect.stringMatching(/\[RemovalFailed\].*`ordered-stacksets destroy Baseline`/)]);
    expect(filterAttempts(run, { stackSet: 'network' })).toEqual([]);
  });

  test('resumes after it has exceeded the timeouts of all custom resources', async () => {
    const org = createDeterministicOrganization({ Prod: 6 }, {
      ...STOPS_AT_FAILED_DELETE, instanceSeconds: ({ action }) => (action === 'DELETE' ? HOUR : 2),
    });
    await deployAndExpectSuccess(org, createRolesStack(1, { ...SERIAL, canary: Canary.none() }));
    const first = await org.destroy('Baseline');
    expect(first.status).toBe('DELETE_FAILED');
    expect(first.reason).toMatch(/\[ResponseTimeout\].*retry the stack operation/);
    expect(first.reason).not.toContain('did not receive a response');

    const runs = [first];
    while (runs.at(-1)!.status === 'DELETE_FAILED' && runs.length < 5) runs.push(await org.destroy('Baseline'));
    expect(runs.at(-1)!.status).toBe('DELETE_COMPLETE');
    expect(runs.flatMap(listAttempts).sort()).toEqual([1, 2, 3, 4, 5, 6].map((account) => `DELETE roles ${account}`));
    expect(org.stackSetNames()).toEqual([]);
  });

  test('resumes after a failure, with the state table and the earlier wave intact', async () => {
    const org = createDeterministicOrganization(undefined, STOPS_AT_FAILED_DELETE);
    await deployAndExpectSuccess(org, createStack([{ name: 'first' }, { name: 'second', runOrder: 2 }]));
    org.failing = { stackSet: 'second', account: getAccountId(2), action: 'DELETE' };
    const failed = await org.destroy('Baseline');
    expect(failed.status).toBe('DELETE_FAILED');
    expect(failed.events.filter(({ resourceType }) => resourceType === 'AWS::DynamoDB::Table')).toEqual([]);
    expect(listInstanceAccounts(org, 'first')).toEqual(expect.arrayContaining(getAccountIds(2)));

    org.failing = undefined;
    await destroyAndExpectSuccess(org);
    expect(org.stacks()).toEqual([]);
  });
});
