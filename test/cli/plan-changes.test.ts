import { CfnParameter, aws_cloudformation as cloudformation, RemovalPolicy } from 'aws-cdk-lib';
import { listStackSets } from '../../cli/plan/changes/compare-stack-sets';
import { hasChanges, mayDeleteResources } from '../../cli/plan/conditions';
import { formatPreview } from '../../cli/plan/format-preview';
import { Capability, StackSetTemplate } from '../../lib';
import type { SimulatedOrganization } from '../../simulator';
import { createEmptyStack, createOrganization, createStack, deployAndExpectSuccess, getAccountId } from '../support/fixtures';
import { runCommandOnSimulator, synthesizeAssembly } from './command';
import { previewAndExpectReadOnly } from './preview';

let org: SimulatedOrganization;
beforeEach(() => { org = createOrganization({ Prod: 3 }, { instanceSeconds: () => 1 }); });
afterEach(() => org.close());

const QUEUE = { Type: 'AWS::SQS::Queue' };
const BUCKET = { Type: 'AWS::S3::Bucket' };

function createSetStack(template, options = {}, stack = createEmptyStack()) {
  return createStack([{ name: 'a', template: StackSetTemplate.fromString(JSON.stringify(template)), ...options }], {}, stack);
}

async function planStack(stack, parameters = {}) {
  const preview = await previewAndExpectReadOnly(org, stack, parameters);
  const lines = formatPreview(preview, false).map((line) => (typeof line === 'string' ? line : line.text).trim());
  return { stackSet: listStackSets(preview)[0], lines, json: JSON.stringify(preview) };
}

test('lists parameters, overrides, defaults, tags and settings by name, and masks NoEcho values', async () => {
  const createVersion = (size, { key, ...options }) => createSetStack({
    Parameters: { MaxKeyAge: { Type: 'Number' }, Size: { Type: 'String', Default: size }, Key: { Type: 'String', NoEcho: true } },
    Resources: { Queue: { ...QUEUE, Properties: { DelaySeconds: { Ref: 'MaxKeyAge' }, KmsMasterKeyId: { Ref: 'Key' } } } },
  }, { ...options, parameters: { Key: key, ...options.parameters } });
  const overrideAge = (MaxKeyAge) => [{ targets: { accounts: ['Account1'] }, parameters: { MaxKeyAge } }];
  await deployAndExpectSuccess(org, createVersion('small', {
    key: 'first-secret', parameters: { MaxKeyAge: '90' }, parameterOverrides: overrideAge('7'), tags: { team: 'a', old: 'x' },
  }));

  const { lines, json, stackSet } = await planStack(createVersion('very large', {
    key: 'second-secret', parameters: { MaxKeyAge: '30' }, parameterOverrides: overrideAge('1'), tags: { team: 'b' }, capabilities: [Capability.IAM],
  }));
  expect(lines).toEqual(expect.arrayContaining([
    'Key: **** -> **** (3 stacks)',
    'MaxKeyAge: 90 -> 30 (2 stacks)',
    'MaxKeyAge: 7 -> 1 (1 stack)',
    'Size: small -> "very large" (3 stacks)',
    'team: a -> b',
    'old: x -> (none)',
    'capabilities: (none) -> CAPABILITY_IAM',
    '~ change Queue (AWS::SQS::Queue) in 3 stacks: DelaySeconds, KmsMasterKeyId',
  ]));
  expect(json).not.toMatch(/(first|second)-secret/);
  expect([hasChanges(stackSet), mayDeleteResources(stackSet)]).toEqual([true, false]);
});

test('non-ASCII text, which AWS does not return, is no change', async () => {
  const createVersion = (tags) => createSetStack({
    Parameters: { City: { Type: 'String', Default: 'Zürich' } },
    Resources: { Queue: { ...QUEUE, Properties: { QueueName: { Ref: 'City' }, KmsMasterKeyId: 'clé' } } },
  }, { tags });
  await deployAndExpectSuccess(org, createVersion({}));
  expect((await planStack(createVersion({ team: 'a' }))).stackSet.changes)
    .toMatchObject({ template: 'unchanged', values: [{ kind: 'tag' }], resources: [] });
});

test('masks the value of a NoEcho parameter of the CDK stack', async () => {
  const stack = createEmptyStack();
  const { valueAsString } = new CfnParameter(stack, 'Token', { noEcho: true });
  createSetStack({ Parameters: { Url: { Type: 'String' } }, Resources: { Queue: QUEUE } }, { parameters: { Url: `x/${valueAsString}` } }, stack);
  const { lines, json } = await planStack(stack, { Token: 'given-secret' });
  expect(lines).toEqual(expect.arrayContaining(['Url: (none) -> **** (3 stacks)', '+ add Queue (AWS::SQS::Queue) in 3 stacks']));
  expect(json).not.toContain('given-secret');
});

test('a removed resource exits with 3 under --fail-on-resource-delete and --expect-no-changes, but not under --fail-on-delete', async () => {
  await deployAndExpectSuccess(org, createSetStack({ Resources: { Queue: QUEUE, Logs: BUCKET } }));
  const assembly = synthesizeAssembly(createSetStack({ Resources: { Queue: { ...QUEUE, Properties: { DelaySeconds: 1 } } } }));
  const result = await runCommandOnSimulator(org, ['plan', assembly, '--fail-on-delete', '--fail-on-resource-delete', '--expect-no-changes']);
  expect(result.stdout).toContain('- DELETE Logs (AWS::S3::Bucket) in 3 stacks\n');
  expect(result.stdout).toContain('Instances: 3 to update. Resources: 3 to change, 3 to DELETE.\n');
  expect([result.code, result.stderr.match(/^--[\w-]+/gm)]).toEqual([3, ['--fail-on-resource-delete', '--expect-no-changes']]);
});

describe('adoption', () => {
  async function planAdoption(Resources, options = {}) {
    const template = { Parameters: { Size: { Type: 'String' }, Key: { Type: 'String', NoEcho: true } }, Resources };
    const nativeStack = createEmptyStack('Native');
    const createGroup = (accountFilterType, parameterOverrides?) => ({
      regions: ['us-east-1'],
      deploymentTargets: { organizationalUnitIds: [org.organizationalUnitId('Prod')], accountFilterType, accounts: [getAccountId(1)] },
      parameterOverrides,
    });
    new cloudformation.CfnStackSet(nativeStack, 'Set', {
      stackSetName: 'a',
      permissionModel: 'SERVICE_MANAGED',
      autoDeployment: { enabled: false },
      templateBody: JSON.stringify(template),
      parameters: [{ parameterKey: 'Size', parameterValue: 'small' }, { parameterKey: 'Key', parameterValue: 'secret-value' }],
      stackInstancesGroup: [createGroup('DIFFERENCE'), createGroup('INTERSECTION', [{ parameterKey: 'Size', parameterValue: 'large' }])],
    }).applyRemovalPolicy(RemovalPolicy.RETAIN);
    await deployAndExpectSuccess(org, nativeStack);
    await org.destroy('Native');
    const parameterOverrides = [{ targets: { accounts: ['Account1'] }, parameters: { Size: 'large' } }];
    return planStack(createSetStack(template, { adopt: true, parameters: { Size: 'small', Key: 'secret-value' }, parameterOverrides, ...options }));
  }

  test('the owner tag alone is no change', async () => {
    const { stackSet, lines } = await planAdoption({ Queue: { ...QUEUE, Properties: { QueueName: { Ref: 'Key' } } } });
    expect([stackSet.action, stackSet.instances.length, hasChanges(stackSet)]).toEqual(['adopt', 3, false]);
    expect(lines).toContain('Not compared, because AWS does not show NoEcho values: Key.');
  });

  test('an override that would be reset is a change', async () => {
    const { stackSet, lines } = await planAdoption({ Queue: QUEUE }, { parameterOverrides: [] });
    expect([hasChanges(stackSet), lines]).toEqual([true, expect.arrayContaining(['Size: large -> small (1 stack)'])]);
  });

  test('lists a resource that the owner tag may replace', async () => {
    const { stackSet, lines } = await planAdoption({ Queue: QUEUE, Routes: { Type: 'AWS::EC2::TransitGatewayRouteTable' } });
    expect(lines).toContain('- MAY REPLACE Routes (AWS::EC2::TransitGatewayRouteTable) in 3 stacks: stack tags');
    expect([hasChanges(stackSet), mayDeleteResources(stackSet)]).toEqual([true, true]);
  });
});

test('counts only the stacks in which a condition removes a resource', async () => {
  const createVersion = (account) => createSetStack({
    Parameters: { LogAccount: { Type: 'String' } },
    Conditions: { IsLogAccount: { 'Fn::Equals': [{ Ref: 'AWS::AccountId' }, { Ref: 'LogAccount' }] } },
    Resources: { Queue: QUEUE, Logs: { ...BUCKET, Condition: 'IsLogAccount' } },
  }, { parameters: { LogAccount: getAccountId(account) } });
  await deployAndExpectSuccess(org, createVersion(2));
  expect((await planStack(createVersion(3))).stackSet.changes!.resources).toMatchObject([
    { action: 'delete', logicalId: 'Logs', stackCount: 1 }, { action: 'add', logicalId: 'Logs', stackCount: 1 },
  ]);
});
