import type { Stack } from 'aws-cdk-lib';
import type { AttemptReport, RehearsalReport, RunReport } from '../../cli/rehearse/report';
import { readScenario } from '../../cli/rehearse/scenario';
import { Simulation } from '../../cli/rehearse/simulation';
import { synthesizeAssembly } from './command';

export async function runRehearsal(stacks: Stack[], options = {}): Promise<RehearsalReport> {
  return new Simulation(await readScenario(stacks.map(synthesizeAssembly), options), options).runScenario();
}

export function listReportedAttempts({ waves }: RunReport): (AttemptReport & { name: string })[] {
  return waves.flatMap(({ stackSets }) => stackSets.flatMap(({ name, attempts }) => attempts.map((attempt) => ({ name, ...attempt }))));
}
