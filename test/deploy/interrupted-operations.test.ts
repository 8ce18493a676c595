import { Duration } from 'aws-cdk-lib';
import { Canary } from '../../lib';
import {
  createDeterministicOrganization, createNativeStack, createRolesStack, deployAndExpectRollback, expectNoActivity, filterAttempts, getAccountIds,
  SERIAL, targetOus, withInstanceDuration,
} from '../support/deployments';
import { deployAndExpectSuccess, listCalls, listInstanceAccounts, listLogEvents, listStackIds, listTemplateVersions } from '../support/fixtures';

const NO_CANARY = { canary: Canary.none() };

test('a rollback deletes the instance of a cancelled create, although a stale listing omitted it', async () => {
  // The update of the adopted instances uses up most of the timeout, which then stops the create in account 3 before its attempt starts.
  const org = createDeterministicOrganization({ Prod: 2, Dev: 1 }, { instanceSeconds: ({ action }) => (action === 'UPDATE' ? 40 : 2) });
  await deployAndExpectSuccess(org, createNativeStack(org, 'roles'));
  const stackIdsBefore = listStackIds(org);
  let listingCountAfterStop: number | undefined;
  // Only the first listing after the stop repeats an earlier response. `refuseCall` observes the calls and refuses none.
  org.faults = {
    stalePages: Number.MIN_VALUE,
    refuseCall: ({ operation }) => {
      if (operation === 'StopStackSetOperation') listingCountAfterStop ??= 0;
      if (operation === 'ListStackInstances' && listingCountAfterStop !== undefined) {
        org.faults = { ...org.faults, stalePages: listingCountAfterStop++ === 0 ? 1 : 0 };
      }
      return undefined;
    },
  };
  const run = await deployAndExpectRollback(org, createRolesStack(1, {
    ...NO_CANARY, ...targetOus('Prod', 'Dev'), adopt: true, timeout: Duration.seconds(65),
  }));
  expect(listLogEvents(run, 'operation-ended').filter(({ status }) => status === 'STOPPED')).toHaveLength(1);
  expect(listInstanceAccounts(org, 'roles')).toEqual(getAccountIds(1, 2));
  expect(listStackIds(org)).toEqual(stackIdsBefore);
});

test('a timeout is still reported as a timeout if the Lambda crashes directly after it stops the operation', async () => {
  const org = createDeterministicOrganization({ Prod: 9 }, withInstanceDuration(10));
  org.faults = {
    refuseCall: ({ operation }) => {
      if (operation === 'StopStackSetOperation') org.faults = { crashAfterCall: 1 };
      return undefined;
    },
  };
  const run = await org.deploy(createRolesStack(1, { ...SERIAL, ...NO_CANARY, timeout: Duration.seconds(60) }), { rollback: false });
  expect(listCalls(run, 'StopStackSetOperation')).toHaveLength(1);
  expect(run.logs.filter(({ message }) => message.includes('Runtime exited'))).toHaveLength(1);
  expect(run.reason).toContain('Wave 1 timed out');
  expect(run.reason).not.toContain('someone else');
});

describe('an interrupted deployment', () => {
  test.each([15, 45, 100])('an update cancelled after %i seconds is drained and rolled back', async (cancelAfterSeconds) => {
    const org = createDeterministicOrganization({ Prod: 5 }, withInstanceDuration(30));
    await deployAndExpectSuccess(org, createRolesStack(1, SERIAL));
    const run = await org.deploy(createRolesStack(2, SERIAL), { cancelAfterSeconds });
    expect(run.status).toBe('UPDATE_ROLLBACK_COMPLETE');
    expect(listTemplateVersions(org, 'roles')).toEqual([1, 1, 1, 1, 1]);
    expect(run.calls.filter(({ error }) => error?.includes('OperationInProgress'))).toEqual([]);
    expect(new Set(run.attempts.map(({ account }) => account)).size).toBeLessThan(5);
    // The instances that were not reached get an update that only clears their OUTDATED status.
    await org.advance(600);
    expect(listTemplateVersions(org, 'roles')).toEqual([1, 1, 1, 1, 1]);
    await expectNoActivity(org);
  });

  test('a cancellation at any second of the plan resource\'s update keeps the deployed targets', async () => {
    const org = createDeterministicOrganization({ Prod: 1, Dev: 1 });
    await deployAndExpectSuccess(org, createRolesStack(1));
    for (const cancelAfterSeconds of [4, 5, 6, 7, 8, 9, 10]) {
      const run = await org.deploy(createRolesStack(1, { targets: { organizationalUnits: ['Dev'] } }), { cancelAfterSeconds });
      expect(run.status).toBe('UPDATE_ROLLBACK_COMPLETE');
      const account = String(200_000_000_000 + cancelAfterSeconds);
      org.addAccount({ id: account, name: `New${cancelAfterSeconds}`, organizationalUnit: 'Prod' });
      expect(filterAttempts(await org.advance(600), { account, action: 'CREATE' })).toHaveLength(1);
    }
  });

  test.each([20, 50, 120])('a Delete %i seconds into the Create leaves nothing', async (seconds) => {
    const org = createDeterministicOrganization({ Prod: 5 }, withInstanceDuration(30));
    org.startDeploy(createRolesStack(1, SERIAL));
    await org.advance(seconds);
    const run = await org.destroy('Baseline');
    expect(run.status).toBe('DELETE_COMPLETE');
    const detectionSeconds = 20;
    expect(filterAttempts(run, { action: 'CREATE' }).filter(({ start }) => start > run.start + detectionSeconds)).toEqual([]);
    await expectNoActivity(org);
    expect([...org.stackSetNames(), ...org.stacks()]).toEqual([]);
  });
});
