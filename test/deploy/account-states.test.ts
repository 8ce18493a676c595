import { createDeterministicOrganization, createRolesStack, getAccountIds } from '../support/deployments';
import { deployAndExpectSuccess, destroyAndExpectSuccess, getAccountId, listAttempts, listInstanceAccounts } from '../support/fixtures';

test('an account that is pending activation is skipped, and is deployed once it is active', async () => {
  const org = createDeterministicOrganization();
  org.setAccountState(getAccountId(2), 'PENDING_ACTIVATION');
  expect(listAttempts(await deployAndExpectSuccess(org, createRolesStack()))).toEqual(['CREATE roles 1']);
  org.setAccountState(getAccountId(2), 'ACTIVE');
  await deployAndExpectSuccess(org, createRolesStack(1, { revision: 'again' }));
  expect(listInstanceAccounts(org, 'roles')).toEqual(getAccountIds(1, 2));
});

test('an account that is pending closure blocks neither an update nor a destroy', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createRolesStack(1));
  org.setAccountState(getAccountId(2), 'PENDING_CLOSURE');
  expect(listAttempts(await deployAndExpectSuccess(org, createRolesStack(2)))).toEqual(['UPDATE roles 1']);
  await destroyAndExpectSuccess(org);
});

test('a destroy detaches an instance that became INOPERABLE because its account closed during the delete', async () => {
  const refuseCall = ({ operation }) => {
    if (operation === 'DeleteStackInstances') org.closeAccount(getAccountId(2));
    return undefined;
  };
  const org = createDeterministicOrganization(undefined, { unknowns: { closedAccountDeleteInoperable: true }, faults: { refuseCall } });
  await deployAndExpectSuccess(org, createRolesStack());
  const run = await destroyAndExpectSuccess(org);
  expect(run.logs.map(({ message }) => message)).toContainEqual(expect.stringMatching(/"operation-ended".*"failed":1/));
  expect(org.stacks().map(({ account }) => account)).toEqual(getAccountIds(2));
});
