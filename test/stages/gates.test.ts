import { Duration } from 'aws-cdk-lib';
import { deployAndExpectConfirmationRequest, deployAndExpectRollback, HOUR, PERMISSION_MODELS, targetOus } from '../support/deployments';
import { deployAndExpectSuccess, getAccountId, listAttempts, listLogEvents, listTemplateVersions } from '../support/fixtures';
import {
  createDeployedOrganization, createStagedOrganization, createStagedStack, createTwoWaves, getTimeSpan, listReachedAccounts, PROD, SANDBOX,
} from './fixtures';

describe('alarms', () => {
  const stages = [{ ...SANDBOX, bakeTime: Duration.minutes(20), alarms: ['errors'] }];

  describe.each(PERMISSION_MODELS)('%s', (_, permissionModel) => {
    test.each([['stays in ALARM', HOUR], ['recovers between two checks', 1]])('an alarm that %s restores only its stage', async (__, seconds) => {
      const org = await createDeployedOrganization({ permissionModel });
      org.at(800, () => org.setAlarmState('errors', 'ALARM'));
      org.at(800 + seconds, () => org.setAlarmState('errors', 'OK'));
      const run = await deployAndExpectRollback(org, createStagedStack(createTwoWaves(2), stages, { permissionModel }));
      expect(run.reason).toMatch(/\[AlarmFired\] The alarm \S+:errors of stage sandbox fired/);
      expect([listReachedAccounts(run), run.seconds < 1300]).toEqual([[1, 2], true]);
      expect((await org.advance(900)).attempts).toEqual([]);
      expect([...listTemplateVersions(org, 'roles'), ...listTemplateVersions(org, 'network')]).toEqual(Array(12).fill(1));
    });
  });

  test('an alarm of an earlier stage stops a later stage', async () => {
    const org = await createDeployedOrganization();
    const run = await deployAndExpectSuccess(org, createStagedStack(createTwoWaves(2), [{ ...SANDBOX, alarms: ['errors'] }]));
    org.at(getTimeSpan(run, [5], 'roles').start + 5, () => org.setAlarmState('errors', 'ALARM'));
    const failed = await deployAndExpectRollback(org, createStagedStack(createTwoWaves(3), [{ ...SANDBOX, alarms: ['errors'] }]));
    expect(failed.reason).toContain('[AlarmFired]');
    expect(listAttempts(failed)).not.toContain('UPDATE network 5');
    expect(listTemplateVersions(org, 'roles')).toEqual(Array(6).fill(2));
  });

  test('an alarm that already fires needs a confirmation token', async () => {
    const org = await createDeployedOrganization();
    org.setAlarmState('errors', 'ALARM');
    const confirmationToken = await deployAndExpectConfirmationRequest(org, createStagedStack(createTwoWaves(2), stages));
    await deployAndExpectSuccess(org, createStagedStack(createTwoWaves(2), stages, { confirmationToken }));
    await deployAndExpectConfirmationRequest(org, createStagedStack(createTwoWaves(3), stages, { confirmationToken }));
  });

  test('a missing alarm fails the deployment, before any change if it is missing from the start', async () => {
    const org = await createDeployedOrganization();
    org.at(800, () => org.deleteAlarm('errors'));
    const first = await deployAndExpectRollback(org, createStagedStack(createTwoWaves(2), stages));
    const second = await deployAndExpectRollback(org, createStagedStack(createTwoWaves(2), stages));
    expect([first.reason, second.reason]).toEqual(Array(2).fill(expect.stringContaining('[AlarmUnreadable]')));
    expect([listReachedAccounts(first), listReachedAccounts(second)]).toEqual([[1, 2], []]);
  });

  test('a bake time that an alarm interrupted with rollback disabled is repeated', async () => {
    const org = await createDeployedOrganization();
    org.at(800, () => org.setAlarmState('errors', 'ALARM'));
    expect((await org.deploy(createStagedStack(createTwoWaves(2), stages), { rollback: false })).status).toBe('UPDATE_FAILED');
    org.setAlarmState('errors', 'OK');
    const run = await deployAndExpectSuccess(org, createStagedStack(createTwoWaves(2), stages), { rollback: false });
    expect([listReachedAccounts(run), getTimeSpan(run, [3, 4, 5, 6]).start > 1200]).toEqual([[3, 4, 5, 6], true]);
  });
});

describe('approvals', () => {
  const stages = [SANDBOX, { ...PROD, requireApproval: true, approvalTimeout: Duration.hours(1) }];

  test('a stage waits for its approval, which is recorded and holds for one deployment', async () => {
    const org = await createDeployedOrganization();
    org.at(1800, () => void org.approve('Baseline', { stage: 'prod' }));
    const run = await deployAndExpectSuccess(org, createStagedStack(createTwoWaves(2), stages));
    expect(getTimeSpan(run, [3, 4, 5, 6]).start).toBeGreaterThan(1800);
    expect(getTimeSpan(run, [3, 4, 5, 6]).start).toBeLessThan(1860);
    expect(listLogEvents(run, 'gate-passed')).toMatchObject([{ stage: 'prod', approver: expect.stringContaining('SimulatedOrganization') }]);

    const unapproved = await deployAndExpectRollback(org, createStagedStack(createTwoWaves(3), stages));
    expect([unapproved.reason, listReachedAccounts(unapproved)]).toEqual([expect.stringContaining('[ApprovalTimedOut]'), [1, 2]]);
  });

  test('the first stage can wait for an approval, for longer than one gate resource does', async () => {
    const org = await createDeployedOrganization();
    org.at(5.5 * HOUR, () => void org.approve('Baseline', { stage: 'sandbox' }));
    const gated = [{ ...SANDBOX, requireApproval: true, approvalTimeout: Duration.hours(24) }];
    const run = await deployAndExpectSuccess(org, createStagedStack(createTwoWaves(2), gated));
    expect(getTimeSpan(run, [1, 2]).start).toBeGreaterThan(5.5 * HOUR);
    expect(run.seconds).toBeLessThan(5.7 * HOUR);
  });

  test('a new account needs no approval, but a deletion does', async () => {
    const org = await createDeployedOrganization();
    org.addAccount({ id: getAccountId(7), name: 'New', organizationalUnit: 'Prod' });
    expect(listReachedAccounts(await deployAndExpectSuccess(org, createStagedStack(createTwoWaves(1), stages)))).toEqual([7]);
    const run = await deployAndExpectRollback(org, createStagedStack(createTwoWaves(1), stages, targetOus('Sandbox', 'Dev')));
    expect([run.reason, run.attempts]).toEqual([expect.stringContaining('[ApprovalTimedOut]'), []]);
  });

  test('a stage with gates that matches no account is reported', async () => {
    const stack = createStagedStack(createTwoWaves(1), [{ ...SANDBOX, requireApproval: true }], targetOus('Dev', 'Prod'));
    const run = await deployAndExpectSuccess(createStagedOrganization(), stack);
    expect(listLogEvents(run, 'notice')).toMatchObject([{ message: expect.stringContaining('Stage sandbox matches no instance') }]);
  });
});

test('a bake time after the last stage lasts 24 hours if it is asked to', async () => {
  const org = await createDeployedOrganization();
  const run = await deployAndExpectSuccess(org, createStagedStack(createTwoWaves(2), [{ ...PROD, bakeTime: Duration.hours(24) }]));
  const bakeSeconds = run.seconds - getTimeSpan(run, [1, 2, 3, 4, 5, 6]).end;
  expect(bakeSeconds).toBeGreaterThan(24 * HOUR);
  expect(bakeSeconds).toBeLessThan(24 * HOUR + 120);
});

describe('a closed calendar', () => {
  const props = { changeCalendars: ['freeze'] };

  test('delays the next stage until it opens', async () => {
    const org = await createDeployedOrganization();
    org.setCalendarState('freeze', 'OPEN');
    org.at(120, () => org.setCalendarState('freeze', 'CLOSED', { forSeconds: 2 * HOUR }));
    const run = await deployAndExpectSuccess(org, createStagedStack(createTwoWaves(2), [SANDBOX], { ...props, timeout: Duration.minutes(10) }));
    expect(getTimeSpan(run, [1, 2]).end).toBeLessThan(600);
    expect(getTimeSpan(run, [3, 4, 5, 6]).start).toBeGreaterThan(2 * HOUR + 120);
  });

  test('fails a change at once if it opens too late, and lets a deployment without changes pass', async () => {
    const org = await createDeployedOrganization();
    org.setCalendarState('freeze', 'CLOSED', { forSeconds: 48 * HOUR });
    const run = await deployAndExpectRollback(org, createStagedStack(createTwoWaves(2), [], props));
    expect([run.reason, run.attempts, run.seconds < 300]).toEqual([expect.stringContaining('[CalendarClosed]'), [], true]);
    await deployAndExpectSuccess(org, createStagedStack(createTwoWaves(1), [], props));
  });

  test('that does not exist rejects the deployment', async () => {
    const run = await deployAndExpectRollback(await createDeployedOrganization(), createStagedStack(createTwoWaves(2), [], props));
    expect([run.reason, run.attempts]).toEqual([expect.stringContaining('[CalendarUnreadable]'), []]);
  });
});
