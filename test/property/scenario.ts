// Generates a scenario from a seed: an organization, values for the simulator's `unknowns`, and a series of deployments and faults.
import * as fc from 'fast-check';
import { DEFAULT_UNKNOWNS } from '../../simulator';

export const OU_PATHS = ['Root', 'A', 'A/X', 'B'];
export const REGIONS = ['us-east-1', 'eu-west-1'];
export const STACK_SET_NAMES = ['alpha', 'beta', 'gamma', 'delta'];
export const INITIAL_ACCOUNT_COUNT = 4;

/** Generates `undefined`, except for one value in `oneIn`. */
const optional = (arbitrary, oneIn = 4) => fc.oneof({ arbitrary: fc.constant(undefined), weight: oneIn - 1 }, { arbitrary, weight: 1 });
const oneOf = (...values) => fc.constantFrom(...values);
const account = fc.integer({ min: 1, max: INITIAL_ACCOUNT_COUNT });
const stackSetName = oneOf(...STACK_SET_NAMES);

const targets = fc.oneof(
  fc.constant({ ouPaths: ['Root'] }),
  fc.record({ ouPaths: fc.subarray(OU_PATHS, { minLength: 1, maxLength: 2 }) }),
  fc.record({
    ouPaths: fc.subarray(OU_PATHS, { minLength: 1, maxLength: 2 }),
    accounts: optional(fc.uniqueArray(account, { minLength: 1, maxLength: 2 }), 2),
    excludedAccounts: optional(fc.tuple(account)),
    excludedOuPaths: optional(fc.tuple(oneOf('A/X', 'B'))),
    excludeNested: optional(fc.constant(true)),
  }),
);

const stackSetFields = {
  runOrder: oneOf(1, 2, 3),
  version: oneOf(1, 2, 3),
  value: oneOf('one', 'two'),
  targets,
  regions: fc.subarray(REGIONS, { minLength: 1 }),
  override: optional(fc.record({ ouPath: oneOf('A', 'B'), region: optional(oneOf(...REGIONS)), value: oneOf('three', 'four') })),
  restriction: optional(fc.record({ ouPath: oneOf('A', 'B'), region: oneOf(...REGIONS) }), 6),
  // Ignored unless it precedes the stack set in STACK_SET_NAMES, which prevents cycles.
  dependsOn: optional(stackSetName),
  retain: optional(fc.constant(true), 10),
  allowedFailures: optional(oneOf(1, 2), 8),
  preferences: optional(oneOf(
    { failureTolerancePercentage: 100 },
    { failureTolerancePercentage: 100 },
    { maxConcurrentCount: 2 },
    { regionOrder: [...REGIONS].reverse() },
  ), 3),
};

const edit = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.tuple(stackSetName, oneOf('runOrder', 'version', 'targets', 'targets', ...Object.keys(stackSetFields)), fc.record(stackSetFields)),
  },
  { weight: 1, arbitrary: fc.tuple(stackSetName, fc.constant('drop')) },
  // Changes the targets of every stack set, which removes instances in several waves and so tests the removal order.
  { weight: 1, arbitrary: fc.tuple(fc.constant('all'), fc.constant('targets'), fc.record(stackSetFields)) },
  { weight: 1, arbitrary: fc.tuple(stackSetName, fc.constant('replace'), fc.record(stackSetFields)) },
);

const accountChange = fc.oneof(
  fc.record({ kind: fc.constant('join'), ouPath: oneOf(...OU_PATHS) }),
  fc.record({ kind: fc.constant('move'), account, ouPath: oneOf(...OU_PATHS) }),
  fc.record({ kind: fc.constant('move'), account, ouPath: oneOf(...OU_PATHS) }),
  fc.record({ kind: oneOf('close', 'leave'), account }),
  fc.record({ kind: fc.constant('reopen'), account }),
  fc.record({ kind: fc.constant('return'), account }),
);

const faultRate = (maxRate) => oneOf(0, maxRate / 3, maxRate);
const faults = fc.record({
  throttling: faultRate(0.1),
  serverErrors: faultRate(0.05),
  lostReplies: faultRate(0.05),
  emptyPages: faultRate(0.2),
  stalePages: faultRate(0.2),
  crashes: faultRate(0.01),
  duplicateRequests: faultRate(0.6),
  reusedRequestIds: faultRate(0.6),
  failedResponses: faultRate(0.3),
});

const failure = fc.record({
  stackSet: oneOf('alpha', 'beta', ...STACK_SET_NAMES),
  account: optional(account, 2),
  actions: oneOf(['CREATE', 'UPDATE'], ['CREATE', 'UPDATE'], ['CREATE', 'UPDATE'], ['DELETE']),
  // `version` fails creates and updates only while the waves run, so that a rollback can succeed.
  kind: oneOf('version', 'version', 'always', 'transient'),
});

const step = fc.record({
  edits: fc.array(edit, { minLength: 1, maxLength: 4 }),
  revert: optional(fc.constant(true), 6),
  renameConstruct: optional(fc.constant(true), 12),
  failure: optional(failure, 2),
  disableRollback: optional(fc.constant(true), 4),
  cancelAfterSeconds: optional(fc.integer({ min: 1, max: 120 }), 8),
  timeoutSeconds: optional(oneOf(60, 90), 8),
  faults: optional(faults, 2),
  accountChangesBefore: optional(fc.record({ changes: fc.array(accountChange, { minLength: 1, maxLength: 2 }), wait: fc.boolean() }), 2),
  approveDeletions: optional(fc.constant(true), 3),
  accountChangeDuring: optional(fc.record({ change: accountChange, afterSeconds: fc.integer({ min: 1, max: 120 }) }), 6),
  externalOperationDuring: optional(fc.record({ stackSet: stackSetName, afterSeconds: fc.integer({ min: 1, max: 120 }) }), 8),
  driftDetectionBefore: optional(stackSetName, 4),
  manualChange: optional(fc.record({ kind: oneOf('deleteSet', 'deleteInstance', 'operation'), stackSet: stackSetName }), 5),
});

const scenario = fc.record({
  accountOuPaths: fc.array(oneOf(...OU_PATHS.slice(1), ...OU_PATHS), { minLength: INITIAL_ACCOUNT_COUNT, maxLength: INITIAL_ACCOUNT_COUNT }),
  unknowns: fc.record({
    ...Object.fromEntries(Object.entries(DEFAULT_UNKNOWNS).map(([name, value]) => [name, oneOf(value, value, !value)])),
    // If AWS ignores the filter, the provider can only stop the operation, so the order invariants cannot hold.
    updateStackSetHonorsAccountFilter: fc.constant(true),
    // A scenario creates a stack set again with the same role name.
    executionRoleNameConflicts: fc.constant(false),
  }),
  selfManaged: fc.oneof(fc.constant([]), fc.subarray(STACK_SET_NAMES)),
  // All stack sets initially target Root in both regions, with no override or restriction.
  startsUniform: optional(fc.constant(true), 5),
  canary: fc.boolean(),
  // AWS imports no stack with a NoEcho parameter.
  hasNoEchoParameter: fc.boolean(),
  retainStacksOnAccountRemoval: optional(fc.constant(true), 4),
  // Before the second deployment, accounts leave the targets and their stacks are retained. They return before or in a later step.
  retention: optional(fc.record({
    cause: oneOf('excluded', 'excluded', 'left'), accounts: fc.uniqueArray(account, { minLength: 1, maxLength: 2 }),
  }), 3),
  followAccounts: oneOf(true, true, false),
  // Ignored unless `followAccounts`.
  deleteAfterSeconds: optional(oneOf(0, 300, 86_400), 3),
  maxDeletedStacks: optional(oneOf(0, 2), 3),
  unmanagedStackSet: optional(fc.record({
    name: stackSetName, adopt: oneOf(true, true, false), hasTag: fc.boolean(), hasSecret: fc.boolean(), hasNonAsciiText: oneOf(false, false, true),
  }), 5),
  stackSets: fc.tuple(...STACK_SET_NAMES.map((_, index) => (index < 2 ? fc.record(stackSetFields) : optional(fc.record(stackSetFields), 2)))),
  steps: fc.oneof({ arbitrary: fc.tuple(step, step), weight: 2 }, { arbitrary: fc.tuple(step, step, step), weight: 1 }),
  // Each scenario ends with only one of the two, so that more seeds fit in the same time.
  finalAction: oneOf('deploy', 'destroy'),
  // Ignored for a self-managed or an unmanaged stack set.
  stackSetWithCustomRole: optional(stackSetName, 3),
});

/** No stage in this order matches all instances of a later one, which synth would reject. */
const STAGE_SELECTORS = [
  { name: 'b', ouPath: 'B' },
  { name: 'x', ouPath: 'A/X' },
  { name: 'a-eu', ouPath: 'A', region: 'eu-west-1' },
  { name: 'eu', region: 'eu-west-1' },
  { name: 'a', ouPath: 'A' },
];
const stageGates = fc.record({ bakeSeconds: oneOf(0, 40, 90), hasAlarm: fc.boolean(), requireApproval: oneOf(false, false, true) });

const stagedStep = fc.record({
  // Absent in one deployment in five, so that stages are added and removed.
  rollout: fc.oneof({ weight: 1, arbitrary: fc.constant(undefined) }, {
    weight: 4,
    arbitrary: fc.record({
      selectors: fc.subarray(STAGE_SELECTORS, { minLength: 1, maxLength: 2 }),
      hasCatchAllStage: fc.boolean(),
      gates: fc.tuple(stageGates, stageGates, stageGates),
      barriers: fc.subarray(STACK_SET_NAMES, { maxLength: 1 }),
      hasCalendar: oneOf(false, false, true),
    }),
  }),
  gateEvents: fc.record({
    approvalDelaySeconds: oneOf(5, 5, 30, 60, 60, undefined),
    alarm: optional(fc.record({ stageIndex: oneOf(0, 0, 1), bakeFraction: oneOf(0, 0.5, 0.95), recovers: fc.boolean() }), 3),
    closure: optional(fc.record({ isInitial: fc.boolean(), seconds: oneOf(100, 300) }), 2),
    move: optional(fc.record({ account, ouPath: oneOf(...OU_PATHS) }), 3),
  }),
});

export async function generateScenario(seed: number): Promise<any> {
  // Without `noBias`, fast-check skews the first value of a sample toward small and boundary values.
  const [sample] = await fc.sample(fc.noBias(scenario), { seed, numRuns: 1 });
  // Two scenarios in five have stages. Those are sampled separately, so that a seed's other values do not depend on them.
  const stagedSteps = [2, 4].includes(seed % 5) ? await fc.sample(fc.noBias(stagedStep), { seed, numRuns: sample.steps.length }) : [];
  const steps = sample.steps.map((sampledStep, index) => ({ ...sampledStep, ...stagedSteps[index] }));
  // One scenario in three has a drift schedule, whose checks overlap with its deployments and reconciliations.
  return { ...sample, steps, checksDrift: seed % 3 === 2, isPerAccount: [1, 2].includes(seed % 10) };
}
