import { aws_events as events, aws_sns as sns, CfnWaitCondition, CfnWaitConditionHandle, Duration } from 'aws-cdk-lib';
import { createDeterministicOrganization, deployAndExpectRollback, getAccountIds, HOUR } from '../support/deployments';
import { createEmptyStack, createStack, createTemplate, deployAndExpectSuccess, getAccountId, listLogEvents } from '../support/fixtures';

const SECRET = 'correct-horse-battery';

function createNotifyingStack(version = 1, props = {}, names = ['first', 'second']) {
  const stack = createEmptyStack();
  const template = createTemplate({ version, parameters: { Password: { NoEcho: true } } });
  const stackSets = names.map((name, index) => ({ name, runOrder: index + 1, template, parameters: { Password: SECRET } }));
  return createStack(stackSets, { notificationTopic: new sns.Topic(stack, 'Topic'), ...props }, stack);
}

async function deployNotifyingStack(props = {}) {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createNotifyingStack(1, props));
  return org;
}

function listTypes(run) {
  return run.notifications.map(({ type }) => type);
}

function listTopicMessages(run) {
  return run.allCalls.filter(({ operation, error }) => operation === 'Publish' && !error)
    .map(({ input }) => ({ subject: input.Subject, ...JSON.parse(input.Message) }));
}

test.each([
  ['without faults', {}],
  ['although requests repeat, replies are lost and the function crashes', { duplicateRequests: 1, lostReplies: 0.1, crashes: 0.02 }],
])('each deployment sends its start and its success once, and nothing to the topic, %s', async (_title, faults) => {
  const org = createDeterministicOrganization(undefined, { faults });
  for (const version of [1, 2]) {
    const run = await deployAndExpectSuccess(org, createNotifyingStack(version));
    expect(listTypes(run)).toEqual(['DEPLOYMENT_STARTED', 'DEPLOYMENT_SUCCEEDED']);
    expect(listTopicMessages(run)).toEqual([]);
  }
});

test('a failed wave sends one redacted event, and a message for email and chat', async () => {
  const org = await deployNotifyingStack();
  org.failing = { stackSet: 'second', account: getAccountId(1), number: 1, reason: `Bad value ${SECRET} \`\`\` <!channel>` };
  const run = await deployAndExpectRollback(org, createNotifyingStack(2));
  expect(listTypes(run)).toEqual(['DEPLOYMENT_STARTED', 'DEPLOYMENT_FAILED']);
  expect(run.notifications[1].detail).toMatchObject({
    stack: 'Baseline',
    wave: 2,
    stackSets: ['second'],
    accounts: getAccountIds(1),
    reason: expect.stringContaining('Bad value ****'),
    remediation: expect.stringContaining('ordered-stacksets status Baseline'),
  });
  const [message, ...others] = listTopicMessages(run);
  expect([message.subject, others]).toEqual(['Deployment failed: Baseline', []]);
  expect(message.email).toMatch(/\(Account1\) us-east-1: Bad value[^]*What to do: /);
  const chat = JSON.parse(message.default);
  expect(chat).toMatchObject({ version: '1.0', source: 'custom', content: { title: 'Deployment failed: Baseline' } });
  expect([chat.content.description.match(/```/g).length, chat.content.description.includes('<!channel>')]).toEqual([4, false]);
  expect(JSON.stringify([run.notifications, message])).not.toContain(SECRET);
});

test('a rejected deployment sends the reason', async () => {
  const run = await deployAndExpectRollback(await deployNotifyingStack(), createNotifyingStack(1, { targets: { organizationalUnits: ['Prd'] } }));
  expect(listTypes(run)).toEqual(['DEPLOYMENT_STARTED', 'DEPLOYMENT_FAILED']);
  expect(run.notifications[1].detail.reason).toContain('[DeploymentRejected]');
});

test('a rollback that another resource causes sends DEPLOYMENT_FAILED', async () => {
  const org = await deployNotifyingStack();
  const stack = createNotifyingStack(2);
  const condition = new CfnWaitCondition(stack, 'Unsignalled', { handle: new CfnWaitConditionHandle(stack, 'Handle').ref, timeout: '60' });
  condition.node.addDependency(stack.node.findChild('Sets'));
  expect(listTypes(await deployAndExpectRollback(org, stack))).toEqual(['DEPLOYMENT_STARTED', 'DEPLOYMENT_SUCCEEDED', 'DEPLOYMENT_FAILED']);
});

test('stages send their success, and ask for approval with the command to run', async () => {
  const stages = [{ name: 'early', targets: { accounts: getAccountIds(1) } }, { name: 'prod', requireApproval: true }];
  const org = createDeterministicOrganization();
  org.at(HOUR, () => void org.approve('Baseline', { stage: 'prod' }));
  const run = await deployAndExpectSuccess(org, createNotifyingStack(1, { stages }));
  expect(run.notifications.map(({ type, detail }) => `${type} ${detail.stage ?? ''}`.trim())).toEqual([
    'DEPLOYMENT_STARTED', 'STAGE_SUCCEEDED early', 'APPROVAL_REQUIRED prod', 'STAGE_SUCCEEDED prod', 'DEPLOYMENT_SUCCEEDED',
  ]);
  expect(listTopicMessages(run).map(({ email }) => email)).toEqual([expect.stringContaining('ordered-stacksets approve Baseline --stage prod')]);
});

test('a removal that CloudFormation retries sends one REMOVAL_FAILED', async () => {
  const org = await deployNotifyingStack();
  org.failing = { action: 'DELETE', account: getAccountId(2) };
  const { notifications } = await org.deploy(createNotifyingStack(1, {}, ['first']));
  expect(notifications.filter(({ type }) => type === 'REMOVAL_FAILED').map(({ detail }) => detail))
    .toMatchObject([{ stackSets: ['second'], accounts: getAccountIds(2) }]);
});

test('an account that moves out sends one DELETION_PENDING for all stack sets', async () => {
  const org = await deployNotifyingStack();
  org.moveAccount(getAccountId(1), 'Dev');
  expect((await org.advance(HOUR)).notifications).toMatchObject([{
    type: 'DELETION_PENDING',
    detail: { stackSets: ['first', 'second'], accounts: getAccountIds(1), remediation: expect.stringContaining('approve Baseline --deletions') },
  }]);
});

test('a failing account is reported again only for a new cause or after a day, and is provisioned when it has all its stacks', async () => {
  const org = await deployNotifyingStack();
  org.failing = { stackSet: 'second', account: getAccountId(3) };
  org.moveAccount(getAccountId(3), 'Prod');
  expect(listTypes(await org.advance(HOUR))).toEqual(['RECONCILIATION_FAILED']);
  org.failing = { ...org.failing, reason: 'Another cause' };
  expect(listTypes(await org.advance(20 * HOUR))).toEqual(['RECONCILIATION_FAILED']);
  expect(listTypes(await org.advance(12 * HOUR))).toEqual(['RECONCILIATION_FAILED']);
  org.failing = undefined;
  expect((await org.advance(7 * HOUR)).notifications).toMatchObject([{ type: 'ACCOUNT_PROVISIONED', detail: { accounts: getAccountIds(3) } }]);
});

test('drift is sent once while it stays the same', async () => {
  const org = await deployNotifyingStack({ driftDetection: { schedule: events.Schedule.rate(Duration.hours(1)) } });
  org.driftStack('first', getAccountId(2), 'us-east-1');
  const run = await org.advance(3.5 * HOUR);
  expect(run.notifications).toMatchObject([{ type: 'DRIFT_DETECTED', detail: { stackSets: ['first'], accounts: getAccountIds(2) } }]);
  expect(listTopicMessages(run).map(({ subject }) => subject)).toEqual(['Drift detected: Baseline']);
});

test('a deployment succeeds although no notification can be started', async () => {
  const refuseCall = ({ input }) => (input.stateMachineArn?.endsWith('-notifier') ? 'AccessDeniedException' : undefined);
  const run = await deployAndExpectSuccess(createDeterministicOrganization(undefined, { faults: { refuseCall } }), createNotifyingStack());
  expect(listLogEvents(run, 'notification-failed').map(({ cause }) => cause)).toEqual(['deployment-started', 'deployment-passed']);
});

test('the topic gets its message although EventBridge rejects the event', async () => {
  const org = await deployNotifyingStack();
  org.faults = { refuseCall: ({ operation }) => (operation === 'PutEvents' ? 'AccessDeniedException' : undefined) };
  org.moveAccount(getAccountId(1), 'Dev');
  const run = await org.advance(HOUR);
  expect(listTopicMessages(run).map(({ subject }) => subject)).toEqual(['Deletion pending: Baseline']);
  expect(run.executions.find(({ name }) => name.startsWith('DELETION_PENDING'))!.status).toBe('FAILED');
});
