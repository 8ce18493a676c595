import { CfnOutput, CfnResource, Duration, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { Alarm } from 'aws-cdk-lib/aws-cloudwatch';
import { OrderedStackSets } from '../../lib';
import { createStagedStack, createTwoWaves, DEV, PROD, SANDBOX } from '../stages/fixtures';
import { targetOus } from '../support/deployments';
import { createEmptyStack, createTemplate, MANAGEMENT_ACCOUNT_ID } from '../support/fixtures';
import { createStackSetOptions, getSynthErrors, matchError } from './support';

const LONGEST_GATES = { bakeTime: Duration.hours(24), requireApproval: true, approvalTimeout: Duration.hours(24) };

function createConstruct(props = {}) {
  const stack = createEmptyStack('Baseline', { env: { account: MANAGEMENT_ACCOUNT_ID, region: 'us-east-1' } });
  return { stack, sets: new OrderedStackSets(stack, 'Sets', { ...targetOus('Root'), stages: [SANDBOX], outputRoleName: 'Reader', ...props }) };
}

function createLargeStack(stageCount, waveCount): Stack {
  const stackSets: any[] = createStackSetOptions(waveCount, (index) => ({ runOrder: index + 1 }));
  const stages = Array.from({ length: stageCount }, (_, index) => (
    { name: `stage${index}`, ...index < stageCount - 1 && targetOus(`Unit${index}`), ...LONGEST_GATES }
  ));
  return createStagedStack(stackSets, stages);
}

test.each<[string, any[], RegExp]>([
  ['a duplicate name', [SANDBOX, { ...DEV, name: 'sandbox' }], /"sandbox" is not unique. It is declared twice/],
  ['the name of the implicit stage', [{ ...SANDBOX, name: 'remaining' }], /"remaining" is not unique/],
  ['a stage after one that matches everything', [PROD, SANDBOX], /"sandbox" can never match.*"prod"/],
  ['an OU inside that of an earlier stage', [SANDBOX, { name: 'inner', ...targetOus('Sandbox/Inner') }], /"inner" can never match.*"sandbox"/],
  ['a region without stack sets', [{ name: 'asia', regions: ['ap-south-1'] }], /no stack set deploys to ap-south-1/],
  ['regions that earlier stages cover', [{ name: 'first', regions: ['us-east-1'] }, PROD], /"prod" can never match.*"first"/],
])('synth rejects %s', (_, stages, expected) => {
  expect(getSynthErrors(createStagedStack(createTwoWaves(1), stages, { regions: ['us-east-1'] }))).toMatch(matchError('InvalidStage', expected));
});

test.each<[object, RegExp]>([
  [{ name: 'two words' }, /name is "two words"/],
  [{ bakeTime: Duration.hours(25) }, /bakeTime is 90000 seconds/],
  [{ bakeTime: Duration.millis(1500) }, /bakeTime is 1.5 seconds/],
  [{ bakeTime: 60 }, /bakeTime is 60\./],
  [{ requireApproval: true, approvalTimeout: Duration.seconds(59) }, /approvalTimeout is 59 seconds/],
  [{ approvalTimeout: Duration.hours(1) }, /has an approvalTimeout but requires no approval/],
])('the constructor rejects the stage options %j', (options, expected) => {
  expect(() => createConstruct({ stages: [{ ...SANDBOX, ...options }] })).toThrow(matchError('InvalidStage', expected));
});

test.each([[undefined, matchError('InvalidStage', /account 999999999999\. Specify alarmRoleName/)], ['AlarmReader', /^$/]])(
  'an alarm in another account needs a role (alarmRoleName: %s)',
  (alarmRoleName, expected) => {
    const stack = createEmptyStack('Baseline', { env: { account: MANAGEMENT_ACCOUNT_ID, region: 'us-east-1' } });
    const alarms = [Alarm.fromAlarmArn(stack, 'Alarm', 'arn:aws:cloudwatch:eu-west-1:999999999999:alarm:errors')];
    new OrderedStackSets(stack, 'Sets', { ...targetOus('Root'), stages: [{ ...SANDBOX, alarms }], alarmRoleName })
      .addStackSet({ name: 'roles', template: createTemplate() });
    expect(getSynthErrors(stack)).toMatch(expected);
  },
);

describe.each([false, true])('with barrier: %s', (barrier) => {
  const addHub = (sets) => sets.addStackSet({ name: 'hub', barrier, template: createTemplate({ outputs: { Id: { Value: 'id' } } }) });

  test('output() is accepted only from a barrier', () => {
    const { stack, sets } = createConstruct();
    new CfnOutput(stack, 'Id', { value: addHub(sets).output('Id', { account: 'Hub' }) });
    expect(getSynthErrors(stack)).toMatch(barrier ? /^$/ : matchError('NotABarrier', /Set barrier: true on "hub"/));
  });

  test('a resource between two waves may depend only on a barrier', () => {
    const { stack, sets } = createConstruct();
    const resource = new CfnResource(stack, 'Topic', { type: 'AWS::SNS::Topic' });
    resource.node.addDependency(addHub(sets));
    sets.addStackSet({ name: 'spoke', runOrder: 2, template: createTemplate() }).node.addDependency(resource);
    expect(getSynthErrors(stack)).toMatch(barrier ? /^$/ : /\[NotABarrier\]/);
  });
});

test('five stages of ten waves with 24-hour gates fit one stack', () => {
  const template = Template.fromStack(createLargeStack(5, 10));
  template.resourceCountIs('Custom::StackSetWave', 50);
  expect(Object.keys(template.toJSON().Resources).length).toBeLessThanOrEqual(500);
  expect(JSON.stringify(template.toJSON(), undefined, 1).length).toBeLessThan(1_000_000);
});

test('synth rejects more resources than a stack holds', () => {
  expect(getSynthErrors(createLargeStack(9, 10))).toMatch(matchError('SynthLimitExceeded', /With 9 stages of 10 waves/));
});

test('an empty list of stages changes nothing, and stages keep the logical ids of the waves', () => {
  const [unstaged, empty, staged] = [undefined, [], [SANDBOX]]
    .map((stages) => Template.fromStack(createStagedStack(createTwoWaves(1), [], { stages })));
  expect(empty.toJSON()).toEqual(unstaged.toJSON());
  unstaged.resourceCountIs('Custom::StackSetWave', 2);
  const [unstagedIds, stagedIds] = [unstaged, staged].map((template) => Object.keys(template.findResources('Custom::StackSetWave')));
  expect(stagedIds).toHaveLength(4);
  expect(stagedIds).toEqual(expect.arrayContaining(unstagedIds));
});
