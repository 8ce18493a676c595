import { FailedInstance, HeldBackAccount, InstanceCounts, normalizeReason, StackSetStatus, StackStatus, WaveStatus } from '../../lambda/api';
import { formatAccount, formatDuration, formatProgressBar, getMaxLength } from '../output/format';
import { Line, TextStyle } from '../output/terminal';
import { formatLastDrift } from './format-drift';
import { formatLocations, formatOutstandingRemovals, formatSection, truncateAccountLines } from './format-removals';
import { formatStages } from './format-stages';

const ROLLBACK_NOTE = 'The last update was rolled back. The waves below show the previous configuration.';
const WAVE_STYLES: Record<WaveStatus['state'], TextStyle> = { waiting: 'dim', running: 'heading', complete: 'success', incomplete: 'error' };

interface TableRow {
  readonly label: string;
  readonly counts: InstanceCounts;
  /** Falsy elements are omitted. */
  readonly notes: (string | false | undefined)[];
  readonly style?: TextStyle;
}

export function formatStatus(report: StackStatus): Line[] {
  const { stack, status, inProgress, healthy, lastFailure, waves, failures, heldBack } = report;
  const jobNote = inProgress && !status.endsWith('_IN_PROGRESS') ? ', and a job of the provider is running' : '';
  const hasSeveralConstructs = new Set(waves.map((wave) => wave.construct)).size > 1;
  return [
    { text: `Stack ${stack}: ${status}${jobNote}`, style: healthy ? 'heading' : 'error' },
    ...waves.length > 0 && status.startsWith('UPDATE_ROLLBACK_COMPLETE') ? [ROLLBACK_NOTE] : [],
    ...formatStages(report),
    ...waves.length > 0 ? ['', ...formatTable(waves.flatMap((wave) => buildWaveRows(wave, hasSeveralConstructs)))] : [],
    ...formatSection('Failed', 'error', formatFailures(failures)),
    ...formatSection('Held back from later waves', 'warning', truncateAccountLines(heldBack.map(formatHeldBackAccount))),
    ...formatOutstandingRemovals(stack, report),
    ...formatLastDrift(report.drift),
    ...formatSection('Warnings', 'warning', report.warnings.map((warning) => `  ${warning}`)),
    ...formatSection('Last failure', 'error', lastFailure ? [`  ${lastFailure}`] : []),
    ...report.remediation ? ['', report.remediation] : [],
  ];
}

function buildWaveRows(wave: WaveStatus, showsConstruct: boolean): TableRow[] {
  const label = `Wave ${wave.runOrder}${showsConstruct ? ` (${wave.construct})` : ''}`;
  return [{
    label, counts: wave, notes: [wave.state, formatElapsedTime(wave)], style: WAVE_STYLES[wave.state],
  }, ...wave.stackSets.flatMap(buildStackSetRows)];
}

function buildStackSetRows(stackSet: StackSetStatus): TableRow[] {
  const { name, regions, canaryBakeUntil, errorMessage } = stackSet;
  const formatCounts = ({ running, failed, heldBack }: InstanceCounts): TableRow['notes'] => (
    [running > 0 && `${running} running`, failed > 0 && `${failed} failed`, heldBack > 0 && `${heldBack} held back`]
  );
  const singleRegion = regions.length === 1 ? regions[0].region : undefined;
  const canaryNote = canaryBakeUntil && `canary baking until ${canaryBakeUntil}`;
  const notes = [singleRegion, ...formatCounts(stackSet), formatElapsedTime(stackSet), canaryNote, errorMessage];
  return [
    { label: `  ${name}`, counts: stackSet, notes, style: stackSet.failed > 0 ? 'error' : undefined },
    ...singleRegion ? [] : regions.map((counts): TableRow => ({ label: `    ${counts.region}`, counts, notes: formatCounts(counts), style: 'dim' })),
  ];
}

function formatElapsedTime({ seconds }: { readonly seconds?: number }): string | undefined {
  return seconds === undefined ? undefined : formatDuration(seconds);
}

function formatTable(rows: TableRow[]): Line[] {
  const formatFraction = ({ counts }: TableRow): string => `${counts.done}/${counts.total}`;
  const labelWidth = getMaxLength(rows.map(({ label }) => label));
  const fractionWidth = getMaxLength(rows.map(formatFraction));
  return rows.map((row) => {
    const { label, counts, notes, style } = row;
    const cells = [label.padEnd(labelWidth), formatProgressBar(counts.done, counts.total), formatFraction(row).padStart(fractionWidth)];
    return { text: [...cells, notes.filter(Boolean).join(', ')].join('  ').trimEnd(), style };
  });
}

/** Groups `failures` by stack set and root cause, largest group first. */
function formatFailures(failures: FailedInstance[]): string[] {
  return [...Map.groupBy(failures, ({ stackSet, reason }) => `${stackSet} ${normalizeReason(reason)}`).values()]
    .sort((a, b) => b.length - a.length)
    .flatMap((group) => [`  ${group[0].stackSet}: ${group[0].reason}`, ...truncateAccountLines(formatLocations(group).map((text) => `    ${text}`))]);
}

function formatHeldBackAccount(heldBack: HeldBackAccount): string {
  return `  ${formatAccount(heldBack)}, since wave ${heldBack.runOrder}: ${heldBack.reason}`;
}
