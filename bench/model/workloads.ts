import type { Attempt, Unknowns } from '../../simulator';
import type { ImplementationName } from './implementations';
import { writeTemplates } from './templates';
import { BenchmarkTopology, generateOus, generateWaves, OrganizationalUnit, PermissionModelName, REGIONS } from './topology';

/** The inputs from which every workload builds its scenario. */
export interface WorkloadFixture {
  readonly topology: BenchmarkTopology;
  /** An OU that exists in the organization and that `topology` does not target. */
  readonly additionalOu: OrganizationalUnit;
}

export interface Scenario {
  /** Deployed before the measurement starts. */
  readonly before?: BenchmarkTopology;
  /** The measured deployment. `undefined` measures a destroy. */
  readonly after?: BenchmarkTopology;
  /** The minimum work, for the lower bound: `action` in each region of these stack sets and accounts. The default of each list is all. */
  readonly requiredWork?: { readonly action: Attempt['action']; readonly stackSets?: string[]; readonly accountIds?: string[] };
  /** The instance whose first create fails with a transient error. */
  readonly failingInstance?: Pick<Attempt, 'stackSet' | 'account' | 'region'>;
  /** The stack set whose new template fails in every instance. The measurement ends when the rollback is complete. */
  readonly brokenStackSet?: string;
  /** The fraction of attempts that take ten times as long. */
  readonly slowAttemptFraction?: number;
  readonly unknowns?: Partial<Unknowns>;
}

/** The result that the construct should reach against the fastest native set-up. */
export type WorkloadTarget = { readonly minSpeedup: number } | { readonly maxExtraSeconds: number };

export interface Workload {
  readonly title: string;
  readonly target?: WorkloadTarget;
  /** If true, `target` applies to the default canary instead of `Canary.none()`. */
  readonly targetsDefaultCanary?: boolean;
  /** If true, the workload counts towards the geometric mean of per-account ordering. */
  readonly isInPerAccountMean?: boolean;
  /** The number of stack sets in each wave. Default: 3 waves of 3. */
  readonly waveSizes?: number[];
  /** The native set-ups that can be faster than `native` in this workload. */
  readonly nativeAlternatives?: ImplementationName[];
  createScenario(fixture: WorkloadFixture): Scenario;
}

export function createWorkloadFixture(
  { waveSizes = [3, 3, 3] }: Workload, accountCount: number, permissionModel: PermissionModelName,
): WorkloadFixture {
  const { ous, additionalOu } = generateOus(accountCount);
  const waves = generateWaves(waveSizes);
  return { additionalOu, topology: { permissionModel, waves, ous, regions: REGIONS.slice(0, 4), getTemplatePath: writeTemplates(waves) } };
}

function createFirstDeployment(topology: BenchmarkTopology): Scenario {
  return { after: topology, requiredWork: { action: 'CREATE' } };
}

function createTemplateChange(before: BenchmarkTopology, stackSets = before.waves.flat()): Scenario {
  const getChangedPath = writeTemplates([stackSets], { version: 2 });
  const getTemplatePath = (name: string): string => (stackSets.includes(name) ? getChangedPath(name) : before.getTemplatePath(name));
  return { before, after: { ...before, getTemplatePath }, requiredWork: { action: 'UPDATE', stackSets } };
}

function createOuAddition(before: BenchmarkTopology, ou: OrganizationalUnit): Scenario {
  return { before, after: { ...before, ous: [...before.ous, ou] }, requiredWork: { action: 'CREATE', accountIds: ou.accountIds } };
}

/** Returns the first stack set of the middle wave, which has unchanged waves both before and after it. */
function getMiddleStackSet({ waves }: BenchmarkTopology): string {
  return waves[Math.floor(waves.length / 2)][0];
}

const oneTemplateChange: Workload = {
  title: 'One template changes',
  target: { maxExtraSeconds: 25 },
  createScenario: ({ topology }) => createTemplateChange(topology, [getMiddleStackSet(topology)]),
};

const overridesPerOu: Workload = {
  title: '10 override groups',
  target: { minSpeedup: 0.95 },
  nativeAlternatives: ['native-per-ou'],
  createScenario: ({ topology }) => createFirstDeployment({ ...topology, hasOverridePerOu: true }),
};

interface PerAccountVariant extends Pick<BenchmarkTopology, 'maxConcurrentCount'>, Pick<Scenario, 'slowAttemptFraction' | 'unknowns'> {
  readonly titleSuffix: string;
  readonly minSpeedup: number;
}

const PER_ACCOUNT_VARIANTS = {
  unlimited: { titleSuffix: '', minSpeedup: 1.4 },
  limited: { titleSuffix: ', `maxConcurrentCount: 10`', minSpeedup: 3, maxConcurrentCount: 10 },
  slow: { titleSuffix: ', 0.2 % slow attempts', minSpeedup: 2.3, slowAttemptFraction: 0.002 },
  queued: { titleSuffix: ', if operations only queue', minSpeedup: 0.95, unknowns: { concurrentManagedExecution: false } },
} satisfies Record<string, PerAccountVariant>;

function createPerAccountWorkload({ title, createScenario }: Workload, variant: PerAccountVariant): Workload {
  const { titleSuffix, minSpeedup, maxConcurrentCount, slowAttemptFraction, unknowns } = variant;
  return {
    title: `Per account: ${title.toLowerCase()}${titleSuffix}`,
    target: { minSpeedup },
    isInPerAccountMean: !unknowns,
    waveSizes: Array<number>(6).fill(2),
    nativeAlternatives: ['native-per-ou'],
    createScenario: (fixture) => ({
      ...createScenario(
        { ...fixture, topology: { ...fixture.topology, isOrderedPerAccount: true, maxConcurrentCount } },
      ),
      slowAttemptFraction,
      unknowns,
    }),
  };
}

const perWaveWorkloads = {
  'template': oneTemplateChange,
  'template-20-waves': { ...oneTemplateChange, title: 'One template changes, 20 waves', waveSizes: Array<number>(20).fill(3) },
  'parameter': {
    title: 'One parameter changes',
    target: { maxExtraSeconds: 25 },
    createScenario: ({ topology }) => ({
      before: topology,
      after: { ...topology, stackSetWithParameter: getMiddleStackSet(topology) },
      requiredWork: { action: 'UPDATE', stackSets: [getMiddleStackSet(topology)] },
    }),
  },
  'broken': {
    title: 'A broken template, until rolled back',
    target: { minSpeedup: 1.8 },
    targetsDefaultCanary: true,
    createScenario: (fixture) => ({
      ...oneTemplateChange.createScenario(fixture), requiredWork: undefined, brokenStackSet: getMiddleStackSet(fixture.topology),
    }),
  },
  'first': { title: 'First deployment', target: { minSpeedup: 0.97 }, createScenario: ({ topology }) => createFirstDeployment(topology) },
  'templates': { title: 'Every template changes', target: { minSpeedup: 0.97 }, createScenario: ({ topology }) => createTemplateChange(topology) },
  'destroy': {
    title: 'Destroy',
    target: { minSpeedup: 0.97 },
    createScenario: ({ topology }) => ({ before: topology, requiredWork: { action: 'DELETE' } }),
  },
  'account': {
    title: 'One account added to a list',
    target: { minSpeedup: 0.95 },
    createScenario: ({ topology, additionalOu }) =>
      createOuAddition({ ...topology, targetsAccountIds: true }, { ...additionalOu, accountIds: additionalOu.accountIds.slice(0, 1) }),
  },
  'ou': {
    title: 'One OU added',
    target: { minSpeedup: 0.95 },
    createScenario: ({ topology, additionalOu }) => createOuAddition(topology, additionalOu),
  },
  'overrides': overridesPerOu,
  'queued-overrides': {
    ...overridesPerOu,
    title: '10 override groups, if operations only queue',
    target: undefined,
    createScenario: (fixture) => ({ ...overridesPerOu.createScenario(fixture), unknowns: { concurrentManagedExecution: false } }),
  },
  'failure': {
    title: 'One transient failure',
    target: { minSpeedup: 1.5 },
    nativeAlternatives: ['native-no-rollback'],
    createScenario: ({ topology, topology: { waves, ous, regions } }) => ({
      ...createFirstDeployment(topology),
      failingInstance: { stackSet: waves.at(-1)![0], account: ous[4].accountIds[0], region: regions[1] },
    }),
  },
} satisfies Record<string, Workload>;

const workloads = {
  ...perWaveWorkloads,
  'per-account-first': createPerAccountWorkload(perWaveWorkloads.first, PER_ACCOUNT_VARIANTS.unlimited),
  'per-account-templates': createPerAccountWorkload(perWaveWorkloads.templates, PER_ACCOUNT_VARIANTS.unlimited),
  'limited-first': createPerAccountWorkload(perWaveWorkloads.first, PER_ACCOUNT_VARIANTS.limited),
  'limited-templates': createPerAccountWorkload(perWaveWorkloads.templates, PER_ACCOUNT_VARIANTS.limited),
  'slow-first': createPerAccountWorkload(perWaveWorkloads.first, PER_ACCOUNT_VARIANTS.slow),
  'slow-templates': createPerAccountWorkload(perWaveWorkloads.templates, PER_ACCOUNT_VARIANTS.slow),
  'queued-first': createPerAccountWorkload(perWaveWorkloads.first, PER_ACCOUNT_VARIANTS.queued),
  'queued-templates': createPerAccountWorkload(perWaveWorkloads.templates, PER_ACCOUNT_VARIANTS.queued),
};

export type WorkloadName = keyof typeof workloads;
export const WORKLOADS: Record<WorkloadName, Workload> = workloads;
