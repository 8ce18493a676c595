import { formatAccount, formatCount, formatDuration, getMaxLength, truncateList } from '../output/format';
import { Line, printLines, TextStyle } from '../output/terminal';
import { listChartRows } from './chart-rows';
import { formatOutcomeCounts, formatWaveTitle } from './labels';
import { RehearsedStack } from './rehearsed-stack';
import { GateReport, getTotalSeconds, listFailedAttempts, RehearsalPhase, RehearsalReport, RunReport, TimeSpan } from './report';
import { Scenario } from './scenario';
import { SimulationObserver } from './simulation';

const CHART_WIDTH = 30;
const MAX_LISTED_FAILURES = 5;
const MAX_LISTED_STACK_SETS = 8;

const PHASE_LABELS: Record<RehearsalPhase, string> = {
  deploy: 'Deploying',
  rollback: 'Rolling back',
  removal: 'Removing stack sets and instances that are no longer targeted',
};

const GATE_LABELS: Record<GateReport['gate'], string> = {
  approval: 'waits for an approval',
  calendar: 'waits for a change calendar',
  bake: 'bakes',
};

/** Prints the progress of a rehearsal to the terminal. */
export class ProgressPrinter implements SimulationObserver {
  private failureCount = 0;

  public printHeader({ organization, organizationOrigin }: Scenario): void {
    printLines([
      `Organization: ${formatCount(organization.accounts.length, 'account')} (${organizationOrigin})`,
      'Nothing is sent to AWS. All times are simulated, in minutes and seconds.',
    ]);
  }

  public onRunStart(stepNumber: number, source: string, { name, account, region }: RehearsedStack): void {
    this.failureCount = 0;
    printLines(['', { text: `Step ${stepNumber}: ${source}, stack ${name} in ${account} ${region}`, style: 'heading' }]);
  }

  public onPhaseChange(time: number, phase: RehearsalPhase): void {
    printEvent(time, PHASE_LABELS[phase], phase === 'rollback' ? 'warning' : undefined);
  }

  public onLogEntry(time: number, entry: Record<string, any>): void {
    switch (entry.event) {
      case 'stage-started': return printEvent(time, `Stage ${entry.stage} started`, 'heading');
      case 'stage-passed': return printEvent(time, `Stage ${entry.stage} passed`, 'success');
      case 'gate-waiting': return printEvent(time, `Stage ${entry.stage} ${GATE_LABELS[entry.gate as GateReport['gate']]}`, 'warning');
      case 'alarm-fired': return printEvent(time, `Stage ${entry.stage}: the alarm ${entry.alarm} fired`, 'error');
      case 'wave-started': return printEvent(time, `Wave ${entry.runOrder} started: ${truncateList(entry.stackSets, MAX_LISTED_STACK_SETS)}`);
      case 'canary-passed': return printEvent(time, `  ${entry.stackSet}: canary passed`, 'dim');
      case 'stack-set-deleted': return printEvent(time, `  ${entry.stackSet}: deleted`, 'dim');
      case 'notice': return printEvent(time, entry.message, 'warning');
      case 'wave-passed':
        if (entry.heldBack.length === 0) return printEvent(time, `Wave ${entry.runOrder} passed`, 'success');
        return printEvent(time, `Wave ${entry.runOrder} passed without ${truncateList(entry.heldBack, MAX_LISTED_FAILURES)}`, 'warning');
      case 'instance-failed':
        if (this.failureCount++ < MAX_LISTED_FAILURES) {
          const account = formatAccount({ account: entry.account, accountName: entry.accountName });
          printEvent(time, `  ${entry.stackSet} failed in ${account} ${entry.region}: ${entry.reason}`, 'error');
        }
    }
  }

  public onRunEnd(run: RunReport): void {
    const summary = `${run.status} after ${formatDuration(run.seconds)} (simulated). The organization has ${formatCount(run.instances, 'instance')}.`;
    printLines(['', ...renderChart(run), '', { text: summary, style: run.succeeded ? 'success' : 'error' }, ...run.reason ? [run.reason] : []]);
  }

  public printFooter({ assumptions, warnings }: RehearsalReport, timelinePath: string | undefined): void {
    if (warnings.length > 0) printLines(['', { text: 'Warnings', style: 'warning' }, ...warnings.map((warning) => `  ${warning}`)]);
    if (assumptions.length > 0) printLines(['', { text: 'Assumed', style: 'heading' }, ...assumptions.map((assumption) => `  ${assumption}`)]);
    if (timelinePath) printLines(['', `Timeline: ${timelinePath}`]);
  }
}

function printEvent(time: number, text: string, style?: TextStyle): void {
  printLines([{ text: `${formatDuration(time).padStart(7)}  ${text}`, style }]);
}

/** Renders a Gantt chart of `run` with one line for each stack set and gate. */
function renderChart(run: RunReport): Line[] {
  const { waves } = run;
  if (waves.length === 0) return ['  No instance was created, updated or deleted.'];
  const nameWidth = getMaxLength(waves.flatMap((wave) => wave.stackSets.map(({ name }) => name)));
  const renderTimeSpan = ({ start, end }: TimeSpan, symbol = '#'): string => {
    const [startColumn, endColumn] = [start, end].map((time) => Math.min(CHART_WIDTH - 1, Math.round(CHART_WIDTH * time / getTotalSeconds(run))));
    const bar = `${'.'.repeat(startColumn)}${symbol.repeat(Math.max(1, endColumn - startColumn))}`.padEnd(CHART_WIDTH, '.');
    return `${bar}  ${formatDuration(start).padStart(5)} to ${formatDuration(end).padStart(5)}`;
  };
  return listChartRows(run).flatMap((row): Line[] => {
    switch (row.kind) {
      case 'unreachedStage': return [{ text: `  ${row.title}: not started`, style: 'dim' }];
      case 'alarm': return [{ text: `  ${row.title}: fired at ${formatDuration(row.alarm.time)}`, style: 'error' }];
      case 'gate': return [`  ${row.title}`, { text: `    ${''.padEnd(nameWidth)}  ${renderTimeSpan(row.gate, '=')}`, style: 'warning' }];
      case 'wave': return [`  ${formatWaveTitle(row.wave)}`, ...row.wave.stackSets.map((stackSet): Line => ({
        text: `    ${stackSet.name.padEnd(nameWidth)}  ${renderTimeSpan(stackSet)}  ${formatOutcomeCounts(stackSet.attempts)}`,
        style: listFailedAttempts(stackSet.attempts).length > 0 ? 'error' : undefined,
      }))];
    }
  });
}
