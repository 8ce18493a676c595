import { aws_iam as iam, Duration } from 'aws-cdk-lib';
import { readStackStatus } from '../../cli/aws/stack';
import { formatStatus } from '../../cli/status/format-status';
import { Canary, OrderedStackSets, Ordering } from '../../lib';
import { createStagedOrganization, createStagedStack, createTwoWaves, DEV, PROD, SANDBOX } from '../stages/fixtures';
import { DeterministicOrganization, targetOus, withInstanceDuration } from '../support/deployments';
import { createTemplate, deployAndExpectSuccess, getAccountId, listTemplateVersions } from '../support/fixtures';
import { expectOneLineError, runCommandOnSimulator } from './command';
import { createThrottledClients, previewAndExpectReadOnly } from './preview';

let org: DeterministicOrganization;
afterEach(() => org.close());

const readStatus = async () => readStackStatus(await createThrottledClients(org), 'Baseline');
const formatText = (status) => formatStatus(status).map((line) => (typeof line === 'string' ? line : line.text)).join('\n');

/** Advances simulated time until the status satisfies `predicate`, and returns that status. */
async function waitUntilStatus(predicate, intervalSeconds = 30) {
  for (let attempt = 0; attempt < 60; attempt++) {
    await org.advance(intervalSeconds);
    const status = await readStatus();
    if (predicate(status)) return status;
  }
  throw new Error(`The status never satisfied the predicate:\n${formatText(await readStatus())}`);
}

test('status shows a bake time and an approval, which a role with grantApprove gives through the command', async () => {
  const createVersion = (version, stages) => {
    const stack = createStagedStack(createTwoWaves(version), stages);
    const stackSets = stack.node.children.find((child) => child instanceof OrderedStackSets)!;
    stackSets.grantApprove(new iam.Role(stack, 'Approver', { roleName: 'Approver', assumedBy: new iam.AccountRootPrincipal() }));
    return stack;
  };
  const runAsApprover = (...args) => runCommandOnSimulator(org, [...args, '--role-arn', `arn:aws:iam::${getAccountId(0)}:role/Approver`]);
  org = createStagedOrganization();
  await deployAndExpectSuccess(org, createVersion(1, []));
  const deployment = org.startDeploy(createVersion(2, [{ ...SANDBOX, bakeTime: Duration.minutes(5) }, { ...PROD, requireApproval: true }]));

  const baking = await waitUntilStatus(({ stages }) => stages[0]?.wait, 60);
  expect(baking).toMatchObject({ healthy: true, waves: Array(2).fill({ state: 'waiting', done: 2, total: 6 }) });
  expect(formatText(baking)).toMatch(/^Stage sandbox {2}baking until \d{4}-\S+Z\nStage prod {5}pending$/m);
  const waiting = await waitUntilStatus(({ stages }) => stages[1].wait, 60);
  expect(formatText(waiting)).toMatch(
    /sandbox {2}passed\nStage prod +waiting for an approval.*\n.*: ordered-stacksets approve Baseline --stage prod$/m,
  );

  expectOneLineError(await runAsApprover('approve', 'Baseline', '--stage', 'sandbox'), /\[StageNotApprovable\] No stage named "sandbox".*These do: prod/);
  expectOneLineError(await runAsApprover('reconcile', 'Baseline'), /AccessDenied|not authorized|StackInProgress|StackNotStable/);
  const approval = await runAsApprover('approve', 'Baseline', '--stage', 'prod');
  expect([approval.code, approval.stdout]).toEqual([0, expect.stringMatching(/approved by \S+role\/Approver\S* The rollout continues/)]);
  expect((await deployment.finish()).status).toBe('UPDATE_COMPLETE');
  expect(listTemplateVersions(org, 'network')).toEqual(Array(6).fill(2));
  const finished = await readStatus();
  expect(finished).toMatchObject({ healthy: true, waves: Array(2).fill({ state: 'complete', done: 6 }) });
  expect(formatText(finished)).toMatch(/^Stage prod +passed, approved by \S+role\/Approver/m);

  expectOneLineError(await runAsApprover('approve', 'Baseline', '--stage', 'prod'), /\[StageNotApprovable\] No running deployment/);
  expectOneLineError(await runAsApprover('unprotect', 'Baseline', 'roles'), /AccessDenied|not authorized/);
});

test.each([[[]], [['--stage', 'prod', '--deletions']]])('approve rejects the options %j', async (options) => {
  org = createStagedOrganization();
  expectOneLineError(await runCommandOnSimulator(org, ['approve', 'Baseline', ...options]), /\[InvalidArgument\]/);
});

test('status does not count an instance of a later stage as done while only its override is about to change', async () => {
  const createVersion = (value, stages) => createStagedStack([{
    name: 'roles',
    template: createTemplate({ parameters: { Size: { Default: 'small' } } }),
    parameterOverrides: [{ ...targetOus('Sandbox', 'Prod'), parameters: { Size: value } }],
    canary: Canary.targets({ accounts: [getAccountId(1)] }, { bakeTime: Duration.minutes(stages.length * 2) }),
  }], stages, { ...targetOus('Sandbox', 'Prod'), changeCalendars: ['freeze'] });
  org = createStagedOrganization();
  org.setCalendarState('freeze', 'OPEN');
  await deployAndExpectSuccess(org, createVersion('small', []));
  org.startDeploy(createVersion('large', [SANDBOX, { ...DEV, requireApproval: true }]));

  const canaryBaking = await waitUntilStatus(({ waves }) => waves[0]?.stackSets[0].canaryBakeUntil);
  expect(formatText(canaryBaking)).toMatch(/roles .* canary baking until \d{4}-/);
  expect(canaryBaking.warnings).toEqual([expect.stringContaining('Stage dev matches no instance')]);
  org.setCalendarState('freeze', 'CLOSED', { forSeconds: 3600 });
  const frozen = await waitUntilStatus(({ stages }) => stages[2].wait, 60);
  expect(frozen.waves).toMatchObject([{ state: 'waiting', done: 2, total: 4 }]);
  expect(formatText(frozen)).toMatch(/^Stage remaining +waiting for a change calendar, and fails if it is still closed at \d{4}-/m);
});

test('status shows a wave that a background job runs, and its failure before and after the rollback', async () => {
  org = createStagedOrganization(withInstanceDuration(1));
  const createVersion = (count) => createStagedStack(
    Array.from({ length: count }, (_, index) => ({ name: `set${index + 1}`, runOrder: index + 1, canary: Canary.none() })), [SANDBOX],
  );
  await deployAndExpectSuccess(org, createVersion(4));
  org.failing = { stackSet: 'added', action: 'CREATE', reason: 'Quota exceeded' };
  const stackSets = [1, 2, 3, 4].map((runOrder) => ({ name: `set${runOrder}`, runOrder }));
  const deployment = org.startDeploy(createStagedStack([...stackSets, { name: 'added', runOrder: 5 }], [SANDBOX]));

  const failing = await waitUntilStatus(({ lastFailure }) => lastFailure, 1);
  const failures = [{ stackSet: 'added', account: getAccountId(1), reason: expect.stringContaining('Quota exceeded') }];
  expect(failing).toMatchObject({ status: 'UPDATE_IN_PROGRESS', healthy: false, failures, stages: [{ state: 'failed' }, { state: 'pending' }] });
  expect(failing.waves[4]).toMatchObject({ state: 'incomplete', failed: 1 });
  await deployment.finish();
  const rolledBack = await readStatus();
  expect(rolledBack).toMatchObject({ status: 'UPDATE_ROLLBACK_COMPLETE', failures, waves: Array(4).fill({ state: 'complete' }) });
  expect(formatText(rolledBack)).toMatch(/^Stage sandbox +failed\nStage remaining +not started$/m);
});

test('with per-account ordering, status and plan cover a wave whose resource CloudFormation has not reached', async () => {
  org = createStagedOrganization({ instanceSeconds: ({ stackSet, account }) => (stackSet === 'roles' && account === getAccountId(2) ? 600 : 1) });
  const createVersion = () => createStagedStack(createTwoWaves(1), [], { ordering: Ordering.PER_ACCOUNT, canary: Canary.none() });
  expect((await previewAndExpectReadOnly(org, createVersion())).rollouts).toMatchObject([{ estimatedSeconds: 120 }]);
  org.startDeploy(createVersion());
  const status = await waitUntilStatus(({ waves }) => waves[1]?.done === 5, 60);
  expect(status).toMatchObject({ healthy: true, stages: [], warnings: [], waves: Array(2).fill({ state: 'running', done: 5, total: 6 }) });
});
