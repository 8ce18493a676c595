// The released version records a failed create as an instance with a stack.
import { createDeterministicOrganization, getAccountIds, getParameterValues } from '../support/deployments';
import { createEmptyStack, createTemplateText, deployAndExpectSuccess, listTemplateVersions } from '../support/fixtures';
import { PERMISSION_MODEL_NAMES } from './baseline';
import { currentRelease, useReleasedVersion } from './releases';

const released = useReleasedVersion();

test.each(PERMISSION_MODEL_NAMES)('correcting the override of a create that failed under the released version creates the stack (%s)', async (model) => {
  const createReaderStack = ({ library }, Input, version) => {
    const stack = createEmptyStack();
    const props = { permissionModel: library.PermissionModel[model](), targets: { organizationalUnits: ['Prod'] }, allowedFailures: 1 };
    new library.OrderedStackSets(stack, 'Sets', props).addStackSet({
      name: 'reader',
      template: library.StackSetTemplate.fromString(createTemplateText({ reads: '/base', version })),
      parameterOverrides: [{ targets: { accounts: getAccountIds(2) }, parameters: { Input } }],
    });
    return stack;
  };
  const org = createDeterministicOrganization(undefined, { assumeExternalValues: (_kind, name) => (name === '/wrong' ? undefined : 'value') });
  await deployAndExpectSuccess(org, createReaderStack(released, '/wrong', 1));
  expect(listTemplateVersions(org, 'reader')).toEqual([1]);

  await deployAndExpectSuccess(org, createReaderStack(currentRelease, '/right', 2));
  expect([getParameterValues(org, 'reader', 'Input'), listTemplateVersions(org, 'reader')]).toEqual([{ 1: '/base', 2: '/right' }, [2, 2]]);
});
