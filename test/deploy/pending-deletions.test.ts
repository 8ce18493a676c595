import { Duration } from 'aws-cdk-lib';
import { AccountChanges, Capability } from '../../lib';
import {
  createDeterministicOrganization, createFailingStackSet, createRolesStack, deployAndExpectRollback, getAccountIds, getWaveAttributes, HOUR,
  PERMISSION_MODELS, targetOus,
} from '../support/deployments';
import {
  createStack, createTemplate, deployAndExpectSuccess, expectFinishedBeforeStart, getAccountId, listAttempts, listInstanceAccounts, listLogEvents,
  listStackIds, listTemplateVersions,
} from '../support/fixtures';

const QUARTER_HOUR = 900;

async function approveDeletions(org) {
  await org.approve('Baseline', { deletions: true });
  return org.advance(QUARTER_HOUR);
}

function moveAccounts(org, ouPath, ...indexes) {
  getAccountIds(...indexes).forEach((account) => org.moveAccount(account, ouPath));
  return org.advance(QUARTER_HOUR);
}

describe.each(PERMISSION_MODELS)('%s', (_, permissionModel) => {
  test('an account that moves out keeps its stacks through a deployment, and is updated when it moves back', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createRolesStack(1, { permissionModel }));
    const before = listStackIds(org);
    const moved = await moveAccounts(org, 'Dev', 1);
    expect(listAttempts(moved)).toEqual([]);
    expect(listLogEvents(moved, 'deletion-pending')).toMatchObject([{ stackSet: 'roles', instances: 1, accounts: [`${getAccountId(1)} (Account1)`] }]);
    expect(listAttempts(await deployAndExpectSuccess(org, createRolesStack(2, { permissionModel })))).toEqual(['UPDATE roles 2']);
    expect(listAttempts(await moveAccounts(org, 'Prod', 1))).toEqual(['UPDATE roles 1']);
    expect([listStackIds(org), listTemplateVersions(org, 'roles')]).toEqual([before, [2, 2]]);
  });

  test('an approval deletes the pending stacks, last wave first, and no later ones', async () => {
    const org = createDeterministicOrganization({ Prod: 3, Dev: 1 });
    await deployAndExpectSuccess(org, createStack([{ name: 'roles' }, { name: 'alarms', runOrder: 2 }], { permissionModel }));
    await moveAccounts(org, 'Dev', 1);
    const run = await approveDeletions(org);
    expect(listAttempts(run)).toEqual(['DELETE alarms 1', 'DELETE roles 1']);
    expectFinishedBeforeStart(run, 'alarms', 'roles');
    expect(listAttempts(await moveAccounts(org, 'Prod', 1))).toEqual(['CREATE alarms 1', 'CREATE roles 1']);
    expect(listAttempts(await moveAccounts(org, 'Dev', 1, 2))).toEqual([]);
  });

  test('nothing is deleted or updated when an OU name comes to mean another OU', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createRolesStack(1, { permissionModel }));
    org.renameOrganizationalUnit('Prod', 'Production');
    org.addOrganizationalUnit('Prod');
    const runs = [await deployAndExpectSuccess(org, createRolesStack(2, { permissionModel })), await org.advance(QUARTER_HOUR)];
    expect(runs.flatMap(listAttempts)).toEqual([]);
    expect(listLogEvents(runs[0], 'deletion-pending')).toMatchObject([{ stackSet: 'roles', instances: 2 }]);

    // The stack set has only pending instances, none of which may receive the new template.
    expect(listAttempts(await moveAccounts(org, 'Prod', 3))).toEqual(['CREATE roles 3', 'UPDATE roles 3']);
    expect(listTemplateVersions(org, 'roles').sort()).toEqual([1, 1, 2]);
    await deployAndExpectSuccess(org, createRolesStack(2, { permissionModel, ...targetOus('Prod', 'Production') }));
    expect(listTemplateVersions(org, 'roles')).toEqual([2, 2, 2]);
  });

  test('an account whose new stack conflicts with a pending one is held back alone, until the deletion is approved', async () => {
    const org = createDeterministicOrganization({ Prod: 1, Dev: 2 });
    const createRoleStack = (version) => {
      const role = { template: createTemplate({ role: 'Operator', version }), capabilities: [Capability.NAMED_IAM] };
      return createStack([
        { name: 'prod-role', ...role }, { name: 'prod-alarms', runOrder: 2 }, { name: 'dev-role', ...role, ...targetOus('Dev') },
      ], { permissionModel });
    };
    await deployAndExpectSuccess(org, createRoleStack(1));
    org.addAccount({ id: getAccountId(9), name: 'Joined', organizationalUnit: 'Prod' });
    const [{ failure }] = listLogEvents(await moveAccounts(org, 'Prod', 2), 'job-failed');
    expect(failure).toMatch(/\[PendingDeletionConflict\].*`ordered-stacksets approve Baseline --deletions`/);
    expect(listInstanceAccounts(org, 'prod-alarms')).toEqual(getAccountIds(1, 9));

    const run = await deployAndExpectSuccess(org, createRoleStack(2));
    expect(getWaveAttributes(org, run, 2).HeldBackAccounts).toBe(getAccountId(2));
    expect(listLogEvents(run, 'notice')).toMatchObject([{ message: expect.stringMatching(/Account2.*approve Baseline --deletions/) }]);

    expect(listAttempts(await approveDeletions(org))).toEqual(['CREATE prod-alarms 2', 'CREATE prod-role 2', 'DELETE dev-role 2']);
    expect(listTemplateVersions(org, 'prod-role')).toEqual([2, 2, 2]);
  });
});

test('a deployment deletes what its configuration drops, and keeps what the organization dropped at the same time', async () => {
  const org = createDeterministicOrganization({ Prod: 2, Dev: 1, Other: 1 });
  const accountChanges = AccountChanges.ignore();
  await deployAndExpectSuccess(org, createRolesStack(1, { accountChanges, ...targetOus('Prod', 'Dev') }));
  org.moveAccount(getAccountId(1), 'Other');
  expect(listAttempts(await deployAndExpectSuccess(org, createRolesStack(1, { accountChanges })))).toEqual(['DELETE roles 3']);
  expect(listAttempts(await approveDeletions(org))).toEqual(['DELETE roles 1']);
});

test('a rollback neither updates nor deletes a pending instance', async () => {
  const org = createDeterministicOrganization(undefined, { unknowns: { noChangeUpdateTouchesStacks: true } });
  await deployAndExpectSuccess(org, createRolesStack());
  await moveAccounts(org, 'Dev', 1);
  const run = await deployAndExpectRollback(org, createStack([{ name: 'roles', template: createTemplate({ version: 2 }) }, createFailingStackSet(2)]));
  expect(listAttempts(run).filter((attempt) => attempt.includes('roles'))).toEqual(['UPDATE roles 2', 'UPDATE roles 2']);
  expect(listAttempts(await approveDeletions(org))).toEqual(['DELETE roles 1']);
});

test('an account that returns between the approval and the deletion keeps its stack', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createRolesStack());
  await moveAccounts(org, 'Dev', 1);
  org.at(0, () => org.approve('Baseline', { deletions: true }));
  expect(listAttempts(await moveAccounts(org, 'Prod', 1))).toEqual([]);
  expect(listAttempts(await moveAccounts(org, 'Dev', 1))).toEqual([]);
});

test('pending instances are deleted with their stack set', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createRolesStack());
  await moveAccounts(org, 'Dev', 1);
  expect(listAttempts(await deployAndExpectSuccess(org, createStack([])))).toEqual(['DELETE roles 1', 'DELETE roles 2']);
});

describe('deleteAfter', () => {
  const accountChanges = AccountChanges.follow({ deleteAfter: Duration.hours(1) });

  test('deletes a pending stack when it expires, also across a deployment', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createRolesStack(1, { accountChanges }));
    const movedAt = org.now;
    await moveAccounts(org, 'Dev', 1);
    await deployAndExpectSuccess(org, createRolesStack(2, { accountChanges }));
    const { attempts } = await org.advance(HOUR);
    expect(listAttempts({ attempts })).toEqual(['DELETE roles 1']);
    expect(attempts[0].start - movedAt).toBeGreaterThan(HOUR);
    expect(attempts[0].start - movedAt).toBeLessThan(HOUR + 600);
  });

  test('starts again when an account returns and leaves again', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createRolesStack(1, { accountChanges }));
    const runs = [await moveAccounts(org, 'Dev', 1), await moveAccounts(org, 'Prod', 1), await moveAccounts(org, 'Dev', 1), await org.advance(HOUR / 2)];
    expect(runs.flatMap(listAttempts)).toEqual([]);
  });

  test('deletes no stack of an account that has a protected one', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createStack([{ name: 'roles' }, { name: 'audit', runOrder: 2, terminationProtection: true }], { accountChanges }));
    await moveAccounts(org, 'Dev', 1);
    expect(listAttempts(await org.advance(2 * HOUR))).toEqual([]);
    expect(listAttempts(await approveDeletions(org))).toEqual(['DELETE audit 1', 'DELETE roles 1']);
  });

  test('deletes nothing of a gradual move that exceeds maxDeletedStacks', async () => {
    const org = createDeterministicOrganization({ Prod: 4, Dev: 1 });
    await deployAndExpectSuccess(org, createRolesStack(1, { accountChanges, maxDeletedStacks: 2 }));
    const runs = [await moveAccounts(org, 'Dev', 1), await moveAccounts(org, 'Dev', 2), await moveAccounts(org, 'Dev', 3), await org.advance(2 * HOUR)];
    expect(runs.flatMap(listAttempts)).toEqual([]);
    expect(listAttempts(await approveDeletions(org))).toEqual(['DELETE roles 1', 'DELETE roles 2', 'DELETE roles 3']);
  });

  test('counts the deletions of the last 24 hours', async () => {
    const org = createDeterministicOrganization({ Prod: 4, Dev: 1 });
    const immediately = AccountChanges.follow({ deleteAfter: Duration.seconds(0) });
    await deployAndExpectSuccess(org, createRolesStack(1, { accountChanges: immediately, maxDeletedStacks: 2 }));
    expect(listAttempts(await moveAccounts(org, 'Dev', 1, 2))).toEqual(['DELETE roles 1', 'DELETE roles 2']);
    expect(listAttempts(await moveAccounts(org, 'Dev', 3))).toEqual([]);
    expect(listAttempts(await org.advance(24 * HOUR))).toEqual([]);
    expect(listAttempts(await moveAccounts(org, 'Dev', 4))).toEqual(['DELETE roles 4']);
  });
});
