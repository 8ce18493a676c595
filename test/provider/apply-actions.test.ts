import { expandMatrix } from '../../lambda/model/instance-key';
import type { Instance } from '../../lambda/model/inventory';
import type { Action } from '../../lambda/model/operation';
import { planActions, type PlannerInput } from '../../lambda/planner/apply-actions';
import { selectCanaryKeys } from '../../lambda/planner/canary';
import { groupIntoTargets } from '../../lambda/planner/operation-targets';
import { createInventory, EAST, getAccountId, parseKeys, WEST } from './fixtures';

type Instances = Record<string, Partial<Instance>>;

const OVERRIDE = 'Size#1';
const OUTDATED = { state: 'outdated' } as const;
const WITHOUT_STACK = { state: 'failed', hasStack: false } as const;

/** Returns `<kind> <instances, or "all">`, followed by the overrides id or "retain" if the action has one. */
function formatAction(action: Action): string {
  const keys = action.targets && expandMatrix(action.targets).map((key) => `${Number(key.slice(1, 12))}${key.endsWith(EAST) ? 'e' : 'w'}`);
  const suffix = action.kind === 'delete' ? action.retainStacks && 'retain' : 'overridesId' in action && action.overridesId;
  return [action.kind, ...keys ?? ['all'], suffix].filter(Boolean).join(' ');
}

describe('planActions', () => {
  const definitionChanged = true;
  const excludeSecondAccount = (key: string) => key.startsWith(getAccountId(2));

  // Columns: title, overrides id by desired instances, inventory, other inputs, expected actions.
  test.each<[string, Record<string, string>, Instances, Partial<PlannerInput>, string[]]>([
    ['plans nothing for current instances', { '1e 2e': '' }, { '1e 2e': {} }, {}, []],
    ['never deletes an instance that is not desired', { '1e': '' }, { '1e 2e': {} }, {}, []],
    ['creates missing instances in one operation', { '1e 1w 2e 2w': '' }, {}, {}, ['create 1e 1w 2e 2w']],
    ['creates each group of overrides separately', { '1e': '', '2e': OVERRIDE }, {}, {}, ['create 1e', `create 2e ${OVERRIDE}`]],
    ['repeats a failed create', { '1e': '' }, { '1e': WITHOUT_STACK }, {}, ['create 1e']],
    ['first detaches an instance without a stack that has other overrides', { '1e 2e': OVERRIDE }, { '1e': WITHOUT_STACK }, {}, ['delete 1e retain']],
    ['first detaches an instance whose stack was deleted', { '1e': '' }, { '1e': { state: 'failed', failureCause: 'stackNotFound' } }, {}, ['delete 1e retain']],
    ['repeats a failed update', { '1e 2e': '' }, { '1e': {}, '2e': { state: 'failed' } }, {}, ['updateInstances 2e']],
    ['sends changed overrides', { '1e': OVERRIDE }, { '1e': {} }, {}, [`updateInstances 1e ${OVERRIDE}`]],
    ['retries a failed instance with its new overrides', { '1e': OVERRIDE }, { '1e': { state: 'failed' } }, {}, [`updateInstances 1e ${OVERRIDE}`]],
    [
      'retries a transient failure before it overrides another parameter',
      { '1e': OVERRIDE }, { '1e': { state: 'failed', failureCause: 'transient' } }, {}, ['updateInstances 1e'],
    ],
    ['updates a cancelled instance before it changes its overrides', { '1e': OVERRIDE }, { '1e': { state: 'cancelled' } }, {}, ['updateInstances 1e']],
    ['sends a new definition before it creates instances', { '1e 2e': '' }, { '1e': {} }, { definitionChanged }, ['updateStackSet all']],
    ['sends a new definition only to desired instances', { '1e': '' }, { '1e 2e': {} }, { definitionChanged }, ['updateStackSet 1e']],
    [
      'sends a new definition in one operation, even if the instances need several',
      { '1e 1w 2e': '' }, { '1e 1w 2e 3e': {} }, { definitionChanged }, ['updateStackSet 1e 1w'],
    ],
    [
      'sends a new definition to an undesired instance with a stack if no desired instance exists',
      { '1e': '' }, { '2e': WITHOUT_STACK, '3e': { state: 'inoperable' }, '4e': {} }, { definitionChanged }, ['updateStackSet 4e'],
    ],
    ['detaches an undesired instance without a stack before a new definition', { '1e': '' }, { '2e': WITHOUT_STACK }, { definitionChanged }, ['delete 2e retain']],
    ['never sends a new definition to an excluded instance', { '1e': '' }, { '2e': {} }, { definitionChanged, isExcluded: excludeSecondAccount }, []],
    [
      'overrides a parameter before its new value reaches the instance',
      { '1e': OVERRIDE }, { '1e': {} }, { definitionChanged, isChangedByParameter: new Map([['Size', true]]) }, [`updateInstances 1e ${OVERRIDE}`],
    ],
    ['adds a parameter before it overrides it', { '1e': OVERRIDE }, { '1e': {} }, { definitionChanged }, ['updateStackSet all']],
    ['updates outdated instances with UpdateStackSet if one operation suffices', { '1e 2e': '' }, { '1e': {}, '2e': OUTDATED }, {}, ['updateStackSet all']],
    ['otherwise updates only the outdated instances', { '1e 1w 2e': '' }, { '1e 1w 3e': {}, '2e': OUTDATED }, {}, ['updateInstances 2e']],
    ['plans one operation for sequential regions if it suffices', { '1e 1w': '' }, {}, { regionOrder: [WEST, EAST] }, ['create 1e 1w']],
    ['otherwise plans only the first of the sequential regions', { '1e 1w 2e': '' }, {}, { regionOrder: [WEST, EAST] }, ['create 1w']],
  ])('%s', (_title, desired, instances, input, expected) => {
    const actions = planActions({
      desired: new Map(Object.entries(desired).flatMap(([keys, overridesId]) => parseKeys(keys).map((key) => [key, overridesId] as const))),
      inventory: createInventory(instances),
      isExcluded: () => false,
      isPendingDeletion: () => false,
      retainedStackIds: new Map(),
      definitionChanged: false,
      isChangedByParameter: new Map(),
      ...input,
    } as PlannerInput);
    expect(actions.map(formatAction)).toEqual(expected);
  });
});

describe('selectCanaryKeys', () => {
  test.each<[string, Instances, number[] | undefined, string]>([
    ['the first instance of a new stack set', {}, undefined, '1e'],
    ['every region of the canary accounts', {}, [2], '2e 2w'],
    ['the first instance if no canary account is desired', {}, [9], '1e'],
    ['an existing instance in the first region', { '1w 2e': {} }, undefined, '2e'],
    ['an existing instance in another region if the first has none', { '2w': {} }, undefined, '2w'],
    ['only the canary accounts if one has a stack', { '1e 2w': {} }, [2], '2e 2w'],
    ['an existing instance too if no canary account has a stack', { '1e': {} }, [2], '1e 2e 2w'],
    ['an instance with a stack before one without', { '1e': WITHOUT_STACK, '2e': {} }, undefined, '2e'],
    ['the instance of a failed create if no instance has a stack', { '2e': WITHOUT_STACK }, undefined, '2e'],
  ])('selects %s', (_title, instances, accountIndexes, expected) => {
    const accountIds = accountIndexes && new Set(accountIndexes.map(getAccountId));
    expect(selectCanaryKeys(parseKeys('1e 1w 2e 2w'), createInventory(instances), accountIds)).toEqual(parseKeys(expected));
  });
});

describe('groupIntoTargets', () => {
  const inventory = createInventory({ '1e': { ouId: 'ou-prod' } });

  test.each([
    ['no OU for a self-managed stack set', {}, [[undefined, '1e 2e']]],
    ['the recorded OU of an instance, and otherwise the root', { rootId: 'r-1' }, [['ou-prod', '1e'], ['r-1', '2e']]],
    ['only the root if targetRootOu is set', { rootId: 'r-1', targetRootOu: true }, [['r-1', '1e 2e']]],
  ])('names %s', (_title, context, expected) => {
    const groups = groupIntoTargets(parseKeys('1e 2e'), { inventory, ...context });
    expect(groups.map((targets) => [targets.ouId, expandMatrix(targets)])).toEqual(expected.map(([ouId, keys]) => [ouId, parseKeys(keys!)]));
  });

  test('targets exactly the given instances, largest group first', () => {
    expect(groupIntoTargets(parseKeys('3w 1e 1w 2e 2w'), { inventory }).map(expandMatrix)).toEqual([parseKeys('1e 1w 2e 2w'), parseKeys('3w')]);
  });

  test('names at most 1,000 accounts in an operation', () => {
    const keys = Array.from({ length: 2001 }, (_, index) => `${getAccountId(index)}/${EAST}`);
    const groups = groupIntoTargets(keys, { inventory });
    expect(groups.map(({ accountIds }) => accountIds.length)).toEqual([1000, 1000, 1]);
    expect(groups.flatMap(expandMatrix)).toEqual(keys);
  });
});
