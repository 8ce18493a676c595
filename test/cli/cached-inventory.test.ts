import { readStackStatus } from '../../cli/aws/stack';
import { createDeterministicOrganization, createRolesStack, HOUR } from '../support/deployments';
import { deployAndExpectSuccess, getAccountId } from '../support/fixtures';
import { createThrottledClients, listActions, previewAndExpectReadOnly } from './preview';

const regions = ['us-east-1', 'us-west-2', 'eu-west-1'];

test('plan and status list the instances of a large stack set only after an external operation', async () => {
  const org = createDeterministicOrganization({ Prod: 70 });
  await deployAndExpectSuccess(org, createRolesStack(1, { regions }));
  await org.advance(HOUR);
  const operations: string[] = [];
  const clients = await createThrottledClients(org, operations);
  expect((await readStackStatus(clients, 'Baseline')).waves).toMatchObject([{ total: 210, done: 210 }]);
  expect(listActions(await previewAndExpectReadOnly(org, createRolesStack(1, { regions, revision: 'again' }), {}, operations))).toEqual([]);
  expect(operations).not.toContain('ListStackInstancesCommand');

  org.deleteStackInstance('roles', getAccountId(3), regions[0]);
  expect((await readStackStatus(clients, 'Baseline')).waves).toMatchObject([{ total: 210, done: 209 }]);
  expect(listActions(await previewAndExpectReadOnly(org, createRolesStack(1, { regions, revision: 'again' })))).toEqual(['create roles 3']);
  await org.close();
});
