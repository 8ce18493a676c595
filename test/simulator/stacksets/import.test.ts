import { A, createSizeParameters, createTopicTemplate, EAST, errorWithCode, SERVICE_MANAGED, StackSetsFixture } from '../support/stacksets-fixture';

const TARGETS = { Accounts: [A], Regions: [EAST] };

/** Returns a fixture whose self-managed stack set `set` has detached its stack in account A. */
async function detachStack(template = createTopicTemplate(), options = {}) {
  const fixture = new StackSetsFixture(options);
  await fixture.deploySet('set', template);
  const StackIds = [fixture.simulation.listInstances()[0].stackId!];
  await fixture.runOperation('DeleteStackInstances', { ...TARGETS, RetainStacks: true });
  return { fixture, StackIds };
}

test('an import attaches the stack unchanged, and its parameters then change only by overrides', async () => {
  const { fixture, StackIds } = await detachStack();
  await fixture.runOperation('ImportStacksToStackSet', { StackIds });
  expect(fixture.simulation.listInstances()).toMatchObject([{ status: 'CURRENT', stackId: StackIds[0] }]);
  await fixture.runOperation('UpdateStackSet', { UsePreviousTemplate: true, Parameters: createSizeParameters('2') });
  expect(fixture.simulation.listInstances()[0].parameters).toEqual({ Size: '1' });
  await fixture.runOperation('UpdateStackInstances', { ...TARGETS, ParameterOverrides: [] });
  expect(fixture.simulation.listInstances()[0].parameters).toEqual({ Size: '2' });
});

test('the import of a stack with a NoEcho parameter leaves an inoperable instance', async () => {
  const { fixture, StackIds } = await detachStack(createTopicTemplate({}, { Parameters: { Size: { Type: 'String', Default: '1', NoEcho: true } } }));
  expect((await fixture.runOperation('ImportStacksToStackSet', { StackIds })).Status).toBe('FAILED');
  expect(fixture.listStatuses()).toEqual(['INOPERABLE/FAILED_IMPORT']);
});

test('a stack belongs to one stack set', async () => {
  const { fixture, StackIds } = await detachStack();
  fixture.createSet({ StackSetName: 'other' });
  for (const StackSetName of ['set', 'other']) await fixture.runOperation('ImportStacksToStackSet', { StackSetName, StackIds });
  expect(fixture.listStatuses()).toEqual(['CURRENT/SUCCEEDED', 'INOPERABLE/FAILED_IMPORT']);
});

test('with importRequiresSameDefinition, a stack with another template is not imported', async () => {
  const { fixture, StackIds } = await detachStack(undefined, { unknowns: { importRequiresSameDefinition: true } });
  await fixture.runOperation('UpdateStackSet', { TemplateBody: createTopicTemplate({ DisplayName: 'new' }) });
  await fixture.runOperation('ImportStacksToStackSet', { StackIds });
  expect(fixture.listStatuses()).toEqual(['INOPERABLE/FAILED_IMPORT']);
});

test('an import is rejected for a missing stack, for more than ten stacks, and without the OUs of a service-managed stack set', async () => {
  const { fixture, StackIds } = await detachStack();
  fixture.createSet({ StackSetName: 'managed', ...SERVICE_MANAGED });
  expect(() => fixture.callApi('ImportStacksToStackSet', { StackIds: [`${StackIds[0]}0`] })).toThrow(errorWithCode('StackNotFoundException'));
  expect(() => fixture.callApi('ImportStacksToStackSet', { StackIds: Array(11).fill(StackIds[0]) })).toThrow(errorWithCode('ValidationError'));
  expect(() => fixture.callApi('ImportStacksToStackSet', { StackSetName: 'managed', StackIds })).toThrow(errorWithCode('ValidationError'));
});
