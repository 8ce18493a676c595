import { CfnResource } from 'aws-cdk-lib';
import { Canary, Capability, OrderedStackSets } from '../../lib';
import {
  createDeterministicOrganization, createFailingStackSet, deployAndExpectRollback, expectNoWrites, filterAttempts, getFirstStartTime, getLastEndTime,
  getParameterValues, HOUR, PERMISSION_MODELS, REGIONS,
} from '../support/deployments';
import {
  createEmptyStack, createStack, createTemplate, deployAndExpectSuccess, destroyAndExpectSuccess, expectFinishedBeforeStart, getAccountId,
  listAttempts,
} from '../support/fixtures';

const producer = { name: 'producer', template: createTemplate({ writes: '/topic' }) };
const consumer = { name: 'consumer', runOrder: 2, template: createTemplate({ reads: '/topic' }) };

const createUnevenOrganization = () => createDeterministicOrganization({ Prod: 3 }, {
  instanceSeconds: ({ account }) => (account === getAccountId(2) ? 40 : 2),
});

describe.each(PERMISSION_MODELS)('%s', (_, permissionModel) => {
  test('no consumer of a parameter starts until every producer is current, and a destroy runs in reverse order', async () => {
    const org = createUnevenOrganization();
    const run = await deployAndExpectSuccess(org, createStack([
      { ...consumer, runOrder: 20 },
      { ...producer, runOrder: 10 },
    ], { permissionModel, regions: REGIONS }));
    expect(run.attempts).toHaveLength(12);
    expectFinishedBeforeStart(run, 'producer', 'consumer');
    expectFinishedBeforeStart(await destroyAndExpectSuccess(org), 'consumer', 'producer');
    expect(org.stacks()).toEqual([]);
  });

  test('template and parameter updates reach all instances, in wave order', async () => {
    const org = createDeterministicOrganization();
    const buildStack = (version, Size) => createStack([
      { name: 'first', template: createTemplate({ version }) },
      { name: 'second', runOrder: 2, template: createTemplate({ parameters: { Size: {} } }), parameters: { Size } },
    ], { permissionModel });
    await deployAndExpectSuccess(org, buildStack(1, 'small'));
    const run = await deployAndExpectSuccess(org, buildStack(2, 'large'));
    expect(listAttempts(run)).toEqual(['UPDATE first 1', 'UPDATE first 2', 'UPDATE second 1', 'UPDATE second 2']);
    expectFinishedBeforeStart(run, 'first', 'second');
    expect(getParameterValues(org, 'second', 'Size')).toEqual({ 1: 'large', 2: 'large' });
  });
});

test('consumers in three regions all wait for a role in one', async () => {
  const run = await deployAndExpectSuccess(createUnevenOrganization(), createStack([
    { name: 'role', template: createTemplate({ role: 'Shared' }), capabilities: [Capability.NAMED_IAM] },
    { name: 'users', runOrder: 2, regions: [...REGIONS, 'ap-south-1'] },
  ]));
  expectFinishedBeforeStart(run, 'role', 'users');
});

test('within a wave, independent sets start together and a dependent waits only for its own dependency', async () => {
  const org = createDeterministicOrganization(undefined, { instanceSeconds: ({ stackSet }) => (stackSet === 'slow' ? 150 : 2) });
  const run = await deployAndExpectSuccess(org, createStack([{ name: 'quick' }, { name: 'dependent', dependsOn: ['quick'] }, { name: 'slow' }]));
  const listSetAttempts = (stackSet) => filterAttempts(run, { stackSet });
  expect(Math.abs(getFirstStartTime(listSetAttempts('quick')) - getFirstStartTime(listSetAttempts('slow')))).toBeLessThan(30);
  expectFinishedBeforeStart(run, 'quick', 'dependent');
  expect(getLastEndTime(listSetAttempts('dependent'))).toBeLessThan(getLastEndTime(listSetAttempts('slow')));
  expectFinishedBeforeStart(await destroyAndExpectSuccess(org), 'dependent', 'quick');
});

test('a set never starts if its dependency in the same wave fails', async () => {
  const run = await deployAndExpectRollback(createDeterministicOrganization(), createStack([
    createFailingStackSet(1),
    { name: 'dependent', dependsOn: ['broken'] },
  ]));
  expect(filterAttempts(run, { stackSet: 'dependent' })).toEqual([]);
});

test.each([
  ['a minute', 60], ['more than an hour', HOUR],
])('a resource that depends on a wave of %s waits for its last instance', async (_, seconds) => {
  const stack = createEmptyStack();
  const sets = new OrderedStackSets(stack, 'Sets', {
    targets: { organizationalUnits: ['Prod'] }, canary: Canary.none(), stackSets: [producer, consumer],
  });
  new CfnResource(stack, 'Dashboard', { type: 'AWS::CloudWatch::Dashboard' }).node.addDependency(sets.wave(2));
  const run = await deployAndExpectSuccess(createDeterministicOrganization(undefined, {
    instanceSeconds: ({ stackSet }) => (stackSet === 'consumer' ? seconds : 2),
  }), stack);
  expectFinishedBeforeStart(run, 'producer', 'consumer');
  expect(run.events.find(({ logicalId }) => logicalId === 'Dashboard')!.time).toBeGreaterThanOrEqual(getLastEndTime(run.attempts));
});

test.each([
  ['a set moves to a later wave', [1, 2, 3], [1, 3, 3]],
  ['a wave is inserted', [1, 3, 3], [1, 2, 3]],
  ['a set moves to an earlier wave', [1, 2, 3], [1, 2, 1]],
  ['all waves are renumbered', [1, 2, 1], [10, 20, 10]],
  ['the waves are reversed', [10, 20, 10], [20, 10, 20]],
  ['the first wave is emptied', [20, 10, 20], [20, 20, 20]],
])('no instance is touched when %s', async (_, oldRunOrders, newRunOrders) => {
  const org = createDeterministicOrganization({ Prod: 1 });
  const createStackWithRunOrders = (runOrders) => createStack(runOrders.map((runOrder, index) => ({ name: `set${index}`, runOrder })));
  await deployAndExpectSuccess(org, createStackWithRunOrders([1, 2, 3]));
  for (const runOrders of [oldRunOrders, newRunOrders]) {
    expectNoWrites(await deployAndExpectSuccess(org, createStackWithRunOrders(runOrders)));
    expect(org.instances()).toHaveLength(3);
  }
});
