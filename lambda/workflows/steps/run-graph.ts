import { RequeueSignal } from '../../model/errors';
import { StackSetResult } from '../../model/stack-set-result';
import { GateStep, GraphWave, RolloutStep, StackSetStep, WaveEndStep } from '../../planner/rollout-graph';
import { ReasonSizeLimiter } from '../../reporting/reason-limits';

export type StepDecision = 'continue' | 'stop';

export interface GraphHandlers<Wave extends GraphWave> {
  /** `earlierResults` are those of the step's direct and indirect dependencies. Returns undefined if the step cannot run yet. */
  runStackSet(step: StackSetStep<Wave>, earlierResults: StackSetResult[]): Promise<StackSetResult | undefined>;
  /** `results` are those of the stack sets of the wave. */
  finishWave?(step: WaveEndStep<Wave>, results: StackSetResult[]): Promise<StepDecision>;
  /** Without this handler, every gate passes at once. */
  passGate?(step: GateStep): Promise<StepDecision>;
}

/**
 * Starts each of `steps` when its dependencies have ended, and returns the results of the stack sets that ran.
 * After a step has returned `stop`, the steps that depend on it do not start.
 */
export async function runGraph<Wave extends GraphWave>(steps: RolloutStep<Wave>[], handlers: GraphHandlers<Wave>): Promise<StackSetResult[]> {
  const stepsById = new Map(steps.map((step) => [step.id, step]));
  const resultsById = new Map<string, StackSetResult>();

  async function runStep(step: RolloutStep<Wave>, earlierResults: StackSetResult[]): Promise<StepDecision> {
    if (step.kind === 'waveEnd') return handlers.finishWave?.(step, step.dependsOn.flatMap((id) => resultsById.get(id) ?? [])) ?? 'continue';
    if (step.kind !== 'stackSet') return handlers.passGate?.(step) ?? 'continue';
    const result = await handlers.runStackSet(step, earlierResults);
    if (result) resultsById.set(step.id, result);
    return result ? 'continue' : 'stop';
  }

  // Each promise resolves to the results of the step and its dependencies, or to undefined if its dependents must not start.
  const promisesById = new Map<string, Promise<StackSetResult[] | undefined>>();
  const startStep = (id: string): Promise<StackSetResult[] | undefined> => promisesById.getOrInsertComputed(id, async () => {
    const step = stepsById.get(id)!;
    const dependencyResults = await Promise.all(step.dependsOn.map(startStep));
    if (dependencyResults.includes(undefined)) return undefined;
    const earlierResults = [...new Set(dependencyResults.flatMap((results) => results!))];
    return await runStep(step, earlierResults) === 'stop' ? undefined : earlierResults.concat(resultsById.get(id) ?? []);
  });

  const settlements = await Promise.allSettled(steps.map(({ id }) => startStep(id)));
  const errors = settlements.flatMap((settlement) => (settlement.status === 'rejected' ? [settlement.reason] : []));
  // A real error takes precedence over a request to requeue, and the earliest `resumeAt` over later ones.
  if (errors.length > 0) throw errors.find((error) => !(error instanceof RequeueSignal)) ?? errors.sort((a, b) => a.resumeAt - b.resumeAt)[0];
  return steps.flatMap(({ id }) => resultsById.get(id) ?? []);
}

/** `owner` stores the results of all its stack sets in one item, so their reasons share one size limit. */
export function limitFailureReasons(owner: { failureReasons?: string[] }, result: StackSetResult): StackSetResult {
  if (result.failures.size === 0) return result;
  const limiter = new ReasonSizeLimiter(owner.failureReasons ?? []);
  const failures = new Map(Array.from(result.failures, ([key, reason]) => [key, limiter.limitReason(reason)]));
  owner.failureReasons = [...limiter.storedReasons];
  return { ...result, failures };
}
