import { statSync } from 'node:fs';
import type { SimulationOptions } from '../model/simulation';
import { HUNDRED_SET_WAVE_SIZES } from '../model/topology';
import { formatNumber, formatTargetsTable, Section, TargetResult } from '../report';
import { computeSum } from '../statistics';
import type { SubprocessRunner } from '../subprocess-runner';
import { measureMedianTimes } from './median-times';

export const MEMORY_MB = 512;
const TIMEOUT_SECONDS = 600;
/** Lambda allocates CPU in proportion to memory, and one vCPU at 1,769 MB. */
const VCPU_COUNT = MEMORY_MB / 1769;
/** Node's default heap size depends on the host. These flags give 10 % of `MEMORY_MB` to the two semi-spaces and 90 % to the old space. */
const HEAP_FLAGS = [`--max-semi-space-size=${Math.floor(MEMORY_MB / 20)}`, `--max-old-space-size=${Math.floor(MEMORY_MB * 0.9)}`];

/** Measures the real bundle size, load time, memory and CPU time of the handler. */
export const measureLambda: Section = async (runner, { sizes, seeds: [seed] }) => {
  const bundleBytes = statSync(runner.handlerPath).size;
  const [{ wallSeconds }] = await measureMedianTimes(9, [() => runner.runMeasurement('load', { path: runner.handlerPath })]);
  return {
    markdown: formatTargetsTable([
      ...await measureReplay(runner, { accountCount: 10_000, regionCount: 10, waveSizes: [1], seed }),
      ...await measureReplay(runner, { accountCount: sizes.at(-1)!, regionCount: 4, waveSizes: HUNDRED_SET_WAVE_SIZES, seed }),
      { metric: 'Bundle size', target: 'under 1 MB', measured: `${formatNumber(bundleBytes / 1e6, 2)} MB`, isMet: bundleBytes < 1e6 },
      { metric: 'Bundle load time', target: 'under 100 ms', measured: `${formatNumber(wallSeconds * 1000)} ms`, isMet: wallSeconds < 0.1 },
    ]),
  };
};

async function measureReplay(runner: SubprocessRunner, options: SimulationOptions): Promise<TargetResult[]> {
  const recordingPaths = await runner.runMeasurement('record', options);
  const results = await Promise.all(recordingPaths.map((recordingPath) =>
    runner.runMeasurement('replay', { recordingPath }, { nodeFlags: HEAP_FLAGS })));
  const peakMemoryMb = Math.max(...results.map((result) => result.peakMemoryMb));
  const invocations = results.flatMap((result) => result.invocations);
  const maxSeconds = Math.max(...invocations.map(({ waitSeconds, cpuSeconds }) => waitSeconds + cpuSeconds / VCPU_COUNT));
  const stackSetCount = computeSum(options.waveSizes);
  const size = `${formatNumber(stackSetCount * options.accountCount * options.regionCount)} instances in ${stackSetCount} set(s)`;
  return [
    { metric: `Peak memory, ${size}`, target: 'under 256 MB', measured: `${formatNumber(peakMemoryMb)} MB`, isMet: peakMemoryMb < 256 },
    {
      metric: `Longest invocation, ${size}`,
      target: `under half of the ${TIMEOUT_SECONDS} s timeout`,
      measured: `${formatNumber(maxSeconds)} s`,
      isMet: maxSeconds < TIMEOUT_SECONDS / 2,
    },
  ];
}
