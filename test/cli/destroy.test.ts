import { RemovalPolicy } from 'aws-cdk-lib';
import type { Attempt } from '../../simulator';
import {
  createDeterministicOrganization, createFailingStackSet, createNativeStack, deployAndExpectRollback, type DeterministicOrganization,
  PERMISSION_MODELS, STOPS_AT_FAILED_DELETE,
} from '../support/deployments';
import { createEmptyStack, createStack, deployAndExpectSuccess, getAccountId } from '../support/fixtures';
import { expectOneLineError, runCommandOnSimulator } from './command';

const NETWORK = { name: 'network' };
const DNS = { name: 'dns', runOrder: 2 };

let org: DeterministicOrganization;
let attempts: Attempt[];
beforeEach(() => {
  attempts = [];
  org = createDeterministicOrganization({ Prod: 2 }, { instanceSeconds: (attempt) => attempts.push(attempt) && 1 });
});
afterEach(() => org.close());

/** Each operation ends before the command's first poll, so the command does not sleep. */
const runDestroy = (...args: string[]) => runCommandOnSimulator(org, ['destroy', 'Baseline', ...args], { secondsPerCall: 30 });
const listDeletedStackSets = () => [...new Set(attempts.filter(({ action }) => action === 'DELETE').map(({ stackSet }) => stackSet))];

/** Destroys the stack while the stack of `dns` in account 2 cannot be deleted, and then removes that cause. */
async function failDestroy(): Promise<void> {
  org.failing = { stackSet: 'dns', account: getAccountId(2), action: 'DELETE', reason: 'The zone is not empty' };
  expect((await org.destroy('Baseline')).status).toBe('DELETE_FAILED');
  org.failing = undefined;
  attempts = [];
}

test.each(PERMISSION_MODELS)('%s: finishes a destroy that deleted the provider, last wave first', async (_, permissionModel) => {
  await deployAndExpectSuccess(org, createStack([{ name: 'foreign' }], {}, createEmptyStack('Other')));
  await deployAndExpectSuccess(org, createStack([NETWORK, { name: 'audit', removalPolicy: RemovalPolicy.RETAIN }, DNS], { permissionModel }));
  await failDestroy();

  const listing = await runDestroy();
  expect(listing.stdout).toMatch(/delete +dns \(wave 2, 1 instance\)\n +100000000002 \(Account2\): us-east-1\n/);
  expect(listing.stdout).toMatch(/retain +audit/);
  expect([listing.code, attempts]).toEqual([0, []]);

  const result = await runDestroy('--yes', '--json');
  expect([result.code, result.json().status]).toEqual([0, 'DELETE_COMPLETE']);
  expect(listDeletedStackSets()).toEqual(['dns', 'network']);
  expect(org.stacks().map(({ stackSet }) => stackSet).sort()).toEqual(['audit', 'audit', 'foreign', 'foreign']);
});

test('keeps the earlier waves and the stack while a stack still fails to delete', async () => {
  await deployAndExpectSuccess(org, createStack([NETWORK, DNS]));
  await failDestroy();
  org.failing = { action: 'DELETE', reason: 'The zone is not empty' };
  const { code, stdout } = await runDestroy('--yes');
  expect([code, stdout]).toEqual([1, expect.stringMatching(/\[RemovalFailed\].*dns in 100000000002.*The zone is not empty.*--retain-stacks/)]);
  expect(listDeletedStackSets()).toEqual(['dns']);
});

test('orders the waves of several constructs by their dependencies', async () => {
  const stack = createStack([{ name: 'network', runOrder: 5 }], {}, createStack([{ name: 'dns' }], {}, createEmptyStack(), 'Later'));
  stack.node.findChild('Later').node.addDependency(stack.node.findChild('Sets'));
  await deployAndExpectSuccess(org, stack);
  await failDestroy();
  expect((await runDestroy('--yes')).code).toBe(0);
  expect(listDeletedStackSets()).toEqual(['dns', 'network']);
});

test('deletes nothing until each protected or undeclared stack set is named', async () => {
  const guarded = { name: 'guarded', terminationProtection: true };
  await deployAndExpectSuccess(org, createStack([guarded, DNS, { name: 'dropped', removalPolicy: RemovalPolicy.RETAIN }]));
  await deployAndExpectSuccess(org, createStack([guarded, DNS]));
  org.updateTerminationProtection('Baseline', false);
  await failDestroy();

  const blocked = await runDestroy('--yes', '--json');
  expect(blocked.json().stackSets.map(({ stackSet, action, blocker }) => [stackSet, blocker ?? action]))
    .toEqual([['dns', 'delete'], ['guarded', 'protected'], ['dropped', 'undeclared']]);
  expectOneLineError(await runDestroy('--yes', '--retain', 'droped'), /\[UnknownStackSet\].*dropped/);
  expect([blocked.code, attempts]).toEqual([1, []]);

  expect((await runDestroy('--yes', '--retain', 'dropped', '--unprotect', 'guarded')).code).toBe(0);
  expect(org.stackSetNames()).toEqual(['dropped']);
});

test('after a failed rollback of the first deployment, deletes what it created and not what it adopted', async () => {
  await deployAndExpectSuccess(org, createNativeStack(org, 'legacy'));
  org.failing = { stackSet: 'dns', action: 'DELETE' };
  expect((await org.deploy(createStack([{ name: 'legacy', adopt: true }, DNS, createFailingStackSet(3)]))).status).toBe('ROLLBACK_FAILED');
  org.failing = undefined;
  attempts = [];

  const blocked = await runDestroy('--yes');
  expect([blocked.code, blocked.stdout, attempts]).toEqual([1, expect.stringMatching(/blocked +legacy.*adopted/), []]);
  expect((await runDestroy('--yes', '--retain', 'legacy')).stdout).toContain('Stack Baseline is deleted.');
  expect(org.stacks().map(({ stackSet }) => stackSet)).toEqual(['legacy', 'legacy']);
});

test('does not delete a retained stack that a failed deployment imported', async () => {
  const bothAccounts = { targets: { accounts: ['Account1', 'Account2'] } };
  await deployAndExpectSuccess(org, createStack([NETWORK], bothAccounts));
  await deployAndExpectSuccess(org, createStack([NETWORK], { targets: { accounts: ['Account1'] }, removalPolicy: RemovalPolicy.RETAIN }));
  await deployAndExpectSuccess(org, createStack([NETWORK], { targets: { accounts: ['Account1'] } }));
  org.failing = { stackSet: 'dns', action: 'DELETE' };
  await deployAndExpectRollback(org, createStack([NETWORK, DNS, createFailingStackSet(3)], bothAccounts));
  await failDestroy();
  const { stackSets } = (await runDestroy('--yes', '--retain', 'dns', '--json')).json();
  expect(stackSets).toContainEqual(expect.objectContaining({ stackSet: 'network', blocker: 'uncommittedAdoption' }));
  expect(attempts).toEqual([]);
});

test('refuses a healthy stack, and one that still has its provider', async () => {
  org = createDeterministicOrganization({ Prod: 2 }, STOPS_AT_FAILED_DELETE);
  await deployAndExpectSuccess(org, createStack([DNS]));
  expectOneLineError(await runDestroy('--yes'), /\[DestroyNotFailed\] Stack Baseline is in CREATE_COMPLETE/);
  await failDestroy();
  expectOneLineError(await runDestroy('--yes'), /\[ProviderStillExists\]/);
  expect(org.stacks()).toHaveLength(1);
});

test('status and unprotect name the command when the provider is gone', async () => {
  await deployAndExpectSuccess(org, createStack([NETWORK, DNS]));
  await failDestroy();
  const { code, stdout } = await runCommandOnSimulator(org, ['status', 'Baseline']);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/The zone is not empty.*has deleted the provider and its state table/s)]);
  expectOneLineError(await runCommandOnSimulator(org, ['unprotect', 'Baseline', 'dns']), /\[ProviderDeleted\].*ordered-stacksets destroy Baseline/);
});
