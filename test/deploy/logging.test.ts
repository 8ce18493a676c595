import {
  createDeterministicOrganization, createRolesStack, deployAndExpectRollback, REGIONS, SERIAL, sumMetric, withInstanceDuration,
} from '../support/deployments';
import { deployAndExpectSuccess, getAccountId, listLogEvents } from '../support/fixtures';

describe('the log', () => {
  test('counts progress by set and region, and names each account as it finishes', async () => {
    const run = await deployAndExpectSuccess(
      createDeterministicOrganization({ Prod: 4 }, withInstanceDuration(40)), createRolesStack(1, { ...SERIAL, regions: REGIONS }),
    );
    const progress = listLogEvents(run, 'progress');
    expect(progress).toContainEqual(expect.objectContaining({ stackSet: 'roles', total: expect.any(Number), succeeded: expect.any(Number) }));
    REGIONS.forEach((region) => expect(JSON.stringify(progress)).toContain(region));
    expect(new Set(listLogEvents(run, 'account-finished').map(({ accountName }) => accountName)))
      .toEqual(new Set(['Account1', 'Account2', 'Account3', 'Account4']));
    const third = run.logs.find(({ message }) => message.includes('account-finished') && message.includes('Account3'))!;
    expect(third.time).toBeLessThan(run.attempts.at(-1)!.end);
    expect(run.logs.filter(({ message }) => !message.startsWith('{'))).toEqual([]);
  });

  test('has metrics for a failed wave and its instances, under the stack\'s name', async () => {
    const org = createDeterministicOrganization();
    org.failing = { account: getAccountId(2), action: 'CREATE' };
    const run = await deployAndExpectRollback(org, createRolesStack());
    expect([sumMetric(run, 'FailedWaves'), sumMetric(run, 'FailedInstances')]).toEqual([1, 1]);
    expect(listLogEvents(run, 'metric').find((line) => line.FailedWaves)).toMatchObject({
      StackName: 'Baseline',
      _aws: { CloudWatchMetrics: [{ Namespace: 'OrderedStackSets', Dimensions: [['StackName']], Metrics: [{ Name: 'FailedWaves' }] }] },
    });
  });
});
