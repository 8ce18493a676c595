import { exec } from 'node:child_process';
import { appendFileSync, cpSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { App } from 'aws-cdk-lib';
import { createStackSetsStack } from '../../examples/pipeline/stack-sets';
import { deployAndExpectSuccess, expectFinishedBeforeStart, getAccountId, listStackIds } from '../support/fixtures';
import { EXAMPLE_DIRECTORY, HOME_ENVIRONMENT, listActualInstances, listExpectedInstances, createLzaOrganization, runLzaPipeline } from './landing-zone';

const PROJECT_DIRECTORY = join(__dirname, '..', '..');
const guide = readFileSync(join(PROJECT_DIRECTORY, 'docs', 'migration.md'), 'utf8').split('\n## ').find((section) => section.startsWith('From LZA'))!;
const [copyCommand, releaseCommand, emptyCustomizations] = [...guide.matchAll(/```\w+\n(.+?)```/gs)].map(([, block]) => block.replace(/^ {3}/gm, ''));

let org;
let configDirectory;
let originalStackIds;
let failingStackSetName;

function editConfigFile(file, change) {
  writeFileSync(join(configDirectory, file), change(readFileSync(join(configDirectory, file), 'utf8')));
}

async function runShellCommand(command, cwd = PROJECT_DIRECTORY) {
  const env = { ...process.env, ACCOUNT: HOME_ENVIRONMENT.account, AWS_REGION: HOME_ENVIRONMENT.region, AWS_ENDPOINT_URL: await org.endpoint() };
  return (await promisify(exec)(command, { cwd, env })).stdout;
}

const createAdoptingStack = () => createStackSetsStack(new App(), configDirectory, { env: HOME_ENVIRONMENT });

beforeEach(async () => {
  configDirectory = mkdtempSync(join(tmpdir(), 'config-'));
  cpSync(EXAMPLE_DIRECTORY, configDirectory, { recursive: true });
  editConfigFile('accounts-config.yaml', (text) => text.slice(0, text.indexOf('  - { name: BillingProd')));
  // LZA ignores `runOrder` and orders stack sets only by `dependsOn`.
  editConfigFile('customizations-config.yaml', (text) => text.replaceAll('runOrder: 2', 'runOrder: 2\n      dependsOn: [alerting]'));
  failingStackSetName = undefined;
  org = createLzaOrganization(configDirectory, { instanceFailure: ({ stackSet, number }) => (stackSet === failingStackSetName && number === 1 ? 'Invalid value' : undefined) });
  expect((await runLzaPipeline(org, configDirectory)).status).toBe('CREATE_COMPLETE');
  originalStackIds = listStackIds(org);
  expect(originalStackIds).toHaveLength(36);
});

afterEach(() => org.close());

test('the steps of docs/migration.md change no stack id, and a new account then gets its stacks in order', async () => {
  const parameters = org.instances().map((instance) => instance.parameters);
  await runShellCommand(copyCommand, configDirectory);
  expect(await runShellCommand(releaseCommand)).toMatch(/^Released audit-role, /);
  editConfigFile('customizations-config.yaml', () => emptyCustomizations);
  const adoption = await deployAndExpectSuccess(org, createAdoptingStack());
  const lza = await runLzaPipeline(org, configDirectory);
  await org.advance(900);

  expect(listStackIds(org)).toEqual(originalStackIds);
  expect(org.instances().map((instance) => instance.parameters)).toEqual(parameters);
  expect(new Set(adoption.attempts.map(({ action }) => action))).toEqual(new Set(['UPDATE']));
  expect([lza.reason, lza.attempts]).toEqual([undefined, []]);

  const account = { name: 'New', email: 'new@example.com', organizationalUnit: 'Workloads/Prod' };
  org.addAccount({ ...account, id: getAccountId(7) });
  appendFileSync(join(configDirectory, 'accounts-config.yaml'), `  - ${JSON.stringify(account)}\n`);
  await runLzaPipeline(org, configDirectory);
  const run = await deployAndExpectSuccess(org, createAdoptingStack());
  expect(run.attempts.map((attempt) => `${attempt.action} ${attempt.account}`)).toEqual(Array(6).fill(`CREATE ${getAccountId(7)}`));
  expectFinishedBeforeStart(run, 'audit-role', 'service-alarms');
  editConfigFile('customizations-config.yaml', () => readFileSync(join(configDirectory, 'stacksets-config.yaml'), 'utf8'));
  expect(listActualInstances(org)).toEqual(listExpectedInstances(configDirectory));
});

test('an interrupted release, a stale LZA run and a failed adoption delete no stack', async () => {
  await runShellCommand(copyCommand, configDirectory);
  let updateCount = 0;
  org.faults = { refuseCall: ({ operation }) => (operation === 'UpdateStack' && ++updateCount === 2 ? 'ValidationError' : undefined) };
  await expect(runShellCommand(releaseCommand)).rejects.toMatchObject({ code: 1, stdout: '' });
  org.faults = {};
  expect(await runShellCommand(releaseCommand)).toMatch(/^Released/);

  const stale = await runLzaPipeline(org, configDirectory);
  expect([stale.status, stale.attempts]).toEqual(['UPDATE_ROLLBACK_COMPLETE', []]);

  editConfigFile('customizations-config.yaml', () => emptyCustomizations);
  failingStackSetName = 'quota-alarms';
  expect((await org.deploy(createAdoptingStack())).status).toBe('ROLLBACK_COMPLETE');
  expect(listStackIds(org)).toEqual(originalStackIds);
  failingStackSetName = undefined;
  await deployAndExpectSuccess(org, createAdoptingStack());
  expect(listStackIds(org)).toEqual(originalStackIds);
});

test('without the release, the empty list deletes every stack', async () => {
  editConfigFile('customizations-config.yaml', () => emptyCustomizations);
  await runLzaPipeline(org, configDirectory);
  expect(org.stacks()).toEqual([]);
});
