import { createDeterministicOrganization, deployAndExpectRollback } from '../support/deployments';
import { createEmptyStack, deployAndExpectSuccess, getAccountId, listAttempts, listStackIds } from '../support/fixtures';
import { currentRelease, useReleasedVersion } from './releases';

const released = useReleasedVersion();

/** Stack sets over all of Root, for which the released version enables AWS's auto-deployment. */
function createRootStack({ library }, { fails = false } = {}) {
  const stack = createEmptyStack();
  const createTemplate = (Parameters = {}) => library.StackSetTemplate.fromString(JSON.stringify({ Parameters, Resources: { Queue: { Type: 'AWS::SQS::Queue' } } }));
  const failingSet = { name: 'broken', runOrder: 3, template: createTemplate({ Input: { Type: 'AWS::SSM::Parameter::Value<String>', Default: '/missing' } }) };
  new library.OrderedStackSets(stack, 'Sets', {
    targets: { organizationalUnits: ['Root'] },
    stackSets: [{ name: 'roles', template: createTemplate() }, { name: 'alarms', runOrder: 2, template: createTemplate() }, ...fails ? [failingSet] : []],
  });
  return stack;
}

/** Returns the last `AutoDeployment.Enabled` that `run` sent for each stack set. */
function getAutoDeploymentSettings(run) {
  return Object.fromEntries(run.calls.filter(({ input, error }) => input.AutoDeployment && !error && input.StackSetName !== 'broken')
    .map(({ input }) => [input.StackSetName, input.AutoDeployment.Enabled]));
}

test('an upgrade disables auto-deployment and changes no stack, and its rollback enables it again', async () => {
  const org = createDeterministicOrganization();
  expect(getAutoDeploymentSettings(await deployAndExpectSuccess(org, createRootStack(released)))).toEqual({ roles: true, alarms: true });
  const before = listStackIds(org);

  const failedRun = await deployAndExpectRollback(org, createRootStack(currentRelease, { fails: true }));
  expect(getAutoDeploymentSettings(failedRun)).toEqual({ roles: true, alarms: true });
  const run = await deployAndExpectSuccess(org, createRootStack(currentRelease));
  expect([getAutoDeploymentSettings(run), listAttempts(run), listStackIds(org)]).toEqual([{ roles: false, alarms: false }, [], before]);

  org.removeAccount(getAccountId(1));
  expect(listAttempts(await org.advance(900))).toEqual([]);
});
