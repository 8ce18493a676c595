import { aws_s3 as s3 } from 'aws-cdk-lib';
import { StackSetTemplate } from '../../lib';
import { createDeterministicOrganization, deployAndExpectRollback, expectNoWrites, getParameterValues } from '../support/deployments';
import {
  createEmptyStack, createStack, createTemplate, deployAndExpectSuccess, getAccountId, listCalls, listTemplateVersions,
} from '../support/fixtures';

const createQueueResources = (DelaySeconds) => ({ Queue: { Type: 'AWS::SQS::Queue', Properties: { DelaySeconds } } });

function createBucketTemplateStack(key, props = {}) {
  const stack = createEmptyStack();
  return createStack([
    { name: 'roles', template: StackSetTemplate.fromBucket(s3.Bucket.fromBucketName(stack, 'Bucket', 'templates'), key) },
  ], props, stack);
}

test('a template of almost 1 MB deploys whole', async () => {
  const org = createDeterministicOrganization({ Prod: 1 });
  const body = JSON.stringify({ Metadata: { Padding: 'x'.repeat(990_000) }, Resources: createQueueResources(1) });
  await deployAndExpectSuccess(org, createStack([{ name: 'large', template: StackSetTemplate.fromString(body) }]));
  expect(org.stacks()[0].template === body).toBe(true);
});

test('a template in a bucket deploys, and a new revision picks up its changed content', async () => {
  const org = createDeterministicOrganization();
  org.putObject('templates', 'team a/röles.json', JSON.stringify({ Resources: createQueueResources(1) }));
  await deployAndExpectSuccess(org, createBucketTemplateStack('team a/röles.json'));
  expectNoWrites(await deployAndExpectSuccess(org, createBucketTemplateStack('team a/röles.json', { revision: 'same content' })));
  org.putObject('templates', 'team a/röles.json', JSON.stringify({ Resources: createQueueResources(2) }));
  await deployAndExpectSuccess(org, createBucketTemplateStack('team a/röles.json', { revision: 'new content' }));
  expect(listTemplateVersions(org, 'roles')).toEqual([2, 2]);
});

test('a missing object fails with the set and the key', async () => {
  const org = createDeterministicOrganization();
  org.putObject('templates', 'other.json', '{}');
  const { reason } = await deployAndExpectRollback(org, createBucketTemplateStack('absent.json'));
  expect(reason).toContain('roles');
  expect(reason).toContain('absent.json');
});

test('a {{resolve}} in a template is resolved in each target account', async () => {
  const org = createDeterministicOrganization();
  [0, 1, 2].forEach((index) => org.putParameter('/owner', `owner of ${index}`, { account: getAccountId(index) }));
  const body = JSON.stringify({
    Resources: { Copy: { Type: 'AWS::SSM::Parameter', Properties: { Name: '/copy', Type: 'String', Value: '{{resolve:ssm:/owner}}' } } },
  });
  await deployAndExpectSuccess(org, createStack([{ name: 'copier', template: StackSetTemplate.fromString(body) }]));
  expect([1, 2].map((index) => org.getParameter('/copy', { account: getAccountId(index) }))).toEqual(['owner of 1', 'owner of 2']);
});

test('parameter values arrive as written, and a dropped one returns to its default', async () => {
  const org = createDeterministicOrganization({ Prod: 1 });
  const values = { Json: '{"a": ["<&>", "日本語"]}', Empty: '', Zeros: '007', Flag: 'true' };
  const set = {
    name: 'values', template: createTemplate({ parameters: Object.fromEntries(Object.keys(values).map((name) => [name, { Default: 'default' }])) }),
  };
  await deployAndExpectSuccess(org, createStack([{ ...set, parameters: values }]));
  expect(org.instances()[0].parameters).toEqual(values);
  expectNoWrites(await deployAndExpectSuccess(org, createStack([{ ...set, parameters: values }], { revision: 'again' })));
  await deployAndExpectSuccess(org, createStack([set]));
  expect(getParameterValues(org, 'values', 'Json')).toEqual({ 1: 'default' });
});

test.each([true, false])('a description is sent, and dropping it converges (AWS keeps omitted settings: %s)', async (omittedSettingsKept) => {
  const org = createDeterministicOrganization({ Prod: 1 }, { unknowns: { omittedSettingsKept } });
  const run = await deployAndExpectSuccess(org, createStack([{ name: 'roles', description: 'Shared roles' }]));
  expect(listCalls(run, 'CreateStackSet')[0].input.Description).toBe('Shared roles');
  await deployAndExpectSuccess(org, createStack([{ name: 'roles' }]));
  expectNoWrites(await deployAndExpectSuccess(org, createStack([{ name: 'roles' }], { revision: 'again' })));
});
