import { CfnOutput } from 'aws-cdk-lib';
import { OrderedStackSets } from '../../lib';
import {
  createDeterministicOrganization, createFailingStackSet, deployAndExpectRollback, filterAttempts, getAccountIds, getParameterValues,
  PERMISSION_MODELS, REGIONS,
} from '../support/deployments';
import { createEmptyStack, createTemplate, deployAndExpectSuccess, destroyAndExpectSuccess, listCalls } from '../support/fixtures';

const READER = { executionRoles: ['OutputReader'] };

/** The set `hub` in account 3 outputs `value`, which the set `spokes` in `Prod` takes as a parameter. */
function createHubAndSpokeStack(value, { account = 'Account3', props = {}, extraStackSets = [] as any[] } = {}) {
  const stack = createEmptyStack();
  const sets = new OrderedStackSets(stack, 'Sets', {
    targets: { organizationalUnits: ['Prod'] }, outputRoleName: 'OutputReader', stackSets: extraStackSets, ...props,
  });
  const hub = sets.addStackSet({
    name: 'hub', targets: { accounts: getAccountIds(3) }, template: createTemplate({ outputs: { GatewayId: { Value: value } } }),
  });
  sets.addStackSet({
    name: 'spokes',
    runOrder: 2,
    template: createTemplate({ parameters: { Gateway: {} } }),
    parameters: { Gateway: hub.output('GatewayId', { account }) },
  });
  return stack;
}

test.each(PERMISSION_MODELS)('a %s output reaches a later wave of the same deployment, also when it changes', async (_, permissionModel) => {
  const org = createDeterministicOrganization(undefined, READER);
  for (const value of ['tgw-1', 'tgw-2']) {
    await deployAndExpectSuccess(org, createHubAndSpokeStack(value, { props: { permissionModel } }));
    expect(getParameterValues(org, 'spokes', 'Gateway')).toEqual({ 1: value, 2: value });
  }
  await destroyAndExpectSuccess(org);
});

test.each([false, true])('a rollback returns consumers to the old output (in reverse order: %s)', async (rollbackInReverseOrder) => {
  const org = createDeterministicOrganization(undefined, { ...READER, unknowns: { rollbackInReverseOrder } });
  await deployAndExpectSuccess(org, createHubAndSpokeStack('tgw-1'));
  await deployAndExpectRollback(org, createHubAndSpokeStack('tgw-2', { extraStackSets: [createFailingStackSet(3)] }));
  expect(getParameterValues(org, 'spokes', 'Gateway')).toEqual({ 1: 'tgw-1', 2: 'tgw-1' });
});

test('two accounts in two regions give four values, each read by a session that may read only that stack', async () => {
  const stack = createEmptyStack();
  const vpc = new OrderedStackSets(stack, 'Sets', { regions: REGIONS, outputRoleName: 'OutputReader' }).addStackSet({
    name: 'vpc',
    targets: { accounts: getAccountIds(1, 2) },
    template: createTemplate({
      outputs: { VpcId: { Value: { 'Fn::Sub': '${AWS::AccountId} ${AWS::Region}' } } },
    }),
  });
  const locations = getAccountIds(1, 2).flatMap((account) => REGIONS.map((region) => ({ account, region })));
  locations.forEach((location, index) => new CfnOutput(stack, `Vpc${index}`, { value: vpc.output('VpcId', location) }));

  const org = createDeterministicOrganization(undefined, READER);
  const run = await deployAndExpectSuccess(org, stack);
  expect(locations.map((_, index) => run.outputs[`Vpc${index}`])).toEqual(locations.map(({ account, region }) => `${account} ${region}`));
  const sessions = listCalls({ calls: run.allCalls }, 'AssumeRole').flatMap(({ input }) => JSON.parse(input.Policy).Statement);
  expect(sessions.map(({ Action, Resource }) => `${Action} ${Resource}`).sort())
    .toEqual(org.stacks().map(({ stackId }) => `cloudformation:DescribeStacks ${stackId}`).sort());
});

test.each([
  ['an account that the set does not target', 'Account1', READER, /"GatewayId".*hub.*no stack there/],
  ['a role that does not exist', 'Account3', {}, /"GatewayId".*OutputReader.*must exist/],
])('reading an output with %s fails clearly, before the consumers start', async (_, account, options, message) => {
  const run = await deployAndExpectRollback(createDeterministicOrganization(undefined, options), createHubAndSpokeStack('tgw-1', { account }));
  expect(run.reason).toMatch(message);
  expect(filterAttempts(run, { stackSet: 'spokes' })).toEqual([]);
});
