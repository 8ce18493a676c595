import { Template } from 'aws-cdk-lib/assertions';
import { deployAndExpectRollback, expectNoWrites, filterAttempts, getAccountIds, getParameterValues } from '../support/deployments';
import { deployAndExpectSuccess, listInstanceAccounts, listTemplateVersions, listWriteCalls } from '../support/fixtures';
import {
  createBaselineOrganization, createBaselineStack, expectCleanDestroy, expectNewAccountDeployed, getDeployedState, listAttemptsExceptRetries,
  PERMISSION_MODEL_NAMES,
} from './baseline';
import { currentRelease, listCodeUpdateTimes, listReleasedInvocations, useReleasedVersion } from './releases';

const released = useReleasedVersion();
/** Matches the logical ids of the resources that the released version lacks. */
const ADDED_RESOURCE = /^(OrderedStackSetsProvider(UpdatePolicy|AdoptionPolicy|EncryptionKey)|OrderedStackSetsNotifier|SetsAdoptionScan1)/;
const CHANGED = { version: 2, isRestructured: true };

describe.each(PERMISSION_MODEL_NAMES)('a %s stack that the released version deployed', (model) => {
  async function deployReleasedVersion(options = {}) {
    const org = await createBaselineOrganization(model, options);
    const createRun = await deployAndExpectSuccess(org, createBaselineStack(released, model));
    expect(listReleasedInvocations(createRun)).not.toEqual([]);
    expect(listInstanceAccounts(org, 'dashboards')).toEqual(getAccountIds(1, 2));
    await org.advance(300);
    return { org, createRun };
  }

  test('keeps the logical id and type of every resource', () => {
    const [releasedTypes, currentTypes] = [released, currentRelease].map((release) => {
      const { Resources } = Template.fromStack(createBaselineStack(release, model)).toJSON();
      return Object.fromEntries(Object.entries<any>(Resources).map(([logicalId, { Type }]) => [logicalId, Type]));
    });
    expect(currentTypes).toMatchObject(releasedTypes);
    const addedIds = Object.keys(currentTypes).filter((logicalId) => !(logicalId in releasedTypes));
    expect(addedIds).toEqual(Array(7).fill(expect.stringMatching(ADDED_RESOURCE)));
  });

  test('upgrades with no instance touched and no resource replaced, then serves a new account, updates and destroys', async () => {
    const { org, createRun } = await deployReleasedVersion();
    const stateBefore = getDeployedState(org);

    const upgradeRun = await deployAndExpectSuccess(org, createBaselineStack(currentRelease, model));
    expect(listCodeUpdateTimes(upgradeRun)).toHaveLength(1);
    expect(upgradeRun.attempts).toEqual([]);
    expectNoWrites(upgradeRun);
    expect(getDeployedState(org)).toEqual(stateBefore);
    const events = upgradeRun.events.filter(({ logicalId }) => !ADDED_RESOURCE.test(logicalId));
    expect(events.filter(({ status }) => !status.startsWith('UPDATE_'))).toEqual([]);
    const physicalIds = new Map(createRun.events.map(({ logicalId, physicalId }) => [logicalId, physicalId]));
    expect(events.filter(({ logicalId, physicalId }) => physicalId !== physicalIds.get(logicalId))).toEqual([]);

    expect(listReleasedInvocations(await expectNewAccountDeployed(org))).toEqual([]);

    await deployAndExpectSuccess(org, createBaselineStack(currentRelease, model, CHANGED));
    expect(listTemplateVersions(org, 'roles')).toEqual(Array(10).fill(2));
    expect(org.stackSetNames()).not.toContain('dropped');
    await expectCleanDestroy(org, ['retained']);
  });

  test('changes only what the upgrading deployment changes, and catches up the held-back account', async () => {
    const { org } = await deployReleasedVersion();
    org.failing = undefined;
    const run = await deployAndExpectSuccess(org, createBaselineStack(currentRelease, model, CHANGED));
    expect(listAttemptsExceptRetries(run).filter((attempt) => / (adopted|retained|dashboards|dropped) /.test(attempt)))
      .toEqual(['CREATE dashboards 3', 'DELETE dropped 1', 'DELETE dropped 2', 'DELETE dropped 3']);
    expect(getParameterValues(org, 'roles', 'Size')).toMatchObject({ '1/us-east-1': 'small', '2/us-east-1': 'large-2' });
    await expectNewAccountDeployed(org, CHANGED);
    await expectCleanDestroy(org, ['retained']);
  });

  test('is destroyed directly after the upgrade', async () => {
    const { org } = await deployReleasedVersion();
    await deployAndExpectSuccess(org, createBaselineStack(currentRelease, model));
    await expectCleanDestroy(org, ['legacy', 'retained']);
  });

  describe('when the upgrading deployment changes, adds, drops and adopts stack sets and then fails', () => {
    async function failUpgrade(rollbackInReverseOrder) {
      const { org } = await deployReleasedVersion({ unknowns: { rollbackInReverseOrder } });
      const stateBefore = getDeployedState(org);
      const run = await deployAndExpectRollback(org, createBaselineStack(currentRelease, model, { ...CHANGED, fails: true }));
      expect(run.reason).toContain('/missing');
      expect(filterAttempts(run, { stackSet: 'dropped' })).toEqual([]);
      expect(getDeployedState(org)).toEqual(stateBefore);
      return { org, run };
    }

    async function expectReleasedVersionWorks(org) {
      expect(listReleasedInvocations(await expectNewAccountDeployed(org))).not.toEqual([]);
      await deployAndExpectSuccess(org, createBaselineStack(released, model, { version: 2 }));
      expect(listTemplateVersions(org, 'roles')).toEqual(Array(8).fill(2));
      await expectCleanDestroy(org, ['legacy', 'retained']);
    }

    test('is rolled back in full by the released code, which then serves a new account, updates and destroys', async () => {
      const { org, run } = await failUpgrade(false);
      const [upgradeTime, downgradeTime] = listCodeUpdateTimes(run);
      const listWrites = (from, to) => listWriteCalls(run).filter(({ time }) => from < time && time < to)
        .map(({ operation, input }) => `${operation} ${input.StackSetName}`);
      const invocationTimes = listReleasedInvocations(run).map(({ time }) => time);

      // The current code made the changes and stored the undo logs.
      expect(invocationTimes.filter((time) => upgradeTime < time && time < downgradeTime)).toEqual([]);
      expect(listWrites(upgradeTime, downgradeTime))
        .toEqual(expect.arrayContaining(['UpdateStackSet roles', 'CreateStackSet added', 'UpdateStackSet legacy']));
      // The released code read those undo logs and reverted the changes.
      expect(invocationTimes.filter((time) => time >= downgradeTime)).not.toEqual([]);
      expect(listWrites(downgradeTime, Infinity))
        .toEqual(expect.arrayContaining(['UpdateStackSet roles', 'DeleteStackSet added', 'UpdateStackSet legacy']));
      await expectReleasedVersionWorks(org);
    });

    test('is rolled back in full if CloudFormation restores the code last, and the released code then works', async () => {
      await expectReleasedVersionWorks((await failUpgrade(true)).org);
    });
  });
});
