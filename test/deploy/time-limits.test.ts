// Behavior at the one-hour timeout of a custom resource and at the expiry of a wait handle.
import { CfnParameter, Duration } from 'aws-cdk-lib';
import { AccountChanges } from '../../lib';
import {
  createDeterministicOrganization, createFailingStackSet, createNativeStack, createRolesStack, deployAndExpectRollback, expectNoActivity,
  getParameterValues, HOUR, SERIAL,
} from '../support/deployments';
import {
  createEmptyStack, createStack, createTemplate, deployAndExpectSuccess, getAccountId, listLogEvents, listStackIds, listTemplateVersions,
} from '../support/fixtures';

const UNSCHEDULED = { ...SERIAL, accountChanges: AccountChanges.ignore() };

/** Returns an organization in which each attempt takes `org.seconds`. */
function createSlowOrganization(accounts, unknowns = {}) {
  const instanceSeconds = ({ stackSet }) => (stackSet === 'broken' ? 2 : org.seconds);
  const org = Object.assign(createDeterministicOrganization({ Prod: accounts }, { unknowns, instanceSeconds }), { seconds: 2 });
  return org;
}

test('a second deployment after the wait handle has expired is refused at once, and a new revision succeeds', async () => {
  const org = createSlowOrganization(2);
  org.failing = { account: getAccountId(2) };
  await org.deploy(createRolesStack(1, UNSCHEDULED), { rollback: false });
  org.failing = undefined;
  await org.advance(13 * HOUR);
  org.seconds = 2 * HOUR;
  const refused = await org.deploy(createRolesStack(1, UNSCHEDULED), { rollback: false });
  expect([refused.reason, refused.attempts]).toEqual([expect.stringMatching(/wait handle has expired.*`revision`/), []]);
  org.seconds = 2;
  await deployAndExpectSuccess(org, createRolesStack(1, { ...UNSCHEDULED, revision: 'again' }), { rollback: false });
});

test('a wait handle whose credentials have expired fails the wave at once, with the cause', async () => {
  const org = createSlowOrganization(2, { waitHandlesExpireEarly: true });
  org.failing = { account: getAccountId(2) };
  await org.deploy(createRolesStack(1, UNSCHEDULED), { rollback: false });
  org.failing = undefined;
  await org.advance(7 * HOUR);
  const run = await org.deploy(createRolesStack(1, UNSCHEDULED), { rollback: false });
  expect(run.reason).toContain('[WaitHandleExpired]');
  expect(run.seconds).toBeLessThan(300);
});

test('a wave responds if its wait handle keeps returning server errors', async () => {
  const org = createDeterministicOrganization({ Prod: 1 }, {
    faults: { refuseCall: ({ operation }) => (operation === 'Signal' ? 'InternalError' : undefined) },
  });
  expect((await org.deploy(createRolesStack(1, UNSCHEDULED), { rollback: false })).reason).toContain('[ResponseNotDelivered]');
});

test('a wave has over 11 hours after a long wave, and is stopped in time to report its counts before its wait handle expires', async () => {
  const org = createDeterministicOrganization({ Prod: 30 }, { instanceSeconds: ({ stackSet }) => (stackSet === 'first' ? 240 : HOUR / 2) });
  const run = await org.deploy(createStack([{ name: 'first' }, { name: 'second', runOrder: 2 }], UNSCHEDULED), { rollback: false });
  expect(run.reason).toContain('Wave 2 timed out: 23 done, 0 failed, 7 remaining');
  await expectNoActivity(org);
});

test('an operation that does not stop is named in the failure', async () => {
  const org = createSlowOrganization(1);
  org.seconds = HOUR;
  const run = await org.deploy(createRolesStack(1, { timeout: Duration.minutes(2) }), { rollback: false });
  expect(run.reason).toMatch(/have still not ended.*Stack set roles: ordered-/);
});

test('a rollback of over two hours completes if CloudFormation restores the plan last', async () => {
  const org = createSlowOrganization(5, { rollbackInReverseOrder: true });
  await deployAndExpectSuccess(org, createRolesStack(1, UNSCHEDULED));
  org.seconds = HOUR / 2;
  await deployAndExpectRollback(org, createStack([
    { name: 'roles', template: createTemplate({ version: 2 }) },
    createFailingStackSet(2),
  ], UNSCHEDULED));
  expect(listTemplateVersions(org, 'roles')).toEqual([1, 1, 1, 1, 1]);
});

test('the rollback of a deploy-time value continues after the custom resource timeout, and can be continued', async () => {
  const org = createSlowOrganization(8);
  const buildStack = () => {
    const scope = createEmptyStack();
    const Size = new CfnParameter(scope, 'Size').valueAsString;
    return createStack([{ name: 'roles', template: createTemplate({ parameters: { Size: {} } }), parameters: { Size } }], UNSCHEDULED, scope);
  };
  await deployAndExpectSuccess(org, buildStack(), { parameters: { Size: 'small' } });
  org.seconds = 600;
  const run = await org.deploy(buildStack(), { parameters: { Size: 'large' } });
  expect([run.status, run.reason]).toEqual(['UPDATE_ROLLBACK_FAILED', expect.stringContaining('Change `revision` too')]);
  expect((await org.continueRollback('Baseline')).status).toBe('UPDATE_ROLLBACK_COMPLETE');
  expect(new Set(Object.values(getParameterValues(org, 'roles', 'Size')))).toEqual(new Set(['small']));
  expect(org.instances().filter(({ status }) => status !== 'CURRENT')).toEqual([]);
});

test('an adoption is reverted with the owner tag alone after CloudFormation has deleted its IAM grants', async () => {
  const org = createSlowOrganization(6);
  await deployAndExpectSuccess(org, createNativeStack(org, 'legacy'));
  const legacy = listStackIds(org);
  await deployAndExpectSuccess(org, createRolesStack(1, UNSCHEDULED));
  org.seconds = 2400;
  await deployAndExpectRollback(org, createStack([
    { name: 'roles', template: createTemplate({ version: 2 }) },
    { name: 'legacy', adopt: true },
    createFailingStackSet(2),
  ], UNSCHEDULED));
  org.seconds = 2;
  const later = await org.advance(HOUR);
  expect(listLogEvents(later, 'job-failed')).toEqual([]);
  expect(listTemplateVersions(org, 'legacy')).toEqual([0, 0, 0, 0, 0, 0]);
  expect((await org.destroy('Baseline')).status).toBe('DELETE_COMPLETE');
  expect(listStackIds(org)).toEqual(legacy);
});
