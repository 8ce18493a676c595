import { createDeterministicOrganization, createNativeStack, deployAndExpectRollback, createFailingStackSet, getParameterValues } from '../support/deployments';
import { createStack, deployAndExpectSuccess, destroyAndExpectSuccess, listCalls, listStackIds, listTemplateVersions } from '../support/fixtures';
import { createStackWithVariedNames, getVariedName } from '../support/varied-names';

test('the adoption of a stack set among 500 adopted names in eight constructs is deployed and reverted within the quotas of IAM', async () => {
  const org = createDeterministicOrganization({ Prod: 1 });
  const name = getVariedName(0);
  await deployAndExpectSuccess(org, createNativeStack(org, name, {
    stackInstancesGroup: [{
      regions: ['us-east-1'],
      deploymentTargets: { organizationalUnitIds: [org.organizationalUnitId('Prod')] },
      parameterOverrides: [{ parameterKey: 'Size', parameterValue: 'large' }],
    }],
  }));
  await org.destroy('Native');
  const stackIds = listStackIds(org);

  // The first construct fails in wave 2, so that only its wave 1 is deployed, with the policies for all 500 names.
  const stack = createStack([{ name, adopt: true }, createFailingStackSet(2)]);
  createStackWithVariedNames({ stackSetCount: 500, constructCount: 7, adoptedCount: 500, firstIndex: 2 }, stack);
  for (let index = 0; index < 7; index++) stack.node.findChild(`Sets${index}`).node.addDependency(stack.node.findChild('Sets'));
  const run = await deployAndExpectRollback(org, stack);

  expect(run.reason).toContain('/missing');
  expect(listCalls(run, 'UpdateStackSet').length).toBeGreaterThanOrEqual(2);
  expect(run.allCalls.filter(({ error }) => error?.includes('AccessDenied'))).toEqual([]);
  expect([listStackIds(org), listTemplateVersions(org, name), getParameterValues(org, name, 'Size')]).toEqual([stackIds, [0], { 1: 'large' }]);
});

test('32 stack sets in eight constructs are created, lose adopt: true and are destroyed', async () => {
  const org = createDeterministicOrganization({ Prod: 1 });
  for (const adoptedCount of [32, 0]) {
    await deployAndExpectSuccess(org, createStackWithVariedNames({ stackSetCount: 32, constructCount: 8, adoptedCount }));
  }
  expect(org.stacks()).toHaveLength(32);
  await destroyAndExpectSuccess(org);
});

test('a stack set that someone deletes just before a write, which IAM then denies, is created again', async () => {
  const org = createDeterministicOrganization({ Prod: 1 });
  let isDeleted = false;
  org.faults = {
    refuseCall({ operation }) {
      if (isDeleted || operation !== 'CreateStackInstances') return undefined;
      org.deleteStackSet('roles');
      isDeleted = true;
      return 'AccessDenied';
    },
  };
  expect(listCalls(await deployAndExpectSuccess(org, createStack([{ name: 'roles' }])), 'CreateStackSet')).toHaveLength(2);
  expect(listTemplateVersions(org, 'roles')).toEqual([1]);
});
