import { Canary } from '../../lib';
import {
  createDeterministicOrganization, createRolesStack, expectNoWrites, getAccountIds, PERMISSION_MODELS, REGIONS, SERIAL, targetOus,
} from '../support/deployments';
import {
  createStack, createTemplate, deployAndExpectSuccess, destroyAndExpectSuccess, expectFinishedBeforeStart, getAccountId, listAttempts,
  listInstanceAccounts, listStackIds, listTemplateVersions,
} from '../support/fixtures';

const exporter = { name: 'exporter', template: createTemplate({ exports: 'Key' }) };
const importer = { name: 'importer', runOrder: 2, template: createTemplate({ imports: 'Key' }) };

const NO_CANARY = { canary: Canary.none() };

test('configurations A, B and A again each converge', async () => {
  const org = createDeterministicOrganization();
  const createStackA = () => createStack([{ name: 'shared' }, { name: 'only-a', runOrder: 2 }]);
  await deployAndExpectSuccess(org, createStackA());

  await deployAndExpectSuccess(org, createStack([
    { name: 'shared', template: createTemplate({ version: 2 }), ...targetOus('Prod', 'Dev') },
    { name: 'only-b', runOrder: 3 },
  ]));
  expect(org.stackSetNames().sort()).toEqual(['only-b', 'shared']);
  expect(listTemplateVersions(org, 'shared')).toEqual([2, 2, 2]);

  await deployAndExpectSuccess(org, createStackA());
  expect(org.stackSetNames().sort()).toEqual(['only-a', 'shared']);
  expect(listTemplateVersions(org, 'shared')).toEqual([1, 1]);
  expect(listInstanceAccounts(org, 'only-a')).toEqual(getAccountIds(1, 2));
});

describe.each(PERMISSION_MODELS)('%s', (_, permissionModel) => {
  test('when an OU leaves an exporter and its importer, the importer is deleted first', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createStack([exporter, importer], { permissionModel, ...targetOus('Prod', 'Dev') }));
    const run = await deployAndExpectSuccess(org, createStack([exporter, importer], { permissionModel }));
    expect(listAttempts(run)).toEqual(['DELETE exporter 3', 'DELETE importer 3']);
    expectFinishedBeforeStart(run, 'importer', 'exporter');
  });

  test('accounts keep their stacks while parent and child OUs replace each other', async () => {
    const org = createDeterministicOrganization({ 'Work/Dev': 1, 'Work': 1 });
    const deployToOus = (...ouPaths) => deployAndExpectSuccess(org, createStack([{ name: 'roles' }], { permissionModel, ...targetOus(...ouPaths) }));
    expect(listAttempts(await deployToOus('Work', 'Work/Dev'))).toEqual(['CREATE roles 1', 'CREATE roles 2']);
    const { stackId } = org.instances().find(({ account }) => account === getAccountId(1))!;

    expectNoWrites(await deployToOus('Work'));
    expect(listAttempts(await deployToOus('Work/Dev'))).toEqual(['DELETE roles 2']);
    expect(listAttempts(await deployToOus('Work'))).toEqual(['CREATE roles 2']);
    expect(listStackIds(org)).toContain(stackId);
  });

  describe('after accounts have moved, closed and left, and an OU, a set, an instance and a stack were deleted manually', () => {
    const buildStack = (version) => createStack(
      ['roles', 'deleted'].map((name) => ({ name, template: createTemplate({ version }) })),
      { permissionModel, ...targetOus('Prod', 'Dev', 'Gone') },
    );
    async function deployAndChangeExternally() {
      const org = createDeterministicOrganization({ Prod: 6, Gone: 1 }, { organizationalUnits: ['Dev', 'Other'] });
      await deployAndExpectSuccess(org, buildStack(1));
      org.moveAccount(getAccountId(1), 'Other');
      org.moveAccount(getAccountId(2), 'Dev');
      org.closeAccount(getAccountId(3));
      org.removeAccount(getAccountId(4));
      org.deleteStackInstance('roles', getAccountId(5), 'us-east-1');
      org.deleteStack('roles', getAccountId(6), 'us-east-1');
      org.moveAccount(getAccountId(7), 'Other');
      org.deleteOrganizationalUnit('Gone');
      org.deleteStackSet('deleted');
      return org;
    }
    const listReachableStacks = (org) => org.stacks().filter(({ account }) => !getAccountIds(3, 4).includes(account));

    test('a deployment finishes, and brings exactly the accounts still targeted up to date', async () => {
      const org = await deployAndChangeExternally();
      await deployAndExpectSuccess(org, buildStack(2));
      expect(listInstanceAccounts(org, 'roles')).toEqual(expect.arrayContaining(getAccountIds(1, 7)));
      await org.approve('Baseline', { deletions: true });
      await org.advance(600);
      const listOpenAccounts = (name) => listInstanceAccounts(org, name).filter((account) => account !== getAccountId(3));
      expect(['roles', 'deleted'].map(listOpenAccounts)).toEqual([getAccountIds(2, 5, 6), getAccountIds(2, 5, 6)]);
      expect(listReachableStacks(org).map((live) => JSON.parse(live.template).Resources.Queue.Properties.DelaySeconds)).toEqual(Array(6).fill(2));
    });

    test('a destroy finishes', async () => {
      const org = await deployAndChangeExternally();
      await destroyAndExpectSuccess(org);
      expect(listReachableStacks(org)).toEqual([]);
    });
  });
});

test('with a concurrency limit, a missing instance is created and the outdated instances are updated', async () => {
  const org = createDeterministicOrganization({ Prod: 2, Dev: 1 });
  const props = { ...SERIAL, ...NO_CANARY, regions: REGIONS };
  await deployAndExpectSuccess(org, createRolesStack(1, { ...props, ...targetOus('Prod', 'Dev') }));
  // No single UpdateStackSet can target exactly the three instances that remain in Prod.
  org.deleteStackInstance('roles', getAccountId(1), REGIONS[0]);
  await deployAndExpectSuccess(org, createRolesStack(2, props));
  expect(listTemplateVersions(org, 'roles')).toEqual([2, 2, 2, 2]);
});
