import { OrganizationIndex, type ResolvedSelectors } from '../../lambda/model/organization';
import { getDesiredInstanceKeys, getTargetedInstanceKeys, resolveOverrides } from '../../lambda/planner/desired-state';
import { resolveSelectors, type SelectorResolution } from '../../lambda/planner/selector-resolution';
import type { Override, Targets } from '../../lib/contract/resource-properties';
import { createPlanSpec, EAST, getAccountId, ORGANIZATION, parseKeys, WEST } from './fixtures';

function resolveTargets(targets: Targets, previousResolutions: ResolvedSelectors[] = []): SelectorResolution {
  return resolveSelectors(createPlanSpec([{ targets }]), ORGANIZATION, previousResolutions);
}

describe('resolveSelectors', () => {
  test.each([
    ['Root', 'r-1'], ['r-1', 'r-1'], ['ou-inner', 'ou-inner'], ['Prod/Inner', 'ou-inner'], ['Root/Prod', 'ou-prod'], [' /Prod/ ', 'ou-prod'],
    ['Root/Root', 'ou-named-root'],
  ])('resolves the OU "%s" to %s', (selector, expected) => {
    expect(resolveTargets({ organizationalUnits: [selector] })).toMatchObject({ resolvedSelectors: { ouIds: { [selector]: expected } }, errors: [] });
  });

  test.each([
    ['an id', getAccountId(4), 4], ['an email address in any case', 'app@EXAMPLE.com', 1], ['a name that a closed account also has', 'App', 1],
  ])('resolves %s', (_title, selector, expectedIndex) => {
    expect(resolveTargets({ accounts: [selector] }).resolvedSelectors.accountIds).toEqual({ [selector]: getAccountId(expectedIndex) });
  });

  test.each<[Targets, RegExp]>([
    [{ organizationalUnits: ['/'] }, /^\[SelectorNotFound\]/],
    [{ organizationalUnits: ['Root/'] }, /^\[SelectorNotFound\]/],
    [{ organizationalUnits: ['Inner'] }, /^\[SelectorNotFound\]/],
    [{ excludedOrganizationalUnits: ['Prd'] }, /^\[SelectorNotFound\] In stack set a.*"Prd".*Prod/],
    [{ accounts: ['Shared'] }, /^\[SelectorAmbiguous\].*100000000002, 100000000003/],
  ])('rejects %j', (targets, expected) => {
    expect(resolveTargets(targets)).toEqual({
      resolvedSelectors: { ouIds: {}, accountIds: {} }, errors: [expect.stringMatching(expected)], warnings: [],
    });
  });

  test.each([
    ['keeps the previous id of a name that no longer exists', 'Renamed', 2, 1],
    ['keeps the previous id of a name that became ambiguous', 'Shared', 2, 1],
    ['takes the new id of a name that now belongs to another account', 'App', 1, 0],
  ])('%s', (_title, selector, expectedIndex, warningCount) => {
    const previous = { ouIds: {}, accountIds: { [selector]: getAccountId(2) } };
    const { resolvedSelectors, errors, warnings } = resolveTargets({ accounts: [selector] }, [previous]);
    expect([resolvedSelectors.accountIds[selector], errors, warnings.length]).toEqual([getAccountId(expectedIndex), [], warningCount]);
  });
});

const organization = new OrganizationIndex(ORGANIZATION, {
  ouIds: { Root: 'r-1', Prod: 'ou-prod', Inner: 'ou-inner' },
  accountIds: { App: getAccountId(1) },
});

// Account 3 is suspended and account 4 is closed, so their instances are targeted but not deployed.
test.each([
  ['an OU and its descendants', {}, '1e 2e', '1e 2e 3e 4e'],
  ['an OU without its descendants', { targets: { organizationalUnits: ['Prod'], includeNested: 'false' } }, '1e', '1e 3e 4e'],
  ['an exclusion', { targets: { organizationalUnits: ['Prod'], excludedOrganizationalUnits: ['Inner'], excludedAccounts: ['App'] } }, '', '3e 4e'],
  ['a service-managed root', { targets: { organizationalUnits: ['Root'] } }, '1e 2e', '1e 2e 3e 4e'],
  ['a self-managed root', { targets: { organizationalUnits: ['Root'] }, permissionModel: 'SELF_MANAGED' }, '0e 1e 2e', '0e 1e 2e 3e 4e'],
  ['a restricted region', { regions: [EAST, WEST], restrictions: [{ targets: { accounts: ['App'] }, regions: [WEST] }] }, '1e 1w 2e', '1e 1w 2e 3e 4e'],
  ['a region order', { targets: { accounts: ['App'] }, regions: [EAST, WEST], preferences: { regionOrder: [WEST] } }, '1w 1e', '1w 1e'],
])('the desired and the targeted instances of %s', (_title, properties, expectedDesired, expectedTargeted) => {
  const [stackSet] = createPlanSpec([properties]).stackSets;
  expect(getDesiredInstanceKeys(stackSet, organization)).toEqual(parseKeys(expectedDesired));
  expect(getTargetedInstanceKeys(stackSet, organization)).toEqual(parseKeys(expectedTargeted));
});

describe('resolveOverrides', () => {
  const targets = { accounts: ['App'] };

  // The expected values are those of the instances 1e, 1w and 2e.
  test.each<[string, Override[], object[]]>([
    ['no override', [], [{}, {}, {}]],
    ['an override of accounts', [{ targets, parameters: { A: '1' } }], [{ A: '1' }, { A: '1' }, {}]],
    ['an override of regions', [{ regions: [EAST], parameters: { A: '1' } }], [{ A: '1' }, {}, { A: '1' }]],
    ['an override of accounts in regions', [{ targets, regions: [EAST], parameters: { A: '1' } }], [{ A: '1' }, {}, {}]],
    [
      'later overrides over earlier ones, by parameter',
      [{ parameters: { A: '1', B: '1' } }, { regions: [WEST], parameters: { B: '2' } }],
      [{ A: '1', B: '1' }, { A: '1', B: '2' }, { A: '1', B: '1' }],
    ],
  ])('applies %s', (_title, overrides, expected) => {
    const { overridesIdByKey, valuesByOverridesId } = resolveOverrides(parseKeys('1e 1w 2e'), overrides, organization);
    expect(Array.from(overridesIdByKey.values(), (overridesId) => valuesByOverridesId[overridesId])).toEqual(expected);
  });

  test('gives equal values one id, whatever their order and source', () => {
    const overrides = [{ regions: [EAST], parameters: { A: '1', B: '2' } }, { regions: [WEST], parameters: { B: '2', A: '1' } }];
    expect(new Set(resolveOverrides(parseKeys('1e 1w'), overrides, organization).overridesIdByKey.values()).size).toBe(1);
  });
});
