import { CfnResource, RemovalPolicy } from 'aws-cdk-lib';
import { PermissionModel } from '../../lib';
import {
  createDeterministicOrganization, createFailingStackSet, createNativeStack, deployAndExpectConfirmationRequest,
  deployAndExpectRollback, expectNoWrites, getAccountIds,
  getParameterValues, PERMISSION_MODELS, targetOus,
} from '../support/deployments';
import {
  createEmptyStack, createStack, createTemplate, deployAndExpectSuccess, destroyAndExpectSuccess, listAttempts, listInstanceAccounts, listStackIds,
  listTemplateVersions,
} from '../support/fixtures';

const roles = { name: 'roles' };

describe('a renamed construct', () => {
  const createRenamedStack = (...sets) => createStack([roles, ...sets], {}, createEmptyStack(), 'Renamed');

  test('keeps its stacks, and still removes them in the end', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createStack([roles]));
    expect(listAttempts(await deployAndExpectSuccess(org, createRenamedStack()))).toEqual([]);
    expect(listInstanceAccounts(org, 'roles')).toEqual(getAccountIds(1, 2));
    await destroyAndExpectSuccess(org);
  });

  test('loses nothing when the rename is rolled back', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createStack([roles]));
    const before = listStackIds(org);
    await deployAndExpectRollback(org, createRenamedStack(createFailingStackSet(2)));
    expect(listStackIds(org)).toEqual(before);
    await destroyAndExpectSuccess(org);
  });
});

describe('a construct that moves to another stack with adopt', () => {
  const createSuccessorStack = (...sets) => createStack([roles, ...sets], { adopt: true }, createEmptyStack('Successor'));

  test('survives the old stack\'s deletion', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createStack([roles]));
    const before = listStackIds(org);
    await deployAndExpectSuccess(org, createSuccessorStack());
    const run = await org.destroy('Baseline');
    expect(run.status).toBe('DELETE_COMPLETE');
    expectNoWrites(run);
    expect(listStackIds(org)).toEqual(before);
    await destroyAndExpectSuccess(org, 'Successor');
  });

  test('returns to the old stack when the move is rolled back', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createStack([roles]));
    const before = listStackIds(org);
    await deployAndExpectRollback(org, createSuccessorStack(createFailingStackSet(2)));
    expect(listStackIds(org)).toEqual(before);
    await deployAndExpectSuccess(org, createStack([{ ...roles, template: createTemplate({ version: 2 }) }]));
    expect(listTemplateVersions(org, 'roles')).toEqual([2, 2]);
    await destroyAndExpectSuccess(org);
  });

  test('is no longer changed by the old stack', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createStack([roles]));
    await deployAndExpectSuccess(org, createSuccessorStack());
    const run = await org.deploy(createStack([{ ...roles, template: createTemplate({ version: 2 }) }]));
    expect(run.reason).toContain('Successor');
    expect(run.status).toBe('UPDATE_ROLLBACK_COMPLETE');
    expectNoWrites(run);
  });
});

test.each([
  ['a native resource', (org) => createNativeStack(org, 'roles')],
  ['another stack\'s construct', () => createStack([roles], {}, createEmptyStack('Other'))],
])('the set of %s is untouched by a Create with the same name, and by the Delete after it', async (_, owner) => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, owner(org));
  const run = await deployAndExpectRollback(org, createStack([{ name: 'first' }, { ...roles, runOrder: 2 }]));
  expect(run.reason).toMatch(/roles already exists.*adopt: true/);
  expectNoWrites(run);
  expectNoWrites(await org.destroy('Baseline'));
  expect(listInstanceAccounts(org, 'roles')).toEqual(getAccountIds(1, 2));
});

describe.each(PERMISSION_MODELS)('adopting a %s native stack set', (model, permissionModel) => {
  const adopted = { ...roles, permissionModel, adopt: true, template: createTemplate({ parameters: { Size: { Default: 'medium' } } }) };
  async function createOrganizationWithNativeSet() {
    const org = createDeterministicOrganization();
    const selfManaged = model === 'self-managed';
    await deployAndExpectSuccess(org, createNativeStack(org, 'roles', {
      ...selfManaged && { permissionModel: 'SELF_MANAGED', autoDeployment: undefined },
      stackInstancesGroup: [{
        regions: ['us-east-1'],
        deploymentTargets: selfManaged ? { accounts: getAccountIds(1, 2) } : { organizationalUnitIds: [org.organizationalUnitId('Prod')] },
        parameterOverrides: [{ parameterKey: 'Size', parameterValue: 'large' }],
      }],
    }));
    await org.destroy('Native');
    return org;
  }

  test('updates its stacks in place, clears their overrides after a confirmation, and manages it from then on', async () => {
    const org = await createOrganizationWithNativeSet();
    const before = listStackIds(org);
    const confirmationToken = await deployAndExpectConfirmationRequest(org, createStack([adopted]));
    await deployAndExpectSuccess(org, createStack([adopted], { confirmationToken }));
    expect(listStackIds(org)).toEqual(before);
    expect(listTemplateVersions(org, 'roles')).toEqual([1, 1]);
    expect(getParameterValues(org, 'roles', 'Size')).toEqual({ 1: 'medium', 2: 'medium' });
    await destroyAndExpectSuccess(org);
  });

  test('a deployment that fails after its waves, with rollback disabled, does not let a destroy delete it', async () => {
    const org = await createOrganizationWithNativeSet();
    const before = listStackIds(org);
    const stack = createStack([adopted], { confirmationToken: await deployAndExpectConfirmationRequest(org, createStack([adopted])) });
    const properties = { StackSetName: 'roles', PermissionModel: 'SELF_MANAGED', TemplateBody: '{}' };
    new CfnResource(stack, 'Fails', { type: 'AWS::CloudFormation::StackSet', properties }).node.addDependency(stack.node.findChild('Sets'));
    expect((await org.deploy(stack, { rollback: false })).status).toBe('CREATE_FAILED');
    expect(listTemplateVersions(org, 'roles')).toEqual([1, 1]);

    expect((await org.destroy(stack)).status).toBe('DELETE_COMPLETE');
    expect([listStackIds(org), listTemplateVersions(org, 'roles')]).toEqual([before, [0, 0]]);
  });

  test('removes the instances that its new targets leave out only with a confirmation', async () => {
    const org = await createOrganizationWithNativeSet();
    const stackSets = [{ ...adopted, targets: { accounts: getAccountIds(2, 3) } }];
    const confirmationToken = await deployAndExpectConfirmationRequest(org, createStack(stackSets));
    await deployAndExpectSuccess(org, createStack(stackSets, { confirmationToken }));
    await org.advance(900);
    expect(listInstanceAccounts(org, 'roles')).toEqual(getAccountIds(2, 3));
  });

  test.each(['create', 'update'])('a failed %s restores the set and reverts the adoption', async (kind) => {
    const org = await createOrganizationWithNativeSet();
    const before = listStackIds(org);
    if (kind === 'update') await deployAndExpectSuccess(org, createStack([]));
    const stackSets = [{ ...adopted, targets: { accounts: getAccountIds(2, 3) } }, createFailingStackSet(2)];
    const confirmationToken = await deployAndExpectConfirmationRequest(org, createStack(stackSets));
    expect((await deployAndExpectRollback(org, createStack(stackSets, { confirmationToken }))).reason).toContain('[WaveFailed]');
    expect(listStackIds(org)).toEqual(before);
    expect(listTemplateVersions(org, 'roles')).toEqual([0, 0]);
    expect(getParameterValues(org, 'roles', 'Size')).toEqual({ 1: 'large', 2: 'large' });

    expectNoWrites(await org.destroy('Baseline'));
    expect((await deployAndExpectRollback(org, createStack([{ ...adopted, adopt: false }]))).reason).toContain('already exists');
  });
});

test('adopt creates a set that does not exist, and a rollback removes it', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectRollback(org, createStack([roles, createFailingStackSet(2)], { adopt: true }));
  expect(org.stackSetNames()).toEqual([]);
});

test('adopting a set of the other permission model is refused before anything changes', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createNativeStack(org, 'roles'));
  const run = await deployAndExpectRollback(org, createStack([roles], { adopt: true, permissionModel: PermissionModel.selfManaged() }));
  expect(run.reason).toContain('permission model');
  expectNoWrites(run);
});

test('an unmanaged set with the name of a manually deleted set is neither changed nor deleted', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createStack([roles]));
  org.deleteStackSet('roles');
  await deployAndExpectSuccess(org, createNativeStack(org, 'roles'));
  const run = await deployAndExpectRollback(org, createStack([roles], targetOus('Prod', 'Dev')));
  expect(run.reason).toContain('already exists');
  expectNoWrites(run);
  expectNoWrites(await org.destroy('Baseline'));
  expect(listTemplateVersions(org, 'roles')).toEqual([0, 0]);
});

test('a retained set can be adopted by a new stack', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createStack([roles], { removalPolicy: RemovalPolicy.RETAIN }));
  await org.destroy('Baseline');
  const before = listStackIds(org);
  await deployAndExpectSuccess(org, createStack([roles], { adopt: true }));
  expect(listStackIds(org)).toEqual(before);
  expect(listInstanceAccounts(org, 'roles')).toEqual(getAccountIds(1, 2));
});

test('a rollback reverts the adoption of a retained set that is added again', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createStack([{ name: 'roles', removalPolicy: RemovalPolicy.RETAIN }]));
  await deployAndExpectSuccess(org, createStack([]));
  const before = listStackIds(org);
  await deployAndExpectRollback(org, createStack([{ name: 'roles', template: createTemplate({ version: 2 }) }, createFailingStackSet(2)]));
  expect([listStackIds(org), listTemplateVersions(org, 'roles')]).toEqual([before, [1, 1]]);
});

test('names that differ only in case are different sets', async () => {
  const org = createDeterministicOrganization({ Prod: 1 });
  await deployAndExpectSuccess(org, createStack([{ name: 'CorpIT' }, { name: 'CorpIt' }]));
  expect(org.stackSetNames().sort()).toEqual(['CorpIT', 'CorpIt']);
  expect(listAttempts(await deployAndExpectSuccess(org, createStack([{ name: 'CorpIt' }])))).toEqual(['DELETE CorpIT 1']);
});

test('a set that was adopted from an OU loses no stack when an account moves within Root', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createNativeStack(org, 'roles'));
  await deployAndExpectSuccess(org, createStack([{ ...roles, adopt: true }], targetOus('Root')));
  const before = listStackIds(org);
  org.moveAccount(getAccountIds(1)[0], 'Dev');
  await org.advance(900);
  expect(listStackIds(org)).toEqual(before);
});

test('a stack that still has adopt does not reclaim a set that another stack has adopted', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createStack([roles], { adopt: true }));
  await deployAndExpectSuccess(org, createStack([roles], { adopt: true }, createEmptyStack('New')));
  const before = listStackIds(org);
  expect((await deployAndExpectRollback(org, createStack([roles], { adopt: true, revision: 'unrelated' }))).reason)
    .toContain('has moved to the stack');
  await deployAndExpectSuccess(org, createStack([], { adopt: true }));
  expect(listStackIds(org)).toEqual(before);
});
