import { CfnParameter } from 'aws-cdk-lib';
import {
  createDeterministicOrganization, deployAndExpectRollback, expectNoWrites, getAccountIds, getParameterValues,
} from '../support/deployments';
import { createEmptyStack, createTemplateText, deployAndExpectSuccess, getAccountId, listAttempts, listLogEvents } from '../support/fixtures';
import { findDisclosures, listFinalItems, listReadableTexts } from '../support/secrets';
import { currentRelease, listReleasedInvocations, useReleasedVersion } from './releases';

const released = useReleasedVersion();
const NO_ECHO_NAMES = ['Literal', 'Passed', 'Referenced'];

const createSecrets = (version) => [
  { Literal: `literal-${version}`, Passed: `passed-${version}` }, { Literal: `override-${version}` }, { Referenced: `referenced-${version}` },
];

function deployVersion(org, { library }, version, { fails = false, revision = '1', followsAccounts = true } = {}) {
  const [base, override, referenced] = createSecrets(version);
  const stack = createEmptyStack();
  const createTemplate = (options = {}) => library.StackSetTemplate.fromString(createTemplateText(options));
  new library.OrderedStackSets(stack, 'Sets', {
    revision,
    targets: { organizationalUnits: ['Prod'] },
    accountChanges: followsAccounts ? undefined : library.AccountChanges.ignore(),
    stackSets: [
      {
        name: 'login',
        template: createTemplate({ parameters: Object.fromEntries(NO_ECHO_NAMES.map((name) => [name, { NoEcho: true }])) }),
        parameters: { Literal: base.Literal, Passed: new CfnParameter(stack, 'Password', { noEcho: true }).valueAsString },
        secretParameters: { Referenced: library.SecretReference.fromSecretsManager('login') },
        parameterOverrides: [{ targets: { accounts: getAccountIds(2, 3) }, parameters: override }],
      },
      { name: 'later', runOrder: 2, template: createTemplate(fails ? { reads: '/missing' } : {}) },
    ],
  });
  org.putSecret('login', referenced.Referenced);
  return (fails ? deployAndExpectRollback : deployAndExpectSuccess)(org, stack, { parameters: { Password: base.Passed! } });
}

function listDisclosures(texts, [firstRun], versions) {
  return findDisclosures(texts, versions.flatMap(createSecrets), firstRun.events[0].stackId, NO_ECHO_NAMES);
}

async function expectNewAccountHasVersion(org, version) {
  org.moveAccount(getAccountId(3), 'Prod');
  const run = await org.advance(900);
  expect(listAttempts(run)).toEqual(['CREATE later 3', 'CREATE login 3']);
  expect(getParameterValues(org, 'login', 'Literal')).toEqual({ 1: `literal-${version}`, 2: `override-${version}`, 3: `override-${version}` });
  expect(Object.values(getParameterValues(org, 'login', 'Passed'))).toEqual(Array(3).fill(`passed-${version}`));
  return run;
}

test.each([true, false])('an upgrade encrypts the stored values and changes no instance (follows accounts: %s)', async (followsAccounts) => {
  const org = createDeterministicOrganization();
  const runs = [await deployVersion(org, released, 1, { followsAccounts }), await deployVersion(org, released, 2, { followsAccounts })];
  expect(listDisclosures(listFinalItems(runs), runs, [1])).not.toEqual([]);

  const upgradeRuns = [await deployVersion(org, currentRelease, 2, { followsAccounts }), await org.advance(60)];
  expect(listDisclosures(listFinalItems([...runs, ...upgradeRuns]), runs, [1, 2])).toEqual([]);
  const laterRun = await deployVersion(org, currentRelease, 2, { followsAccounts, revision: '2' });
  [...upgradeRuns, laterRun].forEach(expectNoWrites);
  expect(listDisclosures(listReadableTexts([laterRun]), runs, [1, 2])).toEqual([]);
  if (followsAccounts) await expectNewAccountHasVersion(org, 2);
});

test('an upgrade that runs the waves with unchanged values changes no instance', async () => {
  const org = createDeterministicOrganization();
  await deployVersion(org, released, 1);
  expectNoWrites(await deployVersion(org, currentRelease, 1, { revision: '2' }));
});

test('a value that the upgrading deployment introduces is never stored in clear text', async () => {
  const org = createDeterministicOrganization();
  const runs = [await deployVersion(org, released, 1), await deployVersion(org, currentRelease, 2), await org.advance(60)];
  runs.push(await expectNewAccountHasVersion(org, 2));
  expect(listDisclosures(listReadableTexts(runs), runs, [2])).toEqual([]);
  expect(listDisclosures(listFinalItems(runs), runs, [1])).toEqual([]);
});

test('a secret that only the released version sent stays masked after the upgrade', async () => {
  const org = createDeterministicOrganization();
  await deployVersion(org, released, 1);
  await deployVersion(org, currentRelease, 1);
  await org.advance(60);
  org.failing = { stackSet: 'login', action: 'DELETE', reason: 'referenced-1 and passed-1 are in use' };
  expect((await org.destroy('Baseline')).reason).toContain('**** and **** are in use');
});

test.each([false, true])('after a failed upgrade the released code gives a new account the previous values (code restored last: %s)', async (
  rollbackInReverseOrder,
) => {
  const org = createDeterministicOrganization(undefined, { unknowns: { rollbackInReverseOrder } });
  const runs = [await deployVersion(org, released, 1), await deployVersion(org, currentRelease, 2, { fails: true })];
  runs.push(await expectNewAccountHasVersion(org, 1));
  expect(listReleasedInvocations(runs[2])).not.toEqual([]);
  expect(listLogEvents(runs[2], 'job-failed')).toEqual([]);

  runs.push(await deployVersion(org, currentRelease, 3), await org.advance(60));
  expect(getParameterValues(org, 'login', 'Literal')).toEqual({ 1: 'literal-3', 2: 'override-3', 3: 'override-3' });
  expect(listDisclosures(listFinalItems(runs), runs, [1, 2, 3])).toEqual([]);
});

test('after a downgrade the released code refuses the encrypted records, and sends no ciphertext', async () => {
  const org = createDeterministicOrganization();
  await deployVersion(org, currentRelease, 1);
  await deployVersion(org, released, 1);
  org.moveAccount(getAccountId(3), 'Prod');
  const run = await org.advance(900);
  expectNoWrites(run);
  expect(listLogEvents(run, 'job-failed')[0].failure).toContain('format 2');
});
