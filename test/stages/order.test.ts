import { CfnParameter, Duration } from 'aws-cdk-lib';
import { Canary, Capability } from '../../lib';
import { deployAndExpectRollback, expectNoWrites, getParameterValues, PERMISSION_MODELS, REGIONS, targetOus } from '../support/deployments';
import {
  createEmptyStack, createStack, createTemplate, deployAndExpectSuccess, destroyAndExpectSuccess, getAccountId, listAttempts, listTemplateVersions,
} from '../support/fixtures';
import {
  createDeployedOrganization, createStagedOrganization, createStagedStack, createTwoWaves, DEV, getTimeSpan, listReachedAccounts, PROD, SANDBOX,
} from './fixtures';

describe.each(PERMISSION_MODELS)('%s', (_, permissionModel) => {
  const props = { permissionModel };

  test('each stage runs all waves before the next starts, and changes each instance once', async () => {
    const org = createStagedOrganization();
    for (const version of [1, 2]) {
      const run = await deployAndExpectSuccess(org, createStagedStack(createTwoWaves(version), [SANDBOX, DEV], props));
      const spans = [[1, 2], [3, 4], [5, 6]].flatMap((accounts) => ['roles', 'network'].map((name) => getTimeSpan(run, accounts, name)));
      spans.slice(1).forEach(({ start }, index) => expect(start).toBeGreaterThanOrEqual(spans[index].end));
      expect(run.attempts).toHaveLength(12);
      expect(listTemplateVersions(org, 'network')).toEqual(Array(6).fill(version));
      expect(org.instances().filter(({ status }) => status !== 'CURRENT')).toEqual([]);
    }
    await destroyAndExpectSuccess(org);
  });

  test('adding, reordering and removing stages touches no instance and waits for no gate', async () => {
    const org = await createDeployedOrganization(props);
    const gates = { requireApproval: true, bakeTime: Duration.hours(1) };
    for (const stages of [[{ ...SANDBOX, ...gates }, { ...DEV, ...gates }], [DEV, SANDBOX, { ...PROD, ...gates }], []]) {
      const run = await deployAndExpectSuccess(org, createStagedStack(createTwoWaves(1), stages, props));
      expectNoWrites(run);
      expect(run.seconds).toBeLessThan(600);
    }
    expect(org.instances()).toHaveLength(12);
  });

  test('after a later stage fails with rollback disabled, the fix passes the first stage and its bake time first', async () => {
    const org = await createDeployedOrganization(props);
    const stages = [{ ...SANDBOX, bakeTime: Duration.minutes(10) }];
    org.failing = { stackSet: 'network', account: getAccountId(5) };
    expect((await org.deploy(createStagedStack(createTwoWaves(2), stages, props), { rollback: false })).status).toBe('UPDATE_FAILED');
    org.failing = undefined;
    const run = await deployAndExpectSuccess(org, createStagedStack(createTwoWaves(3), stages, props), { rollback: false });
    expect(getTimeSpan(run, [3, 4, 5, 6]).start).toBeGreaterThan(getTimeSpan(run, [1, 2]).end + 600);
    expect(listTemplateVersions(org, 'network')).toEqual(Array(6).fill(3));
  });

  test('an account that moves or joins during a bake time gets the change with its new stage', async () => {
    const org = await createDeployedOrganization(props);
    const stages = [{ ...SANDBOX, bakeTime: Duration.minutes(20) }, { ...DEV, bakeTime: Duration.minutes(10) }];
    org.at(900, () => {
      org.moveAccount(getAccountId(3), 'Prod');
      org.moveAccount(getAccountId(6), 'Sandbox');
      org.addAccount({ id: getAccountId(7), name: 'Late', organizationalUnit: 'Prod' });
    });
    const run = await deployAndExpectSuccess(org, createStagedStack(createTwoWaves(2), stages, props));
    expect(getTimeSpan(run, [3, 5, 6]).start).toBeGreaterThan(getTimeSpan(run, [4]).end + 600);
    expect(listReachedAccounts(run)).not.toContain(7);
    await org.advance(900);
    expect(listTemplateVersions(org, 'network')).toEqual(Array(7).fill(2));
  });
});

test('a stage can select regions, and a barrier is deployed in full in the first stage', async () => {
  const org = createStagedOrganization();
  const stackSets = [{ name: 'hub', barrier: true }, { name: 'spoke', runOrder: 2 }];
  const run = await deployAndExpectSuccess(org, createStagedStack(stackSets, [{ name: 'first', regions: ['eu-west-1'] }], { regions: REGIONS }));
  const order = run.attempts.toSorted((a, b) => a.start - b.start).map(({ stackSet, region }) => (stackSet === 'hub' ? 'hub' : region));
  expect(order).toEqual([...Array(12).fill('hub'), ...Array(6).fill('eu-west-1'), ...Array(6).fill('us-east-1')]);
});

test('a rollback restores the stages that were reached, and the next deployment updates the others', async () => {
  const org = await createDeployedOrganization();
  org.failing = { stackSet: 'network', account: getAccountId(3), number: 1, action: 'UPDATE' };
  const run = await deployAndExpectRollback(org, createStagedStack(createTwoWaves(2), [SANDBOX, DEV]));
  expect(run.reason).toContain('Wave 2 of stage dev failed');
  expect(listReachedAccounts(run)).toEqual([1, 2, 3, 4]);
  expect((await org.advance(900)).attempts).toEqual([]);
  expect([...listTemplateVersions(org, 'roles'), ...listTemplateVersions(org, 'network')]).toEqual(Array(12).fill(1));

  org.failing = undefined;
  await deployAndExpectSuccess(org, createStagedStack(createTwoWaves(1), [SANDBOX, DEV]));
  expect(org.instances().filter(({ status }) => status !== 'CURRENT')).toEqual([]);
});

describe('parameters', () => {
  const createSizedSet = (size: string, prodSize?: string) => [{
    name: 'roles',
    template: createTemplate({ parameters: { Size: { Type: 'String' } } }),
    parameters: { Size: size },
    parameterOverrides: prodSize ? [{ ...targetOus('Prod'), parameters: { Size: prodSize } }] : [],
  }];

  test('a later stage gets a new base value and a new override in one update', async () => {
    const org = createStagedOrganization();
    await deployAndExpectSuccess(org, createStagedStack(createSizedSet('1'), [SANDBOX]));
    const run = await deployAndExpectSuccess(org, createStagedStack(createSizedSet('2', '9'), [SANDBOX]));
    expect(listAttempts(run)).toEqual([1, 2, 3, 4, 5, 6].map((index) => `UPDATE roles ${index}`));
    expect(getParameterValues(org, 'roles', 'Size')).toEqual({ 1: '2', 2: '2', 3: '2', 4: '2', 5: '9', 6: '9' });
  });

  test('a changed override has a canary in the first stage that it reaches, and the other stages do not bake', async () => {
    const org = createStagedOrganization();
    await deployAndExpectSuccess(org, createStagedStack(createSizedSet('1', '8'), [SANDBOX]));
    const run = await deployAndExpectSuccess(org, createStagedStack(createSizedSet('1', '9'), [{ ...SANDBOX, bakeTime: Duration.hours(1) }]));
    expect(getTimeSpan(run, [6]).start).toBeGreaterThan(getTimeSpan(run, [5]).end);
    expect([listReachedAccounts(run), run.seconds < 600]).toEqual([[5, 6], true]);
  });

  test('a deploy-time value is staged, rolled back, and rejected if its bake time cannot be waited for', async () => {
    const buildStack = (minutes: number) => {
      const stack = createEmptyStack();
      const [sized] = createSizedSet(new CfnParameter(stack, 'Size').valueAsString);
      const stages = [{ ...SANDBOX, bakeTime: Duration.minutes(minutes) }];
      return createStack([{ name: 'first' }, { ...sized, runOrder: 2 }], { ...targetOus('Sandbox', 'Prod'), stages }, stack);
    };
    const org = createStagedOrganization();
    await deployAndExpectSuccess(org, buildStack(5), { parameters: { Size: '1' } });
    const run = await deployAndExpectSuccess(org, buildStack(5), { parameters: { Size: '2' } });
    expect(getTimeSpan(run, [5, 6]).start).toBeGreaterThan(getTimeSpan(run, [1, 2]).end + 300);

    org.failing = { account: getAccountId(2), action: 'UPDATE', number: 2 };
    expect(listReachedAccounts(await deployAndExpectRollback(org, buildStack(5), { parameters: { Size: '3' } }))).toEqual([1, 2]);
    expect(Object.values(getParameterValues(org, 'roles', 'Size'))).toEqual(Array(4).fill('2'));

    await deployAndExpectSuccess(org, buildStack(60), { parameters: { Size: '2' } });
    const rejected = await deployAndExpectRollback(org, buildStack(60), { parameters: { Size: '4' } });
    expect([rejected.reason, rejected.attempts]).toEqual([expect.stringContaining('[BakeNeedsRevision]'), []]);
  });
});

test('the next stage has the canary if a pending deletion blocks every changed instance of a stage', async () => {
  const org = createStagedOrganization();
  const buildStack = (version) => {
    const role = { template: createTemplate({ role: 'Operator', version }), capabilities: [Capability.NAMED_IAM] };
    const stackSets = [{ name: 'prod-role', ...role, ...targetOus('Prod') }, { name: 'dev-role', ...role, ...targetOus('Dev') }];
    return createStagedStack(stackSets, [{ name: 'first', targets: { accounts: [getAccountId(3)] } }]);
  };
  await deployAndExpectSuccess(org, buildStack(1));
  org.moveAccount(getAccountId(3), 'Prod');
  const run = await deployAndExpectSuccess(org, buildStack(2));
  expect(getTimeSpan(run, [6]).start).toBeGreaterThanOrEqual(getTimeSpan(run, [5]).end);
});

describe('allowedFailures', () => {
  test('does not let a change pass a stage in which every instance failed', async () => {
    const org = await createDeployedOrganization();
    org.failing = { account: [getAccountId(1), getAccountId(2)], action: 'UPDATE', number: 1 };
    const run = await deployAndExpectRollback(org, createStagedStack(createTwoWaves(2), [SANDBOX], { allowedFailures: 2 }));
    expect([run.reason, listReachedAccounts(run)]).toEqual([expect.stringContaining('[StageFailed]'), [1, 2]]);
  });

  test('does not let a change skip a stage whose accounts an earlier wave holds back', async () => {
    const org = createStagedOrganization();
    org.failing = { stackSet: 'roles', account: getAccountId(1) };
    const [roles] = createTwoWaves(1);
    await deployAndExpectSuccess(org, createStagedStack(createTwoWaves(1), [], { allowedFailures: 1 }));
    const stages = [{ name: 'first', targets: { accounts: [getAccountId(1)] } }];
    const run = await deployAndExpectRollback(org, createStagedStack([roles, createTwoWaves(2)[1]], stages, { allowedFailures: 1 }));
    expect(run.reason).toContain('Every account of stage first is held back');
    expect(run.attempts.filter(({ stackSet }) => stackSet === 'network')).toEqual([]);
  });

  test('does not replace a named canary that failed', async () => {
    const org = await createDeployedOrganization();
    org.failing = { account: getAccountId(1), action: 'UPDATE', number: 1 };
    const props = { allowedFailures: 2, canary: Canary.targets({ accounts: [getAccountId(1)] }) };
    const run = await deployAndExpectRollback(org, createStagedStack(createTwoWaves(2), [], props));
    expect([run.reason, listReachedAccounts(run)]).toEqual([expect.stringContaining('[CanaryFailed]'), [1]]);
  });

  test('does not replace a named canary that an earlier wave holds back', async () => {
    const org = await createDeployedOrganization();
    org.failing = { stackSet: 'roles', account: getAccountId(2), action: 'UPDATE', number: 1 };
    const [roles, network] = createTwoWaves(2);
    const stackSets = [roles, { ...network, canary: Canary.targets({ accounts: [getAccountId(2)] }) }];
    const run = await deployAndExpectRollback(org, createStagedStack(stackSets, [], { allowedFailures: 2 }));
    expect(run.reason).toContain('is held back');
    expect(run.attempts.filter(({ stackSet }) => stackSet === 'network')).toEqual([]);
  });

  test.each([[1, 'UPDATE_ROLLBACK_COMPLETE'], [2, 'UPDATE_COMPLETE']])('of %i counts the accounts of all stages', async (allowedFailures, status) => {
    const org = await createDeployedOrganization();
    org.failing = { stackSet: 'roles', account: [getAccountId(2), getAccountId(5)], action: 'UPDATE', number: 1 };
    const run = await org.deploy(createStagedStack(createTwoWaves(2), [SANDBOX], { allowedFailures }));
    expect(run.status).toBe(status);
    expect(listAttempts(run).filter((attempt) => /network [25]/.test(attempt))).toEqual([]);
  });
});

test('a stage costs under 20 simulated seconds beyond its work', async () => {
  const props = { canary: Canary.none() };
  const measure = async (stages: typeof SANDBOX[]) => {
    const org = await createDeployedOrganization(props);
    return deployAndExpectSuccess(org, createStagedStack(createTwoWaves(2), stages, props));
  };
  const [unstaged, staged] = [await measure([]), await measure([SANDBOX, DEV])];
  // The work of a stage is two operations, each of which takes 15 seconds to start and 30 for its instances.
  expect((staged.seconds - unstaged.seconds) / 2 - 2 * 45).toBeLessThan(20);
});
