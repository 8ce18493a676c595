import { createDeterministicOrganization, getAccountIds } from '../support/deployments';
import { createStack, deployAndExpectSuccess, destroyAndExpectSuccess, getAccountId, listAttempts, listInstanceAccounts } from '../support/fixtures';

describe('two constructs in one stack', () => {
  const createTwoConstructStack = (first, second) => createStack(
    second.map((name) => ({ name })), {}, createStack(first.map((name) => ({ name }))), 'Other',
  );

  test('they share the provider and never remove each other\'s sets', async () => {
    const org = createDeterministicOrganization({ Prod: 1 });
    const { events } = await deployAndExpectSuccess(org, createTwoConstructStack(['a', 'b'], ['c']));
    expect(events.filter(({ resourceType, status }) => resourceType === 'AWS::Lambda::Function' && status === 'CREATE_COMPLETE')).toHaveLength(1);
    expect(listAttempts(await deployAndExpectSuccess(org, createTwoConstructStack(['a'], ['c'])))).toEqual(['DELETE b 1']);
    expect(listAttempts(await deployAndExpectSuccess(org, createStack([{ name: 'a' }])))).toEqual(['DELETE c 1']);
    await destroyAndExpectSuccess(org);
  });

  test('a set that moves from one to the other keeps its stacks', async () => {
    const org = createDeterministicOrganization({ Prod: 1 });
    await deployAndExpectSuccess(org, createTwoConstructStack(['a', 'b'], ['c']));
    expect(listAttempts(await deployAndExpectSuccess(org, createTwoConstructStack(['a'], ['b', 'c'])))).toEqual([]);
    await destroyAndExpectSuccess(org);
  });

  test('a shared name fails at synth', async () => {
    await expect(createDeterministicOrganization().deploy(createTwoConstructStack(['a'], ['a'])))
      .rejects.toThrow('"a" is also used by another OrderedStackSets');
  });
});

test('an account that fails in one construct gets nothing from the one that depends on it', async () => {
  const org = createDeterministicOrganization();
  const stack = createStack([{ name: 'alarms' }], {}, createStack([{ name: 'roles' }]), 'Later');
  stack.node.findChild('Later').node.addDependency(stack.node.findChild('Sets'));
  await deployAndExpectSuccess(org, stack);
  org.failing = { stackSet: 'roles' };
  org.moveAccount(getAccountId(3), 'Prod');
  await org.advance(900);
  expect(listInstanceAccounts(org, 'alarms')).toEqual(getAccountIds(1, 2));
});

test('an account whose stack cannot be deleted in one construct keeps those of the construct that it depends on', async () => {
  const org = createDeterministicOrganization();
  const stack = createStack([{ name: 'alarms' }], {}, createStack([{ name: 'roles' }]), 'Later');
  stack.node.findChild('Later').node.addDependency(stack.node.findChild('Sets'));
  await deployAndExpectSuccess(org, stack);
  org.failing = { stackSet: 'alarms', account: getAccountId(1) };
  getAccountIds(1, 2).forEach((account) => org.moveAccount(account, 'Dev'));
  await org.advance(900);
  await org.approve('Baseline', { deletions: true });
  await org.advance(900);
  expect(listInstanceAccounts(org, 'roles')).toEqual(getAccountIds(1));
});
