import { join } from 'node:path';
import { App, Stack } from 'aws-cdk-lib';
import { Annotations, Match, Template } from 'aws-cdk-lib/assertions';
import { LzaStackSets, LzaStackSetsProps } from '../../lib/lza-stacksets';
import { ACCOUNTS, writeConfigDirectory, buildCustomizations, withParameterValue } from './config-directory';

const env = { account: '111122223333', region: 'us-east-1' };

function createStack(directory: string, props: Partial<LzaStackSetsProps> = {}, stack = new Stack(new App(), 'Stack', { env })) {
  new LzaStackSets(stack, 'Customizations', { configDirectory: directory, ...props });
  return stack;
}

function synthesizeStack(stack: Stack) {
  const template = Template.fromStack(stack);
  const listProperties = (type: string) => Object.values(template.findResources(type)).map((resource) => resource.Properties);
  const [plan] = listProperties('Custom::StackSetPlan');
  const plannedSets = plan.stackSets.map((set: any) => ({ ...set, targets: plan.sharedTargets?.[set.targets.shared] ?? set.targets }));
  return { template, plan, plannedSets, waveSets: listProperties('Custom::StackSetWave').flatMap((wave) => wave.stackSets) };
}

const synthesizeSets = (...sets: Record<string, string>[]) => synthesizeStack(createStack(writeConfigDirectory(buildCustomizations(...sets))));

test('the example becomes two self-managed waves over 70 accounts', () => {
  const { template, plan, plannedSets } = synthesizeStack(createStack(join(__dirname, '../../examples/lza')));
  template.resourceCountIs('Custom::StackSetWave', 2);
  expect(plan.followAccounts).toBe(false);
  expect(Object.fromEntries(plannedSets.map((set: any) => [set.name, [set.runOrder, set.permissionModel, set.targets.accounts.length]]))).toEqual({
    'audit-role': [1, 'SELF_MANAGED', 70],
    'incident-response-role': [1, 'SELF_MANAGED', 70],
    'alerting': [1, 'SELF_MANAGED', 70],
    'service-alarms': [2, 'SELF_MANAGED', 70],
    'quota-alarms': [2, 'SELF_MANAGED', 70],
    'alerting-validator': [2, 'SELF_MANAGED', 20],
  });
});

test('a new account changes the plan and the wave', () => {
  const text = buildCustomizations({ deploymentTargets: '{ organizationalUnits: [Work] }' });
  const extendedAccounts = ACCOUNTS.replace('accountIds:', '  - { name: New, email: new@example.com, organizationalUnit: Work }\naccountIds:');
  const before = synthesizeStack(createStack(writeConfigDirectory(text)));
  const after = synthesizeStack(createStack(writeConfigDirectory(text, { 'accounts-config.yaml': extendedAccounts })));
  expect(after.plannedSets[0].targets.accounts).toEqual(['new@example.com', 'shop@example.com']);
  expect(after.template.findResources('Custom::StackSetWave')).not.toEqual(before.template.findResources('Custom::StackSetWave'));
});

test('a key of a stack set overrides the construct property', () => {
  const directory = writeConfigDirectory(buildCustomizations({}, { terminationProtection: 'false', operationPreferences: '{ maxConcurrentCount: 2 }' }));
  const props = { adopt: true, terminationProtection: true, operationPreferences: { maxConcurrentCount: 9 } };
  const { plannedSets } = synthesizeStack(createStack(directory, props));
  expect(plannedSets).toMatchObject([
    { adopt: true, terminationProtection: true, preferences: { maxConcurrentCount: 9 } },
    { adopt: true, terminationProtection: false, preferences: { maxConcurrentCount: 2 } },
  ]);
});

test('excluded regions are protected unless removeExcludedRegions is true', () => {
  const directory = writeConfigDirectory(buildCustomizations({ regions: '[{{Regions}}]', deploymentTargets: '{ accounts: [Audit], excludedRegions: [eu-west-1] }' }));
  expect(synthesizeStack(createStack(directory)).plannedSets).toMatchObject([{ regions: ['us-east-1'], protectedRegions: ['eu-west-1'] }]);
  expect(synthesizeStack(createStack(directory, { removeExcludedRegions: true })).plannedSets).toMatchObject([{ regions: ['us-east-1'], protectedRegions: [] }]);
});

test('an empty OU and an empty list of stack sets both synthesize', () => {
  expect(synthesizeSets({ deploymentTargets: '{ organizationalUnits: [Empty] }' }).plannedSets[0].targets).toEqual({ accounts: [] });
  expect(synthesizeStack(createStack(writeConfigDirectory('customizations: { cloudFormationStackSets: [] }'))).plannedSets).toEqual([]);
});

test('custom roles appear in the wave properties', () => {
  const { waveSets } = synthesizeSets({ administrationRoleArn: 'arn:aws:iam::{{account Management}}:role/ops/Admin', executionRoleName: 'Run' });
  expect(waveSets).toMatchObject([{ administrationRoleArn: 'arn:aws:iam::111122223333:role/ops/Admin', executionRoleName: 'Run' }]);
});

test('a regionOrder with PARALLEL regions is omitted, with a warning', () => {
  const stack = createStack(writeConfigDirectory(buildCustomizations({ operationPreferences: '{ regionConcurrencyType: PARALLEL, regionOrder: [us-east-1] }' })));
  expect(synthesizeStack(stack).waveSets[0].preferences).toEqual({ regionConcurrencyType: 'PARALLEL' });
  Annotations.fromStack(stack).hasWarning('*', Match.stringLikeRegexp('customizations-config.yaml:7: regionOrder has no effect'));
});

test('account ids, SSM parameters and secrets are resolved at deploy time', () => {
  const values = ['{{ account Shop }}', '{{ Stored }}', '{{resolve:ssm:/a}}', '{{resolve:secretsmanager:db:SecretString:password}}'];
  const { template, plan, waveSets: [account, stored, reference, secret] } = synthesizeSets(...values.map(withParameterValue));
  expect(plan.accountLookups[account.parameters.Value['Fn::GetAtt'][1]]).toBe('shop@example.com');
  template.hasParameter(stored.parameters.Value.Ref, { Type: 'AWS::SSM::Parameter::Value<String>', Default: '/config/stored' });
  expect(reference.parameters.Value).toBe('{{resolve:ssm:/a}}');
  expect(secret).toMatchObject({ secretParameters: { Value: { service: 'secretsmanager', id: 'db', jsonField: 'password' } } });
});

describe('an SSM replacement in regions', () => {
  const createDirectory = () => writeConfigDirectory(buildCustomizations({ regions: '[{{ Stored }}]' }));
  const contextKey = 'ssm:account=111122223333:parameterName=/config/stored:region=us-east-1';

  test('is reported as missing context, with an error annotation that blocks deployment', () => {
    const app = new App();
    const stack = createStack(createDirectory(), {}, new Stack(app, 'Stack', { env }));
    expect(app.synth().manifest.missing).toMatchObject([{ key: contextKey }]);
    Annotations.fromStack(stack).hasError('*', Match.stringLikeRegexp('/config/stored'));
  });

  test('comes from the context', () => {
    const stack = new Stack(new App({ context: { [contextKey]: 'eu-west-1,eu-west-2' } }), 'Stack', { env });
    expect(synthesizeStack(createStack(createDirectory(), {}, stack)).plannedSets[0].regions).toEqual(['eu-west-1', 'eu-west-2']);
  });

  test('is rejected in a stack without an environment', () => {
    expect(() => createStack(createDirectory(), {}, new Stack())).toThrow('Give the stack an account and a region');
  });
});

test('an undefined token and a stack outside the home region produce warnings', () => {
  const files = { 'global-config.yaml': 'homeRegion: eu-west-1' };
  const annotations = Annotations.fromStack(createStack(writeConfigDirectory(buildCustomizations(withParameterValue('{{ Nothing }}')), files)));
  expect(annotations.findWarning('*', Match.stringLikeRegexp('Nothing }} is not defined|keeps its stack sets in eu-west-1'))).toHaveLength(2);
});

describe('the order check', () => {
  const files = {
    'reader.yaml': 'Resources: { Topic: { Type: AWS::SNS::Topic, Properties: { TopicName: !ImportValue name } } }',
    'writer.yaml': 'Resources: { Topic: { Type: AWS::SNS::Topic } }\nOutputs: { Name: { Value: x, Export: { Name: name } } }',
  };
  const synthesizePair = (reader: Record<string, string>, writer: Record<string, string>) =>
    synthesizeStack(createStack(writeConfigDirectory(buildCustomizations({ template: 'reader.yaml', ...reader }, { template: 'writer.yaml', ...writer }), files)));

  test('orders a file without runOrder', () => {
    expect(synthesizePair({}, {}).waveSets.find((set) => set.name === 'set0').dependsOn).toEqual(['set1']);
  });

  test('rejects an incorrect runOrder until it is acknowledged', () => {
    expect(() => synthesizePair({}, { runOrder: '2' })).toThrow(/"set0".*imports "name".*"set1"/);
    expect(synthesizePair({ acknowledgeOrder: '[name]' }, { runOrder: '2' }).plannedSets).toHaveLength(2);
  });
});
