import { HUNDRED_SET_WAVE_SIZES } from '../model/topology';
import { formatNumber, formatTargetsTable, Section, STANDARD_ACCOUNT_COUNT } from '../report';

const MAX_REDEPLOYMENT_SECONDS = 180;

/** Measures a deployment of 100 stack sets that changes nothing, and counts the throttled calls of a wave of 50 stack sets. */
export const measureCalls: Section = async (runner, { sizes, seeds: [seed] }) => {
  const [largeWave, ...redeployments] = await Promise.all([
    runner.runMeasurement('calls', { accountCount: STANDARD_ACCOUNT_COUNT, regionCount: 4, waveSizes: [50], seed, redeploy: false }),
    ...sizes.map((accountCount) =>
      runner.runMeasurement('calls', { accountCount, regionCount: 4, waveSizes: HUNDRED_SET_WAVE_SIZES, seed, redeploy: true })),
  ]);
  const largeWaveCallCount = largeWave.readCount + largeWave.writeCount;
  const throttledPercentage = 100 * largeWave.throttledCount / largeWaveCallCount;
  return {
    markdown: formatTargetsTable([
      ...redeployments.map(({ seconds, readCount, writeCount }, index) => ({
        metric: `No change, 100 sets in ${formatNumber(sizes[index])} accounts (simulated)`,
        target: `${MAX_REDEPLOYMENT_SECONDS} s, no write`,
        measured: `${formatNumber(seconds)} s, ${formatNumber(readCount)} reads, ${writeCount} writes`,
        isMet: seconds <= MAX_REDEPLOYMENT_SECONDS && writeCount === 0,
      })),
      {
        metric: 'Calls throttled in a wave of 50 sets',
        target: 'under 1 %',
        measured: `${formatNumber(throttledPercentage, 2)} % of ${formatNumber(largeWaveCallCount)}`,
        isMet: throttledPercentage < 1,
      },
    ]),
  };
};
