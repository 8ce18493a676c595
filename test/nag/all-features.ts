import { App, aws_events as events, aws_lambda as lambda, aws_s3 as s3, aws_sns as sns, CfnOutput, Duration, Stack } from 'aws-cdk-lib';
import { Canary, Capability, OrderedStackSets, PermissionModel, SecretReference, StackSetStack, StackSetTemplate } from '../../lib';

const QUEUE = {
  Parameters: { Name: { Type: 'String', Default: 'queue' }, Token: { Type: 'String', NoEcho: true, Default: 'none' } },
  Resources: { Queue: { Type: 'AWS::SQS::Queue', Properties: { QueueName: { Ref: 'Name' }, Tags: [{ Key: 'token', Value: { Ref: 'Token' } }] } } },
  Outputs: { Url: { Value: { Ref: 'Queue' } } },
};

/** Uses every feature that adds a resource or a permission. `codeDirectory` becomes a file asset of one stack set. */
export function createAllFeaturesStack(app: App, codeDirectory: string): Stack {
  const stack = new Stack(app, 'AllFeatures');
  const template = StackSetTemplate.fromString(JSON.stringify(QUEUE));
  const sets = new OrderedStackSets(stack, 'Sets', {
    targets: { organizationalUnits: ['Root'] },
    outputRoleName: 'output-reader',
    driftDetection: { schedule: events.Schedule.rate(Duration.days(7)) },
    notificationTopic: sns.Topic.fromTopicArn(stack, 'Topic', stack.formatArn({ service: 'sns', resource: 'alerts' })),
  });
  sets.onEvent('Events');
  sets.addDashboard();

  const first = sets.addStackSet({
    name: 'with-secrets',
    template,
    adopt: true,
    canary: Canary.targets({ accounts: ['Sandbox'] }, { bakeTime: Duration.minutes(5) }),
    secretParameters: { Token: SecretReference.fromSecretsManager('token') },
    parameterOverrides: [{ targets: { accounts: ['Audit'] }, parameters: { Name: 'audit' } }],
  });
  new CfnOutput(stack, 'AuditQueue', { value: first.output('Url', { account: 'Audit' }) });

  sets.addStackSet({
    name: 'from-bucket',
    template: StackSetTemplate.fromBucket(s3.Bucket.fromBucketName(stack, 'Templates', 'templates'), 'queue.json'),
    permissionModel: PermissionModel.serviceManaged({ delegatedAdmin: true }),
    secretParameters: { Token: SecretReference.fromSecureString('/token') },
  });

  const layer = new StackSetStack(stack, 'Layer');
  new lambda.LayerVersion(layer, 'Layer', { code: lambda.Code.fromAsset(codeDirectory) });
  sets.addStackSet({ name: 'with-assets', runOrder: 2, template: StackSetTemplate.fromStack(layer), capabilities: [Capability.IAM] });

  const selfManaged = new OrderedStackSets(stack, 'SelfManaged', {
    permissionModel: PermissionModel.selfManaged({ createAdministrationRole: true, executionRoleName: 'deployer' }),
    targets: { organizationalUnits: ['Workloads'] },
  });
  selfManaged.addExecutionRole();
  selfManaged.addStackSet({ name: 'self-managed', runOrder: 2, template, terminationProtection: true });
  return stack;
}
