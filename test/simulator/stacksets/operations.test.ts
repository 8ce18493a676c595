import {
  A, B, C, createSizeParameters, createTopicTemplate, D, EAST, errorWithCode, MAX_CONCURRENCY, StackSetsFixture, WEST,
} from '../support/stacksets-fixture';

const allTargets = { Accounts: [A, B, C, D], Regions: [EAST, WEST] };
const onlyA = { Accounts: [A], Regions: [EAST] };
const failsInEastA = { instanceFailure: ({ account, region, number }: any) => account === A && region === EAST && number === 1 ? 'boom' : undefined };

function createFixtureWithSet(options = {}, input = {}) {
  const fixture = new StackSetsFixture(options);
  fixture.createSet(input);
  return fixture;
}

describe('concurrency', () => {
  test.each([
    ['the defaults are serial', {}, 95],
    ['STRICT without tolerance is serial', { MaxConcurrentCount: 4 }, 95],
    ['STRICT runs one more than the tolerance', { MaxConcurrentCount: 4, FailureToleranceCount: 1 }, 55],
    ['percentages round down', { ...MAX_CONCURRENCY, MaxConcurrentPercentage: 74 }, 35],
    ['SOFT with parallel regions runs everything at once', MAX_CONCURRENCY, 25],
  ])('%s', async (_name, OperationPreferences, seconds) => {
    const fixture = createFixtureWithSet();
    await fixture.runOperation('CreateStackInstances', { ...allTargets, OperationPreferences });
    expect(fixture.clock.now).toBe(seconds);
  });

  test('regions follow RegionOrder', async () => {
    const fixture = createFixtureWithSet();
    await fixture.runOperation('CreateStackInstances', { ...allTargets, Accounts: [A], OperationPreferences: { RegionOrder: [WEST] } });
    expect(fixture.simulation.attempts.map((attempt) => attempt.region)).toEqual([WEST, EAST]);
  });

  test('instances beyond the quota of 10,000 wait for a slot', async () => {
    const accounts = Array.from({ length: 5001 }, (_, n) => ({ id: String(2e11 + n), name: `a${n}` }));
    const fixture = createFixtureWithSet({ accounts });
    await fixture.runOperation('CreateStackInstances', {
      ...allTargets,
      Accounts: accounts.map(({ id }) => id),
      OperationPreferences: MAX_CONCURRENCY,
    });
    expect(fixture.simulation.attempts.filter((attempt) => attempt.start === 25)).toHaveLength(2);
  });
});

describe('failures', () => {
  test('a failure cancels the rest, and a new create retries', async () => {
    const fixture = createFixtureWithSet(failsInEastA);
    expect((await fixture.runOperation('CreateStackInstances', allTargets)).Status).toBe('FAILED');
    expect(fixture.listStatuses()).toEqual(['OUTDATED/FAILED', ...Array(7).fill('OUTDATED/CANCELLED')]);
    await fixture.runOperation('CreateStackInstances', allTargets);
    expect(fixture.listStatuses()).toEqual(Array(8).fill('CURRENT/SUCCEEDED'));
  });

  test('an operation succeeds despite a tolerated failure', async () => {
    const fixture = createFixtureWithSet(failsInEastA);
    const operation = await fixture.runOperation('CreateStackInstances', { ...allTargets, OperationPreferences: { FailureToleranceCount: 1 } });
    expect(operation).toMatchObject({ Status: 'SUCCEEDED', StatusDetails: { FailedStackInstancesCount: 1, TotalStackInstancesCount: 8 } });
    const Filters = [{ Name: 'OPERATION_RESULT_STATUS', Values: 'FAILED' }];
    expect(fixture.callApi('ListStackSetOperationResults', { OperationId: operation.OperationId, Filters }).Summaries)
      .toMatchObject([{ Account: A, StatusReason: 'boom' }]);
  });

  test.each([[false, 4], [true, 1]])('with failedRegionHaltsOthers %s, the other region deploys %i', async (failedRegionHaltsOthers, count) => {
    const fixture = createFixtureWithSet({
      ...failsInEastA,
      instanceSeconds: ({ region }: any) => region === EAST ? 5 : 10,
      unknowns: { failedRegionHaltsOthers },
    });
    await fixture.runOperation('CreateStackInstances', { ...allTargets, OperationPreferences: { RegionConcurrencyType: 'PARALLEL' } });
    expect(fixture.simulation.listStacks()).toHaveLength(count);
  });

  test('a failed delete leaves an inoperable instance, which only RetainStacks removes', async () => {
    const fixture = new StackSetsFixture({ instanceFailure: ({ action }) => action === 'DELETE' ? 'stuck' : undefined });
    await fixture.deploySet('set', createTopicTemplate());
    await fixture.runOperation('DeleteStackInstances', { ...onlyA, RetainStacks: false });
    await fixture.runOperation('UpdateStackSet', { TemplateBody: createTopicTemplate({ DisplayName: 'new' }) });
    expect(fixture.listStatuses()).toEqual(['INOPERABLE/INOPERABLE']);
    expect(() => fixture.callApi('DeleteStackSet')).toThrow(errorWithCode('StackSetNotEmptyException'));
    await fixture.runOperation('DeleteStackInstances', { ...onlyA, RetainStacks: true });
    expect([fixture.listStatuses(), fixture.simulation.listStacks().length, fixture.simulation.attempts.length]).toEqual([[], 1, 2]);
  });

  test('a stop waits for running instances and cancels pending ones', async () => {
    const fixture = createFixtureWithSet();
    const { OperationId } = fixture.callApi('CreateStackInstances', { Accounts: [A, B], Regions: [EAST] });
    await fixture.clock.runUntil(() => false, 20);
    fixture.callApi('StopStackSetOperation', { OperationId });
    const getStatus = () => fixture.callApi('DescribeStackSetOperation', { OperationId }).StackSetOperation.Status;
    expect(getStatus()).toBe('STOPPING');
    await fixture.runUntilIdle();
    expect([getStatus(), ...fixture.listStatuses()]).toEqual(['STOPPED', 'CURRENT/SUCCEEDED', 'OUTDATED/CANCELLED']);
    expect(() => fixture.callApi('StopStackSetOperation', { OperationId })).toThrow(errorWithCode('InvalidOperationException'));
  });
});

describe('request validation', () => {
  test('a set with a running operation rejects another, and an operation id runs once', async () => {
    const fixture = createFixtureWithSet();
    const startFirstOperation = () => fixture.callApi('CreateStackInstances', { ...onlyA, OperationId: 'first' });
    startFirstOperation();
    expect(() => fixture.callApi('UpdateStackSet', { UsePreviousTemplate: true })).toThrow(errorWithCode('OperationInProgressException'));
    expect(startFirstOperation).toThrow(errorWithCode('OperationIdAlreadyExistsException'));
    await fixture.runUntilIdle();
    await fixture.runOperation('UpdateStackSet', { UsePreviousTemplate: true });
    expect(startFirstOperation).toThrow(errorWithCode('StaleRequestException'));
  });

  test.each([[true, [15, 15, 40]], [false, [15, 40, 65]]])(
    'managed execution overlaps operations only with concurrentManagedExecution: %s',
    async (concurrentManagedExecution, starts) => {
      const fixture = createFixtureWithSet({ unknowns: { concurrentManagedExecution } }, { ManagedExecution: { Active: true } });
      fixture.callApi('CreateStackInstances', onlyA);
      fixture.callApi('CreateStackInstances', { ...onlyA, Accounts: [B] });
      await fixture.runOperation('DeleteStackInstances', { ...onlyA, RetainStacks: false });
      expect(fixture.simulation.attempts.map((attempt) => attempt.start)).toEqual(starts);
      expect(fixture.listAccountIds()).toEqual([B]);
    },
  );

  test.each([
    [{ StackSetName: '1st' }, /stackSetName/],
    [{ TemplateBody: createTopicTemplate({}, { Parameters: { Size: { Type: 'String' } } }) }, /\[Size\] must have values/],
    [{ Parameters: [{ ParameterKey: 'Other', ParameterValue: '' }] }, /\[Other\] do not exist/],
    [{ TemplateBody: 'Resources: {R: {Type: "AWS::IAM::Role", Properties: {RoleName: r}}}', Capabilities: ['CAPABILITY_IAM'] }, /NAMED_IAM/],
    [{ TemplateBody: createTopicTemplate({ DisplayName: 'x'.repeat(51_200) }) }, /51200/],
    [{ TemplateBody: 'Resources: [' }, /not well-formed/],
    [{ AutoDeployment: { Enabled: true } }, /AutoDeployment is not supported/],
    [{ CallAs: 'DELEGATED_ADMIN' }, /not a delegated administrator/],
  ])('CreateStackSet rejects invalid input %#', (input, message) => {
    expect(() => new StackSetsFixture().createSet(input)).toThrow(message);
  });

  test('a name is in use until its set is deleted, and a deleted set is found by id', () => {
    const fixture = new StackSetsFixture();
    const { StackSetId } = fixture.createSet({ ClientRequestToken: 'token' });
    expect(fixture.createSet({ ClientRequestToken: 'token' })).toEqual({ StackSetId });
    expect(() => fixture.createSet()).toThrow(errorWithCode('NameAlreadyExistsException'));
    fixture.callApi('DeleteStackSet');
    expect(() => fixture.callApi('DescribeStackSet')).toThrow(errorWithCode('StackSetNotFoundException'));
    expect(fixture.callApi('DescribeStackSet', { StackSetName: StackSetId }).StackSet.Status).toBe('DELETED');
  });
});

describe('updates', () => {
  test.each(['UpdateStackInstances', 'CreateStackInstances'])('a subset update outdates the others, and %s then updates them', async (operation) => {
    const fixture = createFixtureWithSet();
    await fixture.runOperation('CreateStackInstances', { Accounts: [A, B], Regions: [EAST] });
    await fixture.runOperation('UpdateStackSet', { UsePreviousTemplate: true, Parameters: createSizeParameters('2'), ...onlyA });
    expect(fixture.listStatuses()).toEqual(['CURRENT/SUCCEEDED', 'OUTDATED/PENDING']);
    await fixture.runOperation(operation, { Accounts: [B], Regions: [EAST] });
    expect([fixture.listStatuses()[1], fixture.simulation.listInstances()[1].parameters]).toEqual(['CURRENT/SUCCEEDED', { Size: '2' }]);
  });

  test.each([[false, 1], [true, 2]])(
    'an update without a change takes its time; noChangeUpdateTouchesStacks %s',
    async (noChangeUpdateTouchesStacks, attempts) => {
      const fixture = new StackSetsFixture({ unknowns: { noChangeUpdateTouchesStacks } });
      await fixture.deploySet('set', createTopicTemplate());
      await fixture.runOperation('UpdateStackSet', { TemplateBody: createTopicTemplate() });
      expect([fixture.clock.now, fixture.simulation.attempts.length]).toEqual([50, attempts]);
    },
  );

  test('overrides survive a set update, and an empty list clears them', async () => {
    const fixture = createFixtureWithSet();
    await fixture.runOperation('CreateStackInstances', { ...onlyA, ParameterOverrides: createSizeParameters('9') });
    await fixture.runOperation('UpdateStackSet', {
      UsePreviousTemplate: true,
      Parameters: createSizeParameters('2'),
      Tags: [{ Key: 'team', Value: 'core' }],
    });
    expect(fixture.simulation.listStacks()).toMatchObject([{ parameters: { Size: '9' }, tags: { team: 'core' } }]);
    await fixture.runOperation('UpdateStackInstances', { ...onlyA, ParameterOverrides: [] });
    expect(fixture.simulation.listStacks()[0].parameters).toEqual({ Size: '2' });
  });

  test('NoEcho values are masked', () => {
    const fixture = createFixtureWithSet({}, {
      TemplateBody: createTopicTemplate({}, { Parameters: { Size: { Type: 'String', NoEcho: true } } }),
      Parameters: createSizeParameters('secret'),
    });
    expect(fixture.callApi('DescribeStackSet').StackSet.Parameters).toEqual(createSizeParameters('****'));
  });
});

describe('List calls', () => {
  test('a page token stays valid after a deletion', async () => {
    const fixture = createFixtureWithSet();
    await fixture.runOperation('CreateStackInstances', { ...allTargets, Regions: [EAST] });
    const { NextToken } = fixture.callApi('ListStackInstances', { MaxResults: 2 });
    fixture.simulation.outOfBand.deleteStackInstance('set', { account: A, region: EAST });
    expect(fixture.callApi('ListStackInstances', { NextToken }).Summaries).toMatchObject([{ Account: C }, { Account: D }]);
    expect(fixture.callApi('ListStackSetOperations').Summaries).toMatchObject([{ Action: 'DELETE', Status: 'SUCCEEDED' }, { Action: 'CREATE' }]);
  });

  test('lagging lists become consistent', async () => {
    const fixture = new StackSetsFixture({ unknowns: { instanceListLags: true, operationListsLag: true } });
    const listVisibleStatuses = () => ['ListStackInstances', 'ListStackSetOperations'].map((call) => fixture.callApi(call).Summaries[0].Status);
    await fixture.deploySet('set', createTopicTemplate());
    expect(listVisibleStatuses()).toEqual(['OUTDATED', 'RUNNING']);
    await fixture.clock.runUntil(() => false, 60);
    expect(listVisibleStatuses()).toEqual(['CURRENT', 'SUCCEEDED']);
  });
});
