import { aws_s3 as s3, aws_ssm as ssm } from 'aws-cdk-lib';
import { OrderedStackSets, SecretReference, StackSetTemplate } from '../../lib';
import { createDeterministicOrganization, deployAndExpectRollback, expectNoWrites, getParameterValues } from '../support/deployments';
import { createEmptyStack, createTemplate, createTemplateText, deployAndExpectSuccess, listCalls } from '../support/fixtures';
import { listReadableTexts } from '../support/secrets';

const WITH_SECRET = { secretParameters: { Key: SecretReference.fromSecretsManager('key') } };

function createOrganization(parameters) {
  const org = createDeterministicOrganization({ Prod: 1 }, { executionRoles: ['OutputReader'] });
  org.putSecret('key', 'value-of-key');
  org.putObject('templates', 'login.json', createTemplateText({ parameters }));
  return org;
}

/** `login` is in wave 2, and has its template in a bucket. `getOptions` receives the stack set of wave 1. */
function createLoginStack(getOptions, { revision = '1', hasDependency = false } = {}) {
  const stack = createEmptyStack();
  const sets = new OrderedStackSets(stack, 'Sets', { targets: { organizationalUnits: ['Prod'] }, outputRoleName: 'OutputReader', revision });
  const first = sets.addStackSet({ name: 'first', template: createTemplate({ outputs: { Size: { Value: 'small' } } }) });
  const template = StackSetTemplate.fromBucket(s3.Bucket.fromBucketName(stack, 'Bucket', 'templates'), 'login.json');
  const login = sets.addStackSet({ name: 'login', runOrder: 2, template, ...getOptions(first) });
  if (hasDependency) login.node.addDependency(new ssm.StringParameter(stack, 'Writer', { stringValue: 'value' }));
  return stack;
}

test.each([
  ['a secret parameter without NoEcho', { Key: {} }, WITH_SECRET, /\[SecretWithoutNoEcho\].*"Key"/],
  ['an undeclared parameter', { Size: { Default: 'small' } }, { parameters: { Sise: 'large' } }, /\[UnknownTemplateParameter\].*"Sise".*"Size"/],
  ['an undeclared override', {}, { parameterOverrides: [{ regions: ['us-east-1'], parameters: { Size: 'large' } }] }, /\[UnknownTemplateParameter\]/],
  ['a missing value', { Size: {} }, {}, /\[MissingParameterValue\].*"Size"/],
  ['a value outside AllowedValues', { Size: { AllowedValues: ['small'] } }, { parameters: { Size: 'huge' } }, /\[InvalidParameterValue\].*"huge"/],
])('a template in a bucket with %s is rejected before the first wave', async (_, parameters, options, expectedError) => {
  const run = await deployAndExpectRollback(createOrganization(parameters), createLoginStack(() => options));
  expect(run.reason).toMatch(/\[DeploymentRejected\].*Stack set login/s);
  expect(run.reason).toMatch(expectedError);
  expectNoWrites(run);
});

test('an object that loses NoEcho is rejected by the next deployment, which changes nothing', async () => {
  const org = createOrganization({ Key: { NoEcho: true } });
  await deployAndExpectSuccess(org, createLoginStack(() => WITH_SECRET));
  org.putObject('templates', 'login.json', createTemplateText({ parameters: { Key: {} } }));
  const run = await deployAndExpectRollback(org, createLoginStack(() => WITH_SECRET, { revision: '2' }));
  expect(run.reason).toContain('[SecretWithoutNoEcho]');
  expectNoWrites(run);
});

test('a template that another resource may write is checked in its wave, before the secret is sent', async () => {
  const run = await deployAndExpectRollback(createOrganization({ Key: {} }), createLoginStack(() => WITH_SECRET, { hasDependency: true }));
  expect(run.reason).toMatch(/\[TemplateParametersRejected\].*\[SecretWithoutNoEcho\]/s);
  expect(listCalls(run, 'CreateStackSet').map(({ input }) => input.StackSetName)).toEqual(['first']);
});

test('a value from an earlier wave passes the check, and a NoEcho literal is not stored for it', async () => {
  const org = createOrganization({ Size: { AllowedValues: ['small'] }, Password: { NoEcho: true } });
  const run = await deployAndExpectSuccess(org, createLoginStack((first) => (
    { parameters: { Size: first.output('Size', { account: 'Account1' }), Password: 'hunter2' } }
  )));
  expect([getParameterValues(org, 'login', 'Size'), getParameterValues(org, 'login', 'Password')]).toEqual([{ 1: 'small' }, { 1: 'hunter2' }]);
  expect(listReadableTexts([run]).filter((text) => text.includes('hunter2'))).toEqual([]);
});
