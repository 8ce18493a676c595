import { HUNDRED_SET_WAVE_SIZES } from '../model/topology';
import { formatNumber, formatTargetsTable, Section } from '../report';
import { computeSum } from '../statistics';

/** Measures the real time of `plan` and `status` when no external operation followed the last deployment. */
export const measureCommands: Section = async (runner, { sizes, seeds: [seed] }) => {
  const cases = [
    { accountCount: 400, waveSizes: [2, 2, 1], maxSeconds: 5 },
    ...sizes.map((accountCount) => ({ accountCount, waveSizes: HUNDRED_SET_WAVE_SIZES, maxSeconds: 180 })),
  ];
  // `Array.fromAsync` runs the measurements sequentially, so that they do not compete for CPU.
  const results = await Array.fromAsync(cases, async ({ maxSeconds, ...size }) => {
    const usageByCommand = await runner.runMeasurement('commands', { ...size, regionCount: 4, seed, commandPath: runner.commandPath });
    return Object.entries(usageByCommand).map(([command, { wallSeconds, cpuSeconds }]) => ({
      metric: `\`${command}\`, ${computeSum(size.waveSizes)} sets in ${formatNumber(size.accountCount)} accounts`,
      target: `${maxSeconds} s`,
      measured: `${formatNumber(wallSeconds, 1)} s (CPU ${formatNumber(cpuSeconds, 1)} s)`,
      isMet: wallSeconds <= maxSeconds,
    }));
  });
  return { markdown: formatTargetsTable(results.flat()) };
};
