// The released version stores no hash of a custom execution role.
import { createDeterministicOrganization, expectNoWrites } from '../support/deployments';
import { createEmptyStack, createRoleTemplateText, createTemplateText, deployAndExpectSuccess, listCalls } from '../support/fixtures';
import { currentRelease, useReleasedVersion } from './releases';

const released = useReleasedVersion();

function createCustomRoleStack({ library }, version, Description) {
  const roleName = 'stacksets-exec-custom-api';
  const template = library.StackSetTemplate.fromString(createRoleTemplateText(roleName, { Description }));
  const stack = createEmptyStack();
  new library.OrderedStackSets(stack, 'Sets', { targets: { organizationalUnits: ['Prod'] } }).addStackSet({
    name: 'api',
    template: library.StackSetTemplate.fromString(createTemplateText({ version })),
    capabilities: [library.Capability.NAMED_IAM, library.Capability.AUTO_EXPAND],
    permissionModel: library.PermissionModel.serviceManaged({ executionRole: { roleName, template } }),
  });
  return stack;
}

test.each([['old', 0], ['new', 1]])('after an upgrade, a role with the %s template is sent %i time(s)', async (description, expectedCount) => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createCustomRoleStack(released, 1, 'old'));
  expectNoWrites(await deployAndExpectSuccess(org, createCustomRoleStack(currentRelease, 1, 'old')));
  const run = await deployAndExpectSuccess(org, createCustomRoleStack(currentRelease, 2, description));
  expect(listCalls(run, 'UpdateStackSet').filter(({ input }) => input.ExecutionRoleTemplateUrl)).toHaveLength(expectedCount);
});
