// Behaviour of CloudFormation and its neighbouring services that AWS documents loosely or not at all.
import { Annotations, Match, Template } from 'aws-cdk-lib/assertions';
import { AccountChanges, PermissionModel } from '../../lib';
import {
  createDeterministicOrganization, createFailingStackSet, createNativeStack, createRolesStack, deployAndExpectRollback, getParameterValues, HOUR,
  SERIAL, targetOus,
} from '../support/deployments';
import {
  createStack, createTemplate, deployAndExpectSuccess, destroyAndExpectSuccess, getAccountId, listInstanceAccounts, listTemplateVersions,
} from '../support/fixtures';

describe('while new grants and resources propagate', () => {
  const createSlowOrganization = () => createDeterministicOrganization({ Prod: 1 }, { unknowns: { slowPropagation: true } });

  test('the first deployment waits for the provider, and a later one for its new grants', async () => {
    const org = createSlowOrganization();
    await deployAndExpectSuccess(org, createRolesStack(1));
    await deployAndExpectSuccess(org, createNativeStack(org, 'legacy'));
    const permissionModel = PermissionModel.selfManaged({ createAdministrationRole: true });
    await deployAndExpectSuccess(org, createStack([{ name: 'roles' }, { name: 'legacy', adopt: true }, { name: 'own', permissionModel }]));
    expect(['legacy', 'own'].flatMap((name) => listTemplateVersions(org, name))).toEqual([1, 1]);
  });

  test('a rejected first deployment with terminationProtection can be retried', async () => {
    const org = createSlowOrganization();
    await deployAndExpectRollback(org, createRolesStack(1, { terminationProtection: true, ...targetOus('Missing') }));
    await deployAndExpectSuccess(org, createRolesStack(1, { terminationProtection: true }));
  });

  test('a denial that lasts is reported after five minutes', async () => {
    const org = createDeterministicOrganization({ Prod: 1 });
    org.faults = { refuseCall: ({ operation }) => (operation === 'CreateStackSet' ? 'AccessDenied' : undefined) };
    const run = await org.deploy(createRolesStack(1), { rollback: false });
    expect(run.reason).toMatch(/\[WaveFailed\] Wave 1 failed.*AccessDenied/);
    expect(run.seconds).toBeLessThan(420);
  });
});

describe.each([true, false])('in express mode, with expressSkipsWaitConditions: %s', (expressSkipsWaitConditions) => {
  const props = { ...SERIAL, accountChanges: AccountChanges.ignore() };
  const createOrganization = (seconds) => createDeterministicOrganization({ Prod: 15 }, {
    unknowns: { expressSkipsWaitConditions }, instanceSeconds: () => seconds,
  });

  test('a short wave succeeds', async () => {
    await deployAndExpectSuccess(createOrganization(1), createRolesStack(1), { express: true });
  });

  test('a wave of over an hour fails, and is not reported as complete while it runs', async () => {
    const org = createOrganization(HOUR / 12);
    const run = await org.deploy(createRolesStack(1, props), { express: true });
    expect([run.status, run.reason]).toEqual(['CREATE_FAILED', expect.stringMatching(/Wave 1 timed out.*--express/)]);
  });
});

test('requests without their empty collections deploy, roll back and delete', async () => {
  const org = createDeterministicOrganization({ Prod: 2 }, { unknowns: { emptyCollectionsDropped: true } });
  const template = createTemplate({ parameters: { Size: { Default: 'small' } } });
  const sized = { name: 'sized', template, parameterOverrides: [{ targets: { accounts: ['Account1'] }, parameters: { Size: 'large' } }] };
  await deployAndExpectSuccess(org, createStack([]));
  await deployAndExpectSuccess(org, createStack([{ name: 'roles' }, sized]));
  await deployAndExpectRollback(org, createStack([{ name: 'roles', template: createTemplate({ version: 2 }) }, sized, createFailingStackSet(2)]));
  expect([listTemplateVersions(org, 'roles'), getParameterValues(org, 'sized', 'Size')]).toEqual([[1, 1], { 1: 'large', 2: 'small' }]);
  await destroyAndExpectSuccess(org);
});

test.each([[29, true], [32, false]])('a wave with %s large parameters is warned about unless its update is delivered', async (count, isDelivered) => {
  const org = createDeterministicOrganization({ Prod: 1 }, { unknowns: { largeRequestsRejected: true } });
  const buildParameters = (value) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`P${index}`, value]));
  const buildStack = (version) => createStack([
    { name: 'large', template: createTemplate({ version, parameters: buildParameters({}) }), parameters: buildParameters('x'.repeat(4090)) },
  ]);
  expect(Annotations.fromStack(buildStack(1)).findWarning('*', Match.stringLikeRegexp('256 KB'))).toHaveLength(isDelivered ? 0 : 1);
  await deployAndExpectSuccess(org, buildStack(1));
  expect((await org.deploy(buildStack(2))).status === 'UPDATE_COMPLETE').toBe(isDelivered);
});

test('an account that joins has its stack before the next scheduled check', async () => {
  const org = createDeterministicOrganization({ Prod: 1 });
  await deployAndExpectSuccess(org, createRolesStack(1));
  org.addAccount({ id: getAccountId(9), name: 'Invited', organizationalUnit: 'Prod' });
  await org.advance(120);
  expect(listInstanceAccounts(org, 'roles')).toContain(getAccountId(9));
});

test('`cdk gc` keeps the backup of an adopted template, because the template contains its key up to the first dot', async () => {
  const org = createDeterministicOrganization({ Prod: 1 });
  await deployAndExpectSuccess(org, createNativeStack(org, 'legacy'));
  const stack = createStack([{ name: 'legacy', adopt: true }]);
  const { allCalls } = await deployAndExpectSuccess(org, stack);
  const [backup] = allCalls.filter(({ operation }) => operation === 'PutObject');
  expect(JSON.stringify(Template.fromStack(stack).toJSON()).includes(backup.input.Key.split('.')[0])).toBe(true);
});
