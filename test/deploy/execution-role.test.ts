import { Canary, Capability, PermissionModel, StackSetTemplate } from '../../lib';
import {
  createDeterministicOrganization, createFailingStackSet, createNativeStack, deployAndExpectRollback, expectNoWrites, getPeakConcurrency,
} from '../support/deployments';
import {
  createRoleTemplateText, createStack, createTemplate, createTemplateText, deployAndExpectSuccess, destroyAndExpectSuccess, getAccountId,
  listAttempts, listCalls, listTemplateVersions,
} from '../support/fixtures';

const ROLE_NAME = 'stacksets-exec-custom-serverless';

/** `roleVersion` 0 selects the default role. With a custom role, the template has a transform, which only that role can run. */
function createServerlessSet(version: number, roleVersion: number, roleName = ROLE_NAME) {
  if (roleVersion === 0) return { name: 'serverless', template: createTemplate({ version }) };
  const template = StackSetTemplate.fromString(createRoleTemplateText(roleName, { Description: `Version ${roleVersion}` }));
  return {
    name: 'serverless',
    template: StackSetTemplate.fromString(JSON.stringify({ ...JSON.parse(createTemplateText({ version })), Transform: 'AWS::Serverless-2016-10-31' })),
    capabilities: [Capability.NAMED_IAM, Capability.AUTO_EXPAND],
    permissionModel: PermissionModel.serviceManaged({ executionRole: { roleName, template } }),
  };
}

const createServerlessStack = (version, roleVersion, props = {}) => createStack([createServerlessSet(version, roleVersion)], props);

/** Returns the purpose of each UpdateStackSet call of `run`. */
function listUpdates(run): string[] {
  return listCalls(run, 'UpdateStackSet').map(({ input }) => {
    if (input.UsePreviousTemplate) return input.UseAdminExecutionRole ? 'remove role' : 'set role';
    return input.DeploymentTargets ? 'canary' : 'all';
  });
}

test('lets a service-managed stack set use a transform, and counts as unchanged next time', async () => {
  const org = createDeterministicOrganization();
  expect(listAttempts(await deployAndExpectSuccess(org, createServerlessStack(1, 1)))).toEqual(['CREATE serverless 1', 'CREATE serverless 2']);
  expectNoWrites(await deployAndExpectSuccess(org, createServerlessStack(1, 1, { revision: 'again' })));
  await destroyAndExpectSuccess(org);
});

test.each([
  ['an unchanged role is not sent', 1, 1, ['canary', 'all']],
  ['a new role is sent first', 0, 1, ['set role', 'canary', 'all']],
  ['a changed role is sent first', 1, 2, ['set role', 'canary', 'all']],
  ['a role is removed last', 1, 0, ['canary', 'all', 'remove role']],
])('a new template goes through the canary, and %s', async (_title, oldRoleVersion, newRoleVersion, expectedUpdates) => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createServerlessStack(1, oldRoleVersion));
  const run = await deployAndExpectSuccess(org, createServerlessStack(2, newRoleVersion));
  expect([listUpdates(run), listTemplateVersions(org, 'serverless')]).toEqual([expectedUpdates, [2, 2]]);
  expectNoWrites(await deployAndExpectSuccess(org, createServerlessStack(2, newRoleVersion, { revision: 'again' })));
});

test.each([
  ['a new role', 0, 1, ['all', 'remove role']],
  ['a changed role', 1, 2, ['all', 'set role']],
  ['a removed role', 1, 0, ['set role', 'all']],
])('a rollback reverts %s', async (_title, oldRoleVersion, newRoleVersion, expectedUpdates) => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createServerlessStack(1, oldRoleVersion));
  const run = await deployAndExpectRollback(org, createStack([createServerlessSet(2, newRoleVersion), createFailingStackSet(2)]));
  expect([listUpdates(run).slice(3), listTemplateVersions(org, 'serverless')]).toEqual([expectedUpdates, [1, 1]]);
  expectNoWrites(await deployAndExpectSuccess(org, createServerlessStack(1, oldRoleVersion, { revision: 'again' })));
});

test('an adopted stack set receives its role', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createNativeStack(org, 'serverless'));
  const run = await deployAndExpectSuccess(org, createServerlessStack(1, 1, { adopt: true }));
  expect([listUpdates(run)[0], listTemplateVersions(org, 'serverless')]).toEqual(['set role', [1, 1]]);
});

test('a role change deploys a definition whose canary failed to one instance at a time', async () => {
  const org = createDeterministicOrganization({ Prod: 3 });
  await deployAndExpectSuccess(org, createServerlessStack(1, 1));
  org.failing = { action: 'UPDATE' };
  await org.deploy(createServerlessStack(2, 1), { rollback: false });
  const run = await org.deploy(createServerlessStack(2, 2), { rollback: false });
  expect([run.status, new Set(listAttempts(run))]).toEqual(['UPDATE_FAILED', new Set(['UPDATE serverless 1'])]);

  org.failing = undefined;
  expect(getPeakConcurrency((await deployAndExpectSuccess(org, createServerlessStack(2, 3), { rollback: false })).attempts)).toBe(1);
  expect(listTemplateVersions(org, 'serverless')).toEqual([2, 2, 2]);
});

test('a role change is refused if it would update an account that is held back', async () => {
  const org = createDeterministicOrganization();
  const createTwoWaves = (version, roleVersion) => createStack(
    [{ name: 'first', template: createTemplate({ version }) }, { ...createServerlessSet(version, roleVersion), runOrder: 2 }],
    { allowedFailures: 1, canary: Canary.none() },
  );
  await deployAndExpectSuccess(org, createTwoWaves(1, 1));
  org.failing = { stackSet: 'first', account: getAccountId(2) };
  await deployAndExpectSuccess(org, createTwoWaves(2, 1));
  expect((await deployAndExpectRollback(org, createTwoWaves(2, 2))).reason).toMatch(/\[ExecutionRoleUpdateBlocked\].*Account2/);
  expect(listTemplateVersions(org, 'serverless').sort()).toEqual([1, 2]);
});

test('a role that cannot be created in an account fails the wave with the reason', async () => {
  const org = createDeterministicOrganization(undefined, {
    roleProvisioningFailure: (account) => (account === getAccountId(2) ? 'Role quota reached' : undefined),
  });
  expect((await org.deploy(createServerlessStack(1, 1), { rollback: false })).reason).toMatch(/Account2.*Role quota reached/);
});

test('a role that a deleted stack set left behind fails the wave with the fix, which works', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createServerlessStack(1, 1));
  await destroyAndExpectSuccess(org);
  expect((await org.deploy(createServerlessStack(1, 1), { rollback: false })).reason).toMatch(/\[ExecutionRoleNameConflict\].*roleName/);
  await deployAndExpectSuccess(org, createStack([createServerlessSet(1, 1, `${ROLE_NAME}-2`)]), { rollback: false });
  expect(listTemplateVersions(org, 'serverless')).toEqual([1, 1]);
});
