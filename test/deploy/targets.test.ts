import { PermissionModel } from '../../lib';
import { SimulatedOrganization } from '../../simulator';
import {
  createDeterministicOrganization, createRolesStack, deployAndExpectRollback, expectNoWrites, getAccountIds, PERMISSION_MODELS, REGIONS, targetOus,
} from '../support/deployments';
import {
  createStack, deployAndExpectSuccess, getAccountId, listAttempts, listInstanceAccounts, listLogEvents, listTemplateVersions, MANAGEMENT_ACCOUNT_ID,
} from '../support/fixtures';

describe.each(PERMISSION_MODELS)('%s', (model, permissionModel) => {
  describe('an organization with accounts 1 in Work, 2 and 3 in Work/Dev, 4 in Work/Dev/Lab and 5 in Other', () => {
    const cases: [string, object, number[]][] = [
      ['a parent OU includes the accounts of its children', { organizationalUnits: ['Work'] }, [1, 2, 3, 4]],
      ['includeNested: false keeps to direct members', { organizationalUnits: ['Work'], includeNested: false }, [1]],
      ['overlapping OUs and accounts count once', { organizationalUnits: ['Work', 'Work/Dev'], accounts: ['Account2'] }, [1, 2, 3, 4]],
      ['OUs and accounts are united', { organizationalUnits: ['Work/Dev/Lab'], accounts: [getAccountId(5)] }, [4, 5]],
      ['one account of an OU can be excluded', { organizationalUnits: ['Work'], excludedAccounts: ['Account2'] }, [1, 3, 4]],
      ['two accounts of an OU can be piloted', { accounts: ['Account2', getAccountId(3)] }, [2, 3]],
      ['an excluded OU takes its children along', { organizationalUnits: ['Work'], excludedOrganizationalUnits: ['Work/Dev'] }, [1]],
      ['an exclusion beats a named account', { accounts: getAccountIds(1, 2), excludedOrganizationalUnits: ['Work/Dev'] }, [1]],
      ['an empty OU gives no instance', { organizationalUnits: ['Empty'] }, []],
      [
        'Root has the management account only if that can be reached',
        { organizationalUnits: ['Root'] },
        [...model === 'self-managed' ? [0] : [], 1, 2, 3, 4, 5],
      ],
    ];
    const org = createDeterministicOrganization({ 'Work': 1, 'Work/Dev': 2, 'Work/Dev/Lab': 1, 'Other': 1 }, { organizationalUnits: ['Empty'] });
    beforeAll(() => deployAndExpectSuccess(org, createStack([
      ...cases.map(([, targets], index) => ({ name: `set${index}`, targets })),
      { name: 'by-id', ...targetOus(org.organizationalUnitId('Work/Dev')) },
    ], { permissionModel })));

    test.each(cases.map(([title, , expected], index) => [title, `set${index}`, expected] as const))('%s', (_, name, expected) => {
      expect(listInstanceAccounts(org, name)).toEqual(getAccountIds(...expected));
    });

    test('an OU can be given by id', () => {
      expect(listInstanceAccounts(org, 'by-id')).toEqual(getAccountIds(2, 3, 4));
    });
  });

  test('adding or removing an OU, account, exclusion or region touches only the difference', async () => {
    const org = createDeterministicOrganization({ A: 2, B: 1, C: 1 });
    async function deployTargets(targets, regions = ['us-east-1']) {
      const run = await deployAndExpectSuccess(org, createRolesStack(1, { permissionModel, targets, regions }));
      expect(run.calls.filter(({ operation }) => operation.startsWith('Update'))).toEqual([]);
      return listAttempts(run).map((attempt) => attempt.replace(' roles', ''));
    }
    await deployTargets({ organizationalUnits: ['A'] });
    expect(await deployTargets({ organizationalUnits: ['A', 'B'] })).toEqual(['CREATE 3']);
    expect(await deployTargets({ organizationalUnits: ['A'], accounts: getAccountIds(4) })).toEqual(['CREATE 4', 'DELETE 3']);
    expect(await deployTargets({ organizationalUnits: ['A', 'C'], excludedAccounts: getAccountIds(2) })).toEqual(['DELETE 2']);
    expect(await deployTargets({ accounts: getAccountIds(1, 4) }, REGIONS)).toEqual(['CREATE 1', 'CREATE 4']);
    expect(await deployTargets({ accounts: getAccountIds(1, 2) }, ['eu-west-1'])).toEqual(['CREATE 2', 'DELETE 1', 'DELETE 4', 'DELETE 4']);
    expect(org.instances().map(({ account, region }) => [account, region]).sort())
      .toEqual(getAccountIds(1, 2).map((account) => [account, 'eu-west-1']));
  });
});

test('a set whose root OU target a filtered delete removed can still delete and update instances', async () => {
  const org = createDeterministicOrganization({ Prod: 3 }, { unknowns: { filteredDeleteUnregistersUnit: true } });
  const buildStack = (version, ...accounts) => createRolesStack(version, { targets: { accounts: getAccountIds(...accounts) } });
  await deployAndExpectSuccess(org, buildStack(1, 1, 2, 3));
  await deployAndExpectSuccess(org, buildStack(1, 1, 2));
  const run = await deployAndExpectSuccess(org, buildStack(2, 1));
  expect(listLogEvents(run, 'operation-rejected')[0].reason).toContain('not found in StackSet');
  expect([listInstanceAccounts(org, 'roles'), listTemplateVersions(org, 'roles')]).toEqual([getAccountIds(1), [2]]);
});

test('one configuration serves two organizations whose accounts have the same names', async () => {
  for (const audit of ['222222222222', '033333333333']) {
    const org = new SimulatedOrganization({
      accounts: [{ id: MANAGEMENT_ACCOUNT_ID, name: 'Management' }, { id: audit, name: 'Audit' }], instanceSeconds: () => 2,
    });
    await deployAndExpectSuccess(org, createRolesStack(1, { targets: { accounts: ['Audit'] } }));
    expect(listInstanceAccounts(org, 'roles')).toEqual([audit]);
  }
});

test('OUs whose names differ only in case are distinguished', async () => {
  const org = createDeterministicOrganization({ CorpIT: 1, CorpIt: 1 });
  await deployAndExpectSuccess(org, createRolesStack(1, targetOus('CorpIt')));
  expect(listInstanceAccounts(org, 'roles')).toEqual(getAccountIds(2));
});

test('a service-managed set over Root logs a notice that it skips the management account', async () => {
  const run = await deployAndExpectSuccess(createDeterministicOrganization(), createRolesStack(1, targetOus('Root')));
  expect(listLogEvents(run, 'notice').map(({ message }) => message)).toContainEqual(expect.stringContaining('management account'));
});

test('a renamed OU keeps its stacks, with a notice', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createRolesStack());
  org.renameOrganizationalUnit('Prod', 'Production');
  const run = await deployAndExpectSuccess(org, createRolesStack(1, { revision: 'again' }));
  expectNoWrites(run);
  expect(listLogEvents(run, 'notice')[0].message).toContain('"Prod"');
});

test.each([
  'ListRoots', 'ListOrganizationalUnitsForParent', 'ListAccounts',
])('a failed %s is never treated as "no accounts"', async (refused) => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createRolesStack());
  org.faults = { refuseCall: ({ operation }) => (operation === refused ? 'AccessDeniedException' : undefined) };
  const run = await deployAndExpectRollback(org, createRolesStack(1, targetOus('Prod', 'Dev')));
  expect(run.reason).toContain(refused);
  expectNoWrites(run);
});

describe('a deployment is refused before anything changes', () => {
  test.each([
    ['an unknown OU, with the closest match', targetOus('Prdo'), /second.*"Prdo".*Did you mean "Prod"/],
    ['an unknown account, with the closest match', { targets: { accounts: ['Acount3'] } }, /"Acount3".*Did you mean "Account3"/],
    ['an unknown exclusion', { targets: { organizationalUnits: ['Prod'], excludedAccounts: ['Nobody'] } }, /no account "Nobody"/],
    ['an ambiguous account, with its ids', { targets: { accounts: ['Account1'] } }, /ambiguous.*100000000001.*100000000009/],
    ['the management account, with the remediation', { targets: { accounts: ['Management'] } }, /management account.*selfManaged/],
  ])('for %s', async (_, options, message) => {
    const org = createDeterministicOrganization();
    org.addAccount({ id: getAccountId(9), name: 'Account1', organizationalUnit: 'Dev' });
    const run = await deployAndExpectRollback(org, createStack([{ name: 'first' }, { name: 'second', runOrder: 2, ...options }]));
    expect(run.reason).toMatch(message);
    expectNoWrites(run);
  });

  test('for a changed permission model', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createRolesStack());
    const run = await deployAndExpectRollback(org, createStack([
      { name: 'first' },
      { name: 'roles', runOrder: 2, permissionModel: PermissionModel.selfManaged() },
    ]));
    expect(run.reason).toMatch(/\[ImmutableSettingChanged\].*roles.*permission model.*drop the stack set/);
    expectNoWrites(run);
  });
});
