import { createRoleTemplateText } from '../../support/fixtures';
import { A, B, C, createTopicTemplate, D, errorWithCode, MANAGEMENT, SERVICE_MANAGED, StackSetsFixture } from '../support/stacksets-fixture';

const intersectWith = (...Accounts: string[]) => ({ Accounts, AccountFilterType: 'INTERSECTION' });

async function deployToOu(path: string, options = {}, input = {}) {
  const fixture = new StackSetsFixture(options);
  fixture.createSet({ ...SERVICE_MANAGED, ...input });
  await fixture.runOperation('CreateStackInstances', fixture.targetOus([path]));
  return fixture;
}

describe('service-managed targets', () => {
  test.each([
    ['Root', {}, [A, B, C, D]],
    ['Workloads', {}, [A, B, C]],
    ['Workloads', intersectWith(A, D), [A]],
    ['Root', intersectWith(MANAGEMENT), []],
    ['Workloads', { Accounts: [A], AccountFilterType: 'DIFFERENCE' }, [B, C]],
  ])('OU %s with filter %j selects the expected accounts', async (path, filter, accounts) => {
    const fixture = new StackSetsFixture();
    fixture.createSet(SERVICE_MANAGED);
    await fixture.runOperation('CreateStackInstances', fixture.targetOus([path], filter));
    expect(fixture.listAccountIds()).toEqual(accounts);
  });

  test('accounts without a filter are rejected on create, and select the whole OU on delete', async () => {
    const fixture = await deployToOu('Workloads');
    const unfiltered = fixture.targetOus(['Workloads'], { Accounts: [A] });
    expect(() => fixture.callApi('CreateStackInstances', unfiltered)).toThrow(/AccountFilterType/);
    expect(() => fixture.callApi('UpdateStackInstances', fixture.targetOus(['Sandbox']))).toThrow(/not found in StackSet/);
    await fixture.runOperation('DeleteStackInstances', { ...unfiltered, RetainStacks: false });
    expect([fixture.listAccountIds(), fixture.callApi('ListStackSetAutoDeploymentTargets').Summaries]).toEqual([[], []]);
  });

  test('a moved account is matched by the root; a removed account is matched only by its recorded OU, and its delete fails', async () => {
    const fixture = await deployToOu('Workloads', { unknowns: { instancesMatchedByCurrentUnit: false } });
    fixture.simulation.organization.moveAccount(A, 'Sandbox');
    fixture.simulation.organization.removeAccount(B);
    await fixture.runOperation('DeleteStackInstances', { ...fixture.targetOus(['Root'], intersectWith(A, B)), RetainStacks: false });
    expect(fixture.listAccountIds()).toEqual([B, C]);
    await fixture.runOperation('DeleteStackInstances', { ...fixture.targetOus(['Workloads'], intersectWith(B)), RetainStacks: false });
    expect(fixture.listStatuses()).toEqual(['INOPERABLE/INOPERABLE', 'CURRENT/SUCCEEDED']);
  });

  test.each(
    [[true, ['OUTDATED/SKIPPED_SUSPENDED_ACCOUNT']], [false, []]],
  )('a closed account is skipped; skippedDeleteKeepsRecord %s', async (skippedDeleteKeepsRecord, expectedStatuses) => {
    const fixture = await deployToOu('Sandbox', { unknowns: { skippedDeleteKeepsRecord } });
    fixture.simulation.organization.closeAccount(D);
    const operation = await fixture.runOperation('DeleteStackInstances', { ...fixture.targetOus(['Sandbox']), RetainStacks: false });
    expect([operation.Status, fixture.listStatuses()]).toEqual(['SUCCEEDED', expectedStatuses]);
  });

  test('a transform needs a role template, and an account without the role is skipped', async () => {
    const macro = {
      TemplateBody: createTopicTemplate({}, { Transform: 'AWS::Serverless-2016-10-31' }),
      Capabilities: ['CAPABILITY_AUTO_EXPAND', 'CAPABILITY_NAMED_IAM'],
    };
    const ExecutionRoleTemplateBody = createRoleTemplateText('stacksets-exec-custom-x');
    await expect(deployToOu('Sandbox', {}, macro)).rejects.toThrow(/execution role template/);
    const fixture = await deployToOu('Sandbox', { roleProvisioningFailure: () => 'denied' }, {
      ...macro,
      ExecutionRoleName: 'stacksets-exec-custom-x',
      ExecutionRoleTemplateBody,
    });
    expect(fixture.callApi('ListStackSetOperations').Summaries).toMatchObject([
      { Status: 'SUCCEEDED', StatusDetails: { Stages: { StackInstancesDeployment: { SkippedStackInstancesCount: 1 } } } },
    ]);
    expect(fixture.simulation.listStacks()).toEqual([]);
  });

  test("a delegated administrator's set belongs to the management account", () => {
    const fixture = new StackSetsFixture({ delegatedAdministrators: [D] });
    const input = { ...SERVICE_MANAGED, TemplateBody: createTopicTemplate() };
    expect(() => fixture.callApi('CreateStackSet', input, D)).toThrow(/management account or delegated admin/);
    fixture.callApi('CreateStackSet', { ...input, CallAs: 'DELEGATED_ADMIN' }, D);
    expect(fixture.callApi('DescribeStackSet').StackSet.StackSetARN).toContain(MANAGEMENT);
    expect(() => fixture.callApi('DescribeStackSet', {}, D)).toThrow(errorWithCode('StackSetNotFoundException'));
  });
});
