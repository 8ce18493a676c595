import { CompositeEngine, TemplateContent } from '@aws/cloudformation-validate';
import validateStateMachine from 'asl-validator';
import { aws_sns as sns } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { createBaselineStack } from '../../examples/baseline/app';
import { AccountChanges, OrderedStackSets, PermissionModel, SecretReference } from '../../lib';
import { createEmptyStack, createStack, createTemplate } from '../support/fixtures';

const synthesizeTwoWaves = (props = {}) => Template.fromStack(createStack([{ name: 'roles' }, { name: 'alarms', runOrder: 2 }], props));

function synthesizeAllFeatures() {
  const stack = createEmptyStack();
  const sets = new OrderedStackSets(stack, 'Sets', {
    permissionModel: PermissionModel.selfManaged({ createAdministrationRole: true }),
    targets: { organizationalUnits: ['Prod'] },
    regions: ['us-east-1'],
    adopt: true,
  });
  sets.addExecutionRole();
  const hub = sets.addStackSet({ name: 'hub', runOrder: 2, template: createTemplate({ outputs: { GatewayId: { Value: 'tgw' } } }) });
  sets.addStackSet({
    name: 'spokes',
    runOrder: 3,
    template: createTemplate({ parameters: { Gateway: {}, Password: { NoEcho: true } } }),
    parameters: { Gateway: hub.output('GatewayId', { account: 'Network', roleName: 'Reader' }) },
    secretParameters: { Password: SecretReference.fromSecretsManager('db') },
  });
  return Template.fromStack(stack);
}

function getOnlyResource(synthesized, type): any {
  const resources = Object.values(synthesized.findResources(type));
  expect(resources).toHaveLength(1);
  return resources[0];
}

test('the example, and a stack with every feature, pass cloudformation-validate', () => {
  const engine = new CompositeEngine();
  const findings = [Template.fromStack(createBaselineStack()), synthesizeAllFeatures()]
    .flatMap((synthesized) => engine.validateTemplate(new TemplateContent(JSON.stringify(synthesized.toJSON()))).diagnostics)
    // W3005 reports a DependsOn that a GetAtt makes redundant. The waves declare their order explicitly on purpose.
    .filter(({ severity, ruleId }) => ['FATAL', 'ERROR', 'WARN'].includes(severity) && ruleId !== 'W3005');
  engine.free();
  expect(findings.map(({ ruleId, message }) => `${ruleId} ${message}`)).toEqual([]);
});

test('both state machines pass asl-validator', () => {
  const stack = createEmptyStack();
  createStack([{ name: 'roles' }], { notificationTopic: new sns.Topic(stack, 'Topic') }, stack);
  const resolvePart = (part) => (part.Ref === 'AWS::Partition' ? 'aws' : 'arn:aws:lambda:us-east-1:100000000000:function:handler');
  const errors = Object.values(Template.fromStack(stack).findResources('AWS::StepFunctions::StateMachine')).map(({ Properties }) => {
    const definition = Properties.DefinitionString['Fn::Join'][1].map((part) => (typeof part === 'string' ? part : resolvePart(part))).join('');
    return validateStateMachine(JSON.parse(definition)).errors;
  });
  expect(errors).toEqual([[], []]);
});

test('each runOrder is one wave resource, which depends on the one before', () => {
  const waves = Object.entries(Template.fromStack(createStack([30, 10, 20, 10].map((runOrder, index) => ({ name: `set${index}`, runOrder }))))
    .findResources('Custom::StackSetWave'))
    .sort(([, a], [, b]) => a.Properties.runOrder - b.Properties.runOrder);
  expect(waves.map(([, { Properties }]) => Properties.runOrder)).toEqual([10, 20, 30]);
  expect(waves[1][1].DependsOn).toContain(waves[0][0]);
  expect(waves[2][1].DependsOn).toContain(waves[1][0]);
});

test('every custom resource has schema version 1', () => {
  const custom = Object.values<any>(synthesizeAllFeatures().toJSON().Resources).filter(({ Type }) => Type.startsWith('Custom::'));
  expect(new Set(custom.map(({ Type }) => Type)).size).toBe(5);
  expect(new Set(custom.map(({ Properties }) => Properties.format))).toEqual(new Set([1]));
});

test('the same app gives the same template, which names no partition', () => {
  expect(synthesizeAllFeatures().toJSON()).toEqual(synthesizeAllFeatures().toJSON());
  expect(JSON.stringify(synthesizeAllFeatures().toJSON())).not.toContain('arn:aws:');
});

test('the provider runs on Node.js 26 and logs to a group with retention', () => {
  const synthesized = synthesizeTwoWaves();
  expect(getOnlyResource(synthesized, 'AWS::Lambda::Function').Properties.Runtime).toBe('nodejs26.x');
  expect(getOnlyResource(synthesized, 'AWS::Logs::LogGroup').Properties.RetentionInDays).toBeGreaterThan(0);
});

// GovCloud does not support LogFormat JSON, nor the log levels that require it.
test('the logging configuration sets only the log group', () => {
  expect(Object.keys(getOnlyResource(synthesizeTwoWaves(), 'AWS::Lambda::Function').Properties.LoggingConfig)).toEqual(['LogGroup']);
});

test('no action has a wildcard, and only Organizations, listing and conditional statements have every resource', () => {
  const statements: any[] = [];
  JSON.stringify(synthesizeAllFeatures().toJSON(), (key, value) => {
    if (key === 'PolicyDocument') statements.push(...value.Statement);
    return value;
  });
  expect(statements.flatMap(({ Action }) => Action).filter((action) => action.includes('*'))).toEqual([]);
  const unscoped = statements.filter(({ Resource, Condition }) => Resource === '*' && !Condition).flatMap(({ Action }) => Action);
  expect(unscoped.filter((action) => !/^organizations:(List|Describe)/.test(action))).toEqual(['cloudformation:ListStackSets']);
});

test('a created administration role trusts opt-in regions and assumes only the execution role', () => {
  const permissionModel = PermissionModel.selfManaged({ createAdministrationRole: true, executionRoleName: 'Deployer' });
  const resources = Object.entries(synthesizeTwoWaves({ permissionModel, regions: ['us-east-1', 'af-south-1'] }).toJSON().Resources);
  const text = JSON.stringify(resources.filter(([logicalId]) => logicalId.includes('Administration')));
  for (const part of ['"cloudformation.amazonaws.com"', '"cloudformation.af-south-1.amazonaws.com"', ':iam::*:role/Deployer"']) expect(text).toContain(part);
});

test('ignoring account changes creates no EventBridge rule', () => {
  expect(synthesizeTwoWaves().findResources('AWS::Events::Rule')).not.toEqual({});
  expect(synthesizeTwoWaves({ accountChanges: AccountChanges.ignore() }).findResources('AWS::Events::Rule')).toEqual({});
});

test('metrics have the stack name as their dimension', () => {
  const sets = createStack([{ name: 'roles' }]).node.findChild('Sets') as OrderedStackSets;
  expect(sets.metricFailedWaves()).toMatchObject({ namespace: 'OrderedStackSets', metricName: 'FailedWaves', dimensions: { StackName: 'Baseline' } });
});
