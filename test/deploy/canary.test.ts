import { Duration } from 'aws-cdk-lib';
import { Canary } from '../../lib';
import {
  createDeterministicOrganization, createRolesStack, deployAndExpectRollback, filterAttempts, getAccountIds, getFirstStartTime, getPeakConcurrency,
  targetOus, withInstanceDuration,
} from '../support/deployments';
import { createStack, deployAndExpectSuccess, getAccountId, listAttempts, listTemplateVersions } from '../support/fixtures';

test('a failure in the canary targets leaves the other instances unchanged, and the rollback does not bake', async () => {
  const org = createDeterministicOrganization({ Prod: 2, Dev: 2 }, withInstanceDuration(15));
  const props = { canary: Canary.targets({ organizationalUnits: ['Dev'] }, { bakeTime: Duration.minutes(10) }), ...targetOus('Prod', 'Dev') };
  await deployAndExpectSuccess(org, createRolesStack(1, props));
  org.failing = { account: getAccountId(4), action: 'UPDATE', number: 1 };
  const run = await deployAndExpectRollback(org, createRolesStack(2, props));
  expect(run.attempts.filter(({ account }) => getAccountIds(1, 2).includes(account))).toEqual([]);
  expect(run.seconds).toBeLessThan(600);
});

test('a definition that already runs somewhere needs no canary', async () => {
  const org = createDeterministicOrganization({ Prod: 1, Dev: 4 }, withInstanceDuration(15));
  await deployAndExpectSuccess(org, createRolesStack(1));
  expect(getPeakConcurrency((await deployAndExpectSuccess(org, createRolesStack(1, targetOus('Prod', 'Dev')))).attempts)).toBe(4);
});

describe('with rollback disabled, a second deployment', () => {
  const props = { canary: Canary.targets({ organizationalUnits: ['Dev'] }, { bakeTime: Duration.minutes(5) }), ...targetOus('Prod', 'Dev') };

  test('does not skip a canary that only partly succeeded', async () => {
    const org = createDeterministicOrganization({ Prod: 2, Dev: 2 });
    await deployAndExpectSuccess(org, createRolesStack(1, props));
    org.failing = { account: getAccountId(4) };
    await org.deploy(createRolesStack(2, props), { rollback: false });
    expect(listAttempts(await org.deploy(createRolesStack(2, props), { rollback: false }))).toEqual(['UPDATE roles 4']);
  });

  test('bakes again only if the bake was interrupted', async () => {
    const org = createDeterministicOrganization({ Prod: 2, Dev: 1 });
    const buildStack = () => createStack([{ name: 'baking' }, { name: 'sibling', canary: Canary.none() }], props);
    org.failing = { stackSet: 'sibling' };
    expect((await org.deploy(buildStack(), { rollback: false })).seconds).toBeLessThan(300);
    org.failing = { stackSet: 'baking', account: getAccountId(2) };
    const second = await org.deploy(buildStack(), { rollback: false });
    expect(getFirstStartTime(filterAttempts(second, { stackSet: 'baking' })) - second.start).toBeGreaterThan(300);
    org.failing = undefined;
    expect((await deployAndExpectSuccess(org, buildStack(), { rollback: false })).seconds).toBeLessThan(300);
  });

  test('accepts a changed template and a new first account after its canary failed to create', async () => {
    const org = createDeterministicOrganization();
    org.failing = { action: 'CREATE' };
    await org.deploy(createRolesStack(1, targetOus('Dev')), { rollback: false });
    org.failing = undefined;
    await deployAndExpectSuccess(org, createRolesStack(2, targetOus('Prod', 'Dev')), { rollback: false });
    expect(listTemplateVersions(org, 'roles')).toEqual([2, 2, 2]);
  });
});

test('an update that AWS applies beyond its account filter is stopped before it reaches a second account', async () => {
  const org = createDeterministicOrganization({ Prod: 5 }, { instanceSeconds: () => 20, unknowns: { updateStackSetHonorsAccountFilter: false } });
  await deployAndExpectSuccess(org, createRolesStack(1));
  const run = await org.deploy(createRolesStack(2), { rollback: false });
  expect(run.reason).toMatch(/\[AccountFilterIgnored\].*5 instances.*targets 1/);
  expect(run.attempts).toHaveLength(1);
});
