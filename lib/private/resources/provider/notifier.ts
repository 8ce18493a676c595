import { aws_iam as iam, aws_sns as sns, aws_stepfunctions as sfn, Lazy, Stack, Token } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { EVENT_SOURCE } from '../../../contract/notifications';
import { SynthError } from '../../../contract/synth-error-codes';
import { suppressNagFindings } from '../nag-suppressions';

export interface NotifierProps {
  readonly stateMachineName: string;
  readonly role: iam.IRole;
  /** A policy of `role`, to which the notifier adds its permissions. */
  readonly policy: iam.PolicyDocument;
}

/** The state machine that delivers one `NotifierInput` to the default event bus and to the topics of the stack. */
export class Notifier extends Construct {
  private readonly topics = new Set<sns.ITopic>();

  constructor(scope: Construct, id: string, private readonly props: NotifierProps) {
    super(scope, id);
    const stack = Stack.of(this);
    props.policy.addStatements(new iam.PolicyStatement({
      actions: ['events:PutEvents'], resources: [stack.formatArn({ service: 'events', resource: 'event-bus', resourceName: 'default' })],
    }));
    const stateMachine = new sfn.CfnStateMachine(this, 'Resource', {
      stateMachineName: props.stateMachineName,
      roleArn: props.role.roleArn,
      definitionString: Lazy.uncachedString({ produce: () => stack.toJsonString(buildDefinition(stack.partition, this.topicArns)) }),
    });
    suppressNagFindings(stateMachine, 'notifier');
  }

  public addTopic(topic: sns.ITopic): void {
    const stack = Stack.of(this);
    assertUsableTopic(topic, stack.region);
    this.props.policy.addStatements(new iam.PolicyStatement({ actions: ['sns:Publish'], resources: [topic.topicArn] }));
    if (this.topics.size === 0) {
      // The key of an imported topic is unknown.
      const conditions = { StringLike: { 'kms:ViaService': 'sns.*.amazonaws.com' } };
      this.props.policy.addStatements(new iam.PolicyStatement({ actions: ['kms:Decrypt', 'kms:GenerateDataKey*'], resources: ['*'], conditions }));
      suppressNagFindings(this.props.role, 'stateMachineRole');
    }
    this.topics.add(topic);
  }

  /** Two constructs can import the same topic. */
  private get topicArns(): string[] {
    const stack = Stack.of(this);
    const getIdentity = (topic: sns.ITopic): string => JSON.stringify([topic.stack.node.path, stack.resolve(topic.topicArn)]);
    return [...new Map(Array.from(this.topics, (topic) => [getIdentity(topic), topic.topicArn])).values()];
  }
}

function assertUsableTopic(topic: sns.ITopic, region: string): void {
  if (typeof topic.topicArn !== 'string') {
    throw new SynthError('InvalidOptionType', 'The option notificationTopic is not a topic. Use an sns.Topic, or sns.Topic.fromTopicArn().');
  }
  if (topic.fifo) throw new SynthError('InvalidOptionValue', 'The notificationTopic is a FIFO topic. Use a standard topic.');
  const topicRegion = Token.isUnresolved(topic.topicArn) ? topic.env.region : topic.topicArn.split(':')[3];
  if (topicRegion !== region && !Token.isUnresolved(topicRegion) && !Token.isUnresolved(region)) {
    throw new SynthError('InvalidOptionValue', `The notificationTopic is in ${topicRegion}. Use a topic in ${region}, the region of the stack.`);
  }
}

/** A delivery that fails after its retries does not prevent the others, and fails the execution at the end. */
function buildDefinition(partition: string, topicArns: string[]): object {
  const buildTask = (action: string, Parameters: object, Next: string): object => ({
    Type: 'Task',
    Resource: `arn:${partition}:states:::${action}`,
    Parameters,
    ResultPath: '$.result',
    Retry: [{ ErrorEquals: ['States.ALL'], IntervalSeconds: 2, BackoffRate: 2, MaxAttempts: 5 }],
    Catch: [{ ErrorEquals: ['States.ALL'], ResultPath: '$.failure', Next }],
    Next,
  });
  const buildChoice = (Variable: string, Next: string, Default: string): object => (
    { Type: 'Choice', Choices: [{ Variable, IsPresent: true, Next }], Default }
  );
  const getPublishState = (index: number): string => (index < topicArns.length ? `Publish${index + 1}` : 'Failed?');
  const entry = { 'Source': EVENT_SOURCE, 'DetailType.$': '$.type', 'Detail.$': '$.detail' };
  const message = { 'Subject.$': '$.topic.subject', 'Message.$': '$.topic.message', 'MessageStructure': 'json' };
  return {
    StartAt: 'PutEvent',
    States: {
      'PutEvent': buildTask('events:putEvents', { Entries: [entry] }, 'NeedsPerson?'),
      'NeedsPerson?': buildChoice('$.topic', getPublishState(0), 'Failed?'),
      ...Object.fromEntries(topicArns.map((TopicArn, index) => (
        [getPublishState(index), buildTask('sns:publish', { TopicArn, ...message }, getPublishState(index + 1))]
      ))),
      'Failed?': buildChoice('$.failure', 'Failed', 'Delivered'),
      'Failed': { Type: 'Fail', Error: 'DeliveryFailed' },
      'Delivered': { Type: 'Succeed' },
    },
  };
}
