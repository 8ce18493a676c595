import { aws_s3 as s3 } from 'aws-cdk-lib';
import { SecretReference, StackSetTemplate } from '../../lib';
import {
  createDeterministicOrganization, createFailingStackSet, deployAndExpectRollback, getAccountIds, getParameterValues,
} from '../support/deployments';
import {
  createEmptyStack, createStack, createTemplate, deployAndExpectSuccess, getAccountId, listAttempts, listLogEvents,
} from '../support/fixtures';

const SECRET = 'correct "horse" battery';
const createLoginSet = (options) => ({ name: 'login', template: createTemplate({ parameters: { Password: { NoEcho: true } } }), ...options });
const createSetWithReference = (reference) => createLoginSet({ secretParameters: { Password: reference } });

function getVisibleText(run) {
  return JSON.stringify([run.logs, run.events, run.executions]);
}

test.each([
  ['a secret by name', (org) => { org.putSecret('db', SECRET); return SecretReference.fromSecretsManager('db'); }],
  [
    'a field of a secret by ARN',
    (org) => SecretReference.fromSecretsManager(org.putSecret('db', JSON.stringify({ password: SECRET })), { jsonField: 'password' }),
  ],
  ['a SecureString', (org) => { org.putParameter('/db', SECRET, { secure: true }); return SecretReference.fromSecureString('/db'); }],
])('%s reaches the instances, and appears in no readable output', async (_, store) => {
  const org = createDeterministicOrganization({ Prod: 1 });
  const run = await deployAndExpectSuccess(org, createStack([createSetWithReference(store(org))]));
  expect(getParameterValues(org, 'login', 'Password')).toEqual({ 1: SECRET });
  expect(getVisibleText(run)).not.toContain('horse');
});

test('a new revision deploys a rotated secret, and does not redeploy an unchanged one', async () => {
  const org = createDeterministicOrganization({ Prod: 1 });
  const buildStack = (revision) => createStack([createSetWithReference(SecretReference.fromSecretsManager('db'))], { revision });
  org.putSecret('db', SECRET);
  await deployAndExpectSuccess(org, buildStack('1'));
  expect(listAttempts(await deployAndExpectSuccess(org, buildStack('2')))).toEqual([]);
  org.putSecret('db', 'rotated');
  await deployAndExpectSuccess(org, buildStack('3'));
  expect(getParameterValues(org, 'login', 'Password')).toEqual({ 1: 'rotated' });
});

test('a missing secret fails with its name', async () => {
  const run = await deployAndExpectRollback(createDeterministicOrganization(), createStack([
    createSetWithReference(SecretReference.fromSecretsManager('absent-secret')),
  ]));
  expect(run.reason).toMatch(/login.*absent-secret/);
});

test('a changed NoEcho value is deployed and rolled back, although AWS masks it', async () => {
  const org = createDeterministicOrganization({ Prod: 1 });
  await deployAndExpectSuccess(org, createStack([createLoginSet({ parameters: { Password: 'old' } })]));
  const run = await deployAndExpectRollback(org, createStack([createLoginSet({ parameters: { Password: 'new' } }), createFailingStackSet(2)]));
  expect(listAttempts(run)).toEqual(expect.arrayContaining(['UPDATE login 1']));
  expect(getParameterValues(org, 'login', 'Password')).toEqual({ 1: 'old' });
});

test.each([
  ['a NoEcho value', createLoginSet({ parameters: { Password: SECRET } })],
  ['an item of a NoEcho list', createLoginSet({ parameters: { Password: `first, ${SECRET}` } })],
  [
    'a NoEcho override',
    createLoginSet({
      parameters: { Password: 'other' }, parameterOverrides: [{ targets: { accounts: getAccountIds(2) }, parameters: { Password: SECRET } }],
    }),
  ],
  ['a secret by reference', createSetWithReference(SecretReference.fromSecretsManager('db'))],
])('%s that an instance\'s failure quotes reaches no message, log or execution history', async (_, set) => {
  const org = createDeterministicOrganization();
  org.putSecret('db', SECRET);
  org.failing = { account: getAccountId(2), action: 'CREATE', reason: `Value ${SECRET} is too weak` };
  const run = await deployAndExpectRollback(org, createStack([set]));
  expect(run.reason).toContain('is too weak');
  expect(getVisibleText(run)).not.toContain('horse');
});

test('response URLs reach no log or execution history, even when they fail', async () => {
  const run = await deployAndExpectSuccess(
    createDeterministicOrganization({ Prod: 1 }, { faults: { failedResponses: 0.5 } }), createStack([{ name: 'roles' }]),
  );
  expect(listLogEvents(run, 'response-failed')).not.toEqual([]);
  expect(JSON.stringify([run.logs, run.executions])).not.toMatch(/https:|Signature/);
});

test.each([
  ['a NoEcho value', createLoginSet({ parameters: { Password: SECRET } })],
  ['a secret by reference', createSetWithReference(SecretReference.fromSecretsManager('db'))],
])('%s that a failed delete quotes stays redacted after its set has been dropped', async (_, set) => {
  const org = createDeterministicOrganization({ Prod: 1 });
  org.putSecret('db', SECRET);
  await deployAndExpectSuccess(org, createStack([set]));
  org.failing = { action: 'DELETE', reason: `User ${SECRET} is still signed in` };
  const runs = [await org.deploy(createStack([])), await org.advance(900), await org.destroy('Baseline')];
  for (const run of runs) {
    expect(getVisibleText(run)).toContain('is still signed in');
    expect(getVisibleText(run)).not.toContain('horse');
  }
});

test('a secret\'s deployed value stays redacted after the secret has been rotated', async () => {
  const org = createDeterministicOrganization();
  org.putSecret('db', SECRET);
  await deployAndExpectSuccess(org, createStack([createSetWithReference(SecretReference.fromSecretsManager('db'))]));
  org.putSecret('db', 'rotated');
  org.failing = { reason: `${SECRET} is weak, and ${SECRET}` };
  org.moveAccount(getAccountId(3), 'Prod');
  const text = getVisibleText(await org.advance(900));
  expect(text).toContain('**** is weak, and ****');
  expect(text).not.toContain('horse');
});

test('a NoEcho parameter that a template in a bucket gains is redacted from its first failure on, and a plain one is not', async () => {
  const org = createDeterministicOrganization();
  const buildStack = (key, parameters) => {
    const Parameters = Object.fromEntries(Object.keys(parameters).map((name) => [name, { Type: 'String', NoEcho: name === 'Password' }]));
    org.putObject('templates', key, JSON.stringify({ Parameters, Resources: { Queue: { Type: 'AWS::SQS::Queue' } } }));
    const scope = createEmptyStack();
    return createStack([
      createLoginSet({ template: StackSetTemplate.fromBucket(s3.Bucket.fromBucketName(scope, 'Bucket', 'templates'), key), parameters }),
    ], {}, scope);
  };
  await deployAndExpectSuccess(org, buildStack('old', {}));
  org.failing = { action: 'UPDATE', number: 1, reason: `${SECRET} is too weak for operator` };
  const run = await deployAndExpectRollback(org, buildStack('new', { Password: SECRET, User: 'operator' }));
  expect(run.reason).toContain('**** is too weak for operator');
  expect(getVisibleText(run)).not.toContain('horse');
});

test('deploying to a new account does not send a rotated secret to the other accounts', async () => {
  const org = createDeterministicOrganization();
  org.putSecret('key', 'first-value');
  await deployAndExpectSuccess(org, createStack([{
    name: 'forwarder',
    template: createTemplate({ parameters: { Key: { NoEcho: true } } }),
    secretParameters: { Key: SecretReference.fromSecretsManager('key') },
  }]));
  org.putSecret('key', 'second-value');
  org.moveAccount(getAccountId(3), 'Prod');
  expect(listAttempts(await org.advance(900))).toEqual(['CREATE forwarder 3']);
  expect(getParameterValues(org, 'forwarder', 'Key')).toEqual({ 1: 'first-value', 2: 'first-value', 3: 'first-value' });
});
