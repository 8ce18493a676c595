import { A, B, C, createTopicTemplate, D, EAST, SERVICE_MANAGED, StackSetsFixture, WEST } from '../support/stacksets-fixture';

const onlyA = { Accounts: [A], Regions: [EAST] };

async function deployToWorkloads(fixture: StackSetsFixture, StackSetName = 'set', DependsOn?: string[]) {
  fixture.createSet({ ...SERVICE_MANAGED, StackSetName, AutoDeployment: { Enabled: true, DependsOn } });
  await fixture.runOperation('CreateStackInstances', { ...fixture.targetOus(['Workloads']), StackSetName });
  return fixture.callApi('DescribeStackSet', { StackSetName }).StackSet.StackSetARN;
}

function createWith(input: object) {
  return (fixture: StackSetsFixture) => [fixture.createSet(), fixture.callApi('CreateStackInstances', { ...onlyA, ...input })];
}

describe.each<[string, RegExp, (fixture: StackSetsFixture) => unknown]>([
  ['strayRegionOrderRejected', /RegionOrder/, createWith({ OperationPreferences: { RegionOrder: [WEST] } })],
  ['excessConcurrencyRejected', /MaxConcurrentCount/, createWith({ OperationPreferences: { MaxConcurrentCount: 2 } })],
  ['accountListLimited', /at most 1000/, createWith({ Accounts: Array.from({ length: 1001 }, (_, n) => String(2e11 + n)) })],
  ['ssmCheckedInAdministrator', /Unable to fetch/, (fixture) => fixture.createSet({
    TemplateBody: createTopicTemplate({}, { Parameters: { Size: { Type: 'AWS::SSM::Parameter::Value<String>', Default: '/size' } } }),
  })],
  [
    'overlappingUnitsRejected',
    /lies within/,
    (fixture) => [fixture.createSet(SERVICE_MANAGED), fixture.callApi('CreateStackInstances', fixture.targetOus(['Root', 'Sandbox']))],
  ],
  ['repeatedOperationIdRejected', /already exists/, (fixture) => [
    createWith({ OperationId: 'id' })(fixture), fixture.callApi('CreateStackInstances', { ...onlyA, OperationId: 'id' }),
  ]],
  ['deletedUnitRejected', /does not exist/, async (fixture) => {
    const sandbox = fixture.targetOus(['Sandbox']);
    fixture.createSet(SERVICE_MANAGED);
    await fixture.runOperation('CreateStackInstances', sandbox);
    fixture.simulation.organization.moveAccount(D, 'Root');
    fixture.simulation.organization.deleteOu('Sandbox');
    return fixture.callApi('DeleteStackInstances', { ...sandbox, RetainStacks: false });
  }],
  ['dependedOnSetUndeletable', /depends on it/, async (fixture) => {
    await deployToWorkloads(fixture, 'dependent', [await deployToWorkloads(fixture)]);
    await fixture.runOperation('DeleteStackInstances', { ...fixture.targetOus(['Workloads']), RetainStacks: false });
    return fixture.callApi('DeleteStackSet');
  }],
])('%s', (name, message, scenario) => {
  const runScenario = async (value: boolean) => scenario(new StackSetsFixture({ unknowns: { [name]: value } }));
  test('true rejects the call', () => expect(runScenario(true)).rejects.toThrow(message));
  test('false accepts the call', () => expect(runScenario(false)).resolves.toBeDefined());
});

test.each<[string, unknown, unknown, (fixture: StackSetsFixture) => Promise<unknown>]>([
  ['failedCreateHasStackId', expect.stringContaining(':stack/StackSet-set-'), undefined, async (fixture) => {
    await fixture.deploySet('set', createTopicTemplate({ TopicName: { 'Fn::ImportValue': 'missing' } }));
    expect(fixture.simulation.listStacks()).toEqual([]);
    return fixture.callApi('ListStackInstances').Summaries[0].StackId;
  }],
  ['omittedSettingsKept', 'text', undefined, async (fixture) => {
    fixture.createSet({ Description: 'text' });
    await fixture.runOperation('UpdateStackSet', { UsePreviousTemplate: true });
    return fixture.callApi('DescribeStackSet').StackSet.Description;
  }],
  ['selfManagedSkipsClosedAccounts', 'SUCCEEDED', 'FAILED', async (fixture) => {
    fixture.simulation.organization.closeAccount(A);
    return (await fixture.deploySet('set', createTopicTemplate())).Status;
  }],
  ['filteredDeleteUnregistersUnit', 0, 1, async (fixture) => {
    await deployToWorkloads(fixture);
    await fixture.runOperation('DeleteStackInstances', {
      ...fixture.targetOus(['Workloads'], { Accounts: [A], AccountFilterType: 'INTERSECTION' }),
      RetainStacks: false,
    });
    return fixture.callApi('ListStackSetAutoDeploymentTargets').Summaries.length;
  }],
  ['autoRemovalInReverseOrder', 'dependent', 'set', async (fixture) => {
    await deployToWorkloads(fixture, 'dependent', [await deployToWorkloads(fixture)]);
    fixture.simulation.organization.removeAccount(A);
    await fixture.runUntilIdle();
    return fixture.simulation.attempts.at(-2)!.stackSet;
  }],
  ['failedDependencyBlocks', [A, B, C], [A, B, C, D], async (fixture) => {
    await deployToWorkloads(fixture, 'dependent', [await deployToWorkloads(fixture)]);
    fixture.simulation.organization.moveAccount(D, 'Workloads');
    fixture.callApi('StopStackSetOperation', { OperationId: fixture.callApi('ListStackSetOperations').Summaries[0].OperationId });
    await fixture.runUntilIdle();
    return fixture.simulation.listStacks().filter((stack) => stack.stackSet === 'dependent').map((stack) => stack.account);
  }],
])('%s gives %j when true and %j when false', async (name, on, off, scenario) => {
  expect(await Promise.all([true, false].map((value) => scenario(new StackSetsFixture({ unknowns: { [name]: value } }))))).toEqual([on, off]);
});
