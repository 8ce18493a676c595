import { formatNumber, formatRatio, formatTargetsTable, Section } from '../report';

const ACCOUNT_COUNT = 3000;

/** Measures the CPU time to plan a stack set that overrides a parameter with a different value in each account. */
export const measurePlanner: Section = async (runner) => {
  const [{ cpuSeconds }, tripled] = await Array.fromAsync([1, 3], (factor) =>
    runner.runMeasurement('planner', { accountCount: factor * ACCOUNT_COUNT }));
  const growthRatio = tripled.cpuSeconds / cpuSeconds;
  return {
    markdown: formatTargetsTable([
      {
        metric: `CPU time, ${formatNumber(ACCOUNT_COUNT)} accounts`,
        target: '0.5 s',
        measured: `${formatNumber(cpuSeconds, 2)} s`,
        isMet: cpuSeconds <= 0.5,
      },
      { metric: 'CPU time for three times the accounts', target: 'linear: 4x or less', measured: formatRatio(growthRatio), isMet: growthRatio <= 4 },
    ]),
  };
};
