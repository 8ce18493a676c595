import { formatNumber, formatTable, Section } from '../report';

export const measureImport: Section = async (runner, { seeds: [seed] }) => {
  // `Array.fromAsync` runs the measurements sequentially, so that they do not compete for CPU.
  const rows = await Array.fromAsync([400, 3000], async (accountCount) => {
    const result = await runner.runMeasurement('import', { accountCount, regionCount: 4, waveSizes: [2, 8], seed });
    return [
      ...[accountCount, result.instanceCount, result.overrideReadCount].map((count) => formatNumber(count)),
      ...[result.simulatedSeconds / 60, result.cpuSeconds, result.constructBytes / 1000].map((value) => formatNumber(value, 1)),
    ];
  });
  return { markdown: formatTable(['Accounts', 'Instances', 'Override reads', 'Simulated time (min)', 'CPU time (s)', 'Construct (kB)'], rows) };
};
