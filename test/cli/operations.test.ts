import { aws_sqs as sqs } from 'aws-cdk-lib';
import { readStackStatus } from '../../cli/aws/stack';
import { readOrganizationFile } from '../../cli/rehearse/organization-file';
import type { Attempt, SimulatedOrganization } from '../../simulator';
import { listInstanceAccounts, deployAndExpectSuccess, getAccountId, createEmptyStack, createOrganization, createStack, createTemplate } from '../support/fixtures';
import { expectOneLineError, writeTemporaryFile, runCommandOnSimulator } from './command';
import { createThrottledClients } from './preview';

const TWO_WAVES = [{ name: 'a', regions: ['us-east-1', 'eu-west-1'] }, { name: 'b', runOrder: 2 }];

let org: SimulatedOrganization;
let getFailureReason: (attempt: Attempt) => string | undefined;
let getDurationSeconds: (attempt: Attempt) => number;
beforeEach(() => {
  getFailureReason = () => undefined;
  getDurationSeconds = () => 1;
  org = createOrganization({ Prod: 2, Dev: 1 }, {
    instanceSeconds: (attempt) => getDurationSeconds(attempt),
    instanceFailure: (attempt) => getFailureReason(attempt),
  });
});
afterEach(() => org.close());

const readStatus = async () => readStackStatus(await createThrottledClients(org), 'Baseline');
const failSecondAccount = (action = 'CREATE', reason = 'Bucket is taken') => {
  getFailureReason = (attempt) => (attempt.account === getAccountId(2) && attempt.action === action ? reason : undefined);
};

describe('status', () => {
  test('shows waves, sets and regions during a rollout, and --watch follows it to its end', async () => {
    getDurationSeconds = ({ stackSet, account }) => (stackSet === 'a' && account === getAccountId(2) ? 300 : 1);
    org.startDeploy(createStack(TWO_WAVES));
    await org.advance(200);

    const statusResult = await runCommandOnSimulator(org, ['status', 'Baseline']);
    expect([statusResult.code, statusResult.stderr]).toEqual([0, '']);
    expect(statusResult.stdout).toMatch(/^Stack Baseline: CREATE_IN_PROGRESS$/m);
    expect(statusResult.stdout).toMatch(/^Wave 1 +\[#{10}\.{10}\] +2\/4 +running, [\d:]+$/m);
    expect(statusResult.stdout).toMatch(/^ {4}eu-west-1 +\[#{10}\.{10}\] +1\/2 +1 running$/m);
    expect(statusResult.stdout).toMatch(/^Wave 2 +\[\.{20}\] +0\/2 +waiting$/m);

    const watchResult = await runCommandOnSimulator(org, ['status', 'Baseline', '--watch', '--json'], { secondsPerCall: 20 });
    const reports = watchResult.stdout.trim().split('\n').map((line) => JSON.parse(line));
    expect([watchResult.code, reports[0].inProgress]).toEqual([0, true]);
    expect(reports.at(-1)).toMatchObject({ status: 'CREATE_COMPLETE', healthy: true, waves: [{ state: 'complete', done: 4 }, { state: 'complete', done: 2 }] });
    expect(reports.at(-1).waves[0].seconds).toBeGreaterThan(300);
  });

  test('names failed and held-back accounts with their causes, as text', async () => {
    failSecondAccount('CREATE', 'Denied \x1b]0;title\x07');
    await deployAndExpectSuccess(org, createStack(TWO_WAVES, { allowedFailures: 1 }));
    const { code, stdout } = await runCommandOnSimulator(org, ['status', 'Baseline']);
    expect(code).toBe(1);
    expect(stdout).toMatch(/Failed\n {2}a: Denied.*\n {4}100000000002 \(Account2\) /);
    expect(stdout).toMatch(/Held back from later waves\n {2}100000000002 \(Account2\), since wave 1: a failed in .*: Denied/);
    expect(stdout).toMatch(/^ {2}b .* 1\/2 +us-east-1, 1 held back$/m);
    expect(stdout).not.toMatch(/[\x1b\x07]/);
  });

  test('does not count an instance that has the previous template as done', async () => {
    await deployAndExpectSuccess(org, createStack(TWO_WAVES));
    getDurationSeconds = () => 300;
    org.startDeploy(createStack(TWO_WAVES.map((set) => ({ ...set, template: createTemplate({ version: 2 }) }))));
    await org.advance(150);
    expect((await readStatus()).waves).toMatchObject([{ state: 'running', done: 0, running: 1 }, { state: 'waiting', done: 0 }]);
  });

  test('reports the failure after a rollback', async () => {
    await deployAndExpectSuccess(org, createStack([{ name: 'a' }]));
    failSecondAccount();
    await org.deploy(createStack([{ name: 'a' }, { name: 'b', runOrder: 2 }]));
    expect(await readStatus()).toMatchObject({
      status: 'UPDATE_ROLLBACK_COMPLETE',
      healthy: false,
      lastFailure: expect.stringContaining('Wave 2 failed'),
      waves: [{ state: 'complete' }],
      failures: [{ stackSet: 'b', accountName: 'Account2', reason: 'Bucket is taken' }],
    });
  });

  test('reports the cause of a rolled-back first deployment, which has no state table', async () => {
    failSecondAccount();
    await org.deploy(createStack([{ name: 'a' }]));
    expect(await readStatus()).toMatchObject({ status: 'ROLLBACK_COMPLETE', healthy: false, lastFailure: expect.stringContaining('Bucket is taken') });
  });

  test('lists the instances of a failed removal, although the stack status is UPDATE_COMPLETE', async () => {
    await deployAndExpectSuccess(org, createStack([{ name: 'a' }, { name: 'b' }]));
    failSecondAccount('DELETE', 'Bucket is not empty');
    await org.deploy(createStack([{ name: 'a' }]));
    expect(await readStatus()).toMatchObject({
      status: 'UPDATE_COMPLETE',
      healthy: false,
      pendingRemovals: [{ stackSet: 'b', deletesStackSet: true, instances: [{ account: getAccountId(2) }] }],
      failures: [{ stackSet: 'b', reason: 'Bucket is not empty' }],
    });
  });

  test('prints a one-line error for a missing stack and for a stack without the construct', async () => {
    expectOneLineError(await runCommandOnSimulator(org, ['status', 'Baseline']), /Stack Baseline does not exist in us-east-1/);
    const unrelatedStack = createEmptyStack();
    new sqs.Queue(unrelatedStack, 'Queue');
    await deployAndExpectSuccess(org, unrelatedStack);
    expectOneLineError(await runCommandOnSimulator(org, ['status', 'Baseline']), /\[NoStackSets\].*contains no ordered stack sets/);
  });
});

test('reconcile reports an account that still fails, and deploys to it after the cause is fixed', async () => {
  failSecondAccount();
  await deployAndExpectSuccess(org, createStack([{ name: 'a' }, { name: 'b', runOrder: 2 }], { allowedFailures: 1 }));
  const failedResult = await runCommandOnSimulator(org, ['reconcile', 'Baseline', '--json'], { secondsPerCall: 200 });
  expect([failedResult.code, failedResult.json().failure]).toEqual([1, expect.stringMatching(/Account2.*Bucket is taken/)]);

  org.deleteStack('a', getAccountId(1), 'us-east-1');
  getFailureReason = () => undefined;
  expect((await runCommandOnSimulator(org, ['reconcile', 'Baseline'], { secondsPerCall: 200 })).code).toBe(0);
  expect(listInstanceAccounts(org, 'b')).toEqual([getAccountId(1), getAccountId(2)]);
  expect(org.stacks()).toHaveLength(4);
  expect((await readStatus()).healthy).toBe(true);
});

test('unprotect allows a destroy that termination protection rejected, and changes nothing if a name is wrong', async () => {
  await org.close();
  org = createOrganization({ Prod: 1 }, { unknowns: { deleteContinuesAfterFailure: false } });
  await deployAndExpectSuccess(org, createStack([{ name: 'guarded', terminationProtection: true }]));
  org.updateTerminationProtection('Baseline', false);
  expectOneLineError(await runCommandOnSimulator(org, ['unprotect', 'Baseline', 'guarded', 'garded']), /no stack set garded.*guarded/);
  expect((await org.destroy('Baseline')).status).toBe('DELETE_FAILED');

  expect((await runCommandOnSimulator(org, ['unprotect', 'Baseline', 'guarded', '--json'])).json().unprotected).toEqual(['guarded']);
  expect((await org.destroy('Baseline')).status).toBe('DELETE_COMPLETE');
  expect(org.stackSetNames()).toEqual([]);
});

test('an exported organization round-trips, including special characters', async () => {
  const specialAccount = { id: '000000000007', name: 'no: "#1" \x1b\x9b Büro', organizationalUnit: 'Prod/R & D' };
  org.addAccount(specialAccount);
  org.closeAccount(getAccountId(3));
  const { stdout } = await runCommandOnSimulator(org, ['export-organization']);
  expect(stdout).not.toMatch(/[\x1b\x9b]/);

  const { accounts, organizationalUnits } = readOrganizationFile(writeTemporaryFile('organization.yaml', stdout));
  expect(accounts).toMatchObject([{ id: getAccountId(0), organizationalUnit: 'Root' }, specialAccount, { closed: undefined }, { name: 'Account2' }, { closed: true }]);
  expect(organizationalUnits).toContainEqual({ path: 'Prod/R & D', id: org.organizationalUnitId('Prod/R & D') });
});

describe('pending deletions', () => {
  beforeEach(async () => {
    await deployAndExpectSuccess(org, createStack(TWO_WAVES));
    org.moveAccount(getAccountId(1), 'Dev');
    await org.advance(900);
  });

  test('status lists them and exits with 1, until approve --deletions has deleted them', async () => {
    const pending = await runCommandOnSimulator(org, ['status', 'Baseline']);
    expect(pending.code).toBe(1);
    expect(pending.stdout).toMatch(/Pending deletions\n {2}a: 2 instances\n {4}100000000001 \(Account1\) eu-west-1\+us-east-1\n {2}b: 1 instance\n/);
    expect(pending.stdout).toContain('ordered-stacksets approve Baseline --deletions');

    const approval = await runCommandOnSimulator(org, ['approve', 'Baseline', '--deletions', '--json'], { secondsPerCall: 10 });
    expect(approval.code).toBe(0);
    expect(approval.json()).toMatchObject({ succeeded: true, approvedDeletions: [{ stackSet: 'a' }, { stackSet: 'b' }] });
    expect(org.instances().filter(({ account }) => account === getAccountId(1))).toEqual([]);
    expect(await readStatus()).toMatchObject({ healthy: true, pendingDeletions: [], pendingRemovals: [] });
    expect((await runCommandOnSimulator(org, ['approve', 'Baseline', '--deletions'])).stdout).toBe('Stack Baseline has no pending deletions.\n');
  });

  test('a deletion that fails after its approval is listed, and both commands exit with 1', async () => {
    getFailureReason = ({ action }) => (action === 'DELETE' ? 'The bucket is not empty' : undefined);
    const approval = await runCommandOnSimulator(org, ['approve', 'Baseline', '--deletions'], { secondsPerCall: 10 });
    expect([approval.code, approval.stdout]).toEqual([1, expect.stringContaining('The bucket is not empty')]);
    expect(await readStatus()).toMatchObject({ healthy: false, pendingDeletions: [], pendingRemovals: [{ stackSet: 'a' }, { stackSet: 'b' }] });
  });

  test('approve needs to be told what to approve', async () => {
    expectOneLineError(await runCommandOnSimulator(org, ['approve', 'Baseline']), /\[InvalidArgument\].*--deletions/);
  });
});
