import { RemovalPolicy, type Stack } from 'aws-cdk-lib';
import * as fc from 'fast-check';
import { listStackSets } from '../../cli/plan/changes/compare-stack-sets';
import { AccountChanges, Canary, PermissionModel } from '../../lib';
import type { SimulatedOrganization } from '../../simulator';
import { getAccountId, createOrganization, createStack, createTemplate } from '../support/fixtures';
import { listChanges, previewAndExpectReadOnly } from './preview';

const RUN_COUNT = Number(process.env.PLAN_RUNS ?? 10);
const OU_PATHS = ['Prod', 'Prod/Inner', 'Dev'];

const accountIdArbitrary = fc.integer({ min: 1, max: 4 }).map(getAccountId);
const createRareOption = <T>(arbitrary: fc.Arbitrary<T>) => fc.oneof({ weight: 3, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary });

const settings = {
  runOrder: fc.integer({ min: 1, max: 2 }),
  version: fc.integer({ min: 1, max: 2 }),
  size: fc.constantFrom('small', 'large'),
  description: fc.constantFrom('one', 'two'),
  tag: fc.constantFrom('one', 'two'),
  regions: fc.subarray(['us-east-1', 'eu-west-1'], { minLength: 1 }),
  targets: fc.oneof(
    fc.constant({ organizationalUnits: ['Root'] as string[] }),
    fc.record({
      organizationalUnits: fc.subarray(OU_PATHS, { minLength: 1 }),
      excludedAccounts: createRareOption(accountIdArbitrary.map((accountId) => [accountId])),
    }),
  ),
  overridden: createRareOption(fc.constantFrom(...OU_PATHS)),
  override: fc.constantFrom('small', 'own'),
  retained: fc.constantFrom(false, false, false, true),
  dropped: fc.constantFrom(false, false, false, true),
};

const externalEvent = fc.record({
  kind: fc.constantFrom('add', 'move', 'close', 'deleteInstance', 'deleteSet'),
  account: accountIdArbitrary,
  ouPath: fc.constantFrom(...OU_PATHS),
});

/** A step applies an optional external event, then edits up to two settings of each stack set. */
const step = fc.record({
  edits: fc.tuple(...[0, 1].map(() => fc.subarray(Object.keys(settings) as (keyof typeof settings)[], { maxLength: 2 })
    .chain((keys) => fc.record(Object.fromEntries(keys.map((key) => [key, settings[key]])))))),
  event: fc.option(externalEvent, { freq: 3 }),
});

const scenarioArbitrary = fc.record({
  selfManaged: fc.boolean(),
  follow: fc.boolean(),
  canary: fc.boolean(),
  recordsRevisits: fc.boolean(),
  sets: fc.tuple(fc.record(settings), fc.record(settings)),
  steps: fc.array(step, { minLength: 2, maxLength: 3 }),
});

type Scenario = typeof scenarioArbitrary extends fc.Arbitrary<infer Value> ? Value : never;
type ExternalEvent = NonNullable<Scenario['steps'][number]['event']>;

interface InstanceLocation {
  readonly stackSet: string;
  readonly account?: string;
  readonly region?: string;
}

function buildStack({ selfManaged, follow, canary }: Scenario, sets: Scenario['sets']): Stack {
  return createStack(sets.flatMap((set, index) => (set.dropped ? [] : [{
    name: `set${index}`,
    runOrder: set.runOrder,
    template: createTemplate({ version: set.version, parameters: { Size: {} } }),
    parameters: { Size: set.size },
    parameterOverrides: set.overridden ? [{ targets: { organizationalUnits: [set.overridden] }, parameters: { Size: set.override } }] : undefined,
    description: set.description,
    tags: { Team: set.tag },
    regions: set.regions,
    targets: set.targets,
    removalPolicy: set.retained ? RemovalPolicy.RETAIN : RemovalPolicy.DESTROY,
  }])), {
    permissionModel: selfManaged ? PermissionModel.selfManaged() : PermissionModel.serviceManaged(),
    accountChanges: follow ? AccountChanges.follow() : AccountChanges.ignore(),
    canary: canary ? Canary.oneInstance() : Canary.none(),
  });
}

function applyExternalEvent(org: SimulatedOrganization, event: ExternalEvent, index: number): void {
  const instance = org.instances().find((candidate) => candidate.account === event.account);
  if (event.kind === 'add') org.addAccount({ id: getAccountId(10 + index), name: `New${index}`, organizationalUnit: event.ouPath });
  if (event.kind === 'move') org.moveAccount(event.account, event.ouPath);
  if (event.kind === 'close') org.closeAccount(event.account);
  if (event.kind === 'deleteInstance' && instance) org.deleteStackInstance(instance.stackSet, instance.account, instance.region);
  if (event.kind === 'deleteSet' && instance) org.deleteStackSet(instance.stackSet);
}

function formatInstanceKey({ stackSet, account, region }: InstanceLocation): string {
  return `${stackSet} ${account} ${region}`;
}

/** Returns the action on each instance. A create or a delete takes precedence over an update of the same instance. */
function getNetActions(changes: (InstanceLocation & { action: string })[]): Record<string, string> {
  const sorted = [...changes].sort((a, b) => Number(b.action.toLowerCase() === 'update') - Number(a.action.toLowerCase() === 'update'));
  return Object.fromEntries(sorted.map((change) => [formatInstanceKey(change), change.action.toLowerCase()]));
}

test('plan lists exactly the instances that the following deployment changes, and only reads', () => fc.assert(
  fc.asyncProperty(scenarioArbitrary, async (scenario) => {
    // If `noChangeUpdateTouchesStacks` is true, the simulator records an attempt for every targeted instance, even if its stack is unchanged.
    const unknowns = { noChangeUpdateTouchesStacks: scenario.recordsRevisits };
    const org = createOrganization({ 'Prod': 2, 'Prod/Inner': 1, 'Dev': 1 }, { instanceSeconds: () => 1, unknowns });
    let { sets } = scenario;
    try {
      for (const [index, { edits, event }] of [{ edits: [], event: null }, ...scenario.steps].entries()) {
        sets = sets.map((set, setIndex) => ({ ...set, ...edits[setIndex] })) as typeof sets;
        if (event) applyExternalEvent(org, event, index);
        // Let the scheduled reconciliation handle the event, so that its attempts are not attributed to the deployment.
        if (event && scenario.follow) await org.advance(900);

        const stack = buildStack(scenario, sets);
        const plan = await previewAndExpectReadOnly(org, stack);
        const previousKeys = org.instances().map(formatInstanceKey);
        const previousStacks = new Map(structuredClone(org.stacks()).map((previous) => [previous.stackId, previous]));
        const deployment = await org.deploy(stack);

        const countChangedStacks = (select) => org.stacks()
          .filter((next) => previousStacks.has(next.stackId) && select(next) !== select(previousStacks.get(next.stackId))).length;
        const existingSetChanges = listStackSets(plan).flatMap(({ action, changes }) => (action !== 'create' && changes) || []);
        const sumStackCounts = (entries) => entries.reduce((sum, { stackCount = 0 }) => sum + stackCount, 0);
        // `changes` does not cover retained stacks that are imported, or stacks that are updated and then deleted.
        if (listChanges(plan).every(({ action }) => action !== 'import' && action !== 'delete') && plan.errors.length === 0) {
          expect(sumStackCounts(existingSetChanges.flatMap(({ values }) => values))).toBe(countChangedStacks(({ parameters }) => parameters.Size));
          expect(sumStackCounts(existingSetChanges.flatMap(({ resources }) => resources))).toBe(countChangedStacks(({ template }) => template));
        }

        const changes = listChanges(plan);
        const attempts = changes.filter(({ action }) => action !== 'detach' && (action !== 'revisit' || scenario.recordsRevisits))
          .map((change) => (change.action === 'revisit' ? { ...change, action: 'update' } : change));
        expect(getNetActions(attempts)).toEqual(getNetActions(deployment.attempts));
        const remainingKeys = new Set(org.instances().map(formatInstanceKey));
        const removals = changes.filter(({ action }) => action === 'delete' || action === 'detach');
        expect(removals.map(formatInstanceKey).sort()).toEqual(previousKeys.filter((key) => !remainingKeys.has(key)).sort());
        expect(plan.errors.length > 0).toBe(deployment.events.length > 0 && deployment.status.includes('ROLLBACK'));
      }
    } finally {
      await org.close();
    }
  }),
  { numRuns: RUN_COUNT, seed: Number(process.env.PLAN_SEED ?? 1), endOnFailure: true },
), 60_000 * RUN_COUNT);
