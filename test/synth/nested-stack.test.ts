import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, aws_sqs as sqs, NestedStack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { createEmptyStack, createStack, createTemplate } from '../support/fixtures';

const root = createEmptyStack();
const nested = new NestedStack(root, 'Nested');
createStack([
  { name: 'roles', template: createTemplate({ parameters: { Queue: {} } }), parameters: { Queue: new sqs.Queue(root, 'Queue').queueArn } },
  { name: 'alarms', runOrder: 2 },
], {}, nested);

const [rootTemplate, nestedTemplate] = [root, nested].map((stack) => Template.fromStack(stack));
const listProperties = (synthesized, type) => Object.values<any>(synthesized.findResources(type)).map(({ Properties }) => Properties);
const [{ Parameters: nestedStackParameters }] = listProperties(rootTemplate, 'AWS::CloudFormation::Stack');
const waves = listProperties(nestedTemplate, 'Custom::StackSetWave');

test('the provider and the waves are only in the nested template', () => {
  expect(Object.values<any>(rootTemplate.toJSON().Resources).map(({ Type }) => Type).sort()).toEqual(['AWS::CloudFormation::Stack', 'AWS::SQS::Queue']);
  nestedTemplate.resourceCountIs('AWS::Lambda::Function', 1);
  expect(waves.map(({ runOrder }) => runOrder)).toEqual([1, 2]);
});

test('every dependency and wait handle names a resource of the nested template', () => {
  const { Resources } = nestedTemplate.toJSON();
  const referencedIds = [
    ...Object.values<any>(Resources).flatMap(({ DependsOn = [] }) => DependsOn),
    ...waves.map(({ waitHandle }) => waitHandle.Ref),
  ];
  expect(Object.keys(Resources)).toEqual(expect.arrayContaining(referencedIds));
});

test('the nested stack owns the sets, and the provider may read the root stack\'s status', () => {
  const statements = listProperties(nestedTemplate, 'AWS::IAM::Role').flatMap(({ Policies }) => Policies[0].PolicyDocument.Statement);
  const findStatement = (action) => statements.find(({ Action }) => [Action].flat().includes(`cloudformation:${action}`));
  expect(Object.values(findStatement('CreateStackSet').Condition.StringEquals)).toEqual([{ Ref: 'AWS::StackId' }]);
  const [nestedStackId, rootStackId] = findStatement('DescribeStacks').Resource;
  expect([nestedStackId, nestedStackParameters[rootStackId.Ref]]).toEqual([{ Ref: 'AWS::StackId' }, { Ref: 'AWS::StackId' }]);
});

test('a value of the parent is passed to its stack set, and runs the later wave again when it changes', () => {
  const value = waves[0].stackSets[0].parameters.Queue;
  expect(nestedStackParameters[value.Ref]).toEqual({ 'Fn::GetAtt': [Object.keys(rootTemplate.findResources('AWS::SQS::Queue'))[0], 'Arn'] });
  expect(waves[1].inputs).toContainEqual(value);
});

test('the templates are published with the root stack\'s assets', () => {
  const { files } = JSON.parse(readFileSync(join((root.node.root as App).outdir, 'Baseline.assets.json'), 'utf8'));
  expect(Object.keys(files)).toEqual(expect.arrayContaining(waves.map(({ stackSets }) => stackSets[0].template.version)));
});
