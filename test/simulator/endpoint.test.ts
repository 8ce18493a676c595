import { CloudFormation, StackSetNotFoundException } from '@aws-sdk/client-cloudformation';
import { DynamoDB, paginateQuery } from '@aws-sdk/client-dynamodb';
import { Organizations } from '@aws-sdk/client-organizations';
import { S3 } from '@aws-sdk/client-s3';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { SSM } from '@aws-sdk/client-ssm';
import { STS } from '@aws-sdk/client-sts';
import { SimulatedOrganization } from '../../simulator';
import { createAssembly, createOrganization, createProbe, MANAGEMENT, MEMBERS, TOPIC_TEMPLATE } from './support/probe';

let org: SimulatedOrganization;
let config: any;

beforeEach(async () => {
  org = createOrganization();
  config = { endpoint: await org.endpoint(), region: 'us-east-1', credentials: { accessKeyId: 'dummy', secretAccessKey: 'dummy' } };
});
afterEach(() => org.close());

async function deployToTwoRegions(TemplateBody: string) {
  const client = new CloudFormation(config);
  await client.createStackSet({ StackSetName: 'topic', TemplateBody, Description: 'a & <b>' });
  const { OperationId } = await client.createStackInstances({
    StackSetName: 'topic',
    Accounts: [MEMBERS[0]],
    Regions: ['us-east-1', 'eu-west-1'],
    OperationPreferences: { FailureToleranceCount: 1 },
    ParameterOverrides: [],
  });
  await org.advance(600);
  return { client, OperationId };
}

test('the query protocol carries text, numbers, dates, lists and errors', async () => {
  const { client, OperationId } = await deployToTwoRegions(TOPIC_TEMPLATE);
  expect((await client.describeStackSet({ StackSetName: 'topic' })).StackSet).toMatchObject({ Description: 'a & <b>', TemplateBody: TOPIC_TEMPLATE });
  const { StackSetOperation } = await client.describeStackSetOperation({ StackSetName: 'topic', OperationId });
  expect(StackSetOperation).toMatchObject({ Status: 'SUCCEEDED', OperationPreferences: { FailureToleranceCount: 1 } });
  expect(StackSetOperation!.EndTimestamp!.getUTCFullYear()).toBe(2027);
  await expect(client.describeStackSet({ StackSetName: 'other' })).rejects.toBeInstanceOf(StackSetNotFoundException);
});

test("an instance's outputs are read with credentials of its account", async () => {
  const { client } = await deployToTwoRegions(TOPIC_TEMPLATE);
  const StackName = org.instances().find(({ region }) => region === 'us-east-1')!.stackId;
  await expect(client.describeStacks({ StackName })).rejects.toThrow('does not exist');
  const RoleArn = `arn:aws:iam::${MEMBERS[0]}:role/AWSCloudFormationStackSetExecutionRole`;
  const keys = (await new STS(config).assumeRole({ RoleArn, RoleSessionName: 'test' })).Credentials!;
  const member = new CloudFormation({ ...config, credentials: { accessKeyId: keys.AccessKeyId, secretAccessKey: keys.SecretAccessKey } });
  expect((await member.describeStacks({ StackName })).Stacks![0].Outputs).toEqual([{ OutputKey: 'Name', OutputValue: 'a <topic>' }]);
});

test("an instance's function needs its code in the instance's region", async () => {
  org.putObject('code', 'code.zip', 'zip', { account: MEMBERS[0] });
  await deployToTwoRegions(
    JSON.stringify({ Resources: { F: { Type: 'AWS::Lambda::Function', Properties: { Code: { S3Bucket: 'code', S3Key: 'code.zip' } } } } }),
  );
  expect(Object.fromEntries(org.instances().map(({ region, status: getStatus }) => [region, getStatus])))
    .toEqual({ 'us-east-1': 'CURRENT', 'eu-west-1': 'OUTDATED' });
});

test('calls to the endpoint wait for the rate limit instead of being throttled', async () => {
  const client = new Organizations({ ...config, maxAttempts: 1 });
  const replies = await Promise.all(Array.from({ length: 6 }, () => client.describeOrganization({})));
  expect(replies.map(({ Organization }) => Organization!.MasterAccountId)).toEqual(Array(6).fill(MANAGEMENT));
  expect(org.now).toBeGreaterThanOrEqual(4);
});

test('parent stacks show their template, resources and events', async () => {
  await org.deploy(createAssembly({}));
  const client = new CloudFormation(config);
  const stack = { StackName: 'Test' };
  expect(Object.keys(JSON.parse((await client.getTemplate(stack)).TemplateBody!).Resources)).toEqual(['Role', 'Handler']);
  expect((await client.listStackResources(stack)).StackResourceSummaries!.map((resource) => resource.LogicalResourceId)).toEqual(['Role', 'Handler']);
  expect((await client.describeStackEvents(stack)).StackEvents![0]).toMatchObject({ LogicalResourceId: 'Test', ResourceStatus: 'CREATE_COMPLETE' });
});

test('a stack is created through a change set, then updated and deleted', async () => {
  const client = new CloudFormation(config);
  const StackName = 'Direct';
  const getStatus = async () => (await client.describeStacks({ StackName })).Stacks![0].StackStatus;
  const { Id } = await client.createChangeSet({ StackName, ChangeSetName: 'first', ChangeSetType: 'CREATE', TemplateBody: TOPIC_TEMPLATE });
  expect((await client.describeChangeSet({ ChangeSetName: Id })).ExecutionStatus).toBe('AVAILABLE');
  expect(await getStatus()).toBe('REVIEW_IN_PROGRESS');
  await client.executeChangeSet({ StackName, ChangeSetName: 'first' });
  expect(await getStatus()).toBe('CREATE_COMPLETE');
  await expect(client.updateStack({ StackName, TemplateBody: TOPIC_TEMPLATE })).rejects.toThrow('No updates are to be performed');
  await expect(client.updateStack({ StackName, TemplateBody: '{}' })).rejects.toThrow('Template format error');
  await client.updateStack({ StackName, TemplateBody: TOPIC_TEMPLATE.replace('Topic"', 'Other"') });
  expect(await getStatus()).toBe('UPDATE_COMPLETE');
  await client.deleteStack({ StackName });
  await expect(getStatus()).rejects.toThrow('does not exist');
});

test('a function runs from a zip in the bootstrap bucket', async () => {
  // Holds a file `a`, and an index.js whose handler logs "unzipped".
  const zip = [
    'UEsDBBQAAAAIAOeCIl5DvrfoAwAAAAEAAAABAAAAYUsEAFBLAwQUAAAACADngiJexjIBci0AAAArAAAACAAAAGluZGV4LmpzS60oyC8qKdbLSMxLyUktstXQ',
    'tLVLzs8rzs9J1cvJT9dQL82ryiwoSE1R1wQAUEsBAhQDFAAAAAgA54IiXkO+t+gDAAAAAQAAAAEAAAAAAAAAAAAAAIABAAAAAGFQSwECFAMUAAAACADngiJe',
    'xjIBci0AAAArAAAACAAAAAAAAAAAAAAAgAEiAAAAaW5kZXguanNQSwUGAAAAAAIAAgBlAAAAdQAAAAAA',
  ].join('');
  const Code = { S3Bucket: `cdk-hnb659fds-assets-${MANAGEMENT}-us-east-1`, S3Key: 'code.zip' };
  await new S3(config).putObject({ Bucket: Code.S3Bucket, Key: Code.S3Key, Body: Buffer.from(zip, 'base64') });
  const Handler = {
    Type: 'AWS::Lambda::Function',
    Properties: { Code, Handler: 'index.handler', Environment: { Variables: { LEDGER_TABLE: 'none' } } },
  };
  const run = await org.deploy(createAssembly({ Handler, A: createProbe() }), { rollback: false });
  expect(run.logs.map(({ message }) => message)).toEqual(['unzipped']);
});

test('secrets are readable, and a secure parameter is decrypted only on request', async () => {
  org.putParameter('/key', 'hidden', { secure: true });
  const SecretId = org.putSecret('token', 'also hidden');
  const readParameter = async (WithDecryption: boolean) => (await new SSM(config).getParameter({ Name: '/key', WithDecryption })).Parameter!.Value;
  expect([await readParameter(true), await readParameter(false)]).toEqual(['hidden', '(ciphertext)']);
  expect((await new SecretsManager(config).getSecretValue({ SecretId })).SecretString).toBe('also hidden');
});

test('S3 stores, copies, lists and deletes, each bucket in its region', async () => {
  const west = new S3({ ...config, region: 'eu-west-1' });
  const Bucket = 'west';
  const Key = 'a b/c&d';
  org.putObject('east', 'source', 'text');
  await west.createBucket({ Bucket, CreateBucketConfiguration: { LocationConstraint: 'eu-west-1' } });
  await west.putBucketTagging({ Bucket, Tagging: { TagSet: [{ Key: 'owner', Value: 'us' }] } });
  await west.copyObject({ Bucket, Key, CopySource: 'east/source' });
  expect((await west.getBucketTagging({ Bucket })).TagSet).toEqual([{ Key: 'owner', Value: 'us' }]);
  expect(await (await west.getObject({ Bucket, Key })).Body!.transformToString()).toBe('text');
  expect((await west.listObjectsV2({ Bucket })).Contents).toEqual([{ Key, Size: 4 }]);
  await expect(west.getObject({ Bucket: 'east', Key: 'source' })).rejects.toMatchObject({ name: 'PermanentRedirect' });
  await expect(west.deleteBucket({ Bucket })).rejects.toMatchObject({ name: 'BucketNotEmpty' });
  await west.deleteObjects({ Bucket, Delete: { Objects: [{ Key }] } });
  await expect(west.headObject({ Bucket, Key })).rejects.toMatchObject({ name: 'NotFound' });
});

describe('DynamoDB', () => {
  const TableName = 'state';
  const createItem = (id: string, bytes = 1) => ({ kind: { S: 'job' }, id: { S: id }, data: { B: new Uint8Array(bytes) } });
  let client: DynamoDB;

  beforeEach(async () => {
    const KeySchema = [{ AttributeName: 'kind' }, { AttributeName: 'id' }];
    await org.deploy(createAssembly({ Table: { Type: 'AWS::DynamoDB::Table', Properties: { TableName, KeySchema } } }));
    client = new DynamoDB(config);
  });

  test('evaluates condition expressions, and rejects those it does not model', async () => {
    const putItem = (ConditionExpression: string) => client.putItem({ TableName, Item: createItem('a'), ConditionExpression });
    await putItem('attribute_not_exists(id)');
    await expect(putItem('attribute_not_exists(id)')).rejects.toMatchObject({ name: 'ConditionalCheckFailedException' });
    await expect(putItem('attribute_exists(id)')).rejects.toThrow('does not model');
  });

  test('limits items to 400 KB and pages to 1 MB', async () => {
    await expect(client.putItem({ TableName, Item: createItem('a', 410_000) })).rejects.toThrow('Item size has exceeded');
    for (const id of 'dcba') await client.putItem({ TableName, Item: createItem(id, 400_000) });
    const query = {
      TableName,
      KeyConditionExpression: '#k = :v',
      ExpressionAttributeNames: { '#k': 'kind' },
      ExpressionAttributeValues: { ':v': { S: 'job' } },
    };
    const pages = [];
    for await (const { Items } of paginateQuery({ client }, query)) pages.push(Items!.map(({ id }) => id.S).join(''));
    expect(pages).toEqual(['abc', 'd']);
  });
});

test('with timeScale, an operation ends while the client makes no request', async () => {
  const client = new CloudFormation(config);
  await client.createStackSet({ StackSetName: 'topic', TemplateBody: TOPIC_TEMPLATE });
  await client.createStackInstances({ StackSetName: 'topic', Accounts: [MEMBERS[0]], Regions: ['us-east-1'] });
  const hourPassed = new Promise<void>((resolve) => org.at(3600, resolve));
  expect(await org.endpoint({ timeScale: 100_000 })).toBe(config.endpoint);
  await hourPassed;
  expect(org.instances()).toMatchObject([{ status: 'CURRENT' }]);
  await expect(org.endpoint({ timeScale: -1 })).rejects.toThrow('[InvalidTimeScale]');
});

test('every protocol returns a distinct request id with an error', async () => {
  const errors = await Promise.all([
    new CloudFormation(config).describeStackSet({ StackSetName: 'missing' }),
    new SSM(config).getParameter({ Name: 'missing' }),
    new S3({ ...config, forcePathStyle: true }).getObject({ Bucket: 'missing', Key: 'key' }),
  ].map((response) => response.catch((error) => error)));
  expect(new Set(errors.map(({ $metadata }) => $metadata.requestId).filter(Boolean)).size).toBe(3);
});

test('ListStacks includes deleted stacks, and filters by status', async () => {
  const client = new CloudFormation(config);
  for (const StackName of ['Kept', 'Deleted']) await client.createStack({ StackName, TemplateBody: TOPIC_TEMPLATE });
  await client.deleteStack({ StackName: 'Deleted' });
  expect((await client.listStacks({})).StackSummaries).toMatchObject([{ StackName: 'Kept' }, { StackStatus: 'DELETE_COMPLETE' }]);
  expect((await client.listStacks({ StackStatusFilter: ['DELETE_COMPLETE'] })).StackSummaries).toMatchObject([{ StackName: 'Deleted' }]);
});

test('ValidateTemplate returns the required capabilities, and rejects an invalid template', async () => {
  const client = new CloudFormation(config);
  expect((await client.validateTemplate({ TemplateBody: 'Resources: { Role: { Type: AWS::IAM::Role } }' })).Capabilities).toEqual(['CAPABILITY_IAM']);
  await expect(client.validateTemplate({ TemplateBody: 'Resources: { Role: {} }' })).rejects.toMatchObject({ name: 'ValidationError' });
});

test('a parent stack expands Fn::ForEach', async () => {
  const client = new CloudFormation(config);
  const loop = "Fn::ForEach::Topics: [Id, [A, B], { 'Topic${Id}': { Type: AWS::SNS::Topic } }]";
  await client.createStack({ StackName: 'Test', TemplateBody: `Transform: AWS::LanguageExtensions\nResources: { ${loop} }` });
  expect((await client.listStackResources({ StackName: 'Test' })).StackResourceSummaries)
    .toMatchObject([{ LogicalResourceId: 'TopicA' }, { LogicalResourceId: 'TopicB' }]);
});
