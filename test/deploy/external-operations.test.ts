import { Duration } from 'aws-cdk-lib';
import { createDeterministicOrganization, createRolesStack, filterAttempts, getAccountIds, getFirstStartTime, getParameterValues } from '../support/deployments';
import { createStack, createTemplate, deployAndExpectSuccess, destroyAndExpectSuccess, getAccountId, listCalls, listTemplateVersions } from '../support/fixtures';

describe('an external operation', () => {
  async function startExternalOperation(seconds) {
    let attemptSeconds = 2;
    const org = createDeterministicOrganization(undefined, {
      instanceSeconds: () => attemptSeconds, unknowns: { noChangeUpdateTouchesStacks: true },
    });
    await deployAndExpectSuccess(org, createRolesStack());
    attemptSeconds = seconds;
    const operationId = org.startForeignOperation('roles');
    await org.advance(seconds / 2);
    attemptSeconds = 2;
    const listStopCalls = (run) => listCalls(run, 'StopStackSetOperation').filter(({ input }) => input.OperationId === operationId);
    return { org, listStopCalls };
  }

  test('is waited for by an update', async () => {
    const { org, listStopCalls } = await startExternalOperation(300);
    const run = await deployAndExpectSuccess(org, createRolesStack(2));
    expect(run.seconds).toBeGreaterThan(150);
    expect(listTemplateVersions(org, 'roles')).toEqual([2, 2]);
    expect(listStopCalls(run)).toEqual([]);
  });

  test('is waited for by a destroy', async () => {
    const { org, listStopCalls } = await startExternalOperation(300);
    const run = await destroyAndExpectSuccess(org);
    expect(getFirstStartTime(filterAttempts(run, { action: 'DELETE', account: getAccountId(1) }))).toBeGreaterThan(run.start + 150);
    expect(listStopCalls(run)).toEqual([]);
  });

  test('is not stopped at the timeout, whose message says what was waited for', async () => {
    const { org, listStopCalls } = await startExternalOperation(900);
    const run = await org.deploy(createRolesStack(2, { timeout: Duration.minutes(2) }));
    expect(run.reason).toMatch(/timed out.*someone else's operation/);
    expect(listStopCalls(run)).toEqual([]);
  });
});

describe('after a drift detection', () => {
  const createSizedStack = (Size) => createStack([{
    name: 'sized',
    template: createTemplate({ parameters: { Size: {} } }),
    parameters: { Size },
    parameterOverrides: [{ targets: { accounts: getAccountIds(2) }, parameters: { Size: 'own' } }],
  }]);

  test.each([
    ['reads no overrides', false, 0],
    ['reads the overrides again if an external update preceded it', true, 2],
  ])('a deployment %s', async (_title, hasExternalUpdate, expectedReadCount) => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createSizedStack('old'));
    if (hasExternalUpdate) org.startForeignOperation('sized');
    org.startDriftDetection('sized');
    const idleRun = await org.advance(600);
    const run = await deployAndExpectSuccess(org, createSizedStack('new'));
    expect([idleRun, run].flatMap((each) => listCalls(each, 'DescribeStackInstance'))).toHaveLength(expectedReadCount);
    expect(getParameterValues(org, 'sized', 'Size')).toEqual({ 1: 'new', 2: 'own' });
  });
});

test('an update does not send ManagedExecution, which AWS cannot modify while an external operation is queued', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createRolesStack(1));
  const run = await deployAndExpectSuccess(org, createRolesStack(2));
  expect(listCalls(run, 'UpdateStackSet').map(({ input }) => input.ManagedExecution)).toEqual([undefined, undefined]);
});
