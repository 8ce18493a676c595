import { GateReport, RunReport, StageReport, WaveReport } from './report';

export type ChartRow =
  | { readonly kind: 'wave'; readonly wave: WaveReport }
  | { readonly kind: 'gate'; readonly title: string; readonly gate: GateReport }
  | { readonly kind: 'alarm'; readonly title: string; readonly alarm: NonNullable<StageReport['alarm']> }
  | { readonly kind: 'unreachedStage'; readonly title: string };

/** Returns the rows of the chart of `run`, by start time. The stages that a failure prevented come before the rollback. */
export function listChartRows({ waves, stages = [], succeeded }: RunReport): ChartRow[] {
  const rollbackStart = waves.find(({ phase }) => phase !== 'deploy')?.start ?? Number.MAX_SAFE_INTEGER;
  const entries: [time: number, row: ChartRow][] = [];
  for (const { name, status, gates, alarm } of stages) {
    gates.forEach((gate) => entries.push([gate.start, { kind: 'gate', title: `Stage ${name}, ${gate.gate}`, gate }]));
    if (alarm) entries.push([alarm.time, { kind: 'alarm', title: `Stage ${name}, alarm`, alarm }]);
    if (status === 'NOT_STARTED' && !succeeded) entries.push([rollbackStart, { kind: 'unreachedStage', title: `Stage ${name}` }]);
  }
  waves.forEach((wave) => entries.push([wave.start, { kind: 'wave', wave }]));
  return entries.sort(([a], [b]) => a - b).map(([, row]) => row);
}
