import { join } from 'node:path';
import { readOrganizationFile } from '../cli/rehearse/organization-file';
import { SimulatedOrganization } from '../simulator';
import { listInstanceAccounts, listStackIds, listTemplateVersions } from '../test/support/fixtures';
import { tryRunProgram, PROJECT_ROOT, createTemporaryDirectory } from './support/programs';

const EXAMPLE_DIRECTORY = join(PROJECT_ROOT, 'examples', 'baseline');

const temporaryDirectory = createTemporaryDirectory();
const { accounts } = readOrganizationFile(join(EXAMPLE_DIRECTORY, 'organization.yaml'));
const queuedFailureReasons: string[] = [];
const org = new SimulatedOrganization({
  accounts,
  seed: 1,
  instanceSeconds: () => 5,
  instanceFailure: () => queuedFailureReasons.shift(),
});
afterAll(() => org.close());

async function runCdk(...args: string[]) {
  const command = ['cdk', ...args, '--no-notices', '--output', join(temporaryDirectory, 'cdk.out')];
  return tryRunProgram(command, EXAMPLE_DIRECTORY, { AWS_ENDPOINT_URL: await org.endpoint(), CDK_HOME: temporaryDirectory });
}

function runCdkDeploy(...args: string[]) {
  return runCdk('deploy', '--require-approval', 'never', ...args);
}

function getChangedAppArgs(version: number) {
  return ['--app', `tsx "${join(__dirname, 'cdk-cli', 'changed-app.ts')}"`, '--context', `version=${version}`];
}

function expectSuccess({ succeeded, output }) {
  expect(succeeded ? 'succeeded' : output).toBe('succeeded');
}

// The tests are the consecutive steps of one stack's life cycle.
describe('the cdk CLI, against the simulator', () => {
  test('publishes the assets of the example and deploys it', async () => {
    const result = await runCdkDeploy();
    expectSuccess(result);
    expect(result.output).toMatch(/Published .*Code/);
    expect(org.stackSetNames()).toHaveLength(6);
    expect(listInstanceAccounts(org, 'quota-alarms')).toEqual(accounts.slice(1).map(({ id }) => id).sort());
  });

  test('adds a wave, and keeps the existing stacks', async () => {
    const previousStackIds = listStackIds(org);
    expectSuccess(await runCdkDeploy(...getChangedAppArgs(1)));
    expect(listTemplateVersions(org, 'queue')).toEqual([1, 1]);
    expect(listStackIds(org)).toEqual(expect.arrayContaining(previousStackIds));
  });

  test('shows the stack set, account and reason of a failed update', async () => {
    queuedFailureReasons.push('The queue could not be created');
    const { succeeded, output } = await runCdkDeploy(...getChangedAppArgs(2));
    expect(succeeded).toBe(false);
    expect(output).toMatch(/queue.*(Audit|Network).*The queue could not be created/s);
    expect(output).toContain('UPDATE_ROLLBACK_COMPLETE');
    expect(listTemplateVersions(org, 'queue')).toEqual([1, 1]);
  });

  test('updates a template without a change set', async () => {
    expectSuccess(await runCdkDeploy(...getChangedAppArgs(2), '--method', 'direct'));
    expect(listTemplateVersions(org, 'queue')).toEqual([2, 2]);
  });

  test('changes no stack set with --hotswap, and applies that change in the next deployment', async () => {
    expectSuccess(await runCdkDeploy(...getChangedAppArgs(3), '--hotswap'));
    expect(listTemplateVersions(org, 'queue')).toEqual([2, 2]);
    expectSuccess(await runCdkDeploy(...getChangedAppArgs(3), '--express'));
    expect(listTemplateVersions(org, 'queue')).toEqual([3, 3]);
  });

  test('destroys every stack set and stack', async () => {
    expectSuccess(await runCdk('destroy', '--force'));
    expect([org.stackSetNames(), org.stacks()]).toEqual([[], []]);
  });
});

test('with terminationProtection, the cdk CLI retries a failed first deployment and cannot destroy the stack', async () => {
  const appArgs = ['--app', `tsx "${join(__dirname, 'cdk-cli', 'protected-app.ts')}"`];
  queuedFailureReasons.push('The queue could not be created');
  expect((await runCdkDeploy(...appArgs)).output).toContain('ROLLBACK_COMPLETE');
  expectSuccess(await runCdkDeploy(...appArgs));
  expect((await runCdk('destroy', '--force', ...appArgs)).output).toContain('cannot be deleted while TerminationProtection is enabled');
  expect(org.stackSetNames()).toContain('guarded');
});
