import { Duration } from 'aws-cdk-lib';
import { LzaStackSets, OrderedStackSets } from '../../lib';
import { buildCustomizations, writeConfigDirectory } from '../lza/config-directory';
import { getAccountIds, getParameterValues, targetOus } from '../support/deployments';
import { createEmptyStack, createOrganization, createTemplate, deployAndExpectSuccess, getAccountId } from '../support/fixtures';
import { createStagedOrganization, createStagedStack, createTwoWaves, getTimeSpan, listReachedAccounts, SANDBOX } from './fixtures';

test('LzaStackSets runs all waves in a stage, and bakes before the next', async () => {
  const org = createOrganization({ 'Work': 1, 'Work/Dev': 1 });
  const accounts = ['Management', 'Account1', 'Account2'].map((name, index) => (
    { name, email: `${name}@example.com`, organizationalUnit: ['Root', 'Work', 'Work/Dev'][index] }
  ));
  const accountsConfig = JSON.stringify({
    mandatoryAccounts: accounts.slice(0, 1),
    workloadAccounts: accounts.slice(1),
    accountIds: accounts.map(({ email }, index) => ({ email, accountId: getAccountId(index) })),
  });
  const deploymentTargets = '{ accounts: [Account1, Account2] }';
  const customizations = buildCustomizations({ deploymentTargets }, { deploymentTargets, dependsOn: '[set0]' });
  const stack = createEmptyStack();
  new LzaStackSets(stack, 'Customizations', {
    configDirectory: writeConfigDirectory(customizations, { 'accounts-config.yaml': accountsConfig }),
    stages: [{ name: 'dev', ...targetOus('Work/Dev'), bakeTime: Duration.minutes(5) }],
  });
  const run = await deployAndExpectSuccess(org, stack);
  expect(run.attempts).toHaveLength(4);
  expect(getTimeSpan(run, [1]).start).toBeGreaterThan(getTimeSpan(run, [2]).end + 300);
});

test('the output of a barrier in a later stage\'s account reaches the first stage, also when it changes', async () => {
  const org = createStagedOrganization({ executionRoles: ['OutputReader'] });
  for (const value of ['tgw-1', 'tgw-2']) {
    const stack = createEmptyStack();
    const sets = new OrderedStackSets(stack, 'Sets', {
      ...targetOus('Sandbox', 'Dev'), outputRoleName: 'OutputReader', stages: [{ ...SANDBOX, bakeTime: Duration.minutes(5) }],
    });
    const hub = sets.addStackSet({
      name: 'hub', barrier: true, targets: { accounts: getAccountIds(5) }, template: createTemplate({ outputs: { GatewayId: { Value: value } } }),
    });
    const parameters = { Gateway: hub.output('GatewayId', { account: getAccountId(5) }) };
    sets.addStackSet({ name: 'spokes', runOrder: 2, template: createTemplate({ parameters: { Gateway: {} } }), parameters });
    const run = await deployAndExpectSuccess(org, stack);
    expect(Object.values(getParameterValues(org, 'spokes', 'Gateway'))).toEqual(Array(4).fill(value));
    expect(getTimeSpan(run, [3, 4]).start).toBeGreaterThan(getTimeSpan(run, [1, 2]).end + 300);
  }
});

test('an alarm in another account and region is read through a role, and stops the rollout', async () => {
  const org = createStagedOrganization({ executionRoles: ['AlarmReader'] });
  const alarmArn = `arn:aws:cloudwatch:eu-west-1:${getAccountId(1)}:alarm:errors`;
  org.setAlarmState(alarmArn, 'OK');
  org.at(900, () => org.setAlarmState(alarmArn, 'ALARM'));
  const stages = [{ ...SANDBOX, bakeTime: Duration.minutes(20), alarms: [alarmArn] }];
  const run = await org.deploy(createStagedStack(createTwoWaves(1), stages, { alarmRoleName: 'AlarmReader' }));
  expect([run.reason, listReachedAccounts(run)]).toEqual([expect.stringContaining(`[AlarmFired] The alarm ${alarmArn}`), [1, 2]]);
});
