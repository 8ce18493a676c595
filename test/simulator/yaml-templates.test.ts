import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { createOrganization } from './support/probe';
import { A, createSizeParameters, EAST, StackSetsFixture } from './support/stacksets-fixture';

const RESOURCES = 'Resources: { Topic: { Type: AWS::SNS::Topic } }';

/** Deploys `template` as a stack set with one instance, and returns the outputs of its stack. */
async function deployAndGetOutputs(template: string, input: object = {}): Promise<Record<string, string>> {
  const fixture = new StackSetsFixture();
  await fixture.deploySet('set', template, input);
  expect(fixture.getLastReason()).toBeUndefined();
  return Object.fromEntries(fixture.simulation.listStacks()[0].outputs.map(({ OutputKey, OutputValue }) => [OutputKey, OutputValue]));
}

test("a flow sequence may be closed at its key's indentation", async () => {
  expect(await deployAndGetOutputs(`
${RESOURCES}
Outputs:
  Joined:
    Value: !Join [
      '-', [a, b]
    ]
`)).toEqual({ Joined: 'a-b' });
});

test('an unquoted account id keeps its leading zero', async () => {
  expect(await deployAndGetOutputs(`
Parameters:
  Account: { Type: String, Default: 012345678901, AllowedValues: [012345678901] }
Mappings:
  Accounts: { 012345678901: { Name: audit } }
${RESOURCES}
Outputs:
  Id: { Value: !Ref Account }
  Name: { Value: !FindInMap [Accounts, !Ref Account, Name] }
`)).toEqual({ Id: '012345678901', Name: 'audit' });
});

test('a merge key copies the entries that the mapping does not set', async () => {
  expect(await deployAndGetOutputs(`
Resources:
  First:
    Type: AWS::SNS::Topic
    Properties: &shared { TopicName: first, DisplayName: shared }
  Second:
    Type: AWS::SNS::Topic
    Properties:
      <<: *shared
      TopicName: second
Outputs:
  Merged: { Value: !GetAtt Second.DisplayName }
  Overridden: { Value: !Ref Second }
`)).toEqual({ Merged: 'shared', Overridden: `arn:aws:sns:${EAST}:${A}:second` });
});

test('numbers work as indexes, as counts and in comparisons', async () => {
  expect(await deployAndGetOutputs(`
Conditions:
  HasTwoBlocks: !Equals [{ Fn::Length: !Cidr [10.0.0.0/16, 2, 8] }, 2]
${RESOURCES}
Outputs:
  Selected: { Condition: HasTwoBlocks, Value: !Select [1, [a, b]] }
`)).toEqual({ Selected: 'b' });
});

test.each([
  ['true', 'true', 'equal'],
  ['True', 'true', 'equal'],
  ['FALSE', 'false', 'equal'],
  ['Yes', 'true', 'equal'],
  ['on', 'on', 'different'],
  ["'Yes'", 'Yes', 'equal'],
  ['false', 'true', 'different'],
  ["'True'", 'true', 'different'],
  ["'True'", 'True', 'equal'],
])('the YAML value %s and the parameter value %s are %s', async (scalar, parameterValue, expected) => {
  expect(await deployAndGetOutputs(`
Parameters:
  Size: { Type: String }
Conditions:
  IsEqual: !Equals [!Ref Size, ${scalar}]
${RESOURCES}
Outputs:
  Result: { Value: !If [IsEqual, equal, different] }
`, { Parameters: createSizeParameters(parameterValue) })).toEqual({ Result: expected });
});

test('a quoted and an unquoted True in one template are different values', async () => {
  expect(await deployAndGetOutputs(`${RESOURCES}\nOutputs: { Quoted: { Value: 'True' }, Unquoted: { Value: True } }`))
    .toEqual({ Quoted: 'True', Unquoted: 'true' });
});

test('Fn::ToJsonString quotes only strings', async () => {
  expect(await deployAndGetOutputs(`
${RESOURCES}
Outputs:
  Json: { Value: { Fn::ToJsonString: { count: 2, enabled: True, text: '2', account: 012345678901 } } }
`)).toEqual({ Json: '{"count":2,"enabled":true,"text":"2","account":"012345678901"}' });
});

test.each([['true', '****'], ["'True'", '****'], ['false', 'value']])('with NoEcho: %s, the API returns %s', (noEcho, expected) => {
  const fixture = new StackSetsFixture();
  fixture.createSet({ TemplateBody: `Parameters: { Size: { Type: String, Default: value, NoEcho: ${noEcho} } }\n${RESOURCES}` });
  expect(fixture.callApi('DescribeStackSet').StackSet.Parameters).toEqual(createSizeParameters(expected));
});

test('converting a parent stack from JSON to YAML updates no resource', async () => {
  const org = createOrganization();
  const credentials = { accessKeyId: 'dummy', secretAccessKey: 'dummy' };
  const client = new CloudFormation({ endpoint: await org.endpoint(), region: EAST, credentials });
  try {
    const Queue = { Type: 'AWS::SQS::Queue', Properties: { DelaySeconds: 60, FifoQueue: true } };
    await client.createStack({ StackName: 'Test', TemplateBody: JSON.stringify({ Resources: { Queue } }) });
    const TemplateBody = 'Resources: { Queue: { Type: AWS::SQS::Queue, Properties: { DelaySeconds: 60, FifoQueue: true } } }';
    await client.updateStack({ StackName: 'Test', TemplateBody });
    const { StackEvents } = await client.describeStackEvents({ StackName: 'Test' });
    expect(StackEvents![0].ResourceStatus).toBe('UPDATE_COMPLETE');
    expect(StackEvents!.filter((event) => event.LogicalResourceId === 'Queue').map((event) => event.ResourceStatus))
      .toEqual(['CREATE_COMPLETE', 'CREATE_IN_PROGRESS']);
  } finally {
    await org.close();
  }
});
