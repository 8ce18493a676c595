import { createDeterministicOrganization, createFailingStackSet, deployAndExpectRollback } from '../support/deployments';
import { createStack, deployAndExpectSuccess, listCalls } from '../support/fixtures';

test('IAM grants remain until the cleanup has deleted a dropped stack set, and until a rollback has deleted an added one', async () => {
  const roles = { name: 'roles' };
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createStack([roles, { name: 'dropped' }]));
  const runs = [
    await deployAndExpectSuccess(org, createStack([roles])),
    await deployAndExpectRollback(org, createStack([roles, { name: 'added' }, createFailingStackSet(2)])),
  ];
  expect(runs.map((run) => listCalls(run, 'DeleteStackSet').length)).toEqual([1, 2]);
  expect(runs.flatMap((run) => run.allCalls).filter(({ error }) => error?.includes('AccessDenied'))).toEqual([]);
  expect(org.stackSetNames()).toEqual(['roles']);
});
