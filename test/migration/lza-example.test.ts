import { cpSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LzaStackSets } from '../../lib';
import { deployAndExpectSuccess, expectFinishedBeforeStart, getAccountId, createEmptyStack, listStackIds, listWriteCalls } from '../support/fixtures';
import { readLzaAccounts, EXAMPLE_DIRECTORY, listActualInstances, listExpectedInstances, createLzaOrganization } from './landing-zone';

function createStackFromDirectory(configDirectory, props = {}) {
  const stack = createEmptyStack();
  new LzaStackSets(stack, 'Customizations', { configDirectory, ...props });
  return stack;
}

function copyAndEditExample(change) {
  const directory = mkdtempSync(join(tmpdir(), 'config-'));
  cpSync(EXAMPLE_DIRECTORY, directory, { recursive: true });
  const file = join(directory, 'customizations-config.yaml');
  writeFileSync(file, change(readFileSync(file, 'utf8')));
  return directory;
}

test('the example deploys in order, to exactly the instances that LZA would', async () => {
  // LZA takes the accounts and their OUs from accounts-config.yaml, not from AWS Organizations.
  const accounts = [...readLzaAccounts(EXAMPLE_DIRECTORY), { id: getAccountId(99), name: 'Unlisted', organizationalUnit: 'Workloads/Prod' }];
  const org = createLzaOrganization(EXAMPLE_DIRECTORY, { accounts });
  org.moveAccount(accounts.find(({ name }) => name === 'OrdersDev').id, 'Workloads/Prod');

  const run = await deployAndExpectSuccess(org, createStackFromDirectory(EXAMPLE_DIRECTORY));
  for (const first of ['audit-role', 'incident-response-role', 'alerting']) {
    for (const second of ['service-alarms', 'quota-alarms', 'alerting-validator']) expectFinishedBeforeStart(run, first, second);
  }
  expect(listActualInstances(org)).toEqual(listExpectedInstances(EXAMPLE_DIRECTORY));
  expect(org.instances().filter(({ status }) => status === 'CURRENT')).toHaveLength(5 * 70 + 20);
  expect(org.instances().find(({ stackSet }) => stackSet === 'audit-role')!.parameters.TrustedAccountId).toBe(getAccountId(2));
  expect(listWriteCalls(await deployAndExpectSuccess(org, createStackFromDirectory(EXAMPLE_DIRECTORY, { revision: 'again' })))).toEqual([]);
});

test('terminationProtection rejects removing the stack set and destroying the stack', async () => {
  const org = createLzaOrganization(EXAMPLE_DIRECTORY);
  await deployAndExpectSuccess(org, createStackFromDirectory(copyAndEditExample((text) => `${text}      terminationProtection: true\n`)));
  const originalStackIds = listStackIds(org);

  const removal = await org.deploy(createStackFromDirectory(copyAndEditExample((text) => text.slice(0, text.indexOf('    - name: alerting-validator')))));
  expect([removal.status, removal.reason]).toEqual(['UPDATE_ROLLBACK_COMPLETE', expect.stringMatching(/alerting-validator has termination protection/)]);
  org.updateTerminationProtection('Baseline', false);
  const destroyed = await org.destroy('Baseline');
  expect([destroyed.status, destroyed.reason]).toEqual(['DELETE_FAILED', expect.stringContaining('alerting-validator')]);
  expect(listStackIds(org)).toEqual(originalStackIds);
});
