import type { RolloutInput } from '../measurements/rollout';
import { computeMean } from '../statistics';
import type { SubprocessRunner } from '../subprocess-runner';

export interface MeanRollout {
  readonly lowerBoundSeconds?: number;
  /** The simulated seconds of each implementation, by index. */
  readonly seconds: number[];
}

/** Runs a workload with each of `seeds`, and returns the means. */
export async function measureMeanRollout(runner: SubprocessRunner, input: Omit<RolloutInput, 'seed'>, seeds: number[]): Promise<MeanRollout> {
  const results = await Promise.all(seeds.map((seed) => runner.runMeasurement('rollout', { ...input, seed })));
  return {
    lowerBoundSeconds: results[0].lowerBoundSeconds && computeMean(results.map(({ lowerBoundSeconds }) => lowerBoundSeconds!)),
    seconds: input.implementations.map((_, index) => computeMean(results.map(({ seconds }) => seconds[index]))),
  };
}
