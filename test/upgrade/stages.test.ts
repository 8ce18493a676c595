import { Duration } from 'aws-cdk-lib';
import { createStagedOrganization, DEV, SANDBOX } from '../stages/fixtures';
import { deployAndExpectRollback, targetOus } from '../support/deployments';
import { createEmptyStack, createTemplateText, deployAndExpectSuccess, getAccountId, listTemplateVersions } from '../support/fixtures';
import { getDeployedState } from './baseline';
import { currentRelease, useReleasedVersion } from './releases';

const released = useReleasedVersion();

function createTwoWaveStack({ library }, version, props = {}) {
  const stack = createEmptyStack();
  const template = library.StackSetTemplate.fromString(createTemplateText({ version }));
  const stackSets = ['roles', 'network'].map((name, index) => ({ name, runOrder: index + 1, template }));
  new library.OrderedStackSets(stack, 'Sets', { ...targetOus('Sandbox', 'Dev', 'Prod'), stackSets, ...props });
  return stack;
}

test.each([false, true])('a failed upgrade that adds stages is rolled back (rollbackInReverseOrder: %s)', async (rollbackInReverseOrder) => {
  const org = createStagedOrganization({ unknowns: { rollbackInReverseOrder } });
  await deployAndExpectSuccess(org, createTwoWaveStack(released, 1));
  const stateBefore = getDeployedState(org);

  org.failing = { stackSet: 'network', account: getAccountId(3), action: 'UPDATE', number: 1 };
  const stages = [{ ...SANDBOX, bakeTime: Duration.minutes(1) }, DEV];
  const run = await deployAndExpectRollback(org, createTwoWaveStack(currentRelease, 2, { stages }));
  expect(run.reason).toContain('Wave 2 of stage dev failed');
  expect(run.events.filter(({ status }) => status === 'DELETE_FAILED')).toEqual([]);
  expect(getDeployedState(org)).toEqual(stateBefore);

  await deployAndExpectSuccess(org, createTwoWaveStack(released, 3));
  expect(listTemplateVersions(org, 'network')).toEqual(Array(6).fill(3));
});
