import { HUNDRED_SET_WAVE_SIZES } from '../model/topology';
import { formatNumber, formatResult, formatTable, Section } from '../report';

/** The targets apply to 3,000 accounts. */
const TARGET_ACCOUNT_COUNT = 3000;

/** Measures `rehearse --html` for a first deployment of 100 stack sets in 4 regions. */
export const measureRehearsal: Section = async (runner, { sizes }) => {
  // `Array.fromAsync` runs the measurements sequentially, so that they do not compete for memory.
  const rows = await Array.fromAsync(sizes, async (accountCount) => {
    const { cpuSeconds, peakMemoryMb, htmlBytes } = await runner.runMeasurement('rehearsal', {
      accountCount, regionCount: 4, waveSizes: HUNDRED_SET_WAVE_SIZES, commandPath: runner.commandPath,
    });
    const formatCell = (value: number, maxValue: number, fractionDigits = 0): string => formatNumber(value, fractionDigits)
      + (accountCount === TARGET_ACCOUNT_COUNT ? ` (target ${formatNumber(maxValue)}: ${formatResult(value <= maxValue)})` : '');
    return [formatNumber(accountCount), formatCell(cpuSeconds, 100), formatCell(peakMemoryMb, 1500), formatCell(htmlBytes / 1e6, 5, 1)];
  });
  return { markdown: formatTable(['Accounts', 'CPU time (s)', 'Peak memory (MB)', 'HTML (MB)'], rows) };
};
