import { CfnParameter } from 'aws-cdk-lib';
import { OrderedStackSets, SecretReference } from '../../lib';
import { createDeterministicOrganization, deployAndExpectRollback, expectNoWrites, getAccountIds, getParameterValues } from '../support/deployments';
import {
  createEmptyStack, createStack, createTemplate, deployAndExpectSuccess, getAccountId, listAttempts, listLogEvents,
} from '../support/fixtures';
import { findDisclosures, listCiphertexts, listFinalItems, listReadableTexts } from '../support/secrets';

const NO_ECHO_NAMES = ['Literal', 'Passed', 'Referenced', 'Defaulted'];

function createSecrets(version) {
  return {
    base: { Literal: `literal-${version}`, Passed: `passed-${version}` },
    override: { Literal: `override-${version}` },
    referenced: { Referenced: `referenced-${version}` },
    defaults: { Defaulted: 'default-value' },
  };
}

/** Wave 2 and the output resource receive the stack parameter as an input, although they do not use it. */
function createLoginStack(version, { fails = false } = {}) {
  const stack = createEmptyStack();
  const { base, override, defaults } = createSecrets(version);
  const parameters = Object.fromEntries(NO_ECHO_NAMES.map((name) => [name, { NoEcho: true, Default: defaults[name] }]));
  const sets = new OrderedStackSets(stack, 'Sets', { targets: { organizationalUnits: ['Prod'] }, outputRoleName: 'OutputReader' });
  sets.addStackSet({
    name: 'login',
    template: createTemplate({ parameters, outputs: { Url: { Value: 'url' } } }),
    parameters: { Literal: base.Literal, Passed: new CfnParameter(stack, 'Password', { noEcho: true }).valueAsString },
    secretParameters: { Referenced: SecretReference.fromSecretsManager('login') },
    parameterOverrides: [{ targets: { accounts: getAccountIds(2, 3) }, parameters: override }],
  }).output('Url', { account: getAccountId(1) });
  sets.addStackSet({ name: 'later', runOrder: 2, template: createTemplate(fails ? { reads: '/missing' } : {}) });
  return stack;
}

function deployVersion(org, version, { fails = false } = {}) {
  const { base, referenced } = createSecrets(version);
  org.putSecret('login', referenced.Referenced);
  const deploy = fails ? deployAndExpectRollback : deployAndExpectSuccess;
  return deploy(org, createLoginStack(version, { fails }), { parameters: { Password: base.Passed } });
}

const createOrganization = () => createDeterministicOrganization(undefined, { executionRoles: ['OutputReader'] });
const listDisclosures = (runs, versions) => findDisclosures(
  listReadableTexts(runs), versions.flatMap((version) => Object.values(createSecrets(version))), runs[0].events[0].stackId, NO_ECHO_NAMES,
);
const getKeyArn = (run) => run.events.findLast(({ resourceType }) => resourceType === 'AWS::SecretsManager::Secret').physicalId;

test('no NoEcho value, and no hash that can be guessed, is ever in the table, a log, a response or an execution history', async () => {
  const org = createOrganization();
  const runs = [await deployVersion(org, 1), await deployVersion(org, 2)];
  org.moveAccount(getAccountId(3), 'Prod');
  runs.push(await org.advance(900));
  expect(org.stacks().find(({ stackSet, account }) => stackSet === 'login' && account === getAccountId(3))!.parameters)
    .toEqual({ Literal: 'override-2', Passed: 'passed-2', Referenced: 'referenced-2', Defaulted: 'default-value' });

  runs.push(await deployVersion(org, 3, { fails: true }));
  expect(getParameterValues(org, 'login', 'Literal')).toEqual({ 1: 'literal-2', 2: 'override-2', 3: 'override-2' });
  org.failing = { stackSet: 'login', action: 'UPDATE', reason: 'Rejected literal-4 passed-4 override-4 referenced-4 default-value passed-2' };
  org.putSecret('login', 'referenced-4');
  runs.push(await org.deploy(createLoginStack(4), { parameters: { Password: 'passed-4' }, rollback: false }));
  expect(runs.at(-1)!.reason).toContain('Rejected **** **** **** **** **** ****');
  runs.push(await org.destroy('Baseline'));

  expect(runs.at(-1)!.status).toBe('DELETE_COMPLETE');
  expect(listDisclosures(runs, [1, 2, 3, 4])).toEqual([]);
});

test('the ciphertext of a rotated value is deleted once every instance has the new value', async () => {
  const org = createOrganization();
  const listDefinitionCiphertexts = (runs) => listCiphertexts(listFinalItems(runs).filter((item) => !item.includes('{"S":"output"}')));
  const runs = [await deployVersion(org, 1)];
  const ciphertextsBefore = listDefinitionCiphertexts(runs);
  runs.push(await deployVersion(org, 2));
  expect(ciphertextsBefore).not.toEqual([]);
  expect(listDefinitionCiphertexts(runs).filter((ciphertext) => ciphertextsBefore.includes(ciphertext))).toEqual([]);
});

test('a stack without NoEcho values never reads the key', async () => {
  const org = createDeterministicOrganization();
  const set = { name: 'roles', template: createTemplate({ parameters: { Size: {} } }), parameters: { Size: 'small' } };
  const runs = [await deployAndExpectSuccess(org, createStack([set])), await org.advance(600)];
  expect(runs.flatMap((run) => run.allCalls).filter(({ service }) => service === 'secretsmanager')).toEqual([]);
});

test('after the key has been overwritten, no ciphertext reaches an account, and a new revision repairs the stack', async () => {
  const org = createDeterministicOrganization();
  const set = { name: 'login', template: createTemplate({ parameters: { Password: { NoEcho: true } } }), parameters: { Password: 'hunter2' } };
  const createRun = await deployAndExpectSuccess(org, createStack([set]));
  org.putSecret(getKeyArn(createRun), 'another key');
  // A change to the function's configuration ends the execution environments that have cached the key.
  const createRestartedStack = (props) => {
    const stack = createStack([set], props);
    (stack.node.findChild('OrderedStackSetsProvider').node.findChild('Handler') as any).memorySize = 1024;
    return stack;
  };
  await deployAndExpectSuccess(org, createRestartedStack({}));
  org.moveAccount(getAccountId(3), 'Prod');
  const run = await org.advance(600);
  expectNoWrites(run);
  expect(listLogEvents(run, 'job-failed')[0].failure).toContain('[EncryptionKeyChanged]');

  expect(listAttempts(await deployAndExpectSuccess(org, createRestartedStack({ revision: 'again' })))).toContain('CREATE login 3');
  expect(getParameterValues(org, 'login', 'Password')).toEqual({ 1: 'hunter2', 2: 'hunter2', 3: 'hunter2' });
});
