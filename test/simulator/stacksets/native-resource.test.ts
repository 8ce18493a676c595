import { A, B, C, createSizeParameters, createTopicTemplate, D, EAST, SERVICE_MANAGED, StackSetsFixture, WEST } from '../support/stacksets-fixture';

function createGroup(DeploymentTargets: object, rest = {}) {
  return { DeploymentTargets, Regions: [EAST], ...rest };
}

function createProperties(...StackInstancesGroup: object[]) {
  return { StackSetName: 'set', PermissionModel: 'SELF_MANAGED', TemplateBody: createTopicTemplate(), StackInstancesGroup };
}

class NativeFixture extends StackSetsFixture {
  private readonly send = async (operation: string, input: object) => this.callApi(operation, input);

  public createResource(properties: object) {
    return this.runUntilSettled(this.simulation.nativeStackSet.create(this.send, properties));
  }

  public updateResource(id: string, properties: object, old: object) {
    return this.runUntilSettled(this.simulation.nativeStackSet.update(this.send, id, properties, old));
  }

  public deleteResource(id: string, properties: object) {
    return this.runUntilSettled(this.simulation.nativeStackSet.delete(this.send, id, properties));
  }

  public listAttemptsAfter(count: number) {
    return this.simulation.attempts.slice(count).map(({ action, account }) => [action, account]);
  }

  private async runUntilSettled<T>(promise: Promise<T>) {
    return (await Promise.all([promise, this.runUntilIdle()]))[0];
  }
}

test('groups deploy in series, polled at growing intervals', async () => {
  const fixture = new NativeFixture();
  await fixture.createResource(createProperties(createGroup({ Accounts: [A] }), createGroup({ Accounts: [B] })));
  const pollingSeconds = 2 + 4 + 8 + 12;
  expect(fixture.simulation.attempts.map((attempt) => attempt.start)).toEqual([15, pollingSeconds + 15]);
});

test('an update deletes, updates the set, creates, then overrides', async () => {
  const fixture = new NativeFixture();
  const old = createProperties(createGroup({ Accounts: [A, B] }));
  const id = await fixture.createResource(old);
  await fixture.updateResource(
    id,
    {
      ...createProperties(createGroup({ Accounts: [B, C] }, { ParameterOverrides: createSizeParameters('9') })),
      Parameters: createSizeParameters('2'),
    },
    old,
  );
  expect(fixture.listAttemptsAfter(2)).toEqual([['DELETE', A], ['UPDATE', B], ['CREATE', C], ['UPDATE', B]]);
});

test.each([
  [{}, [['CREATE', B]]],
  [{ TemplateBody: undefined, TemplateURL: 'https://example.com/t' }, [['UPDATE', A], ['CREATE', B]]],
])('adding an account updates the other instances only with a template URL %#', async (template, attempts) => {
  const fixture = new NativeFixture({ unknowns: { noChangeUpdateTouchesStacks: true } });
  const buildProperties = (...Accounts: string[]) => ({ ...createProperties(createGroup({ Accounts })), ...template });
  await fixture.updateResource(await fixture.createResource(buildProperties(A)), buildProperties(A, B), buildProperties(A));
  expect(fixture.listAttemptsAfter(1)).toEqual(attempts);
});

test.each([
  ['INTERSECTION', [['DELETE', A], ['CREATE', D]]],
  ['DIFFERENCE', [['DELETE', D], ['CREATE', A]]],
])('a changed %s filter changes only the accounts that differ', async (AccountFilterType, attempts) => {
  const fixture = new NativeFixture();
  const buildProperties = (...Accounts: string[]) => ({
    ...createProperties(fixture.targetOus(['Root'], { Accounts, AccountFilterType })),
    ...SERVICE_MANAGED,
  });
  await fixture.updateResource(await fixture.createResource(buildProperties(A, B)), buildProperties(B, D), buildProperties(A, B));
  expect(fixture.listAttemptsAfter(2)).toEqual(attempts);
});

test('a failure gives reasons without accounts', async () => {
  const fixture = new NativeFixture({ instanceFailure: () => 'boom' });
  await expect(fixture.createResource(createProperties(createGroup({ Accounts: [A] })))).rejects.toThrow(
    /unexpectedly stopped or failed. status reason\(s\): \[boom\]$/,
  );
});

test('a delete waits for a running operation and tolerates missing instances', async () => {
  const fixture = new NativeFixture();
  const id = await fixture.createResource(createProperties(createGroup({ Accounts: [A] })));
  fixture.simulation.outOfBand.startOperation('set');
  await fixture.deleteResource(id, createProperties(createGroup({ Accounts: [A] }), createGroup({ Accounts: [B] }, { Regions: [WEST] })));
  expect([fixture.simulation.listStackSetNames(), fixture.simulation.listStacks()]).toEqual([[], []]);
});
