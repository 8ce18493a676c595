import { Attempt, Run, SimulatedOrganization } from '../../simulator';
import { getInstanceSeconds, getSeededRandom, OPERATION_START_SECONDS } from '../../simulator/random';
import { MAX_INSTANCES_IN_OPERATION } from '../../simulator/stacksets/instance-quota';
import { Implementation } from './implementations';
import { computeLowerBoundSeconds } from './lower-bound';
import { OU_SUFFIX_SEPARATOR } from './native-stack';
import { BenchmarkTopology, buildAccountOptions, countInstances, listAccountIds } from './topology';
import { Scenario, WorkloadFixture } from './workloads';

/** Long enough for the state that the provider cached during the previous deployment to expire. */
export const SECONDS_BETWEEN_DEPLOYMENTS = 3600;
const SLOW_ATTEMPT_FACTOR = 10;

/** Runs `scenario` in a new organization. Returns the simulated seconds until the stack is complete, cleanup included. */
export async function runScenario(fixture: WorkloadFixture, scenario: Scenario, implementation: Implementation, seed: number): Promise<number> {
  const { createStack, rollback } = implementation;
  const { before, after } = scenario;
  const org = new SimulatedOrganization({
    accounts: buildAccountOptions([...fixture.topology.ous, fixture.additionalOu]),
    seed,
    unknowns: scenario.unknowns,
    // The simulator's own durations are used where possible, because only they are shorter for an update that changes nothing.
    instanceSeconds: implementation.hasStackSetPerOu || scenario.slowAttemptFraction
      ? (attempt) => getAttemptSeconds(scenario, attempt, seed) : undefined,
    instanceFailure: (attempt) => getFailureReason(scenario, attempt),
  });
  if (before) {
    assertSucceeded(await org.deploy(createStack(before, org)));
    await org.advance(SECONDS_BETWEEN_DEPLOYMENTS);
  }
  const runCommand = (): Promise<Run> => (after ? org.deploy(createStack(after, org), { rollback }) : org.destroy('Baseline'));
  const firstRun = await runCommand();
  if (scenario.brokenStackSet) {
    assertRolledBack(firstRun);
  } else {
    assertSucceeded(scenario.failingInstance && !hasSucceeded(firstRun) ? await runCommand() : firstRun);
    assertInstancesCurrent(org, after);
  }
  return org.now - firstRun.start;
}

/** Returns the simulated seconds of a scheduler that pays only for starting operations, or undefined without `scenario.requiredWork`. */
export function computeLowerBound(scenario: Scenario, seed: number): number | undefined {
  if (!scenario.requiredWork) return undefined;
  const topology = (scenario.after ?? scenario.before)!;
  const { action, stackSets = topology.waves.flat(), accountIds = listAccountIds(topology.ous) } = scenario.requiredWork;
  const listAttemptSeconds = (attempt: Attempt): number[] => [
    getAttemptSeconds(scenario, attempt, seed),
    ...getFailureReason(scenario, attempt) ? listAttemptSeconds({ ...attempt, number: attempt.number + 1 }) : [],
  ];
  const waves = topology.waves.map((names) => accountIds.flatMap((account) => names.filter((name) => stackSets.includes(name))
    .flatMap((stackSet) => topology.regions.map((region) => ({
      attemptSeconds: listAttemptSeconds({ stackSet, account, region, action, number: 1 }),
      orderingKey: topology.isOrderedPerAccount ? account : undefined,
      concurrencyKey: `${stackSet} ${region}`,
    })))));
  return computeLowerBoundSeconds(waves, {
    maxConcurrentInstances: MAX_INSTANCES_IN_OPERATION,
    maxConcurrentCount: topology.maxConcurrentCount,
    operationStartSeconds: OPERATION_START_SECONDS,
  });
}

/** Returns `run`, or throws if its stack operation failed. */
export function assertSucceeded(run: Run): Run {
  if (!hasSucceeded(run)) throw new Error(`The stack operation ended with status ${run.status}: ${run.reason}`);
  return run;
}

function assertRolledBack({ status, reason }: Run): void {
  if (status !== 'UPDATE_ROLLBACK_COMPLETE') throw new Error(`Expected the status UPDATE_ROLLBACK_COMPLETE, but it is ${status}: ${reason}`);
}

function assertInstancesCurrent(org: SimulatedOrganization, topology: BenchmarkTopology | undefined): void {
  const expectedCount = topology ? countInstances(topology) : 0;
  const instances = org.instances();
  const currentCount = instances.filter(({ status }) => status === 'CURRENT').length;
  if (instances.length !== expectedCount || currentCount !== expectedCount) {
    throw new Error(`Expected ${expectedCount} CURRENT instances after the run, but found ${instances.length}, of which ${currentCount} are CURRENT.`);
  }
}

function hasSucceeded({ status }: Run): boolean {
  return /^(CREATE|UPDATE|DELETE)_COMPLETE$/.test(status);
}

/** Ignores the OU suffix of a stack set's name, so that an instance takes the same time in every implementation. */
function getAttemptSeconds({ slowAttemptFraction = 0 }: Scenario, attempt: Attempt, seed: number): number {
  const { account, region, action, number } = attempt;
  const [stackSet] = attempt.stackSet.split(OU_SUFFIX_SEPARATOR);
  const isSlow = getSeededRandom(seed, 'slow', stackSet, account, region, action, number) < slowAttemptFraction;
  return getInstanceSeconds(seed, { ...attempt, stackSet }) * (isSlow ? SLOW_ATTEMPT_FACTOR : 1);
}

function getFailureReason({ failingInstance, brokenStackSet }: Scenario, { stackSet, account, region, action, number }: Attempt): string | undefined {
  if (number > 1) return undefined;
  if (stackSet === brokenStackSet && action === 'UPDATE') return 'Invalid value for the parameter DelaySeconds.';
  const isFailingInstance = account === failingInstance?.account && stackSet === failingInstance.stackSet && region === failingInstance.region;
  return isFailingInstance && action === 'CREATE' ? 'Internal Failure' : undefined;
}
