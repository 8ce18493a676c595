import { aws_events as events, CfnParameter, Duration } from 'aws-cdk-lib';
import { createDeterministicOrganization, getAccountIds, HOUR, listAcceptedCalls, sumMetric, withInstanceDuration } from '../support/deployments';
import {
  createEmptyStack, createStack, createTemplate, deployAndExpectSuccess, expectFinishedBeforeStart, getAccountId, listAttempts, listCalls,
  listLogEvents, listWriteCalls,
} from '../support/fixtures';

const driftDetection = { schedule: events.Schedule.rate(Duration.hours(1)) };
const REGION = 'us-east-1';

function createCheckedStack(version = 1, props = {}) {
  return createStack([
    {
      name: 'first',
      template: createTemplate({ writes: '/shared', parameters: { Size: { Default: 'small' } } }),
      parameterOverrides: [{ targets: { accounts: getAccountIds(2) }, parameters: { Size: 'large' } }],
    },
    { name: 'second', runOrder: 2, template: createTemplate({ reads: '/shared', version }) },
  ], { driftDetection, ...props });
}

async function deployCheckedStack(options = {}) {
  const org = createDeterministicOrganization(undefined, options);
  await deployAndExpectSuccess(org, createCheckedStack());
  return org;
}

async function runScheduledCheck(org) {
  const run = await org.advance(HOUR + 300 - org.now % HOUR + 300);
  const reports = listLogEvents(run, 'drift-checked');
  // An invocation that is retried after a crash logs the same event again.
  expect(new Set(reports.map(({ idempotencyKey }) => idempotencyKey)).size).toBe(1);
  return { run, report: reports[0] };
}

test('a check without drift detects on all stack sets at full concurrency, and changes nothing', async () => {
  const { run, report } = await runScheduledCheck(await deployCheckedStack());
  expect(report).toMatchObject({ count: 0, stackSets: [] });
  const detections = listAcceptedCalls(run, 'DetectStackSetDrift');
  expect(detections.map(({ input }) => input.OperationPreferences.MaxConcurrentPercentage)).toEqual([100, 100]);
  expect(detections[1].time - detections[0].time).toBeLessThan(5);
  expect([listWriteCalls(run), run.attempts]).toEqual([[], []]);
});

test.each([
  ['by default', {}],
  ['if listings lag', { unknowns: { instanceListLags: true, operationListsLag: true } }],
  ['if the function crashes and replies are lost', { faults: { crashes: 0.03, lostReplies: 0.1 } }],
])('a check names the account, region, resource and property %s', async (_title, options) => {
  const org = await deployCheckedStack(options);
  org.driftStack('first', getAccountId(2), REGION);
  const { run, report } = await runScheduledCheck(org);
  expect(report.reason).toBe(`Stack set first in ${getAccountId(2)} (Account2) ${REGION}: Resource Queue (AWS::SQS::Queue) was modified: /DelaySeconds.`);
  expect(Math.max(...listLogEvents(run, 'metric').map(({ DriftedInstances = 0 }) => DriftedInstances))).toBe(1);
});

test.each<[string, (org) => void, RegExp]>([
  ['a deleted stack set', (org) => org.deleteStackSet('second'), /^Stack set second: The stack set was deleted/],
  ['a deleted instance', (org) => org.deleteStackInstance('second', getAccountId(1), REGION), /Account1.*The instance does not exist/],
  ['a stack deleted in its account', (org) => org.deleteStack('second', getAccountId(1), REGION), /Account1.*The stack was deleted in its account/],
])('a check reports %s, until a deployment has repaired it', async (_title, change, expectedReason) => {
  const org = await deployCheckedStack();
  await org.advance(600);
  change(org);
  expect((await runScheduledCheck(org)).report).toMatchObject({ count: 1, reason: expect.stringMatching(expectedReason) });
  await deployAndExpectSuccess(org, createCheckedStack(1, { revision: 'repair' }));
  expect((await runScheduledCheck(org)).report).toMatchObject({ count: 0, stackSets: [] });
});

test('a pending deletion is not drift', async () => {
  const org = await deployCheckedStack();
  org.moveAccount(getAccountId(1), 'Dev');
  expect((await runScheduledCheck(org)).report).toMatchObject({ count: 0, stackSets: [] });
});

test('a check that AWS denies is reported as incomplete', async () => {
  const org = await deployCheckedStack();
  org.faults = { refuseCall: ({ operation }) => (operation === 'DetectStackSetDrift' ? 'AccessDenied' : undefined) };
  expect((await runScheduledCheck(org)).report).toMatchObject({ count: 0, reason: expect.stringMatching(/first: Not checked: AccessDenied/) });
});

test('a stack that a check found missing is created again before a later wave runs in its account', async () => {
  const org = await deployCheckedStack();
  org.deleteStack('first', getAccountId(2), REGION);
  await runScheduledCheck(org);
  org.startDriftDetection('first');
  const run = await deployAndExpectSuccess(org, createCheckedStack(2));
  expect(listAttempts(run)).toEqual(['CREATE first 2', 'UPDATE second 1', 'UPDATE second 2']);
  expectFinishedBeforeStart(run, 'first', 'second');
  expect(org.stacks().find(({ stackSet, account }) => stackSet === 'first' && account === getAccountId(2))!.parameters.Size).toBe('large');
});

test('a missing stack is also created again if CloudFormation updates only a later wave', async () => {
  const stack = createEmptyStack();
  const parameters = { Size: new CfnParameter(stack, 'Size').valueAsString };
  createStack([
    { name: 'first', template: createTemplate({ writes: '/shared' }) },
    { name: 'second', runOrder: 2, template: createTemplate({ reads: '/shared', parameters: { Size: {} } }), parameters },
  ], { driftDetection }, stack);
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, stack, { parameters: { Size: 'small' } });
  org.deleteStack('first', getAccountId(2), REGION);
  await runScheduledCheck(org);
  const run = await deployAndExpectSuccess(org, stack, { parameters: { Size: 'large' } });
  expect(listAttempts(run)).toEqual(['CREATE first 2', 'UPDATE second 1', 'UPDATE second 2']);
  expectFinishedBeforeStart(run, 'first', 'second');
});

test('a deployment stops the provider\'s own detection, waits for anyone else\'s, and reads no overrides', async () => {
  const org = await deployCheckedStack(withInstanceDuration(200));
  const calls: any[] = [];
  while (calls.length < 2) calls.push(...listCalls(await org.advance(10), 'DetectStackSetDrift'));
  org.startDriftDetection('first');
  const run = await deployAndExpectSuccess(org, createCheckedStack(2));
  const listOperationIds = (selectedCalls) => new Set(selectedCalls.map(({ input }) => input.OperationId));
  expect(listOperationIds(listCalls(run, 'StopStackSetOperation'))).toEqual(listOperationIds(calls));
  expect(listLogEvents(run, 'waiting')).not.toEqual([]);
  expect(listCalls(run, 'DescribeStackInstance')).toEqual([]);
  expect(listAttempts(run)).toEqual(['UPDATE second 1', 'UPDATE second 2']);
  expect([listLogEvents(run, 'drift-checked'), sumMetric(run, 'FailedReconciliations')]).toEqual([[], 0]);
});

test('after a check, an external change of one instance causes no read of the overrides of the others', async () => {
  const org = await deployCheckedStack();
  await runScheduledCheck(org);
  org.deleteStackInstance('first', getAccountId(1), REGION);
  await org.advance(600);
  const run = await deployAndExpectSuccess(org, createCheckedStack(2));
  expect(listCalls(run, 'DescribeStackInstance')).toEqual([]);
});

test('synth rejects a schedule that is a string', () => {
  expect(() => createCheckedStack(1, { driftDetection: { schedule: 'rate(1 day)' } })).toThrow(/\[InvalidOptionType\].*driftDetection.schedule/);
});
