import type { PermissionModelName } from './model/topology';
import type { WorkloadName } from './model/workloads';
import type { SubprocessRunner } from './subprocess-runner';

export interface BenchmarkOptions {
  /** Numbers of accounts, in ascending order. */
  readonly sizes: number[];
  readonly seeds: number[];
  readonly allSeeds?: boolean;
  readonly workloads: WorkloadName[];
  readonly permissionModel: PermissionModelName;
}

/** One row of the table of performance targets. */
export interface TargetResult {
  readonly metric: string;
  readonly target: string;
  readonly measured: string;
  readonly isMet: boolean;
}

export interface SectionReport {
  readonly markdown: string;
  /** The table for README.md. */
  readonly summary?: string;
}

export type Section = (runner: SubprocessRunner, options: BenchmarkOptions) => Promise<SectionReport>;

/** The number of accounts to which the performance targets apply. */
export const STANDARD_ACCOUNT_COUNT = 300;

export function formatTable(header: string[], rows: string[][]): string {
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export function formatTargetsTable(results: TargetResult[]): string {
  const rows = results.map(({ metric, target, measured, isMet }) => [metric, target, measured, formatResult(isMet)]);
  return formatTable(['Metric', 'Target', 'Measured', 'Result'], rows);
}

export function formatResult(isMet: boolean): string {
  return isMet ? 'met' : '**missed**';
}

export function formatNumber(value: number, fractionDigits = 0): string {
  return value.toLocaleString('en-US', { minimumFractionDigits: fractionDigits, maximumFractionDigits: fractionDigits });
}

export function formatRatio(ratio: number): string {
  return `${formatNumber(ratio, ratio < 100 ? 2 : 0)}x`;
}

/** Replaces the text of `page` between `<!-- name -->` and `<!-- /name -->` with `markdown`. */
export function replaceBlock(page: string, name: string, markdown: string): string {
  const [startMarker, endMarker] = [`<!-- ${name} -->`, `<!-- /${name} -->`];
  const [startIndex, endIndex] = [page.indexOf(startMarker), page.indexOf(endMarker)];
  if (startIndex < 0 || endIndex < startIndex) throw new Error(`The page has no block '${name}'. Add the lines ${startMarker} and ${endMarker}.`);
  return `${page.slice(0, startIndex)}${startMarker}\n\n${markdown}\n\n${page.slice(endIndex)}`;
}
