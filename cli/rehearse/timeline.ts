import { formatAccount, formatCount, formatDuration } from '../output/format';
import { ChartRow, listChartRows } from './chart-rows';
import { formatOutcomeCounts, formatWaveTitle, getOutcome } from './labels';
import { html, Markup } from './markup';
import {
  AttemptReport, getTotalSeconds, listFailedAttempts, mergeTimeSpans, RehearsalReport, RunReport, StackSetReport, TimeSpan, WaveReport,
} from './report';
import { TIMELINE_STYLE } from './timeline-style';

// Heights and margins are in pixels. A band is the chart of one stack set.
const BAND_HEIGHT = 56;
const BAND_MARGIN = 4;
const MAX_ROW_HEIGHT = 8;
/** Keeps a single failure visible in a band of thousands of instances. */
const MIN_FAILURE_HEIGHT = 4;
const TICK_INTERVALS_SECONDS = [10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400];
const MAX_TICK_COUNT = 12;
/** The number of attempts that the table of a stack set lists, failures first. It keeps the page small for any organization. */
const MAX_TABLE_ROW_COUNT = 200;

/** Renders a self-contained HTML page without scripts. Every band has the same height, so the layout does not grow with the organization. */
export function renderTimelinePage({ runs, organization, assumptions }: RehearsalReport): string {
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Rehearsal of ${runs[0].stack}</title>
${TIMELINE_STYLE}
<h1>Rehearsal of ${runs[0].stack}</h1>
<p class="dim">${formatCount(organization.accounts, 'account')} (${organization.origin}). All times are simulated.</p>
<p class="dim">Each line is an instance, or several in a large stack set. Open a stack set to list them.
${['created', 'updated', 'deleted', 'waiting', 'failed'].map((outcome) => html`<span class="legend ${outcome}">${outcome}</span>`)}</p>
${runs.map(renderRun)}
${assumptions.length > 0 && html`<h2>Assumed</h2><ul>${assumptions.map((assumption) => html`<li>${assumption}</li>`)}</ul>`}
</html>
`.text;
}

/** Maps the times from 0 to `totalSeconds` to the width of a chart. */
class TimeScale {
  /** The shortest duration that is visible in the chart. */
  public readonly resolutionSeconds: number;
  private readonly tickTimes: number[];

  constructor(private readonly totalSeconds: number) {
    this.resolutionSeconds = totalSeconds / 400;
    const interval = TICK_INTERVALS_SECONDS.find((candidate) => totalSeconds / candidate <= MAX_TICK_COUNT) ?? totalSeconds;
    this.tickTimes = Array.from({ length: Math.floor(totalSeconds / interval) + 1 }, (_, index) => index * interval);
  }

  public renderAxis(): Markup {
    const labels = this.tickTimes.map((time) => html`<text x="${this.toPercentage(time)}" y="14" text-anchor="middle">${formatDuration(time)}</text>`);
    return html`<svg height="20">${labels}</svg>`;
  }

  public renderChart(height: number, bars: Markup[]): Markup {
    const gridLines = this.tickTimes.map((time) => html`<line x1="${this.toPercentage(time)}" x2="${this.toPercentage(time)}" y2="100%"/>`);
    return html`<svg height="${height}">${gridLines}${bars}</svg>`;
  }

  public renderBar({ start, end }: TimeSpan, y: number, height: number, className: string, title: string): Markup {
    const width = this.toPercentage(Math.max(end - start, this.resolutionSeconds));
    const bounds = html`x="${this.toPercentage(start)}" width="${width}" y="${y.toFixed(1)}" height="${height.toFixed(1)}"`;
    return html`<rect class="${className}" ${bounds}><title>${title}</title></rect>`;
  }

  private toPercentage(seconds: number): string {
    return `${(100 * seconds / this.totalSeconds).toFixed(2)}%`;
  }
}

function renderRun(run: RunReport): Markup {
  const scale = new TimeScale(Math.max(1, getTotalSeconds(run)));
  const header = run.waves.length === 0
    ? html`<p class="dim">No instance was created, updated or deleted.</p>`
    : html`<div class="row axis"><span></span>${scale.renderAxis()}<span>duration</span></div>`;
  return html`<section>
<h2>Step ${run.step}: ${run.source}</h2>
<p>Stack ${run.stack}: <strong class="${run.succeeded ? '' : 'failed'}">${run.status}</strong> after ${formatDuration(run.seconds)}.
The organization then has ${formatCount(run.instances, 'instance')}.</p>
${run.reason && html`<p class="reason">${run.reason}</p>`}
${header}
${listChartRows(run).map((row) => renderRow(row, scale))}
</section>`;
}

function renderRow(row: ChartRow, scale: TimeScale): Markup {
  if (row.kind === 'wave') return renderWave(row.wave, scale);
  const renderCells = (className: string, bars: Markup[], note: string): Markup => (
    html`<div class="row wave ${className}"><h3>${row.title}</h3>${scale.renderChart(26, bars)}<strong>${note}</strong></div>`
  );
  if (row.kind === 'unreachedStage') return renderCells('dim', [], 'not started');
  if (row.kind === 'alarm') {
    const { arn, time } = row.alarm;
    return renderCells('failed', [scale.renderBar({ start: time, end: time }, 2, 22, 'failed', arn)], `fired at ${formatDuration(time)}`);
  }
  const { gate } = row;
  return renderCells('', [scale.renderBar(gate, 7, 12, 'waiting', formatTimeSpan(gate))], formatDuration(gate.end - gate.start));
}

function renderWave(wave: WaveReport, scale: TimeScale): Markup {
  const chart = scale.renderChart(26, [scale.renderBar(wave, 11, 4, 'dim', formatTimeSpan(wave))]);
  return html`<div class="row wave"><h3>${formatWaveTitle(wave)}</h3>${chart}<strong>${formatDuration(wave.end - wave.start)}</strong></div>
${wave.stackSets.map((stackSet) => renderStackSet(stackSet, scale))}`;
}

function renderStackSet({ name, attempts, start, end }: StackSetReport, scale: TimeScale): Markup {
  const failedAttempts = listFailedAttempts(attempts);
  const tableRows = [...failedAttempts, ...attempts.filter(({ status }) => status !== 'FAILED')].slice(0, MAX_TABLE_ROW_COUNT).map((attempt) => {
    const cells = [formatAccount(attempt), attempt.region, formatTimeSpan(attempt), attempt.reason ?? getOutcome(attempt)];
    return html`<tr${attempt.status === 'FAILED' && html` class="failed"`}>${cells.map((cell) => html`<td>${cell}`)}\n`;
  });
  const omittedCount = attempts.length - tableRows.length;
  const omissionNote = omittedCount > 0 && html`<p class="dim">Not shown: ${formatCount(omittedCount, 'attempt')}. --json lists all.</p>`;
  return html`<details><summary class="row">
<span><span class="name">${name}</span><small class="${failedAttempts.length > 0 ? 'failed' : ''}">${formatOutcomeCounts(attempts)}</small></span>
${renderBand(attempts, scale)}<span>${formatDuration(end - start)}</span></summary>
<div class="instances"><table><tr><th>Account<th>Region<th>Time<th>Result${tableRows}</table>${omissionNote}</div></details>`;
}

/**
 * Draws `attempts` from top to bottom, sorted by end time. If there are more than `BAND_HEIGHT`, consecutive attempts share a row:
 * 560 attempts become 56 rows of 10. A row has one bar for each outcome, and the bar is split where no attempt ran, such as after a canary.
 */
function renderBand(attempts: AttemptReport[], scale: TimeScale): Markup {
  const sortedAttempts = attempts.toSorted((a, b) => a.end - b.end);
  const rowCount = Math.min(sortedAttempts.length, BAND_HEIGHT);
  const rowHeight = Math.min(MAX_ROW_HEIGHT, Math.floor(BAND_HEIGHT / rowCount));
  const top = BAND_MARGIN + Math.floor((BAND_HEIGHT - rowHeight * rowCount) / 2);
  let gapCount = 0;
  const entries = sortedAttempts.map((attempt, index) => {
    if (index > 0 && attempt.start - sortedAttempts[index - 1].end > scale.resolutionSeconds) gapCount++;
    return { attempt, segmentIndex: gapCount, rowIndex: Math.floor(index * rowCount / sortedAttempts.length) };
  });
  const entriesByBar = Map.groupBy(entries, ({ attempt, segmentIndex, rowIndex }) => `${rowIndex} ${segmentIndex} ${getOutcome(attempt)}`);
  const bars = [...entriesByBar.values()].map((barEntries) => {
    const [{ attempt, rowIndex }] = barEntries;
    const timeSpan = mergeTimeSpans(barEntries.map((entry) => entry.attempt));
    const subject = barEntries.length === 1 ? `${formatAccount(attempt)} ${attempt.region}` : formatCount(barEntries.length, 'instance');
    const title = `${subject}: ${getOutcome(attempt)}, ${formatTimeSpan(timeSpan)}`;
    const isFailed = attempt.status === 'FAILED';
    const height = Math.max(isFailed ? MIN_FAILURE_HEIGHT : 1, rowHeight - 1);
    return { isFailed, markup: scale.renderBar(timeSpan, top + rowIndex * rowHeight, height, getOutcome(attempt), title) };
  });
  // SVG paints later elements on top, so failures come last.
  bars.sort((a, b) => Number(a.isFailed) - Number(b.isFailed));
  return scale.renderChart(BAND_HEIGHT + 2 * BAND_MARGIN, bars.map(({ markup }) => markup));
}

function formatTimeSpan({ start, end }: TimeSpan): string {
  return `${formatDuration(start)} to ${formatDuration(end)}`;
}
