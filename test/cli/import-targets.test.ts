import * as fc from 'fast-check';
import { groupOverrides, inferPlacement } from '../../cli/import/placement';
import { TargetInference } from '../../cli/import/target-inference';
import { formatString, formatValue } from '../../cli/import/typescript';
import { expandMatrix } from '../../lambda/model/instance-key';
import { type Organization, OrganizationIndex } from '../../lambda/model/organization';
import { getTargetedInstanceKeys, resolveOverrides } from '../../lambda/planner/desired-state';
import { resolveSelectors } from '../../lambda/planner/selector-resolution';
import { getAccountId } from '../support/fixtures';

const SEED = 1;
const REGIONS = ['eu-west-1', 'us-east-1', 'us-west-2'];

/** Each OU is `[name, index of its parent OU or undefined for the root, number of accounts]`. Accounts are numbered from 1, in that order. */
function buildOrganization(ous: [string, number | undefined, number][]): Organization {
  const getOuId = (index?: number) => (index === undefined ? 'r-root' : `ou-root-0000000${index}`);
  const getPath = (index: number): string => (ous[index][1] === undefined ? '' : `${getPath(ous[index][1])}/`) + ous[index][0];
  const parentIds = [getOuId(), ...ous.flatMap(([, , count], index) => Array(count).fill(getOuId(index)))];
  return {
    rootId: getOuId(),
    managementAccountId: getAccountId(0),
    accounts: parentIds.map((parentId, index) => ({ id: getAccountId(index), name: '', state: 'ACTIVE', parentId })),
    organizationalUnits: ous.map(([, parentIndex], index) => ({ id: getOuId(index), path: getPath(index), parentId: getOuId(parentIndex) })),
  };
}

function listAccountIds(first: number, last = first): string[] {
  return Array.from({ length: last - first + 1 }, (_, offset) => getAccountId(first + offset));
}

describe('targets', () => {
  const organization = buildOrganization([
    ['Work', undefined, 0], ['Prod', 0, 10], ['Dev', 0, 2], ['Network', undefined, 1], ['Empty', undefined, 0],
  ]);
  const inferTargets = (accountIds: string[], knownOuIds: string[]) => new TargetInference(organization).inferTargets({
    includedIds: new Set(accountIds), excludedIds: new Set(listAccountIds(1, 13)).difference(new Set(accountIds)), knownOuIds: new Set(knownOuIds),
  });

  test.each([
    ['all accounts become Root', listAccountIds(1, 13), [], { organizationalUnits: ['Root'] }],
    ['complete OUs become their parent', listAccountIds(1, 12), [], { organizationalUnits: ['Work'] }],
    ['a complete OU does not become its parent with an exclusion', listAccountIds(1, 10), [], { organizationalUnits: ['Work/Prod'] }],
    ['a nearly complete OU has an exclusion', listAccountIds(2, 10), [], { organizationalUnits: ['Work/Prod'], excludedAccounts: listAccountIds(1) }],
    ['half of an OU is listed by account', listAccountIds(1, 5), [], { accounts: listAccountIds(1, 5) }],
    ['the only account of an OU is listed by account', listAccountIds(13), [], { accounts: listAccountIds(13) }],
    [
      'an auto-deployment target is kept, even if empty', listAccountIds(13), ['ou-root-00000003', 'ou-root-00000004'],
      { organizationalUnits: ['Empty', 'Network'] },
    ],
    [
      'an auto-deployment target is kept with exclusions', listAccountIds(1, 10), ['ou-root-00000000'],
      { organizationalUnits: ['Work'], excludedOrganizationalUnits: ['Work/Dev'] },
    ],
  ])('%s', (_title, accountIds, knownOuIds, expected) => {
    expect(inferTargets(accountIds, knownOuIds)).toEqual(expected);
  });
});

const ouNameArbitrary = fc.constantFrom('A', 'B', 'A/B', 'Root', ' A', 'A/', 'r-root', 'ou-root-99999999', '{{resolve:ssm:a}}');
const organizationArbitrary = fc.array(fc.tuple(ouNameArbitrary, fc.nat(), fc.nat(6)), { maxLength: 6 }).map((ous) => (
  buildOrganization(ous.map(([name, parent, count], index) => [name, parent % (index + 1) === index ? undefined : parent % (index + 1), count]))
));
const valuesArbitrary = fc.record({ Size: fc.constantFrom('a', 'b'), Days: fc.constant('1') }, { requiredKeys: [], noNullPrototype: true });

/** Instances and overrides are constant within an OU and region, except in `exceptions`, so that every form of targets occurs. */
const scenarioArbitrary = fc.record({
  organization: organizationArbitrary,
  permissionModel: fc.constantFrom('SERVICE_MANAGED', 'SELF_MANAGED'),
  valuesByOuAndRegion: fc.array(fc.option(valuesArbitrary, { freq: 3 }), { minLength: 1, maxLength: 21 }),
  exceptions: fc.array(fc.tuple(fc.nat(), fc.option(valuesArbitrary, { freq: 2 })), { maxLength: 4 }),
  knownOus: fc.array(fc.tuple(fc.nat(), fc.subarray(REGIONS)), { maxLength: 2 }),
});

test('the provider resolves the inferred targets, restrictions and overrides to exactly the existing instances and values', async () => {
  await fc.assert(fc.property(scenarioArbitrary, ({ organization, permissionModel, valuesByOuAndRegion, exceptions, knownOus }) => {
    const ouIds = [organization.rootId!, ...organization.organizationalUnits.map(({ id }) => id)];
    const entries = organization.accounts.slice(permissionModel === 'SERVICE_MANAGED' ? 1 : 0).flatMap(({ id, parentId }) => (
      expandMatrix({ accountIds: [id], regions: REGIONS })
        .map((key, index) => ({ key, values: valuesByOuAndRegion[(index * 7 + ouIds.indexOf(parentId!)) % valuesByOuAndRegion.length] }))
    ));
    if (entries.length > 0) for (const [index, values] of exceptions) entries[index % entries.length].values = values;
    const overridesByKey = new Map(entries.flatMap(({ key, values }) => (values ? [[key, values as Record<string, string>] as const] : [])));
    const autoDeploymentTargets = knownOus.map(([index, regions]) => ({ ouId: ouIds[index % ouIds.length], regions }));

    const inference = new TargetInference(organization);
    const placement = inferPlacement({ live: { permissionModel }, overridesByKey, autoDeploymentTargets } as any, organization, inference);
    const overrides = groupOverrides(overridesByKey, inference);

    const secondarySelectors = [...placement.restrictions, ...overrides].flatMap(({ targets }) => targets ?? []);
    const spec: any = { name: 'a', permissionModel, preferences: {}, ...placement, secondarySelectors };
    const { resolvedSelectors, errors } = resolveSelectors({ stackSets: [spec], accountLookups: {} }, organization, []);
    expect(errors).toEqual([]);
    expect(JSON.stringify(spec)).not.toContain('{{resolve');
    const index = new OrganizationIndex(organization, resolvedSelectors);
    const { overridesIdByKey, valuesByOverridesId } = resolveOverrides(getTargetedInstanceKeys(spec, index), overrides, index);
    expect(new Map(Array.from(overridesIdByKey, ([key, id]) => [key, valuesByOverridesId[id]]))).toEqual(overridesByKey);
  }), { seed: SEED, numRuns: 500 });
});

test('any text is printed as a literal of one line that evaluates to that text', async () => {
  const textArbitrary = fc.string({
    unit: fc.oneof(fc.constantFrom(...'\'"\\`${}\n\r\u2028\u202e\x1b\ud800'), fc.string({ unit: 'binary', maxLength: 1 })),
  });
  await fc.assert(fc.property(textArbitrary, fc.oneof(textArbitrary, fc.constant('__proto__')), (value, key) => {
    expect(formatString(value)).not.toMatch(/[\p{Cc}\p{Cs}\u2028\u202e]/u);
    expect(Object.entries(new Function(`return ${formatValue({ [key]: [value] }, 0)};`)())).toEqual([[key, [value]]]);
  }), { seed: SEED, numRuns: 300 });
});
