import { aws_iam as iam, CfnParameter, Duration } from 'aws-cdk-lib';
import { formatPreview } from '../../cli/plan/format-preview';
import { buildPlanReport } from '../../cli/plan/report';
import { planReportSchema } from '../../cli/plan/report-schema';
import { createInstanceKey } from '../../lambda/model/instance-key';
import { estimateOperationSeconds } from '../../lambda/queries/preview/duration-estimate';
import { Canary, OrderedStackSets } from '../../lib';
import {
  createDeployedOrganization, createStagedOrganization, createStagedStack, createTwoWaves, DEV, PROD, SANDBOX,
} from '../stages/fixtures';
import { deployAndExpectRollback, DeterministicOrganization, targetOus } from '../support/deployments';
import {
  createEmptyStack, createStack, createTemplate, deployAndExpectSuccess, getAccountId, getAccountIndex,
} from '../support/fixtures';
import { runCommandOnSimulator, synthesizeAssembly } from './command';
import { listActions, listChanges, previewAndExpectReadOnly } from './preview';

const STAGES = [{ ...SANDBOX, bakeTime: Duration.minutes(10), alarms: ['errors'] }, DEV, { ...PROD, requireApproval: true }];

let org: DeterministicOrganization;
afterEach(() => org?.close());

test('plan lists each instance once with its stage, and the canaries, gates and duration', async () => {
  org = await createDeployedOrganization();
  org.setCalendarState('freeze', 'OPEN');
  const preview = await previewAndExpectReadOnly(org, createStagedStack(createTwoWaves(2), STAGES, { changeCalendars: ['freeze'] }));
  expect(preview.waves.map(({ runOrder }) => runOrder)).toEqual([1, 2]);
  expect(listChanges(preview).filter(({ stackSet }) => stackSet === 'roles').map(({ stage }) => stage))
    .toEqual(['sandbox', 'sandbox', 'dev', 'dev', 'prod', 'prod']);

  const report = buildPlanReport([preview]);
  expect(planReportSchema.parse(report)).toEqual(report);
  const canaries = ['roles', 'network'].map((stackSet) => ({ stackSet, instances: [{ accounts: [getAccountId(1)] }] }));
  // Two canaries and six operations, and the bake time.
  expect(report.stacks[0].rollouts).toMatchObject([{
    estimatedSeconds: 8 * 60 + 600,
    stages: [{ canaries, bakeSeconds: 600 }, { canaries: [], calendars: ['freeze'] }, { approvalTimeoutSeconds: 12 * 3600 }],
  }]);
  const text = formatPreview(preview, false).map((line) => (typeof line === 'string' ? line : line.text)).join('\n');
  expect(text).toMatch(
    /^Stage sandbox\n.*closed: freeze\n {2}canary of roles: 100000000001 .*\n.*\n {2}deploys 4 instances\n.*\n.*\n {2}bakes for 10:00$/m,
  );
  expect(text).toMatch(/^Stage prod\n {2}waits for an approval, for up to 12:00:00$/m);
  expect(text).toContain('Estimated duration: 18:00, if an instance takes 60 seconds.');
});

test('plan shows only the gates of a stage that changes or deletes an instance, and the canary that the deployment uses', async () => {
  const createVersion = (value, props = {}) => createStagedStack([{
    name: 'roles',
    template: createTemplate({ parameters: { Size: { Default: 'small' } } }),
    parameterOverrides: [{ ...targetOus('Dev'), parameters: { Size: value } }],
    canary: Canary.targets({ accounts: [getAccountId(4)] }, { bakeTime: Duration.minutes(2) }),
  }], value === 'small' ? [] : STAGES, props);
  org = createStagedOrganization();
  await deployAndExpectSuccess(org, createVersion('small'));
  const { rollouts: [{ stages }] } = await previewAndExpectReadOnly(org, createVersion('large'));
  expect(stages).toMatchObject([
    { bakeSeconds: 0, canaries: [] },
    { canaries: [{ bakeSeconds: 120, instances: [{ account: getAccountId(4) }] }] },
    { approvalTimeoutSeconds: undefined },
  ]);
  const withDeletion = await previewAndExpectReadOnly(org, createVersion('large', targetOus('Sandbox', 'Dev')));
  expect(withDeletion.rollouts[0].stages[2].approvalTimeoutSeconds).toBe(12 * 3600);
  const run = await deployAndExpectSuccess(org, createVersion('large'));
  expect(run.attempts.map(({ account }) => getAccountIndex(account))).toEqual([4, 3]);
});

test('after a staged rollback, plan lists the instances that the next deployment reaches', async () => {
  org = await createDeployedOrganization();
  org.failing = { stackSet: 'extra', action: 'CREATE' };
  await deployAndExpectRollback(org, createStagedStack([...createTwoWaves(2), { name: 'extra', runOrder: 3 }], STAGES));
  org.failing = undefined;
  const createNext = () => createStagedStack(createTwoWaves(1), STAGES);
  const preview = await previewAndExpectReadOnly(org, createNext());
  const run = await deployAndExpectSuccess(org, createNext());
  expect(listActions(preview)).toEqual(['revisit network 3', 'revisit network 4', 'revisit roles 3', 'revisit roles 4']);
  expect(run.attempts).toEqual([]);
  expect(org.instances().filter(({ status }) => status === 'OUTDATED').map(({ account }) => getAccountIndex(account))).toEqual([5, 6, 5, 6]);
  expect(preview.rollouts[0].stages[2].approvalTimeoutSeconds).toBeUndefined();
});

test('plan finds a changed stack parameter of a later wave, and nothing if it is unchanged', async () => {
  const createVersion = () => {
    const stack = createEmptyStack();
    const parameters = { Size: new CfnParameter(stack, 'Size').valueAsString };
    const stackSets = [{ name: 'roles' }, { name: 'network', runOrder: 2, template: createTemplate({ parameters: { Size: {} } }), parameters }];
    return createStack(stackSets, { ...targetOus('Sandbox', 'Dev'), stages: [SANDBOX] }, stack);
  };
  org = createStagedOrganization();
  await deployAndExpectSuccess(org, createVersion(), { parameters: { Size: 'small' } });
  expect((await previewAndExpectReadOnly(org, createVersion())).waves).toEqual([]);
  expect(listActions(await previewAndExpectReadOnly(org, createVersion(), { Size: 'large' })))
    .toEqual([1, 2, 3, 4].map((index) => `update network ${index}`));
});

test('plan notes alarms that its role may not read, instead of refusing', async () => {
  const createVersion = (stages) => {
    const stack = createStagedStack([{ name: 'roles' }], stages);
    const stackSets = stack.node.children.find((child) => child instanceof OrderedStackSets)!;
    stackSets.grantPlan(new iam.Role(stack, 'Plan', { roleName: 'Plan', assumedBy: new iam.AccountRootPrincipal() }));
    return stack;
  };
  org = createStagedOrganization();
  await deployAndExpectSuccess(org, createVersion([]));
  const roleArn = `arn:aws:iam::${getAccountId(0)}:role/Plan`;
  const { code, stdout } = await runCommandOnSimulator(org, ['plan', synthesizeAssembly(createVersion(STAGES)), '--role-arn', roleArn]);
  expect([code, stdout]).toEqual([0, expect.stringContaining('Note: The alarms and calendars cannot be checked with your credentials.')]);
});

test.each([
  [{}, 60],
  [{ maxConcurrentCount: 10 }, 180],
  [{ maxConcurrentCount: 10, regionConcurrencyType: 'SEQUENTIAL' }, 360],
  [{ maxConcurrentPercentage: 1 }, 1500],
  [{ concurrencyMode: 'STRICT_FAILURE_TOLERANCE', failureToleranceCount: 4 }, 300],
])('with %j, 25 accounts in two regions are estimated at %d seconds', (preferences, seconds) => {
  const keys = ['us-east-1', 'eu-west-1']
    .flatMap((region) => Array.from({ length: 25 }, (_, index) => createInstanceKey(getAccountId(index), region)));
  expect(estimateOperationSeconds(keys, preferences)).toBe(seconds);
});
