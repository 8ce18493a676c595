import { GateReport, StageReport } from './report';
import { roundToTenths } from './wave-reports';

/** Builds the stage reports of one run from the provider's log. `time` is in simulated seconds since the start of the run. */
export class StageRecorder {
  private readonly stagesByKey = new Map<string, StageReport>();
  private readonly waveStarts: { readonly time: number; readonly stage?: string; readonly stackSets: string[] }[] = [];

  /** `declaredStages` are listed in the report even if the rollout does not reach them. */
  constructor(declaredStages: { readonly construct: string; readonly name: string }[] = []) {
    declaredStages.forEach(({ construct, name }) => this.getStage(construct, name));
  }

  public handleLogEntry(time: number, entry: Record<string, any>): void {
    if (entry.event === 'wave-started') this.waveStarts.push({ time, stage: entry.stage, stackSets: entry.stackSets });
    if (entry.event === 'job-failed') this.endOpenGates(time);
    if (entry.stage === undefined) return;
    const stage = this.getStage(entry.plan, entry.stage);
    const openGate = stage.gates.find(({ end }) => end === Infinity);
    switch (entry.event) {
      case 'stage-started': case 'gate-waiting':
        if (stage.status === 'NOT_STARTED') stage.status = 'FAILED';
        if (entry.gate && !openGate) stage.gates.push({ gate: entry.gate, passed: false, start: roundToTenths(time), end: Infinity });
        return;
      case 'gate-passed':
        if (openGate) Object.assign(openGate, { passed: true, end: roundToTenths(time) } satisfies Partial<GateReport>);
        return;
      case 'stage-passed':
        stage.status = 'PASSED';
        return;
      case 'alarm-fired':
        stage.alarm ??= { arn: entry.alarm, time: roundToTenths(time) };
        return this.endOpenGates(time);
    }
  }

  /** Returns the stage in which the deployment of `stackSet` runs at `time`. */
  public findStageName(stackSet: string, time: number): string | undefined {
    return this.waveStarts.findLast((start) => start.time <= time && start.stackSets.includes(stackSet))?.stage;
  }

  public listReports(endTime: number): StageReport[] {
    this.endOpenGates(endTime);
    return [...this.stagesByKey.values()];
  }

  private getStage(construct: string, name: string): StageReport {
    return this.stagesByKey.getOrInsert(`${construct} ${name}`, { name, status: 'NOT_STARTED', gates: [] });
  }

  private endOpenGates(time: number): void {
    for (const gate of this.stagesByKey.values().flatMap(({ gates }) => gates)) {
      if (gate.end === Infinity) Object.assign(gate, { end: roundToTenths(time) });
    }
  }
}
