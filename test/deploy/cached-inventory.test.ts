import { createDeterministicOrganization, createRolesStack, expectNoWrites, HOUR } from '../support/deployments';
import { deployAndExpectSuccess, getAccountId, listAttempts, listCalls } from '../support/fixtures';

const regions = ['us-east-1', 'us-west-2', 'eu-west-1'];

/** Deploys 210 instances, which is above the size that is always listed. */
async function deployLargeStackSet(unknowns = {}) {
  const org = createDeterministicOrganization({ Prod: 70 }, { unknowns });
  await deployAndExpectSuccess(org, createRolesStack(1, { regions }));
  await org.advance(HOUR);
  const redeploy = (revision, version = 1) => deployAndExpectSuccess(org, createRolesStack(version, { regions, revision }));
  const deleteInstance = () => org.deleteStackInstance('roles', getAccountId(3), regions[0]);
  return { org, redeploy, deleteInstance };
}

test('a deployment without changes lists neither the instances nor the accounts of each OU', async () => {
  const { redeploy } = await deployLargeStackSet();
  const run = await redeploy('again');
  expectNoWrites(run);
  expect(['ListStackInstances', 'ListAccountsForParent', 'ListParents'].flatMap((operation) => listCalls(run, operation))).toEqual([]);
});

test('an instance that was deleted out of band is created again', async () => {
  const { redeploy, deleteInstance } = await deployLargeStackSet({ instanceListLags: true, operationListsLag: true });
  deleteInstance();
  expect(listAttempts(await redeploy('again'))).toEqual(['CREATE roles 3']);
});

test('a listing directly after an external operation is repeated by one later deployment', async () => {
  const { org, redeploy, deleteInstance } = await deployLargeStackSet();
  deleteInstance();
  await redeploy('first');
  await org.advance(HOUR);
  expect(listCalls(await redeploy('second'), 'ListStackInstances')).toHaveLength(3);
  expect(listCalls(await redeploy('third'), 'ListStackInstances')).toEqual([]);
});

test('an external operation that the first operation list omits is noticed after the update', async () => {
  const { org, redeploy, deleteInstance } = await deployLargeStackSet();
  org.faults = {
    refuseCall: ({ operation }) => {
      if (operation !== 'UpdateStackSet') return undefined;
      org.faults = {};
      deleteInstance();
      return undefined;
    },
  };
  expect(listAttempts(await redeploy('again', 2))).toContain('CREATE roles 3');
  expect(org.instances().filter(({ status }) => status === 'CURRENT')).toHaveLength(210);
});
