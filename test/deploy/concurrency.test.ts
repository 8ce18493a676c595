import { Duration } from 'aws-cdk-lib';
import { Canary, ConcurrencyMode, RegionConcurrencyType } from '../../lib';
import {
  createDeterministicOrganization, createRolesStack, filterAttempts, getAccountIds, getFirstStartTime, getLastEndTime, getPeakConcurrency,
  listAcceptedCalls, PERMISSION_MODELS, REGIONS, targetOus, withInstanceDuration,
} from '../support/deployments';
import { createStack, createTemplate, deployAndExpectSuccess, destroyAndExpectSuccess, getAccountId } from '../support/fixtures';

async function createAndUpdate(org, props) {
  return [await deployAndExpectSuccess(org, createRolesStack(1, props)), await deployAndExpectSuccess(org, createRolesStack(2, props))];
}

async function createUpdateAndDestroy(org, props) {
  return [...await createAndUpdate(org, props), await destroyAndExpectSuccess(org)];
}

describe.each(PERMISSION_MODELS)('%s', (_, permissionModel) => {
  test('by default one instance is deployed first, then all others concurrently', async () => {
    const [created, updated, destroyed] = await createUpdateAndDestroy(
      createDeterministicOrganization({ Prod: 5 }, withInstanceDuration(15)), { permissionModel, regions: REGIONS },
    );
    for (const { attempts: [canary, ...rest] } of [created, updated]) {
      expect(canary.end).toBeLessThanOrEqual(getFirstStartTime(rest));
      expect(getPeakConcurrency(rest)).toBe(9);
    }
    expect(getPeakConcurrency(destroyed.attempts)).toBe(10);
  });

  test.each([
    ['a count', { maxConcurrentCount: 3 }, 3],
    ['a percentage', { maxConcurrentPercentage: 50 }, 4],
    ['100% with no tolerance', { maxConcurrentPercentage: 100, failureToleranceCount: 0 }, 8],
    [
      'STRICT mode with enough tolerance',
      { maxConcurrentCount: 3, failureToleranceCount: 2, concurrencyMode: ConcurrencyMode.STRICT_FAILURE_TOLERANCE },
      3,
    ],
  ])('%s is reached and never exceeded, on create, update and delete', async (_limit, operationPreferences, expected) => {
    const runs = await createUpdateAndDestroy(createDeterministicOrganization({ Prod: 8 }, withInstanceDuration(15)), {
      permissionModel, operationPreferences, canary: Canary.none(),
    });
    expect(runs.map(({ attempts }) => getPeakConcurrency(attempts))).toEqual([expected, expected, expected]);
  });

  test('a limit holds across accounts with different overrides, and across updates and additions', async () => {
    const org = createDeterministicOrganization({ Prod: 4, Dev: 4 }, withInstanceDuration(15));
    const buildStack = (version, ouPaths) => createStack([{
      name: 'roles',
      template: createTemplate({ version, parameters: { Size: { Default: 'small' } } }),
      parameterOverrides: [1, 2, 5].map((index) => ({ targets: { accounts: getAccountIds(index) }, parameters: { Size: `size ${index}` } })),
    }], { permissionModel, operationPreferences: { maxConcurrentCount: 2 }, ...targetOus(...ouPaths) });
    expect(getPeakConcurrency((await deployAndExpectSuccess(org, buildStack(1, ['Prod']))).attempts)).toBeLessThanOrEqual(2);
    expect(getPeakConcurrency((await deployAndExpectSuccess(org, buildStack(2, ['Prod', 'Dev']))).attempts)).toBe(2);
  });

  test('regionOrder holds for the canary and the rest, on create and update', async () => {
    const regionOrder = ['ap-south-1', 'us-east-1', 'eu-west-1'];
    const props = { permissionModel, regions: [...REGIONS, 'ap-south-1'], operationPreferences: { regionOrder: regionOrder.slice(0, 1) } };
    const [created, updated] = await createAndUpdate(createDeterministicOrganization({ Prod: 3 }, withInstanceDuration(15)), props);
    for (const run of [created, updated]) {
      const [first, second, third] = regionOrder.map((region) => filterAttempts(run, { region }));
      expect(getLastEndTime(first)).toBeLessThanOrEqual(getFirstStartTime(second));
      expect(getLastEndTime(second)).toBeLessThanOrEqual(getFirstStartTime(third));
    }
  });

  test('canary targets are deployed first in all regions, and the other instances wait for the bake time', async () => {
    const canary = Canary.targets({ organizationalUnits: ['Dev'] }, { bakeTime: Duration.minutes(5) });
    const props = { permissionModel, canary, regions: REGIONS, ...targetOus('Prod', 'Dev') };
    const [created, updated] = await createAndUpdate(createDeterministicOrganization(), props);
    for (const { attempts } of [created, updated]) {
      const canaryAttempts = filterAttempts({ attempts }, { account: getAccountId(3) });
      const bakeSeconds = getFirstStartTime(attempts.filter((attempt) => !canaryAttempts.includes(attempt))) - getLastEndTime(canaryAttempts);
      expect(bakeSeconds).toBeGreaterThanOrEqual(300);
      expect(bakeSeconds).toBeLessThan(360);
    }
  });
});

test('every create, update and delete call carries the preferences', async () => {
  const operationPreferences = { maxConcurrentCount: 2, failureTolerancePercentage: 10 };
  const runs = await createUpdateAndDestroy(createDeterministicOrganization({ Prod: 3 }, withInstanceDuration(15)), { operationPreferences });
  for (const operation of ['CreateStackInstances', 'UpdateStackSet', 'DeleteStackInstances']) {
    const preferences = runs.flatMap((run) => listAcceptedCalls(run, operation)).map(({ input }) => input.OperationPreferences);
    expect(preferences).not.toEqual([]);
    preferences.forEach((sent) => expect(sent).toMatchObject({ MaxConcurrentCount: 2, FailureTolerancePercentage: 10 }));
  }
});

test('one set deploys its regions sequentially while its sibling deploys them in parallel', async () => {
  const run = await deployAndExpectSuccess(createDeterministicOrganization({ Prod: 1 }, withInstanceDuration(15)), createStack([
    { name: 'serial', operationPreferences: { regionConcurrencyType: RegionConcurrencyType.SEQUENTIAL } },
    { name: 'parallel' },
  ], { regions: REGIONS, canary: Canary.none() }));
  expect(['serial', 'parallel'].map((stackSet) => getPeakConcurrency(filterAttempts(run, { stackSet })))).toEqual([1, 2]);
});
