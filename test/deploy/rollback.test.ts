import {
  createDeterministicOrganization, createFailingStackSet, createRolesStack, deployAndExpectRollback, filterAttempts, PERMISSION_MODELS, targetOus,
} from '../support/deployments';
import {
  createStack, createTemplate, deployAndExpectSuccess, destroyAndExpectSuccess, getAccountId, listAttempts, listStackIds, listTemplateVersions,
} from '../support/fixtures';

describe.each([['in dependency order', false], ['in reverse order', true]])('when CloudFormation rolls back %s', (_, rollbackInReverseOrder) => {
  const options = { unknowns: { rollbackInReverseOrder } };

  test('a set that moved earlier and changed gets its old template back', async () => {
    const org = createDeterministicOrganization(undefined, options);
    await deployAndExpectSuccess(org, createStack([{ name: 'first' }, { name: 'mover', runOrder: 3 }]));
    const before = listStackIds(org);
    const run = await deployAndExpectRollback(org, createStack([
      { name: 'first' },
      { name: 'mover', template: createTemplate({ version: 2 }) },
      createFailingStackSet(2),
      { name: 'last', runOrder: 3 },
    ]));
    expect(filterAttempts(run, { stackSet: 'mover' })).toHaveLength(4);
    expect(listTemplateVersions(org, 'mover')).toEqual([1, 1]);
    expect(listStackIds(org)).toEqual(before);
  });

  test('a dropped set is intact after a later wave fails', async () => {
    const org = createDeterministicOrganization(undefined, options);
    await deployAndExpectSuccess(org, createStack([{ name: 'dropped' }, { name: 'kept', runOrder: 2 }]));
    const before = listStackIds(org);
    const run = await deployAndExpectRollback(org, createStack([{ name: 'kept', runOrder: 2 }, createFailingStackSet(3)]));
    expect(filterAttempts(run, { stackSet: 'dropped' })).toEqual([]);
    expect(listStackIds(org)).toEqual(before);
    await destroyAndExpectSuccess(org);
  });

  test.each([
    ['a new wave', []], ['an existing wave', [{ name: 'other', runOrder: 2 }]],
  ])('a new export and its importer in %s are both rolled back', async (_wave, others) => {
    const org = createDeterministicOrganization(undefined, options);
    await deployAndExpectSuccess(org, createStack([{ name: 'exporter' }, ...others]));
    const before = listStackIds(org);
    const run = await deployAndExpectRollback(org, createStack([
      { name: 'exporter', template: createTemplate({ exports: 'Key', version: 2 }) },
      { name: 'importer', runOrder: 2, template: createTemplate({ imports: 'Key' }) },
      ...others,
      createFailingStackSet(3),
    ]));
    expect(filterAttempts(run, { stackSet: 'importer', action: 'CREATE', status: 'SUCCEEDED' })).toHaveLength(2);
    expect(listTemplateVersions(org, 'exporter')).toEqual([1, 1]);
    expect(org.stackSetNames()).not.toContain('importer');
    expect(listStackIds(org)).toEqual(before);
  });
});

describe.each(PERMISSION_MODELS)('%s', (_, permissionModel) => {
  test.each([
    ['newly targeted', () => {}, ['Prod', 'Dev']],
    ['new in a targeted OU', (org) => org.moveAccount(getAccountId(3), 'Prod'), ['Prod']],
  ])('the rollback completes although a broken account is %s', async (_how, change, ouPaths) => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createRolesStack(1, { permissionModel }));
    org.failing = { account: getAccountId(3), action: ['CREATE', 'UPDATE'] };
    change(org);
    const run = await deployAndExpectRollback(org, createRolesStack(2, { permissionModel, ...targetOus(...ouPaths) }));
    expect(run.reason).toContain(getAccountId(3));
    expect(listTemplateVersions(org, 'roles')).toEqual([1, 1]);
  });
});

test.each([
  ['before its new Create', true], ['during cleanup', false],
])('with rollback disabled, the failed wave\'s Delete %s removes nothing', async (_, failedResourceDeletedFirst) => {
  const org = createDeterministicOrganization(undefined, { unknowns: { failedResourceDeletedFirst } });
  const finished = [{ name: 'first' }, { name: 'sibling', runOrder: 2 }];
  const failingSet = { ...createFailingStackSet(2), dependsOn: ['sibling'] };
  expect((await org.deploy(createStack([...finished, failingSet]), { rollback: false })).status).toBe('CREATE_FAILED');

  const run = await deployAndExpectSuccess(org, createStack([...finished, { ...failingSet, template: createTemplate() }]), { rollback: false });
  expect(listAttempts(run)).toEqual(['CREATE broken 1', 'CREATE broken 2']);
  expect(org.instances().map(({ status }) => status)).toEqual(Array(6).fill('CURRENT'));
  await destroyAndExpectSuccess(org);
});
