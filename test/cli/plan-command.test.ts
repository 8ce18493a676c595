import { LzaStackSets, SecretReference } from '../../lib';
import type { SimulatedOrganization } from '../../simulator';
import { writeConfigDirectory, buildCustomizations } from '../lza/config-directory';
import { deployAndExpectSuccess, getAccountId, createEmptyStack, createOrganization, createStack, createTemplate } from '../support/fixtures';
import { synthesizeAssembly, expectOneLineError, runCommandOnSimulator } from './command';

let org: SimulatedOrganization;
beforeEach(() => { org = createOrganization({ Prod: 2, Dev: 1 }, { instanceSeconds: () => 1 }); });
afterEach(() => org.close());

test('highlights deletions in plain text, exits with 3 under --fail-on-delete, and makes no write call', async () => {
  org.addAccount({ id: getAccountId(4), name: 'Evil\x1b[2J\u202e', organizationalUnit: 'Prod' });
  await deployAndExpectSuccess(org, createStack([{ name: 'a' }]));
  const assembly = synthesizeAssembly(createStack([{ name: 'a', targets: { accounts: ['Account1', 'Account3'] } }]));
  const calls: string[] = [];
  org.faults = { refuseCall: ({ source, operation }) => void (source === 'administrator' && calls.push(operation)) };

  const textResult = await runCommandOnSimulator(org, ['plan', assembly]);
  expect([textResult.code, textResult.stderr]).toEqual([0, '']);
  expect(textResult.stdout).toContain(`+ create 1 instance: account newly targeted\n        ${getAccountId(3)} (Account3) in us-east-1`);
  expect(textResult.stdout).toContain(`- DELETE 2 instances: account no longer targeted\n        ${getAccountId(2)} (Account2) in us-east-1`);
  expect(textResult.stdout).toContain('(Evil\\u001b[2J\\u202e)');
  expect(textResult.stdout).not.toContain('\x1b');

  const jsonResult = await runCommandOnSimulator(org, ['plan', assembly, '--fail-on-delete', '--json']);
  expect(jsonResult.code).toBe(3);
  const [{ waves, accounts }] = jsonResult.json().stacks;
  expect(waves.at(-1).stackSets[0].instances).toMatchObject([{ action: 'delete', regions: ['us-east-1'], accounts: [2, 4].map(getAccountId) }]);
  expect(accounts).toMatchObject({ [getAccountId(2)]: { organizationalUnit: 'Prod' }, [getAccountId(4)]: { name: 'Evil\x1b[2J\u202e' } });
  expect(calls).toContain('ListStackInstances');
  expect(calls.filter((operation) => !/^(Describe|Get|List|Query)/.test(operation))).toEqual(['AssumeRole', 'AssumeRole']);
});

test('exits with 1 if the deployment would be rejected', async () => {
  const { code, stdout } = await runCommandOnSimulator(org, ['plan', synthesizeAssembly(createStack([{ name: 'a', targets: { accounts: ['Acount1'] } }]))]);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/REFUSED: .*no account "Acount1".*Account1/)]);
});

test('credentials for another account than the stack\'s are an error', async () => {
  const stack = createStack([{ name: 'a' }], {}, createEmptyStack('Baseline', { env: { account: getAccountId(1), region: 'us-east-1' } }));
  const result = await runCommandOnSimulator(org, ['plan', synthesizeAssembly(stack), '--no-lookup-role']);
  expectOneLineError(result, /deploys to account 100000000001, but the credentials are for 100000000000/);
});

test('a secret is compared without being shown, and is unknown if it cannot be read', async () => {
  const set = { name: 'a', template: createTemplate({ parameters: { Key: { NoEcho: true } } }), secretParameters: { Key: SecretReference.fromSecretsManager('key') } };
  org.putSecret('key', 'first-value');
  await deployAndExpectSuccess(org, createStack([set]));
  org.putSecret('key', 'second-value');
  const args = ['plan', synthesizeAssembly(createStack([set], { revision: '2' }))];

  const { stdout } = await runCommandOnSimulator(org, args);
  expect(stdout).toContain('~ update 2 instances: a secret changed');
  expect(stdout).not.toMatch(/(first|second)-value/);
  org.faults = { refuseCall: ({ operation }) => (operation === 'GetSecretValue' ? 'AccessDeniedException' : undefined) };
  expect((await runCommandOnSimulator(org, args)).stdout).toContain('Instances: 2 unknown.');
});

test('a config directory is compared with the stack that deploys it', async () => {
  const writeConfig = (accounts: string) => writeConfigDirectory(
    buildCustomizations({ deploymentTargets: `{ accounts: [${accounts}] }`, regions: '["{{ Stored }}"]' }),
    { 'accounts-config.yaml': undefined, 'organization-config.yaml': undefined },
  );
  org.putParameter('/config/stored', 'eu-west-1');
  const stack = createEmptyStack('Zone', { env: { account: getAccountId(0), region: 'us-east-1' } });
  stack.node.setContext(`ssm:account=${getAccountId(0)}:parameterName=/config/stored:region=us-east-1`, 'eu-west-1');
  new LzaStackSets(stack, 'Sets', { configDirectory: writeConfig('Account1') });
  await deployAndExpectSuccess(org, stack);

  const { code, stdout } = await runCommandOnSimulator(org, ['plan', writeConfig('Account1, Account2'), '--stack', 'Zone']);
  expect([code, stdout]).toEqual([0, expect.stringContaining(`${getAccountId(2)} (Account2) in eu-west-1`)]);
  expect(stdout).toMatch(/Instances: 1 to create\.\n$/);
});
