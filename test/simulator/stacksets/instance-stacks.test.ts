import { getInstanceSeconds } from '../../../simulator/random';
import { A, createSizeParameters, createTopicTemplate, EAST, StackSetsFixture, WEST } from '../support/stacksets-fixture';

const location = { account: A, region: EAST };
const onlyA = { Accounts: [A], Regions: [EAST] };
const exporter = createTopicTemplate({}, { Outputs: { Out: { Value: { Ref: 'Size' }, Export: { Name: 'shared' } } } });
const importer = createTopicTemplate({ DisplayName: { 'Fn::ImportValue': 'shared' } });
const writer = 'Resources: {P: {Type: "AWS::SSM::Parameter", Properties: {Name: /shared, Value: !Ref "AWS::Region"}}}';
const reader = createTopicTemplate({}, { Outputs: { Out: { Value: '{{resolve:ssm:/shared}}' } } });

test('a YAML template is evaluated for its account and region', async () => {
  const fixture = new StackSetsFixture();
  await fixture.deploySet('set', `
Parameters:
  Names: { Type: CommaDelimitedList, Default: 'a, b' }
Mappings:
  Regions: { us-east-1: { Short: use1 } }
Conditions:
  East: !Equals [!Ref 'AWS::Region', us-east-1]
  West: !Not [!Condition East]
Resources:
  Topic:
    Type: AWS::SNS::Topic
    Properties:
      TopicName: !Sub ['\${Queue.QueueName}-\${Short}', { Short: !FindInMap [Regions, !Ref 'AWS::Region', Short] }]
  Queue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Join ['', [!Select [1, !Ref Names], !If [West, west, !Ref 'AWS::NoValue']]]
Outputs:
  Arn: { Value: !GetAtt Topic.TopicArn }
  Absent: { Condition: West, Value: x }
`);
  const { stackId } = fixture.simulation.listStacks()[0];
  expect(fixture.simulation.describeStack(stackId, location)!.Outputs)
    .toEqual([{ OutputKey: 'Arn', OutputValue: `arn:aws:sns:${EAST}:${A}:b-use1` }]);
  expect(fixture.simulation.describeStack(stackId, { ...location, region: WEST })).toBeUndefined();
});

test('an SSM parameter can be read only after its writer has ended', async () => {
  const fixture = new StackSetsFixture();
  fixture.createSet({ StackSetName: 'writer', TemplateBody: writer });
  fixture.callApi('CreateStackInstances', { StackSetName: 'writer', ...onlyA });
  await fixture.deploySet('set', reader);
  expect(fixture.getLastReason()).toMatch('Unable to fetch parameters [/shared]');
  await fixture.runOperation('CreateStackInstances', onlyA);
  expect(fixture.simulation.listStacks()[1].outputs[0].OutputValue).toBe(EAST);
});

test.each([[true, 'new'], [false, 'old']])(
  'an update reads a changed SSM reference only with changedSsmReferenceNoticed: %s',
  async (changedSsmReferenceNoticed, value) => {
    const fixture = new StackSetsFixture({ unknowns: { changedSsmReferenceNoticed } });
    fixture.simulation.putParameter('/shared', 'old', location);
    await fixture.deploySet('set', reader);
    fixture.simulation.putParameter('/shared', 'new', location);
    await fixture.runOperation('UpdateStackSet', { UsePreviousTemplate: true });
    expect(fixture.simulation.listStacks()[0].outputs[0].OutputValue).toBe(value);
  },
);

test('a missing import fails unless it is assumed', async () => {
  const [withoutAssumptions, withAssumptions] = [new StackSetsFixture(), new StackSetsFixture({ assumeExternalValues: () => 'assumed' })];
  await withoutAssumptions.deploySet('set', importer);
  await withAssumptions.deploySet('set', importer);
  expect([withoutAssumptions.getLastReason(), withAssumptions.getLastReason()]).toEqual(['No export named shared found', undefined]);
});

test('an export in use can be neither changed nor deleted', async () => {
  const fixture = new StackSetsFixture();
  await fixture.deploySet('set', exporter);
  await fixture.deploySet('importer', importer);
  await fixture.runOperation('UpdateStackSet', { UsePreviousTemplate: true, Parameters: createSizeParameters('2') });
  expect([fixture.getLastReason(), fixture.simulation.getExport('shared', location)]).toEqual([expect.stringMatching('cannot be updated'), '1']);
  await fixture.runOperation('DeleteStackInstances', { ...onlyA, RetainStacks: false });
  expect(fixture.getLastReason()).toMatch('cannot be deleted');
  await fixture.runOperation('DeleteStackInstances', { ...onlyA, RetainStacks: false, StackSetName: 'importer' });
  await fixture.runOperation('DeleteStackInstances', { ...onlyA, RetainStacks: false });
  expect(fixture.simulation.listStacks()).toEqual([]);
});

test('a named role is unique in its account, and can serve as an execution role', async () => {
  const fixture = new StackSetsFixture();
  await fixture.deploySet('early', createTopicTemplate(), { ExecutionRoleName: 'deployer' });
  expect(fixture.getLastReason()).toMatch("should have 'deployer' role");
  await fixture.deploySet(
    'set', 'Resources: {R: {Type: "AWS::IAM::Role", Properties: {RoleName: deployer}}}', { Capabilities: ['CAPABILITY_NAMED_IAM'] },
  );
  await fixture.runOperation('CreateStackInstances', { Accounts: [A], Regions: [WEST] });
  expect(fixture.getLastReason()).toMatch(`deployer already exists in stack ${fixture.simulation.listStacks()[0].stackId}`);
  expect((await fixture.runOperation('CreateStackInstances', { ...onlyA, StackSetName: 'early' })).Status).toBe('SUCCEEDED');
});

test('checkResource sees resolved properties and can fail the instance', async () => {
  const fixture = new StackSetsFixture({ checkResource: (_type, properties) => `no ${properties.DisplayName}` });
  await fixture.deploySet('set', createTopicTemplate({ DisplayName: { Ref: 'AWS::AccountId' } }));
  expect(fixture.getLastReason()).toBe(`ResourceLogicalId:Topic, ResourceType:AWS::SNS::Topic, ResourceStatusReason:no ${A}.`);
});

test('a stack deleted out of band stays CURRENT, fails its update, and can be deleted', async () => {
  const fixture = new StackSetsFixture();
  await fixture.deploySet('set', createTopicTemplate());
  fixture.simulation.outOfBand.deleteStack('set', { account: A, region: EAST });
  expect(fixture.listStatuses()).toEqual(['CURRENT/SUCCEEDED']);
  await fixture.runOperation('UpdateStackSet', { UsePreviousTemplate: true });
  expect(fixture.getLastReason()).toMatch(/^Stack \[arn:.*\] does not exist$/);
  await fixture.runOperation('DeleteStackInstances', { ...onlyA, RetainStacks: false });
  expect(fixture.listStatuses()).toEqual([]);
});

test('sampled durations are log-normal, with median 45 and sigma 0.4', () => {
  const seconds = Array.from(
    { length: 10_000 }, (_, n) => getInstanceSeconds(1, { ...location, account: String(1e11 + n), stackSet: 'set', action: 'CREATE', number: 1 }),
  )
    .sort((a, b) => a - b);
  expect(seconds[5000] / 45).toBeCloseTo(1, 1);
  expect(Math.log(seconds[8413] / seconds[5000])).toBeCloseTo(0.4, 1);
});

test.each([
  [{ AWS: 'arn:aws:iam::100000000000:role/AWSCloudFormationStackSetAdministrationRole' }, 'SUCCEEDED'],
  [{ AWS: ['arn:aws:iam::100000000000:root'] }, 'SUCCEEDED'],
  [{ AWS: 'arn:aws:iam::100000000000:role/Other' }, 'FAILED'],
  [{ Service: 'lambda.amazonaws.com' }, 'FAILED'],
])('with an execution role that trusts %j, the operation has %s', async (Principal, expectedStatus) => {
  const fixture = new StackSetsFixture();
  const Properties = { RoleName: 'deployer', AssumeRolePolicyDocument: { Statement: [{ Effect: 'Allow', Action: 'sts:AssumeRole', Principal }] } };
  await fixture.deploySet('role', JSON.stringify({ Resources: { R: { Type: 'AWS::IAM::Role', Properties } } }), { Capabilities: ['CAPABILITY_NAMED_IAM'] });
  expect((await fixture.deploySet('set', createTopicTemplate(), { ExecutionRoleName: 'deployer' })).Status).toBe(expectedStatus);
});
