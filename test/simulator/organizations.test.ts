import { A, C, D, EAST, errorWithCode, MANAGEMENT, StackSetsFixture } from './support/stacksets-fixture';

describe('Organizations', () => {
  const callOrganizations = (fixture: StackSetsFixture, operation: string, input = {}, account = MANAGEMENT): any =>
    fixture.simulation.organizationsService[operation](input, { account, region: EAST });

  test('lists direct children in pages of 20', () => {
    const fixture = new StackSetsFixture();
    for (let n = 0; n < 20; n++) fixture.simulation.organization.addAccount({ id: String(2e11 + n), name: `a${n}`, organizationalUnit: 'Workloads' });
    fixture.simulation.organization.closeAccount(C);
    const ParentId = fixture.simulation.organization.getOuByPath('Workloads').id;
    const { Accounts, NextToken } = callOrganizations(fixture, 'ListAccountsForParent', { ParentId });
    expect([Accounts.length, Accounts[0].State]).toEqual([20, 'CLOSED']);
    expect(callOrganizations(fixture, 'ListAccountsForParent', { ParentId, NextToken }))
      .toMatchObject({ Accounts: [{ Name: 'a19' }], NextToken: undefined });
  });

  test('the path of an account lists the organization, the root, its OUs and the account', () => {
    const fixture = new StackSetsFixture();
    const ouId = fixture.simulation.organization.getOuByPath('Sandbox').id;
    const expectedAccount = expect.objectContaining({ Paths: [`o-simulated0/r-sim0/${ouId}/${D}/`] });
    expect(callOrganizations(fixture, 'DescribeAccount', { AccountId: D }).Account).toEqual(expectedAccount);
    expect(callOrganizations(fixture, 'ListAccounts').Accounts).toContainEqual(expectedAccount);
  });

  test('a member may only describe the organization', () => {
    const fixture = new StackSetsFixture();
    expect(callOrganizations(fixture, 'DescribeOrganization', {}, A).Organization.MasterAccountId).toBe(MANAGEMENT);
    expect(() => callOrganizations(fixture, 'ListRoots', {}, A)).toThrow(errorWithCode('AccessDeniedException'));
  });

  test('an OU can be deleted once it is empty', () => {
    const fixture = new StackSetsFixture();
    const ParentId = fixture.simulation.organization.getOuByPath('Sandbox').id;
    expect(() => fixture.simulation.organization.deleteOu('Sandbox')).toThrow(/not empty/);
    fixture.simulation.organization.moveAccount(D, 'Root');
    fixture.simulation.organization.deleteOu('Sandbox');
    expect(() => callOrganizations(fixture, 'ListAccountsForParent', { ParentId })).toThrow(errorWithCode('ParentNotFoundException'));
  });
});
