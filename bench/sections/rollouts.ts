import { ImplementationName, IMPLEMENTATIONS } from '../model/implementations';
import { Workload, WorkloadName, WORKLOADS } from '../model/workloads';
import { BenchmarkOptions, formatNumber, formatRatio, formatResult, formatTable, Section, STANDARD_ACCOUNT_COUNT } from '../report';
import { computeGeometricMean } from '../statistics';
import type { SubprocessRunner } from '../subprocess-runner';
import { measureMeanRollout } from './mean-rollout';

/** With more accounts, each seed takes minutes of real time, so only the first seed runs unless `--all-seeds` is given. */
export const MAX_ACCOUNTS_FOR_ALL_SEEDS = 1000;

const SUMMARY_WORKLOADS: WorkloadName[] = ['template', 'broken', 'first', 'ou', 'failure', 'per-account-first'];
const MIN_PER_ACCOUNT_SPEEDUP = 2;

/** The mean simulated seconds of one workload at one size. */
interface Comparison {
  readonly name: WorkloadName;
  readonly workload: Workload;
  readonly fastestNative: ImplementationName;
  readonly nativeSeconds: number;
  readonly orderedSeconds: number;
  readonly canarySeconds: number;
  readonly lowerBoundSeconds?: number;
}

interface SizeResult {
  readonly accountCount: number;
  readonly caption: string;
  readonly comparisons: Comparison[];
}

/** Compares the construct with the fastest native set-up and with the lower bound, for each workload and size. */
export const measureRollouts: Section = async (runner, options) => {
  const results = await Promise.all(options.sizes.map((accountCount) => measureSize(runner, options, accountCount)));
  const mainResult = results.find(({ accountCount }) => accountCount === STANDARD_ACCOUNT_COUNT) ?? results[0];
  const otherResults = results.filter((result) => result !== mainResult);
  return {
    markdown: [formatMainTable(mainResult), ...otherResults.length > 0 ? [formatSizesTable(otherResults)] : []].join('\n\n'),
    summary: formatSummary(mainResult),
  };
};

async function measureSize(runner: SubprocessRunner, options: BenchmarkOptions, accountCount: number): Promise<SizeResult> {
  const { permissionModel } = options;
  const seeds = accountCount > MAX_ACCOUNTS_FOR_ALL_SEEDS && !options.allSeeds ? options.seeds.slice(0, 1) : options.seeds;
  const comparisons = await Promise.all(options.workloads.map(async (name): Promise<Comparison> => {
    const workload = WORKLOADS[name];
    const natives: ImplementationName[] = ['native', ...workload.nativeAlternatives ?? []];
    const { lowerBoundSeconds, seconds: [orderedSeconds, canarySeconds, ...secondsByNative] } = await measureMeanRollout(
      runner, { workload: name, implementations: ['ordered', 'ordered-defaults', ...natives], accountCount, permissionModel }, seeds,
    );
    const nativeSeconds = Math.min(...secondsByNative);
    const fastestNative = natives[secondsByNative.indexOf(nativeSeconds)];
    return { name, workload, fastestNative, nativeSeconds, orderedSeconds, canarySeconds, lowerBoundSeconds };
  }));
  const caption = `${formatNumber(accountCount)} accounts, ${seeds.length > 1 ? `mean of ${seeds.length} seeds` : 'one seed'}`;
  return { accountCount, caption, comparisons };
}

function formatSeconds({ nativeSeconds }: Comparison, seconds: number): string {
  return `${formatNumber(seconds)} (${formatRatio(nativeSeconds / seconds)})`;
}

function formatTarget({ workload: { target, targetsDefaultCanary }, nativeSeconds, orderedSeconds, canarySeconds }: Comparison): string {
  if (!target) return '';
  const seconds = targetsDefaultCanary ? canarySeconds : orderedSeconds;
  const [description, isMet] = 'minSpeedup' in target
    ? [`${target.minSpeedup}x`, nativeSeconds / seconds >= target.minSpeedup]
    : [`at most ${target.maxExtraSeconds} s longer`, seconds - nativeSeconds <= target.maxExtraSeconds];
  return `${description}${targetsDefaultCanary ? ' with canary' : ''}: ${formatResult(isMet)}`;
}

function formatMainTable({ caption, comparisons }: SizeResult): string {
  const rows = comparisons.map((comparison) => [
    comparison.workload.title,
    `${formatNumber(comparison.nativeSeconds)} (${IMPLEMENTATIONS[comparison.fastestNative].title})`,
    formatSeconds(comparison, comparison.orderedSeconds),
    formatSeconds(comparison, comparison.canarySeconds),
    comparison.lowerBoundSeconds ? formatNumber(comparison.lowerBoundSeconds) : '',
    formatTarget(comparison),
  ]);
  return formatTable([caption, 'Best native (s)', 'No canary (s)', 'Default canary (s)', 'Bound (s)', 'Target'], [...rows, ...formatMeanRows(comparisons)]);
}

/** Returns no row unless every workload of the mean has run. */
function formatMeanRows(comparisons: Comparison[]): string[][] {
  const included = comparisons.filter(({ workload }) => workload.isInPerAccountMean);
  if (included.length < Object.values(WORKLOADS).filter(({ isInPerAccountMean }) => isInPerAccountMean).length) return [];
  const [speedup, canarySpeedup] = (['orderedSeconds', 'canarySeconds'] as const)
    .map((key) => computeGeometricMean(included.map((comparison) => comparison.nativeSeconds / comparison[key])));
  const target = `${MIN_PER_ACCOUNT_SPEEDUP}x: ${formatResult(speedup >= MIN_PER_ACCOUNT_SPEEDUP)}`;
  return [['**Per account: geometric mean**, if operations run concurrently', '', formatRatio(speedup), formatRatio(canarySpeedup), '', target]];
}

function formatSizesTable(results: SizeResult[]): string {
  const formatSpeedups = ({ nativeSeconds, orderedSeconds, canarySeconds }: Comparison): string =>
    `${formatRatio(nativeSeconds / orderedSeconds)} (${formatRatio(nativeSeconds / canarySeconds)})`;
  const rows = results[0].comparisons.map(({ workload }, index) =>
    [workload.title, ...results.map(({ comparisons }) => formatSpeedups(comparisons[index]))]);
  return formatTable(['Speedup with no canary (and with the default)', ...results.map(({ caption }) => caption)], rows);
}

function formatSummary({ caption, comparisons }: SizeResult): string {
  const rows = comparisons.filter(({ name }) => SUMMARY_WORKLOADS.includes(name)).map((comparison) => [
    comparison.workload.title,
    formatNumber(comparison.nativeSeconds),
    formatSeconds(comparison, comparison.orderedSeconds),
    formatSeconds(comparison, comparison.canarySeconds),
  ]);
  return formatTable([`Simulated seconds, ${caption}`, 'Best native', 'No canary', 'Default canary'], rows);
}
