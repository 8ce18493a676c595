import { createDeterministicOrganization, createRolesStack, listAcceptedCalls } from '../support/deployments';
import { deployAndExpectSuccess, destroyAndExpectSuccess, listAttempts } from '../support/fixtures';

test.each([
  ['every request arrives twice', { duplicateRequests: 1 }],
  ['later requests reuse a RequestId', { reusedRequestIds: 1 }],
])('no operation is repeated or skipped when %s', async (_, faults) => {
  async function recordLifecycle(options) {
    const org = createDeterministicOrganization(undefined, options);
    const runs: any[] = [];
    for (const version of [1, 2, 1]) runs.push(await deployAndExpectSuccess(org, createRolesStack(version)));
    runs.push(await org.advance(900), await destroyAndExpectSuccess(org));
    return {
      attempts: runs.map(listAttempts),
      executions: runs.flatMap((run) => run.executions).length,
      operations: ['CreateStackInstances', 'UpdateStackSet', 'DeleteStackInstances'].map(
        (name) => runs.flatMap((run) => listAcceptedCalls(run, name)).length,
      ),
    };
  }
  expect(await recordLifecycle({ faults })).toEqual(await recordLifecycle({}));
});

test.each([
  ['server errors', { serverErrors: 0.15 }],
  ['lost replies', { lostReplies: 0.15 }],
  ['empty pages', { emptyPages: 0.5 }],
  ['stale pages', { stalePages: 0.5 }],
  ['Lambda crashes', { crashes: 0.03 }],
  ['failed responses', { failedResponses: 0.5 }],
])('create, update and destroy each touch every instance once despite %s', async (_, faults) => {
  const org = createDeterministicOrganization(undefined, { faults });
  expect(listAttempts(await deployAndExpectSuccess(org, createRolesStack(1)))).toEqual(['CREATE roles 1', 'CREATE roles 2']);
  expect(listAttempts(await deployAndExpectSuccess(org, createRolesStack(2)))).toEqual(['UPDATE roles 1', 'UPDATE roles 2']);
  expect(listAttempts(await destroyAndExpectSuccess(org))).toEqual(['DELETE roles 1', 'DELETE roles 2']);
});
