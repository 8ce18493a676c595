import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  Annotations, App, Aspects, aws_s3_assets as assets, CfnOutput, CfnParameter, CfnResource, aws_lambda as lambda, NestedStack, aws_s3 as s3,
  aws_sqs as sqs, aws_ssm as ssm, Stack, Stage, Tags,
} from 'aws-cdk-lib';
import { Match, Annotations as Reported, Template } from 'aws-cdk-lib/assertions';
import { Capability, OrderedStackSets, PermissionModel, StackSetStack, StackSetTemplate } from '../../lib';
import {
  createEmptyStack, createOrganization, createStack, createTemplate, deployAndExpectSuccess, expectFinishedBeforeStart, MANAGEMENT_ACCOUNT_ID,
} from '../support/fixtures';
import { addFunction, createDirectoryWithFile, createStackWithAssets, listAssetBuckets } from './fixtures';

const env = { account: MANAGEMENT_ACCOUNT_ID, region: 'us-east-1' };

/** The StackSetStack is empty when its set is added. */
function createConstructs(stack = createEmptyStack(), options = {}) {
  const source = new StackSetStack(stack, 'Source', { description: 'A test' });
  createStack([{ name: 'worker', template: StackSetTemplate.fromStack(source), capabilities: [Capability.IAM], ...options }], {}, stack);
  return { stack, source, synth: () => (stack.node.root as App).synth() };
}

async function deployAndGetTemplate(stack) {
  const org = createOrganization({ Prod: 1 });
  await deployAndExpectSuccess(org, stack);
  return org.stacks()[0].template;
}

test('the template holds nothing of the bootstrap or of the stage, and is no stack of the assembly', async () => {
  const stage = new Stage(new App({ analyticsReporting: true }), 'Live', { env });
  const { stack, source } = createConstructs(new Stack(stage, 'Baseline'));
  addFunction(source).addEnvironment('PLACE', `${source.account}/${source.region}`);
  const text = await deployAndGetTemplate(stack);
  expect(text).not.toMatch(/bootstrap|hnb659fds|AWS::CDK::Metadata|us-east-1|100000000000/i);
  expect(JSON.parse(text).Description).toBe('A test');
  expect(stage.synth().stacks.map(({ stackName }) => stackName)).toEqual(['Live-Baseline']);
  expect(readFileSync(join(stage.outdir, source.templateFile), 'utf8')).toBe(text);
});

test('dependencies and tags apply, even if an aspect has already visited the construct', async () => {
  const stack = createEmptyStack();
  const sets = new OrderedStackSets(stack, 'Sets', { targets: { organizationalUnits: ['Prod'] } });
  const source = new StackSetStack(stack, 'Source');
  sets.addStackSet({ name: 'worker', template: StackSetTemplate.fromStack(source) });
  new sqs.CfnQueue(source, 'Second').node.addDependency(new sqs.CfnQueue(source, 'First'));
  Tags.of(stack).add('team', 'platform');
  Aspects.of(sets).add({ visit: (node) => CfnResource.isCfnResource(node) && stack.resolve(node.logicalId) });
  expect(JSON.parse(await deployAndGetTemplate(stack)).Resources.Second).toMatchObject({
    DependsOn: ['First'], Properties: { Tags: [{ Key: 'team', Value: 'platform' }] },
  });
});

test('a single file is published under the key that the template names', async () => {
  const { stack, source } = createConstructs();
  const file = new assets.Asset(source, 'Rules', { path: join(createDirectoryWithFile('rules.json', '{"a":1}'), 'rules.json') });
  new ssm.StringParameter(source, 'Url', { parameterName: '/rules', stringValue: file.s3ObjectUrl });
  const org = createOrganization({ Prod: 1 });
  await deployAndExpectSuccess(org, stack);
  const url = new URL(org.getParameter('/rules', org.instances()[0])!);
  expect(new Map(listAssetBuckets(org)).get(url.host).objects.get(url.pathname.slice(1)).body.toString()).toBe('{"a":1}');
});

test('the provider may write to buckets only while a set has assets', () => {
  const { stack, source } = createConstructs();
  new sqs.Queue(source, 'Queue');
  expect(JSON.stringify(Template.fromStack(stack).toJSON())).not.toMatch(/StackSetAssets|s3:CreateBucket/);
  Template.fromStack(createStackWithAssets([{ name: 'worker' }])).hasResourceProperties('AWS::IAM::Policy', {
    PolicyDocument: {
      Statement: Match.arrayWith([Match.objectLike({
        Action: Match.arrayWith(['s3:CreateBucket']),
        Resource: { 'Fn::Join': ['', Match.arrayWith([':s3:::stacksets-', { 'Fn::Select': Match.anyValue() }, '-*'])] },
      })]),
    },
  });
});

test.each([[['Baseline'], true], [[], false]])('with %j selected by the CLI, bundling is %s', (selected, bundles) => {
  const { source } = createConstructs(new Stack(new App({ context: { 'aws:cdk:bundling-stacks': selected } }), 'Baseline'));
  expect(source.bundlingRequired).toBe(bundles);
});

test('warnings and errors show on the stack that is deployed', () => {
  const { stack, source } = createConstructs();
  const queue = new sqs.Queue(source, 'Queue');
  Annotations.of(queue).addWarningV2('test:slow', 'slow');
  Annotations.of(queue).addError('wrong');
  Reported.fromStack(stack).hasWarning('/Baseline', Match.stringLikeRegexp('Source/Queue: slow'));
  expect(Reported.fromStack(stack).findError('*', 'Baseline/Source/Queue: wrong')).toHaveLength(1);
});

describe('the order check', () => {
  function createReaderAndWriter(writerOrder) {
    const stack = createEmptyStack();
    const [reader, writer] = ['Reader', 'Writer'].map((name) => new StackSetStack(stack, name));
    new sqs.CfnQueue(reader, 'Queue', { kmsMasterKeyId: ssm.StringParameter.valueForStringParameter(reader, '/key') });
    new ssm.StringParameter(writer, 'Key', { parameterName: '/key', stringValue: 'alias/key' });
    return createStack([
      { name: 'reader', template: StackSetTemplate.fromStack(reader) },
      { name: 'writer', template: StackSetTemplate.fromStack(writer), runOrder: writerOrder },
    ], {}, stack);
  }

  test('orders sets of one wave', async () => {
    expectFinishedBeforeStart(await deployAndExpectSuccess(createOrganization({ Prod: 1 }), createReaderAndWriter(1)), 'writer', 'reader');
  });

  test('refuses a reader in an earlier wave', () => {
    expect(() => Template.fromStack(createReaderAndWriter(2))).toThrow(/reader.*\/key.*writer/s);
  });
});

describe('synthesis rejects', () => {
  test('a Docker asset', () => {
    const code = lambda.DockerImageCode.fromImageAsset(createDirectoryWithFile('Dockerfile', 'FROM scratch'));
    expect(() => new lambda.DockerImageFunction(createConstructs().source, 'Function', { code }))
      .toThrow(/Baseline\/Source has a Docker image asset.*ECR/);
  });

  describe.each([['with', { env }], ['without', {}]])('from a stack %s an environment', (_with, props) => {
    test('a reference into the template', () => {
      const { stack, source, synth } = createConstructs(createEmptyStack('Baseline', props));
      new CfnOutput(stack, 'Url', { value: new sqs.Queue(source, 'Queue').queueUrl });
      expect(synth).toThrow(/Baseline\/Url refers to Baseline\/Source\/Queue\/Resource, which is in a StackSetStack.*StackSet\.output/);
    });

    test('a reference out of the template', () => {
      const { stack, source, synth } = createConstructs(createEmptyStack('Baseline', props));
      new ssm.StringParameter(source, 'Name', { stringValue: new s3.Bucket(stack, 'Bucket').bucketName });
      expect(synth).toThrow(/Source\/Name\/Resource refers to Baseline\/Bucket.*, which is outside.*CfnParameter/);
    });
  });

  test('a reference between two templates', () => {
    const { stack, source, synth } = createConstructs();
    new ssm.StringParameter(source, 'Url', { stringValue: new sqs.Queue(new StackSetStack(stack, 'Other'), 'Queue').queueUrl });
    expect(synth).toThrow('refers to Baseline/Other/Queue/Resource, which is in a StackSetStack');
  });

  test('a dependency on the template', () => {
    const { stack, source, synth } = createConstructs();
    new sqs.Queue(stack, 'After').node.addDependency(new sqs.Queue(source, 'Queue'));
    expect(synth).toThrow('Baseline depends on Baseline/Source, a StackSetStack');
  });

  test('a nested stack', () => {
    const { source, synth } = createConstructs();
    new sqs.Queue(new NestedStack(source, 'Nested'), 'Queue');
    expect(synth).toThrow('contains the nested stack Baseline/Source/Nested');
  });

  test('an empty template, a missing value and a missing capability', () => {
    expect(createConstructs().synth).toThrow('Template Baseline/Source: The template has no Resources');
    const { source, synth } = createConstructs(createEmptyStack(), { capabilities: [] });
    addFunction(source).addEnvironment('LEVEL', new CfnParameter(source, 'Level').valueAsString);
    expect(synth).toThrow(/"Level" has no default and no value.*Add Capability\.IAM/s);
  });

  test('an ordinary stack, and one of another app', () => {
    expect(() => StackSetTemplate.fromStack(createEmptyStack('Plain') as StackSetStack)).toThrow('Plain is an ordinary Stack');
    const stack = createStack([{ name: 'worker', template: StackSetTemplate.fromStack(createConstructs().source) }]);
    expect(() => Template.fromStack(stack)).toThrow('is in another app or stage');
  });

  test('assets in the template of an execution role', () => {
    const stack = createEmptyStack();
    const role = new StackSetStack(stack, 'Role');
    addFunction(role);
    const executionRole = { roleName: 'stacksets-exec-custom-a', template: StackSetTemplate.fromStack(role) };
    createStack([{ name: 'worker', template: createTemplate(), permissionModel: PermissionModel.serviceManaged({ executionRole }) }], {}, stack);
    expect(() => Template.fromStack(stack)).toThrow('The template of its execution role has file assets');
  });
});
