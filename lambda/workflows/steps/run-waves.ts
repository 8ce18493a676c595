import { JobContext } from '../../controller/job-context';
import { StackSetResult } from '../../model/stack-set-result';
import { buildRolloutGraph, WaveMember } from '../../planner/rollout-graph';
import { MEMO_KEYS, RunKey } from '../../store/schema/memo-keys';
import { limitFailureReasons, runGraph, StepDecision } from './run-graph';

export interface WaveStep<Member extends WaveMember> {
  readonly runKey: RunKey;
  readonly stackSets: Member[];
}

export interface WaveHandlers<Wave extends WaveStep<WaveMember>> {
  /** `earlierResults` are those of all earlier waves, and of the direct and indirect dependencies within `wave`. */
  readonly runStackSet: (stackSet: Wave['stackSets'][number], wave: Wave, earlierResults: StackSetResult[]) => Promise<StackSetResult>;
  /** Called when all stack sets of `wave` have ended. If it returns `stop`, no later wave starts. */
  readonly finishWave?: (wave: Wave, results: StackSetResult[]) => Promise<StepDecision>;
}

/**
 * Runs the rollout graph of `waves` within one job, as a single stage without gates. Reconciliation, rollback and removal do that.
 * Results are memoized, so a later invocation runs only the unfinished stack sets.
 */
export function runWaves<Wave extends WaveStep<WaveMember>>(job: JobContext, waves: Wave[], handlers: WaveHandlers<Wave>): Promise<StackSetResult[]> {
  return runGraph(buildRolloutGraph(waves), {
    runStackSet: ({ wave, stackSet }, earlierResults) => job.memoizeResult(
      MEMO_KEYS.stackSetResult(wave.runKey, stackSet.name),
      async () => limitFailureReasons(job.record, await handlers.runStackSet(stackSet, wave, earlierResults)),
    ),
    finishWave: async ({ wave }, results) => await handlers.finishWave?.(wave, results) ?? 'continue',
  });
}
