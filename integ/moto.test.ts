import { CloudFormationClient, ListStackSetsCommand } from '@aws-sdk/client-cloudformation';
import * as organizations from '@aws-sdk/client-organizations';
import { GetParametersCommand, SSMClient } from '@aws-sdk/client-ssm';
import { AssumeRoleCommand, STSClient } from '@aws-sdk/client-sts';
import { PermissionModel, StackSetTemplate } from '../lib';
import { createEmptyStack, createStack } from '../test/support/fixtures';
import { ParentStack, PARENT_ENV } from './moto/parent-stack';
import { startMoto } from './moto/server';

const REGIONS = ['us-east-1', 'eu-west-1'];

let moto;
let parentStack;
let targetAccountIds;
let untargetedAccountId;

function getClientConfig(region = PARENT_ENV.region) {
  return { endpoint: moto.url, region };
}

function createParameterTemplate(name, Parameters, Value) {
  return StackSetTemplate.fromString(JSON.stringify({
    Parameters,
    Resources: { Written: { Type: 'AWS::SSM::Parameter', Properties: { Name: name, Type: 'String', Value } } },
  }));
}

async function createOrganization() {
  const client = new organizations.OrganizationsClient(getClientConfig());
  await client.send(new organizations.CreateOrganizationCommand({ FeatureSet: 'ALL' }));
  const rootId = (await client.send(new organizations.ListRootsCommand({}))).Roots![0].Id;
  const ouId = (await client.send(new organizations.CreateOrganizationalUnitCommand({ ParentId: rootId, Name: 'Prod' }))).OrganizationalUnit!.Id;
  [untargetedAccountId, ...targetAccountIds] = await Promise.all(['Sandbox', 'Shop', 'Billing', 'Search'].map(async (AccountName) => (
    (await client.send(new organizations.CreateAccountCommand({ AccountName, Email: `${AccountName}@example.com` }))).CreateAccountStatus!.AccountId
  )));
  for (const AccountId of targetAccountIds) {
    await client.send(new organizations.MoveAccountCommand({ AccountId, SourceParentId: rootId, DestinationParentId: ouId }));
  }
}

async function readParameters(account, region) {
  const assumeRoleCommand = new AssumeRoleCommand({ RoleArn: `arn:aws:iam::${account}:role/OrganizationAccountAccessRole`, RoleSessionName: 'reader' });
  const keys = (await new STSClient(getClientConfig()).send(assumeRoleCommand)).Credentials!;
  const credentials = { accessKeyId: keys.AccessKeyId!, secretAccessKey: keys.SecretAccessKey!, sessionToken: keys.SessionToken };
  const { Parameters } = await new SSMClient({ ...getClientConfig(region), credentials }).send(new GetParametersCommand({ Names: ['/first', '/second'] }));
  return Object.fromEntries(Parameters!.map(({ Name, Value }) => [Name, Value]));
}

beforeAll(async () => {
  moto = await startMoto();
  await createOrganization();
  parentStack = new ParentStack(createStack([
    {
      name: 'writer',
      runOrder: 1,
      template: createParameterTemplate('/first', { Greeting: { Type: 'String' } }, { 'Fn::Sub': '${Greeting} ${AWS::AccountId}' }),
      parameters: { Greeting: 'hello' },
    },
    {
      name: 'reader',
      runOrder: 2,
      template: createParameterTemplate('/second', { First: { Type: 'AWS::SSM::Parameter::Value<String>', Default: '/first' } }, { Ref: 'First' }),
    },
  ], { permissionModel: PermissionModel.selfManaged(), regions: REGIONS }, createEmptyStack('Parent', { env: PARENT_ENV })), moto.url);
});

afterAll(async () => {
  await moto.close();
  await parentStack.close();
});

describe('the bundled handler, against moto', () => {
  test('creates two waves, the second of which reads the SSM parameter that the first wrote in the same account', async () => {
    await parentStack.createStack();
    for (const region of REGIONS) {
      for (const account of targetAccountIds) expect(await readParameters(account, region)).toEqual({ '/first': `hello ${account}`, '/second': `hello ${account}` });
      expect(await readParameters(untargetedAccountId, region)).toEqual({});
    }
  });

  test('deletes both stack sets and their instances', async () => {
    await parentStack.deleteStack();
    for (const region of REGIONS) {
      for (const account of targetAccountIds) expect(await readParameters(account, region)).toEqual({});
    }
    const { Summaries } = await new CloudFormationClient(getClientConfig()).send(new ListStackSetsCommand({}));
    expect(Summaries!.filter(({ Status }) => Status === 'ACTIVE')).toEqual([]);
  });
});
