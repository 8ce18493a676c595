import { CfnResource } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { OrderedStackSets, PermissionModel } from '../../lib';
import { deployAndExpectSuccess, expectFinishedBeforeStart, destroyAndExpectSuccess, createEmptyStack, createOrganization, createTemplate } from '../support/fixtures';
import { getSynthErrors, matchError } from './support';

function createTwoWaves(props = {}) {
  const stack = createEmptyStack();
  const sets = new OrderedStackSets(stack, 'Sets', { targets: { organizationalUnits: ['Prod'] }, ...props });
  const [early, late] = ['early', 'late'].map((name, index) => sets.addStackSet({ name, runOrder: index + 1, template: createTemplate() }));
  return { stack, sets, early, late };
}

test('a set waits for a resource that was created inside the construct', () => {
  const { stack, sets, late } = createTwoWaves();
  const queue = new CfnResource(sets, 'Queue', { type: 'AWS::SQS::Queue' });
  late.node.addDependency(queue);
  const [wave] = Object.values(Template.fromStack(stack).findResources('Custom::StackSetWave', { Properties: { runOrder: 2 } }));
  expect(wave.DependsOn).toContain(stack.getLogicalId(queue));
});

test('a wait handle is created after everything that its wave waits for, so that none of its lifetime is spent before the wave', () => {
  const { stack, sets, late } = createTwoWaves();
  const [queue, database] = ['Queue', 'Database'].map((id) => new CfnResource(stack, id, { type: 'AWS::SQS::Queue' }));
  late.node.addDependency(queue);
  sets.addStackSet({ name: 'reader', runOrder: 2, template: createTemplate({ parameters: { Value: {} } }), parameters: { Value: database.ref } });
  const { Resources } = Template.fromStack(stack).toJSON();
  const [wave] = Object.values(Template.fromStack(stack).findResources('Custom::StackSetWave', { Properties: { runOrder: 2 } }));
  expect(Resources[wave.Properties.waitHandle.Ref].DependsOn).toEqual(expect.arrayContaining([...wave.DependsOn, 'Queue', 'Database']));
});

test.each([
  ['an earlier wave', 'late', 1, /^$/],
  ['its own wave', 'early', 1, matchError('StackSetDependencyCycle', /cycle: early -> early/)],
  ['a later wave', 'early', 2, matchError('DependencyInLaterWave', /"early" \(runOrder 1\) depends on "late" of a later wave/)],
])('a dependency of a set on %s is validated', (_, name, runOrder, expectedErrors) => {
  const app = createTwoWaves();
  app[name].node.addDependency(app.sets.wave(runOrder));
  expect(getSynthErrors(app.stack)).toMatch(expectedErrors);
});

test('a self-managed set in the wave of its execution role is created after the role and deleted before it', async () => {
  const { stack, sets } = createTwoWaves({ permissionModel: PermissionModel.selfManaged({ createAdministrationRole: true, executionRoleName: 'Deployer' }) });
  sets.addExecutionRole({ name: 'role' });
  const org = createOrganization();
  expectFinishedBeforeStart(await deployAndExpectSuccess(org, stack), 'role', 'early');
  expectFinishedBeforeStart(await destroyAndExpectSuccess(org), 'early', 'role');
});

describe('a value that the deployment itself produces', () => {
  const createOptionsWithValue = (value) => ({ template: createTemplate({ parameters: { Value: {} } }), parameters: { Value: value } });

  test.each<[string, (sets) => object, RegExp]>([
    ['a looked-up account as a target', (sets) => ({ targets: { accounts: [sets.accountId('Audit')] } }), /"extra" takes its targets.* from accountId\(\)/],
    ['held-back accounts as an exclusion', (sets) => ({ runOrder: 3, targets: { accounts: ['Audit'], excludedAccounts: [sets.wave(1).heldBackAccounts] } }), /"extra" takes its targets.* from a result of wave 1/],
    ['held-back accounts in their own wave', (sets) => createOptionsWithValue(sets.wave(1).heldBackAccounts), /uses a result of wave 1.*Give "extra" a runOrder above 1/],
  ])('cannot be %s', (_, getOptions, message) => {
    const { stack, sets } = createTwoWaves();
    sets.addStackSet({ name: 'extra', template: createTemplate(), ...getOptions(sets) });
    expect(getSynthErrors(stack)).toMatch(matchError('ValueNotYetAvailable', message));
  });

  test('used too early is reported together with the other errors', () => {
    const { stack, sets } = createTwoWaves();
    sets.addStackSet({ name: 'extra', regions: [], ...createOptionsWithValue(sets.wave(1).heldBackAccounts) });
    expect(getSynthErrors(stack)).toMatch(/\[InvalidRegion\].*\[ValueNotYetAvailable\]/s);
  });

  test('can be a parameter of a later wave, and an id that was looked up is not looked up again', async () => {
    const { stack, sets } = createTwoWaves();
    const account = sets.accountId('Account1');
    sets.addStackSet({ name: 'extra', runOrder: 2, ...createOptionsWithValue(`${sets.wave(1).heldBackAccounts}${sets.accountId(account)}`) });
    const org = createOrganization({ Prod: 1 });
    await deployAndExpectSuccess(org, stack);
    expect(org.instances().find(({ stackSet }) => stackSet === 'extra')!.parameters.Value).toBe('100000000001');
  });
});
