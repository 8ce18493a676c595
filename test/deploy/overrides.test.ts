import { Canary, type ParameterOverride } from '../../lib';
import {
  createDeterministicOrganization, createFailingStackSet, deployAndExpectRollback, getAccountIds, getParameterValues, PERMISSION_MODELS, REGIONS,
  targetOus, withInstanceDuration,
} from '../support/deployments';
import { createStack, createTemplate, deployAndExpectSuccess, listAttempts, listCalls, listWriteCalls } from '../support/fixtures';

const createSizedSet = (Size, parameterOverrides: ParameterOverride[] = [], version = 1) => ({
  name: 'sized',
  template: createTemplate({ version, parameters: { Size: {}, Color: { Default: 'grey' } } }),
  parameters: { Size },
  parameterOverrides,
});

const createAccountOverride = (index, parameters) => ({ targets: { accounts: getAccountIds(index) }, parameters });

describe.each(PERMISSION_MODELS)('%s', (_, permissionModel) => {
  test('overrides apply by target and region from the first attempt, and the last entry wins', async () => {
    const org = createDeterministicOrganization();
    const run = await deployAndExpectSuccess(org, createStack([createSizedSet('base', [
      { targets: { organizationalUnits: ['Root'] }, regions: ['eu-west-1'], parameters: { Size: 'europe', Color: 'blue' } },
      createAccountOverride(2, { Size: 'second' }),
    ])], { permissionModel, regions: REGIONS }));
    expect(getParameterValues(org, 'sized', 'Size'))
      .toEqual({ '1/us-east-1': 'base', '1/eu-west-1': 'europe', '2/us-east-1': 'second', '2/eu-west-1': 'second' });
    expect(getParameterValues(org, 'sized', 'Color'))
      .toEqual({ '1/us-east-1': 'grey', '1/eu-west-1': 'blue', '2/us-east-1': 'grey', '2/eu-west-1': 'blue' });
    expect(run.attempts).toHaveLength(4);
  });

  test('adding, changing and clearing an override touches only its instance', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createStack([createSizedSet('base')], { permissionModel }));
    for (const [overrides, expected] of [
      [[createAccountOverride(2, { Size: 'added' })], 'added'],
      [[createAccountOverride(2, { Size: 'changed' })], 'changed'],
      [[], 'base'],
    ] as const) {
      expect(listAttempts(await deployAndExpectSuccess(org, createStack([createSizedSet('base', [...overrides])], { permissionModel }))))
        .toEqual(['UPDATE sized 2']);
      expect(getParameterValues(org, 'sized', 'Size')).toEqual({ 1: 'base', 2: expected });
    }
  });

  test('a rollback restores templates, parameters, overrides and targets', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createStack([createSizedSet('base', [createAccountOverride(1, { Size: 'first' })])], { permissionModel }));
    const before = org.stacks();
    await deployAndExpectRollback(org, createStack([
      { ...createSizedSet('new', [createAccountOverride(2, { Color: 'red' })], 2), targets: { accounts: getAccountIds(2, 3) } },
      createFailingStackSet(2),
    ], { permissionModel }));
    expect(org.stacks()).toEqual(before);
  });
});

test('a changed value reaches every instance but those that override it, which are reported', async () => {
  const org = createDeterministicOrganization({ Prod: 3 });
  const overrides = [createAccountOverride(2, { Size: 'own' })];
  await deployAndExpectSuccess(org, createStack([createSizedSet('old', overrides)]));
  const run = await deployAndExpectSuccess(org, createStack([createSizedSet('new', overrides)]));
  expect(getParameterValues(org, 'sized', 'Size')).toEqual({ 1: 'new', 2: 'own', 3: 'new' });
  expect(run.logs.map(({ message }) => message).filter((message) => /overrid/i.test(message))).toContainEqual(expect.stringContaining('Size'));
});

test('a rollback touches only the instances that changed', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createStack([createSizedSet('base'), { name: 'other' }]));
  const run = await deployAndExpectRollback(org, createStack([
    createSizedSet('base', [createAccountOverride(2, { Size: 'large' })]),
    { name: 'other' },
    createFailingStackSet(2),
  ]));
  expect(listAttempts(run).filter((attempt) => !attempt.includes('broken'))).toEqual(['UPDATE sized 2', 'UPDATE sized 2']);
});

test('an overridden parameter can be dropped from the template together with its override', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createStack([createSizedSet('base', [createAccountOverride(2, { Color: 'red' })])]));
  await deployAndExpectSuccess(org, createStack([{ name: 'sized' }]));
  expect(org.instances().map(({ parameters }) => parameters)).toEqual([{}, {}]);
});

test('a stale listing after a changed override starts no further operation', async () => {
  const org = createDeterministicOrganization(undefined, { unknowns: { instanceListLags: true }, ...withInstanceDuration(1) });
  await deployAndExpectSuccess(org, createStack([createSizedSet('base')]));
  const run = await deployAndExpectSuccess(org, createStack([createSizedSet('base', [createAccountOverride(2, { Size: 'large' })])]));
  expect(listWriteCalls(run).map(({ operation }) => operation)).toEqual(['UpdateStackInstances']);
});

test('an override whose operation was stopped is redeployed, although a stale listing reported its instance as CURRENT', async () => {
  const org = createDeterministicOrganization({ Prod: 1 }, { faults: { stalePages: 1 } });
  await deployAndExpectSuccess(org, createStack([createSizedSet('base')]));
  // The sibling's call is rejected, so the provider stops the override's operation before its first attempt.
  const overridden = createSizedSet('base', [createAccountOverride(1, { Size: 'large' })]);
  org.faults = { stalePages: 1, refuseCall: ({ operation }) => (operation === 'CreateStackInstances' ? 'ValidationError' : undefined) };
  const stoppedRun = await org.deploy(createStack([overridden, { name: 'sibling' }]), { rollback: false });
  expect([stoppedRun.attempts, listCalls(stoppedRun, 'StopStackSetOperation').length]).toEqual([[], 1]);
  org.faults = {};
  await deployAndExpectSuccess(org, createStack([overridden]), { rollback: false });
  expect(getParameterValues(org, 'sized', 'Size')).toEqual({ 1: 'large' });
});

test('instances that many small operations created are verified without listing them all', async () => {
  const ouPaths = ['A', 'B', 'C', 'D'];
  const org = createDeterministicOrganization(Object.fromEntries(ouPaths.map((unit) => [unit, 100])));
  const overrides = ouPaths.map((unit) => ({ ...targetOus(unit), parameters: { Size: unit } }));
  const run = await deployAndExpectSuccess(
    org, createStack([createSizedSet('base', overrides)], { ...targetOus(...ouPaths), canary: Canary.none() }),
  );
  expect(org.instances()).toHaveLength(400);
  expect(listCalls(run, 'ListStackInstances')).toHaveLength(1);
});
