import { RemovalPolicy } from 'aws-cdk-lib';
import {
  createDeterministicOrganization, createFailingStackSet, createRolesStack, deployAndExpectConfirmationRequest, deployAndExpectRollback,
  getAccountIds, PERMISSION_MODELS, REGIONS, targetOus,
} from '../support/deployments';
import { createEmptyStack, createStack, deployAndExpectSuccess, getAccountId, listAttempts, listInstanceAccounts } from '../support/fixtures';

describe.each(PERMISSION_MODELS)('%s', (_, permissionModel) => {
  test('a token confirms its change again after a rollback, whichever accounts join, and confirms no later change', async () => {
    const org = createDeterministicOrganization({ Prod: 1, Dev: 2 });
    const createLimitedStack = (ouPaths, confirmationToken?, otherSets: any[] = []) => createStack(
      [{ name: 'roles' }, ...otherSets], { permissionModel, maxDeletedStacks: 1, confirmationToken, ...targetOus(...ouPaths) },
    );
    await deployAndExpectSuccess(org, createLimitedStack(['Prod', 'Dev']));
    const token = await deployAndExpectConfirmationRequest(org, createLimitedStack(['Prod']));
    expect(await deployAndExpectConfirmationRequest(org, createLimitedStack(['Prod'], '0123456789'))).toBe(token);
    expect((await deployAndExpectRollback(org, createLimitedStack(['Prod'], token, [createFailingStackSet(2)]))).reason).toContain('[WaveFailed]');

    org.addAccount({ id: getAccountId(9), name: 'Joined', organizationalUnit: 'Dev' });
    await org.advance(900);
    const run = await deployAndExpectSuccess(org, createLimitedStack(['Prod'], token));
    expect(listAttempts(run)).toEqual(['DELETE roles 2', 'DELETE roles 3', 'DELETE roles 9']);

    await deployAndExpectSuccess(org, createLimitedStack(['Prod', 'Dev'], token));
    expect(await deployAndExpectConfirmationRequest(org, createLimitedStack(['Prod'], token))).not.toBe(token);
  });
});

test('by default, 50 stacks are deleted without a confirmation, and 51 are not', async () => {
  const org = createDeterministicOrganization({ Prod: 50, Dev: 1 });
  await deployAndExpectSuccess(org, createRolesStack(1, { regions: REGIONS, ...targetOus('Prod', 'Dev') }));
  const { reason } = await deployAndExpectRollback(org, createRolesStack(1, { regions: [REGIONS[0]], ...targetOus('Prod', 'Dev') }));
  expect(reason).toMatch(
    /delete 51 stacks, and maxDeletedStacks is 50\. The stack set roles would lose 51 stacks in eu-west-1: .*Account1.* and 48 more/,
  );
  const restrictions = [{ regions: [REGIONS[1]], ...targetOus('Dev') }];
  const run = await deployAndExpectSuccess(org, createStack([{ name: 'roles', restrictions }], { regions: REGIONS, ...targetOus('Prod', 'Dev') }));
  expect(listAttempts(run)).toHaveLength(50);
});

test('a token does not confirm a larger deletion than the one it was issued for', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createStack([{ name: 'roles' }, { name: 'alarms' }], { maxDeletedStacks: 1 }));
  const confirmationToken = await deployAndExpectConfirmationRequest(org, createStack([{ name: 'roles' }], { maxDeletedStacks: 1 }));
  await deployAndExpectConfirmationRequest(org, createStack([], { maxDeletedStacks: 1, confirmationToken }));
});

test('deletions accumulate over deployments that fail with rollback disabled', async () => {
  const org = createDeterministicOrganization({ Prod: 3 });
  const createLimitedStack = (accounts, otherSets: any[] = []) => createStack([{ name: 'roles' }, ...otherSets], { maxDeletedStacks: 1, targets: { accounts } });
  await deployAndExpectSuccess(org, createLimitedStack(getAccountIds(1, 2, 3)));
  expect((await org.deploy(createLimitedStack(getAccountIds(1, 2), [createFailingStackSet(2)]), { rollback: false })).status).toBe('UPDATE_FAILED');
  expect((await org.deploy(createLimitedStack(getAccountIds(1)), { rollback: false })).reason).toContain('would delete 2 stacks');
  expect(listInstanceAccounts(org, 'roles')).toEqual(getAccountIds(1, 2, 3));
});

test('a confirmed deletion that fails is retried by the next deployment without a new token', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createRolesStack(1, { maxDeletedStacks: 0, ...targetOus('Prod', 'Dev') }));
  const confirmationToken = await deployAndExpectConfirmationRequest(org, createRolesStack(1, { maxDeletedStacks: 0 }));
  org.failing = { action: 'DELETE' };
  await org.deploy(createRolesStack(1, { maxDeletedStacks: 0, confirmationToken }));
  org.failing = undefined;
  await deployAndExpectSuccess(org, createRolesStack(2, { maxDeletedStacks: 0 }));
  expect(listInstanceAccounts(org, 'roles')).toEqual(getAccountIds(1, 2));
});

test('renaming the construct does not avoid the limit', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createRolesStack(1, { maxDeletedStacks: 1 }));
  await deployAndExpectConfirmationRequest(org, createStack([{ name: 'roles' }], { maxDeletedStacks: 1, ...targetOus('Dev') }, createEmptyStack(), 'Renamed'));
});

test('retained stacks do not count, and RETAIN in the deployment that drops a stack set retains it', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createStack([{ name: 'roles' }, { name: 'alarms' }], { maxDeletedStacks: 0 }));
  const run = await deployAndExpectSuccess(org, createStack([{ name: 'roles' }], { maxDeletedStacks: 0, removalPolicy: RemovalPolicy.RETAIN }));
  expect([listAttempts(run), listInstanceAccounts(org, 'alarms')]).toEqual([[], getAccountIds(1, 2)]);
});

test('a stack set with its own DESTROY policy is deleted under a construct that has always retained', async () => {
  const org = createDeterministicOrganization();
  const props = { removalPolicy: RemovalPolicy.RETAIN };
  await deployAndExpectSuccess(org, createStack([{ name: 'roles', removalPolicy: RemovalPolicy.DESTROY }], props));
  await deployAndExpectSuccess(org, createStack([], props));
  expect(org.stackSetNames()).toEqual([]);
});
