import { A, B, C, createSizeParameters, SERVICE_MANAGED, StackSetsFixture } from '../support/stacksets-fixture';

const NEW_ACCOUNT = { id: '100000000009', name: 'new', organizationalUnit: 'Workloads/Prod' };
const AUTOMATIC = { AutoDeployment: { Enabled: true, RetainStacksOnAccountRemoval: false } };
const intersectWith = (...Accounts: string[]) => ({ Accounts, AccountFilterType: 'INTERSECTION' });

async function deployToOu(path: string, options = {}, input = {}) {
  const fixture = new StackSetsFixture(options);
  fixture.createSet({ ...SERVICE_MANAGED, ...input });
  await fixture.runOperation('CreateStackInstances', fixture.targetOus([path]));
  return fixture;
}

describe('auto-deployment', () => {
  test('ignores filters and overrides', async () => {
    const fixture = new StackSetsFixture();
    fixture.createSet({ ...SERVICE_MANAGED, ...AUTOMATIC });
    await fixture.runOperation('CreateStackInstances', {
      ...fixture.targetOus(['Root'], intersectWith(A)),
      ParameterOverrides: createSizeParameters('9'),
    });
    fixture.simulation.organization.addAccount(NEW_ACCOUNT);
    await fixture.runUntilIdle();
    expect(fixture.simulation.listStacks())
      .toMatchObject([{ account: A, parameters: { Size: '9' } }, { account: NEW_ACCOUNT.id, parameters: { Size: '1' } }]);
  });

  test('deletes the stacks of accounts that leave the target, but not of one that moves within it', async () => {
    const fixture = await deployToOu('Workloads', {}, AUTOMATIC);
    const { stackId } = fixture.simulation.listInstances()[2];
    fixture.simulation.organization.moveAccount(A, 'Sandbox');
    fixture.simulation.organization.removeAccount(B);
    fixture.simulation.organization.moveAccount(C, 'Workloads/Prod');
    await fixture.runUntilIdle();
    expect(fixture.simulation.listStacks()).toMatchObject([{ account: C, stackId }]);
  });

  test.each([false, true])('recreates a stack that moves between targeted OUs, managed execution %s', async (Active) => {
    const fixture = await deployToOu('Workloads', {}, { ...AUTOMATIC, ManagedExecution: { Active } });
    await fixture.runOperation('CreateStackInstances', fixture.targetOus(['Sandbox']));
    fixture.simulation.organization.moveAccount(A, 'Sandbox');
    await fixture.runUntilIdle();
    expect(fixture.simulation.attempts.slice(-2)).toMatchObject([{ account: A, action: 'DELETE' }, { account: A, action: 'CREATE' }]);
  });

  test('follows DependsOn, and rejects cycles', async () => {
    const fixture = await deployToOu('Workloads', {}, AUTOMATIC);
    const dependOn = (StackSetName: string) => ({
      UsePreviousTemplate: true,
      AutoDeployment: { Enabled: true, DependsOn: [fixture.callApi('DescribeStackSet', { StackSetName }).StackSet.StackSetARN] },
    });
    fixture.createSet({ ...SERVICE_MANAGED, ...AUTOMATIC, StackSetName: 'base' });
    await fixture.runOperation('CreateStackInstances', { ...fixture.targetOus(['Workloads']), StackSetName: 'base' });
    await fixture.runOperation('UpdateStackSet', dependOn('base'));
    expect(() => fixture.callApi('UpdateStackSet', { ...dependOn('set'), StackSetName: 'base' })).toThrow(/cycle/);
    fixture.simulation.organization.addAccount(NEW_ACCOUNT);
    await fixture.runUntilIdle();
    const [first, second] = fixture.simulation.attempts.slice(-2);
    expect(first.stackSet).toBe('base');
    expect(second.start).toBeGreaterThan(first.end);
  });
});
