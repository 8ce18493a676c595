import { aws_sqs as sqs, aws_ssm as ssm, CfnParameter, CfnStackSet, RemovalPolicy, type Stack } from 'aws-cdk-lib';
import { formatPreview } from '../../cli/plan/format-preview';
import { listStackSetPreviews, mayDeleteStacks } from '../../lambda/api';
import { AccountChanges, OrderedStackSets, PermissionModel } from '../../lib';
import type { SimulatedOrganization } from '../../simulator';
import {
  createEmptyStack, createOrganization, createStack, createTemplate, deployAndExpectSuccess, getAccountId, listAttempts, type StackSetFixture,
} from '../support/fixtures';
import { describeChanges, listActions, listChanges, previewAndExpectReadOnly } from './preview';

let org: SimulatedOrganization;
beforeEach(() => { org = createOrganization({ Prod: 2, Dev: 1 }, { instanceSeconds: () => 1 }); });
afterEach(() => org.close());

const createSizeTemplate = (settings = {}, version = 1) => createTemplate({ version, parameters: { Size: settings } });
const targetAccounts = (...indexes: number[]) => ({ accounts: indexes.map(getAccountId) });

test('each change has its reason', async () => {
  const ignoreAccountChanges = { accountChanges: AccountChanges.ignore() };
  await deployAndExpectSuccess(org, createStack([
    { name: 'grows' }, { name: 'changes', targets: targetAccounts(1) }, { name: 'shrinks' }, { name: 'goes', targets: targetAccounts(3) },
    { name: 'overrides', template: createSizeTemplate({ Default: 'a' }), targets: targetAccounts(1, 2) },
  ], ignoreAccountChanges));
  org.addAccount({ id: getAccountId(4), name: 'NewAccount', organizationalUnit: 'Prod' });
  org.deleteStackInstance('grows', getAccountId(2), 'us-east-1');

  expect(describeChanges(await previewAndExpectReadOnly(org, createStack([
    { name: 'grows', targets: { organizationalUnits: ['Prod', 'Dev'] } },
    { name: 'changes', targets: targetAccounts(1), template: createTemplate({ version: 2 }), regions: ['us-east-1', 'eu-west-1'] },
    { name: 'shrinks', targets: targetAccounts(1) },
    { name: 'overrides', template: createSizeTemplate({ Default: 'a' }), targets: targetAccounts(1, 2), parameterOverrides: [{ targets: targetAccounts(2), parameters: { Size: 'b' } }] },
  ], ignoreAccountChanges)))).toEqual([
    'create changes 1: region added',
    'create grows 2: missing: held back, or deleted manually',
    'create grows 3: account newly targeted',
    'create grows 4: new account',
    'delete goes 3: stack set dropped',
    'delete shrinks 2: account no longer targeted',
    'update changes 1: template changed',
    'update overrides 2: overrides changed',
  ]);
});

describe('an update that leaves the stack unchanged is listed as a revisit', () => {
  const overrideSize = (Size: string) => ({ parameterOverrides: [{ targets: targetAccounts(2), parameters: { Size } }] });
  const setSize = (Size: string) => ({ parameters: { Size } });
  const buildStack = ({ accountChanges, ...set }: Partial<StackSetFixture> & { accountChanges?: AccountChanges }) => createStack(
    [{ name: 'a', template: createSizeTemplate({ Default: 'small' }), targets: { organizationalUnits: ['Root'] }, ...set }], { accountChanges },
  );

  test.each([
    ['a parameter that it overrides', overrideSize('own'), { ...overrideSize('own'), ...setSize('large') }, ['revisit a 2', 'update a 1', 'update a 3']],
    ['an override of the value that it has', { targets: targetAccounts(1, 2) }, { targets: targetAccounts(1, 2), ...overrideSize('small') }, ['revisit a 2']],
    ['an override that becomes the stack set value', overrideSize('large'), setSize('large'), ['revisit a 2', 'update a 1', 'update a 3']],
    ['a default that is set explicitly', {}, setSize('small'), ['revisit a 1', 'revisit a 2', 'revisit a 3']],
    ['a description', {}, { description: 'New' }, ['revisit a 1', 'revisit a 2', 'revisit a 3']],
    ['but not a tag', {}, { tags: { Team: 'New' } }, ['update a 1', 'update a 2', 'update a 3']],
  ])('%s', async (_title, before, after, expected) => {
    await deployAndExpectSuccess(org, buildStack(before));
    expect(listActions(await previewAndExpectReadOnly(org, buildStack(after)))).toEqual(expected);
    expect(listAttempts(await deployAndExpectSuccess(org, buildStack(after))).map((line) => line.toLowerCase())).toEqual(expected.filter((line) => line.startsWith('update')));
  });
});

test('an instance in a closed account is not updated, even where an operation must target it', async () => {
  const buildStack = (version: number) => createStack(
    [{ name: 'a', template: createTemplate({ version }), targets: { organizationalUnits: ['Dev'] } }], { accountChanges: AccountChanges.ignore() },
  );
  await deployAndExpectSuccess(org, buildStack(1));
  org.closeAccount(getAccountId(3));
  expect(describeChanges(await previewAndExpectReadOnly(org, buildStack(2)))).toEqual([]);
  expect(listAttempts(await deployAndExpectSuccess(org, buildStack(2)))).toEqual([]);
});

test('a change outside the construct runs no wave, so drift is not listed', async () => {
  await deployAndExpectSuccess(org, createStack([{ name: 'a' }]));
  org.deleteStackInstance('a', getAccountId(1), 'us-east-1');
  const nextStack = createStack([{ name: 'a' }]);
  new sqs.Queue(nextStack, 'Unrelated');
  expect((await previewAndExpectReadOnly(org, nextStack)).waves).toEqual([]);
  expect(listAttempts(await deployAndExpectSuccess(org, nextStack))).toEqual([]);
});

test.each([
  ['failed with rollback off', {}, { rollback: false }],
  ['held an account back', { allowedFailures: 1 }, {}],
  ['was rolled back', {}, {}],
])('after a deployment that %s, it lists what the next one does', async (_title, props, options) => {
  let isFailing = false;
  org = createOrganization({ Prod: 2 }, { instanceSeconds: () => 1, instanceFailure: ({ account }) => (isFailing && account === getAccountId(2) ? 'Broken' : undefined) });
  const buildStack = (revision: string) => createStack([{ name: 'a' }, { name: 'b', runOrder: 2 }], { ...props, revision });
  await deployAndExpectSuccess(org, createStack([{ name: 'a', targets: targetAccounts(1) }, { name: 'old', targets: targetAccounts(1) }], { accountChanges: AccountChanges.ignore() }));
  isFailing = true;
  await org.deploy(buildStack('1'), options);
  isFailing = false;

  const nextStack = buildStack('allowedFailures' in props ? '2' : '1');
  const plannedActions = listActions(await previewAndExpectReadOnly(org, nextStack));
  expect(plannedActions).toContain('create b 2');
  expect(plannedActions).toEqual(listAttempts(await deployAndExpectSuccess(org, nextStack)).map((line) => line.toLowerCase()));
});

test('a renamed construct changes no instance, and a removed one deletes every stack set, last wave first', async () => {
  const sets = [{ name: 'a', targets: targetAccounts(1) }, { name: 'b', runOrder: 2, targets: targetAccounts(1) }];
  await deployAndExpectSuccess(org, createStack(sets));
  expect(describeChanges(await previewAndExpectReadOnly(org, createStack(sets, {}, createEmptyStack(), 'Renamed')))).toEqual([]);

  const stackWithoutConstruct = createEmptyStack();
  new sqs.Queue(stackWithoutConstruct, 'Unrelated');
  const { waves } = await previewAndExpectReadOnly(org, stackWithoutConstruct);
  expect(waves.map(({ phase, stackSets: [{ name, action }] }) => `${phase} ${action} ${name}`)).toEqual(['removal delete b', 'removal delete a']);
});

test('retained stacks are not deletions', async () => {
  const retained = { removalPolicy: RemovalPolicy.RETAIN };
  await deployAndExpectSuccess(org, createStack([{ name: 'a' }, { name: 'b' }], retained));
  const plan = await previewAndExpectReadOnly(org, createStack([{ name: 'a', targets: targetAccounts(1) }], retained));
  expect(describeChanges(plan)).toEqual(['detach a 2: account no longer targeted']);
  expect(listStackSetPreviews(plan).find(({ name }) => name === 'b')!.action).toBe('retain');
  expect(listStackSetPreviews(plan).some(mayDeleteStacks)).toBe(false);
});

test('an existing set is rejected, or listed as an adoption with its instance changes', async () => {
  const nativeStack = createEmptyStack('Old');
  new CfnStackSet(nativeStack, 'Native', {
    stackSetName: 'a',
    permissionModel: 'SELF_MANAGED',
    templateBody: JSON.stringify({ Resources: { Queue: { Type: 'AWS::SQS::Queue' } } }),
    stackInstancesGroup: [{ deploymentTargets: targetAccounts(1, 3), regions: ['us-east-1'] }],
  });
  await deployAndExpectSuccess(org, nativeStack);
  const buildStack = (adopt: boolean, confirmationToken?: string) => createStack(
    [{ name: 'a', adopt }], { permissionModel: PermissionModel.selfManaged(), confirmationToken },
  );

  expect(await previewAndExpectReadOnly(org, buildStack(false)))
    .toMatchObject({ waves: [], errors: [expect.stringMatching(/a already exists.*adopt: true/)] });
  const plan = await previewAndExpectReadOnly(org, buildStack(true));
  expect(listStackSetPreviews(plan)[0].action).toBe('adopt');
  expect(listActions(plan)).toEqual(['create a 2', 'delete a 3', 'update a 1']);
  const runs = [await deployAndExpectSuccess(org, buildStack(true, plan.confirmationTokens[0])), await org.advance(900)];
  expect(runs.flatMap(listAttempts).sort()).toEqual(['CREATE a 2', 'DELETE a 3', 'UPDATE a 1']);
});

test('all errors are listed, and no changes are', async () => {
  await deployAndExpectSuccess(org, createStack([{ name: 'guarded', terminationProtection: true }]));
  expect(await previewAndExpectReadOnly(org, createStack([{ name: 'a', targets: { organizationalUnits: ['Prd'] } }]))).toMatchObject({
    waves: [],
    errors: [expect.stringMatching(/no organizational unit "Prd".*Prod/), expect.stringMatching(/guarded has termination protection/)],
  });
});

describe('deploy-time values', () => {
  function createStackWithQueue({ delay = 1, version = 1, targets = targetAccounts(1), description = 'Old' } = {}): Stack {
    const stack = createEmptyStack();
    const queue = new sqs.CfnQueue(stack, 'Queue', { delaySeconds: delay });
    return createStack([{ name: 'a', template: createSizeTemplate({}, version), parameters: { Size: queue.attrArn }, targets, description }], {}, stack);
  }

  test('a value is unknown while its source changes, and known while it does not', async () => {
    await deployAndExpectSuccess(org, createStackWithQueue());
    const plan = await previewAndExpectReadOnly(org, createStackWithQueue({ delay: 2 }));
    expect(describeChanges(plan)).toEqual(['unknown a 1: updated if this has changed: parameter Size']);
    expect(describeChanges(await previewAndExpectReadOnly(org, createStackWithQueue({ delay: 2, version: 2 })))).toEqual(['update a 1: template changed']);
    expect(describeChanges(await previewAndExpectReadOnly(org, createStackWithQueue({ targets: targetAccounts(1, 2) })))).toEqual(['create a 2: account newly targeted']);
  });

  test('an unknown value makes a revisit unknown', async () => {
    await deployAndExpectSuccess(org, createStackWithQueue());
    expect(listActions(await previewAndExpectReadOnly(org, createStackWithQueue({ description: 'New' })))).toEqual(['revisit a 1']);
    expect(listActions(await previewAndExpectReadOnly(org, createStackWithQueue({ description: 'New', delay: 2 })))).toEqual(['unknown a 1']);
  });

  test('unknown targets may delete anything', async () => {
    await deployAndExpectSuccess(org, createStack([{ name: 'a', targets: targetAccounts(1) }]));
    const stack = createEmptyStack();
    const plan = await previewAndExpectReadOnly(org, createStack([{ name: 'a', targets: { accounts: [new sqs.CfnQueue(stack, 'Queue').ref] } }], {}, stack));
    expect(listChanges(plan).map(({ action }) => action)).toEqual(['unknown']);
    expect(listStackSetPreviews(plan).some(mayDeleteStacks)).toBe(true);
  });

  test('stack parameters, SSM parameters and account names are read as CloudFormation would', async () => {
    const buildStack = () => {
      const result = createEmptyStack();
      const ouName = new CfnParameter(result, 'Unit').valueAsString;
      const sets = new OrderedStackSets(result, 'Sets', { targets: targetAccounts(1) });
      sets.addStackSet({ name: 'a', template: createSizeTemplate(), parameters: { Size: sets.accountId('Account3') }, targets: { organizationalUnits: [ouName] } });
      sets.addStackSet({ name: 'b', runOrder: 2, template: createSizeTemplate(), parameters: { Size: ssm.StringParameter.valueForStringParameter(result, '/size') } });
      return result;
    };
    expect((await previewAndExpectReadOnly(org, buildStack())).errors)
      .toEqual([expect.stringMatching(/Unit has no value/), expect.stringMatching(/\/size.* does not exist/)]);
    org.putParameter('/size', 'small');
    await deployAndExpectSuccess(org, buildStack(), { parameters: { Unit: 'Dev' } });

    expect((await previewAndExpectReadOnly(org, buildStack())).waves).toEqual([]);
    expect(describeChanges(await previewAndExpectReadOnly(org, buildStack(), { Unit: 'Prod' }))).toEqual([
      'create a 1: account newly targeted', 'create a 2: account newly targeted', 'delete a 3: account no longer targeted',
    ]);
    org.putParameter('/size', 'large');
    expect(describeChanges(await previewAndExpectReadOnly(org, buildStack()))).toEqual(['update b 1: parameters changed']);
    expect(listAttempts(await deployAndExpectSuccess(org, buildStack()))).toEqual(['UPDATE b 1']);
  });
});

test('a long list is grouped by OU, even where the targets name none', async () => {
  org = createOrganization({ 'Prod': 9, 'Prod/Inner': 2 });
  const plan = await previewAndExpectReadOnly(org, createStack([{ name: 'a', targets: { organizationalUnits: ['Root'] } }]));
  const formatLines = (isExpanded: boolean) => formatPreview(plan, isExpanded).map((line: any) => (line.text ?? line).trim());
  expect(formatLines(false)).toEqual(expect.arrayContaining([
    'Prod: 9 accounts in us-east-1 (Account1, Account2, Account3 and 6 more)', 'Prod/Inner: 2 accounts in us-east-1 (Account10, Account11)',
  ]));
  expect(formatLines(true)).toContain(`${getAccountId(9)} (Account9) in us-east-1`);
});

describe('deletions', () => {
  test('a large deletion is listed with the token that the deployment accepts', async () => {
    await deployAndExpectSuccess(org, createStack([{ name: 'a' }]));
    const result = await previewAndExpectReadOnly(org, createStack([], { maxDeletedStacks: 1 }));
    const [confirmationToken] = result.confirmationTokens;
    expect(listActions(result)).toEqual(['delete a 1', 'delete a 2']);
    expect(formatPreview(result, false).at(-1)).toMatchObject({ text: expect.stringMatching(`^REFUSED: .* confirmationToken: '${confirmationToken}'$`) });
    const confirmedStack = createStack([], { maxDeletedStacks: 1, confirmationToken });
    expect((await previewAndExpectReadOnly(org, confirmedStack)).errors).toEqual([]);
    expect(listAttempts(await deployAndExpectSuccess(org, confirmedStack))).toEqual(['DELETE a 1', 'DELETE a 2']);
  });

  test.each([1, 2])('a pending deletion is listed, and is neither deleted nor updated by template version %i', async (version) => {
    await deployAndExpectSuccess(org, createStack([{ name: 'a' }]));
    org.moveAccount(getAccountId(1), 'Dev');
    await org.advance(900);
    const result = await previewAndExpectReadOnly(org, createStack([{ name: 'a', template: createTemplate({ version }) }]));
    expect(listActions(result)).toEqual(version === 2 ? ['update a 2'] : []);
    expect(result.pendingDeletions).toMatchObject([{ stackSet: 'a', instances: [{ account: getAccountId(1) }] }]);
  });
});
