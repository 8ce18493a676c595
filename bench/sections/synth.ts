import { formatNumber, formatRatio, formatResult, formatTable, Section } from '../report';
import { measureMedianTimes } from './median-times';

const WAVE_SIZES = Array<number>(20).fill(10);
const VALIDATION_MODES = [
  { title: 'with CDK\'s validation', env: { CDK_VALIDATION: undefined } },
  { title: 'with `CDK_VALIDATION=false`', env: { CDK_VALIDATION: 'false' } },
];

/** Measures the real time to synthesize 200 stack sets, each with a different 10 KB YAML template. */
export const measureSynth: Section = async (runner) => {
  const medians = await measureMedianTimes(3, VALIDATION_MODES.flatMap(({ env }) => (['native', 'ordered'] as const).map((implementation) =>
    () => runner.runMeasurement('synth', { implementation, waveSizes: WAVE_SIZES }, { env }))));
  const rows = VALIDATION_MODES.map(({ title }, index) => {
    const [native, ordered] = medians.slice(2 * index);
    return { title, native, ordered, ratio: ordered.wallSeconds / native.wallSeconds, cpuRatio: ordered.cpuSeconds / native.cpuSeconds };
  });
  return {
    markdown: formatTable(['Synth', '`CfnStackSet` (s)', 'Ordered (s)', 'Ratio', 'Ratio of CPU time', 'Target: 1.2x or less'], rows.map((row) => [
      row.title,
      formatNumber(row.native.wallSeconds, 2),
      formatNumber(row.ordered.wallSeconds, 2),
      formatRatio(row.ratio),
      formatRatio(row.cpuRatio),
      formatResult(row.ratio <= 1.2),
    ])),
  };
};
