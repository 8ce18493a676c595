import { OrganizationIndex } from '../../lambda/model/organization';
import { listChangedKeys, listUnreachedKeys, recordInstanceDefinitions } from '../../lambda/planner/instance-changes';
import { buildDeploymentGraph, buildRolloutGraph } from '../../lambda/planner/rollout-graph';
import { createStageResolver, listEmptyStageWarnings, listNewAccounts } from '../../lambda/planner/stages';
import { createInventory, createPlanSpec, EAST, getAccountId, ORGANIZATION, parseKeys, WEST } from './fixtures';

const SELECTORS = { ouIds: { Prod: 'ou-prod', Inner: 'ou-inner' }, accountIds: {} };
const organization = new OrganizationIndex(ORGANIZATION, SELECTORS);

// No stage has `alarmArns`, because CloudFormation may omit an empty list.
const STAGES = [
  { name: 'inner', targets: { organizationalUnits: ['Inner'] }, bakeSeconds: '0' },
  { name: 'west', regions: [WEST], bakeSeconds: '60' },
  { name: 'remaining', bakeSeconds: '0' },
];
const spec = createPlanSpec([{ regions: [EAST] }], { stages: STAGES });

describe('the rollout graph', () => {
  const listDependencies = (steps) => Object.fromEntries(steps.map(({ id, dependsOn }) => [id, dependsOn]));

  test('orders the gates, the waves and the dependencies within a wave', () => {
    const waves = [
      { stackSets: [{ name: 'network', dependsOn: [] }] },
      { stackSets: [{ name: 'alarms', dependsOn: ['dns', 'network'] }, { name: 'dns', dependsOn: [] }] },
    ];
    expect(listDependencies(buildRolloutGraph(waves))).toEqual({
      '0/entry': [],
      '0/0/network': ['0/entry'],
      '0/0': ['0/entry', '0/0/network'],
      '0/1/alarms': ['0/0', '0/1/dns'],
      '0/1/dns': ['0/0'],
      '0/1': ['0/0', '0/1/alarms', '0/1/dns'],
      '0/bake': ['0/1'],
    });
  });

  test('starts a stage after the bake gate of the previous one, also without waves', () => {
    expect(listDependencies(buildRolloutGraph([], 2))).toEqual({ '0/entry': [], '0/bake': ['0/entry'], '1/entry': ['0/bake'], '1/bake': ['1/entry'] });
  });

  test('drops the dependency that closes a cycle', () => {
    const steps = buildRolloutGraph([{ stackSets: [{ name: 'a', dependsOn: ['b'] }, { name: 'b', dependsOn: ['a'] }] }]);
    expect(listDependencies(steps)).toMatchObject({ '0/0/a': ['0/entry', '0/0/b'], '0/0/b': ['0/entry'] });
  });

  test('runs the waves of a plan in numeric order in each stage', () => {
    const steps = buildDeploymentGraph(createPlanSpec([{ name: 'a', runOrder: '10' }, { name: 'b', runOrder: '9' }], { stages: STAGES }));
    expect(steps.flatMap((step) => (step.kind === 'stackSet' ? `${step.stageIndex}${step.stackSet.name}` : [])))
      .toEqual(['0b', '0a', '1b', '1a', '2b', '2a']);
  });
});

describe('stages', () => {
  const keys = parseKeys('2e 2w 1w 1e');

  test.each([[false, [0, 0, 1, 2]], [true, [0, 0, 0, 0]]])('with barrier: %s, the instances are in the stages %j', (barrier, expected) => {
    expect(keys.map((key) => createStageResolver(spec, organization)({ barrier }, key))).toEqual(expected);
  });

  test('an instance can be delayed to a later stage, but not moved to an earlier one', () => {
    const getStageIndex = createStageResolver(spec, organization, new Map(keys.map((key) => [key, 1])));
    expect(keys.map((key) => getStageIndex({}, key))).toEqual([1, 1, 1, 2]);
  });

  test('a stage with a gate and no instance has a warning', () => {
    expect(listEmptyStageWarnings(spec, organization)).toEqual([expect.stringContaining('Stage west matches no instance')]);
  });

  test('accounts that joined, moved or were reactivated are new', () => {
    const [management, unchanged, moved, suspended] = ORGANIZATION.accounts;
    const accounts = [
      management, unchanged, { ...moved, parentId: 'ou-prod' }, { ...suspended, state: 'ACTIVE' as const }, { ...unchanged, id: getAccountId(9) },
    ];
    expect(listNewAccounts(organization, new OrganizationIndex({ ...ORGANIZATION, accounts }, SELECTORS))).toEqual([2, 3, 9].map(getAccountId));
  });
});

describe('instance changes', () => {
  const [desiredDefinition, otherDefinition] = ['desired', 'other'].map((name): any => ({ hashes: { name }, parameterNames: [] }));
  const createComparison = (definitionChanged, undoLog?): any => ({
    record: {
      undoLog,
      inventory: createInventory({
        '1e': {},
        '2e': { overridesId: 'other' },
        '3e': { state: 'outdated', definition: desiredDefinition },
        '4e': { state: 'outdated', definition: desiredDefinition, overridesId: 'other' },
        '5e': { state: 'outdated', definition: otherDefinition },
        '6e': { state: 'failed' },
      }),
    },
    desired: new Map(parseKeys('1e 2e 3e 4e 5e 6e 7e 8e').map((key) => [key, ''])),
    definitionChanged,
    isDesiredDefinition: (hashes) => hashes === desiredDefinition.hashes,
  });

  test('an outdated instance is unreached only if it runs the desired definition and overrides', () => {
    expect([...listUnreachedKeys(createComparison(false))]).toEqual(parseKeys('3e'));
  });

  test.each([
    ['is unchanged', false, undefined, '2e 4e 7e'],
    ['changes', true, undefined, '1e 2e 4e 5e 6e 7e 8e'],
    ['was changed in an earlier stage', false, { hasUpdates: true }, '2e 4e 5e 6e 7e 8e'],
  ])('lists the changed instances if the definition %s', (_, definitionChanged, undoLog, expected) => {
    expect([...listChangedKeys(createComparison(definitionChanged, undoLog), new Set([getAccountId(8)]))]).toEqual(parseKeys(expected));
  });

  test('an UpdateStackSet records the definition of the current instances that it does not target', () => {
    const inventory = createInventory({ '1e 2e': {}, '3e': { state: 'outdated', definition: otherDefinition } });
    recordInstanceDefinitions(inventory, [{ kind: 'updateStackSet', targets: { accountIds: [getAccountId(1)], regions: [EAST] } } as any], desiredDefinition);
    expect([...inventory.values()].map(({ definition }) => definition)).toEqual([undefined, desiredDefinition, otherDefinition]);
  });
});
