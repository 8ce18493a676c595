import { aws_events_targets as targets, aws_sns as sns } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { type OrderedStackSets, RolloutEventType } from '../../lib';
import { createEmptyStack, createStack } from '../support/fixtures';

function createConstruct() {
  const stack = createStack([{ name: 'roles' }]);
  return { stack, stackSets: stack.node.findChild('Sets') as OrderedStackSets };
}

test('onEvent matches the given types of this stack only', () => {
  const { stack, stackSets } = createConstruct();
  stackSets.onEvent('Failures', { types: [RolloutEventType.DEPLOYMENT_FAILED], target: new targets.SnsTopic(new sns.Topic(stack, 'T')) });
  const template = Template.fromStack(stack);
  template.hasResourceProperties('AWS::Events::Rule', {
    EventPattern: { 'source': ['ordered-stacksets'], 'detail-type': ['DEPLOYMENT_FAILED'], 'detail': { stackId: [{ Ref: 'AWS::StackId' }] } },
    Targets: [{}],
  });
});

test.each([[[]], [['DEPLOY_FAILED']]])('onEvent rejects the types %j', (types: any) => {
  expect(() => createConstruct().stackSets.onEvent('Rule', { types })).toThrow(/\[InvalidOptionValue\].*DEPLOYMENT_FAILED/);
});

test.each([
  ['a FIFO topic', 'arn:aws:sns:us-east-1:100000000000:alerts.fifo', /FIFO/],
  ['a topic in another region', 'arn:aws:sns:eu-west-1:100000000000:alerts', /is in eu-west-1/],
])('notificationTopic rejects %s', (_title, arn, expectedMessage) => {
  const stack = createEmptyStack('Baseline', { env: { region: 'us-east-1' } });
  expect(() => createStack([{ name: 'roles' }], { notificationTopic: sns.Topic.fromTopicArn(stack, 'Topic', arn) }, stack)).toThrow(expectedMessage);
});

test('the dashboard shows every metric', () => {
  const { stack, stackSets } = createConstruct();
  stackSets.addDashboard();
  const body = JSON.stringify(Template.fromStack(stack).findResources('AWS::CloudWatch::Dashboard'));
  const metricNames = Object.getOwnPropertyNames(Object.getPrototypeOf(stackSets)).flatMap((name) => /^metric(\w+)/.exec(name)?.[1] ?? []);
  expect(metricNames).toContain('DriftedInstances');
  for (const name of metricNames) expect(body).toContain(name);
});
