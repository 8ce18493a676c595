import { RemovalPolicy } from 'aws-cdk-lib';
import { AccountChanges, Capability, type OrderedStackSetsProps } from '../../lib';
import type { Run, SimulatedOrganization } from '../../simulator';
import {
  createDeterministicOrganization, createFailingStackSet, deployAndExpectRollback, expectNoActivity, getAccountIds, getParameterValues,
  getWaveAttributes, HOUR, listAcceptedCalls, PERMISSION_MODELS, REGIONS, targetOus,
} from '../support/deployments';
import {
  createStack, createTemplate, deployAndExpectSuccess, destroyAndExpectSuccess, getAccountId, listAttempts, listCalls, listInstanceAccounts,
  listLogEvents, listStackIds, listTemplateVersions, type StackSetFixture,
} from '../support/fixtures';

const QUARTER_HOUR = 900;
const RETAIN = { removalPolicy: RemovalPolicy.RETAIN };
const RETAIN_ON_REMOVAL = { accountChanges: AccountChanges.follow({ retainStacksOnAccountRemoval: true }) };
const BOTH_OUS = targetOus('Prod', 'Dev');

/** The stack has a fixed role name, so a second stack in the same account would conflict with it. */
function createRoles(version = 1, options: Partial<StackSetFixture> = {}, parameters = {}): StackSetFixture {
  const template = createTemplate({ version, role: 'Auditor', parameters: { Size: { Default: 'small' }, ...parameters } });
  return { name: 'roles', template, capabilities: [Capability.NAMED_IAM], ...options };
}

function overrideSizeInDev(size: string): Partial<StackSetFixture> {
  return { parameterOverrides: [{ ...targetOus('Dev'), parameters: { Size: size } }] } as Partial<StackSetFixture>;
}

function moveAccount(org: SimulatedOrganization, accountIndex: number, ouPath: string): Promise<Run> {
  org.moveAccount(getAccountId(accountIndex), ouPath);
  return org.advance(QUARTER_HOUR);
}

function listAllStackIds(org: SimulatedOrganization): string[] {
  return org.stacks().map(({ stackId }) => stackId).sort();
}

function getStack(org: SimulatedOrganization, accountIndex: number): [version: number, size: string] {
  const { template, parameters } = org.stacks().find(({ stackSet, account }) => stackSet === 'roles' && account === getAccountId(accountIndex))!;
  return [JSON.parse(template).Resources.Queue.Properties.DelaySeconds, parameters.Size];
}

describe.each(PERMISSION_MODELS)('%s', (_, permissionModel) => {
  const createModelStack = (stackSets: StackSetFixture[], props: OrderedStackSetsProps = {}) => createStack(stackSets, { permissionModel, ...props });

  /** Deploys `stackSet` to Prod (accounts 1 and 2) and Dev (account 3), and then drops Dev with RETAIN. */
  async function retainDevStack(stackSet = createRoles(), options = {}) {
    const org = createDeterministicOrganization(undefined, options);
    await deployAndExpectSuccess(org, createModelStack([stackSet], BOTH_OUS));
    const stackIds = listStackIds(org);
    await deployAndExpectSuccess(org, createModelStack([stackSet], RETAIN));
    expect([listInstanceAccounts(org, 'roles'), listAllStackIds(org)]).toEqual([getAccountIds(1, 2), stackIds]);
    return { org, stackIds };
  }

  test('a target that returns gets its retained stack back, with the current template, parameters and overrides', async () => {
    const { org, stackIds } = await retainDevStack(createRoles(1, overrideSizeInDev('old')));
    await deployAndExpectSuccess(org, createModelStack([createRoles(2)]));
    const run = await deployAndExpectSuccess(org, createModelStack([createRoles(2, overrideSizeInDev('large'))], BOTH_OUS));
    expect([listAttempts(run), listStackIds(org), getStack(org, 3)]).toEqual([['UPDATE roles 3'], stackIds, [2, 'large']]);

    await deployAndExpectSuccess(org, createModelStack([createRoles(2, { parameters: { Size: 'medium' } })], BOTH_OUS));
    expect(getParameterValues(org, 'roles', 'Size')).toEqual({ 1: 'medium', 2: 'medium', 3: 'medium' });
    await destroyAndExpectSuccess(org);
    expect(org.stacks()).toEqual([]);
  });

  test('an imported stack follows later changes of a parameter that it never overrode', async () => {
    const { org } = await retainDevStack();
    await deployAndExpectSuccess(org, createModelStack([createRoles()], BOTH_OUS));
    await deployAndExpectSuccess(org, createModelStack([createRoles(1, { parameters: { Size: 'medium' } })], BOTH_OUS));
    expect(getStack(org, 3)).toEqual([1, 'medium']);
  });

  test('an account that moves out with retainStacksOnAccountRemoval and moves back keeps its stack ids', async () => {
    const org = createDeterministicOrganization();
    const alarms = { name: 'alarms', runOrder: 2, regions: REGIONS };
    const createWaves = (version: number) => createModelStack([createRoles(version), alarms], RETAIN_ON_REMOVAL);
    await deployAndExpectSuccess(org, createWaves(1));
    const stackIds = listStackIds(org);
    await moveAccount(org, 1, 'Dev');
    await deployAndExpectSuccess(org, createWaves(2));
    expect(listAttempts(await moveAccount(org, 1, 'Prod'))).toEqual(['UPDATE roles 1']);
    expect([listStackIds(org), listTemplateVersions(org, 'roles')]).toEqual([stackIds, [2, 2]]);
    await expectNoActivity(org);
  });

  test('an account that is closed, leaves the organization and joins again keeps its stack id', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createModelStack([createRoles()]));
    const stackIds = listStackIds(org);
    for (const change of ['closeAccount', 'removeAccount'] as const) {
      org[change](getAccountId(1));
      await org.advance(QUARTER_HOUR);
    }
    expect(listInstanceAccounts(org, 'roles')).toEqual(getAccountIds(2));
    await deployAndExpectSuccess(org, createModelStack([createRoles(2)]));
    org.addAccount({ id: getAccountId(1), name: 'Account1', organizationalUnit: 'Prod' });
    expect(listAttempts(await org.advance(QUARTER_HOUR))).toEqual(['UPDATE roles 1']);
    expect([listStackIds(org), listTemplateVersions(org, 'roles')]).toEqual([stackIds, [2, 2]]);
  });

  test('an account that is closed and reopened is updated, and needs no import', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createModelStack([createRoles()]));
    const stackIds = listStackIds(org);
    org.closeAccount(getAccountId(1));
    await org.advance(QUARTER_HOUR);
    await deployAndExpectSuccess(org, createModelStack([createRoles(2)]));
    org.reopenAccount(getAccountId(1));
    expect(listCalls(await org.advance(QUARTER_HOUR), 'ImportStacksToStackSet')).toEqual([]);
    expect([listStackIds(org), listTemplateVersions(org, 'roles')]).toEqual([stackIds, [2, 2]]);
  });

  test('a stack is imported into a new stack set of the same name, and stays when that deployment is rolled back', async () => {
    const { org, stackIds } = await retainDevStack();
    await deployAndExpectSuccess(org, createModelStack([createRoles()]));
    await deployAndExpectSuccess(org, createModelStack([]));
    const retainedIds = stackIds.filter((stackId) => stackId!.includes(getAccountId(3)));
    await deployAndExpectRollback(org, createModelStack([createRoles(), createFailingStackSet(2)], BOTH_OUS));
    expect([org.stackSetNames(), listAllStackIds(org)]).toEqual([[], retainedIds]);

    const run = await deployAndExpectSuccess(org, createModelStack([createRoles(2)], BOTH_OUS));
    expect(listAttempts(run)).toEqual(['CREATE roles 1', 'CREATE roles 2', 'UPDATE roles 3']);
    expect(listStackIds(org)).toEqual(expect.arrayContaining(retainedIds));
  });

  test('a rollback restores the template of an imported stack, keeps its overrides and detaches it again', async () => {
    const { org, stackIds } = await retainDevStack(createRoles(1, overrideSizeInDev('large')));
    await deployAndExpectSuccess(org, createModelStack([createRoles()]));
    const returning = createRoles(2, overrideSizeInDev('large'));
    const run = await deployAndExpectRollback(org, createModelStack([returning, createFailingStackSet(2)], BOTH_OUS));
    expect(listAcceptedCalls(run, 'ImportStacksToStackSet')).toHaveLength(1);
    expect([listInstanceAccounts(org, 'roles'), listAllStackIds(org), getStack(org, 3)]).toEqual([getAccountIds(1, 2), stackIds, [1, 'large']]);

    await deployAndExpectSuccess(org, createModelStack([returning], BOTH_OUS));
    expect(listStackIds(org)).toEqual(stackIds);
  });

  test.each([true, false])('a retained stack that no longer exists is created (missingImportRejected: %s)', async (missingImportRejected) => {
    const org = createDeterministicOrganization({ Prod: 1, Dev: 3 }, { unknowns: { missingImportRejected } });
    await deployAndExpectSuccess(org, createModelStack([createRoles()], BOTH_OUS));
    org.deleteStack('roles', getAccountId(3), 'us-east-1');
    await deployAndExpectSuccess(org, createModelStack([createRoles()], RETAIN));
    const run = await deployAndExpectSuccess(org, createModelStack([createRoles()], BOTH_OUS));
    expect([listAttempts(run), listInstanceAccounts(org, 'roles')]).toEqual([['CREATE roles 3'], getAccountIds(1, 2, 3, 4)]);
    expect(listStackIds(org)).toEqual(listAllStackIds(org));
  });

  test('a stack with a NoEcho parameter holds back only its account, in every deployment, and is never deleted', async () => {
    const createSecretRoles = (version: number) => createRoles(version, {}, { Token: { NoEcho: true, Default: 'token' } });
    const { org, stackIds } = await retainDevStack(createSecretRoles(1));
    for (const version of [2, 3]) {
      const run = await deployAndExpectSuccess(org, createModelStack([createSecretRoles(version), { name: 'alarms', runOrder: 2 }], BOTH_OUS));
      expect(JSON.stringify(getWaveAttributes(org, run, 1))).toContain(getAccountId(3));
      expect(listLogEvents(run, 'instance-failed')).toMatchObject([{ account: getAccountId(3), reason: expect.stringContaining('NoEcho') }]);
      const messages = listLogEvents(run, 'notice').map(({ message }) => message);
      expect(messages).toEqual([expect.stringMatching(/Account3.*\[RetainedStackNotImported\]/)]);
      expect(messages[0]).not.toMatch(/delet/i);
      expect([listInstanceAccounts(org, 'roles'), listInstanceAccounts(org, 'alarms')]).toEqual([getAccountIds(1, 2), getAccountIds(1, 2)]);
      expect([getStack(org, 1), getStack(org, 3)]).toEqual([[version, 'small'], [1, 'small']]);
    }
    expect(listAttempts(await org.advance(HOUR))).toEqual([]);
    await destroyAndExpectSuccess(org);
    expect(listAllStackIds(org)).toEqual(stackIds.filter((stackId) => stackId!.includes(getAccountId(3))));
  });

  test('an import that AWS rejects for one of several stacks holds back only that account, until it succeeds', async () => {
    const org = createDeterministicOrganization({ Prod: 1, Dev: 3 });
    await deployAndExpectSuccess(org, createModelStack([createRoles()], BOTH_OUS));
    const stackIds = listStackIds(org);
    await deployAndExpectSuccess(org, createModelStack([createRoles()], RETAIN));
    org.faults = { refuseCall: ({ input }) => (String(input.StackIds).includes(getAccountId(3)) ? 'InvalidOperationException' : undefined) };
    await deployAndExpectSuccess(org, createModelStack([createRoles()], BOTH_OUS));
    expect(listInstanceAccounts(org, 'roles')).toEqual(getAccountIds(1, 2, 4));
    org.faults = {};
    await deployAndExpectSuccess(org, createModelStack([createRoles()], { ...BOTH_OUS, revision: 'again' }));
    expect(listStackIds(org)).toEqual(stackIds);
  });
});

test('if AWS imports only a stack with the same template, the import precedes the new template', async () => {
  const org = createDeterministicOrganization(undefined, { unknowns: { importRequiresSameDefinition: true } });
  await deployAndExpectSuccess(org, createStack([createRoles()], BOTH_OUS));
  const stackIds = listStackIds(org);
  await deployAndExpectSuccess(org, createStack([createRoles()], RETAIN));
  await deployAndExpectSuccess(org, createStack([createRoles(2)], BOTH_OUS));
  expect([listStackIds(org), listTemplateVersions(org, 'roles')]).toEqual([stackIds, [2, 2, 2]]);
});

test('a conflict with the stack of another region is an ordinary failure', async () => {
  const org = createDeterministicOrganization({ Prod: 1 });
  const run = await deployAndExpectRollback(org, createStack([createRoles(1, { regions: REGIONS })]));
  expect([run.reason, listCalls(run, 'ImportStacksToStackSet')]).toEqual([expect.stringContaining('[ResourceNameConflict]'), []]);
});

test('the stacks of 240 instances are recorded from a listing, and imported ten at a time despite crashes', async () => {
  const org = createDeterministicOrganization({ Prod: 1, Dev: 120 });
  const queues = { name: 'queues', regions: REGIONS };
  await deployAndExpectSuccess(org, createStack([queues], BOTH_OUS));
  const stackIds = listStackIds(org);
  expect(listCalls(await deployAndExpectSuccess(org, createStack([queues], RETAIN)), 'DescribeStackInstance')).toEqual([]);
  org.faults = { crashes: 0.005, lostReplies: 0.02 };
  const run = await deployAndExpectSuccess(org, createStack([queues], BOTH_OUS));
  expect(new Set(listCalls(run, 'ImportStacksToStackSet').map(({ input }) => input.OperationId)).size).toBe(24);
  expect([listStackIds(org), listAllStackIds(org)]).toEqual([stackIds, stackIds]);
});
