import { createAssembly, createOrganization, createProbe, getLoggedValues, listRequests, SdkCall, withSdkCalls } from './support/probe';

const listRoots: SdkCall = ['Organizations', 'listRoots', {}];

describe('Lambda', () => {
  test('sleeps and reads the date in virtual time', async () => {
    const org = createOrganization();
    await org.deploy(createAssembly({ A: createProbe({ Sleep: 120 }) }));
    expect(org.resourceAttributes('Test', 'A').Time).toBe('2027-01-01T00:02:09.500Z');
  });

  test('keeps module state in a warm execution environment, and starts another for a concurrent invocation', async () => {
    const run = await createOrganization().deploy(createAssembly({ A: createProbe(), B: createProbe(), C: createProbe({}, 'A', 'B') }));
    expect(getLoggedValues(run, 'invocation')).toEqual([1, 1, 2]);
  });

  test('retries a timed-out invocation twice', async () => {
    const run = await createOrganization().deploy(createAssembly({ A: createProbe({ Sleep: 301 }) }), { rollback: false });
    expect(listRequests(run)).toEqual(['Create A', 'Create A', 'Create A']);
    expect(run.allCalls).toEqual([]);
  });

  test('reaches every service in memory', async () => {
    const org = createOrganization();
    org.putObject('bucket', 'first', 'text');
    org.putSecret('token', 'hidden');
    const Table = { Type: 'AWS::DynamoDB::Table', Properties: { KeySchema: [{ AttributeName: 'id' }] } };
    const A = createProbe(withSdkCalls(
      ['S3', 'putObject', { Bucket: 'bucket', Key: 'second', Body: 'longer text' }],
      ['S3', 'headObject', { Bucket: 'bucket', Key: 'second' }],
      ['SecretsManager', 'getSecretValue', { SecretId: 'token' }],
      ['DynamoDB', 'putItem', { TableName: '${Table}', Item: { id: { S: 'a' } } }],
      ['DynamoDB', 'getItem', { TableName: '${Table}', Key: { id: { S: 'a' } } }],
    ));
    expect(getLoggedValues(await org.deploy(createAssembly({ Table, A })), 'result'))
      .toMatchObject([{}, { ContentLength: 11 }, { SecretString: 'hidden' }, {}, { Item: { id: { S: 'a' } } }]);
  });

  test('the SDK backs off from a rate limit', async () => {
    const run = await createOrganization().deploy(createAssembly({ A: createProbe(withSdkCalls(listRoots, listRoots, listRoots)) }));
    expect(run.calls.map(({ error }) => error).slice(0, 3)).toEqual([undefined, undefined, 'TooManyRequestsException']);
    expect(getLoggedValues(run, 'result').map(({ Roots }) => Roots.length)).toEqual([1, 1, 1]);
  });
});
