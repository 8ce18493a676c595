import { writeFileSync } from 'node:fs';
import { ExitCode } from '../exit-code';
import { RehearseOptions } from '../options';
import { validateOutputPath } from '../output/file';
import { printJson } from '../output/terminal';
import { ProgressPrinter } from '../rehearse/progress-printer';
import { readScenario } from '../rehearse/scenario';
import { Simulation } from '../rehearse/simulation';
import { renderTimelinePage } from '../rehearse/timeline';

export async function runRehearse(steps: string[], options: RehearseOptions): Promise<number> {
  const { html: timelinePath, json } = options;
  validateOutputPath('--html', timelinePath);
  const scenario = await readScenario(steps, options);
  const printer = json ? undefined : new ProgressPrinter();
  const simulation = new Simulation(scenario, options, printer);
  printer?.printHeader(scenario);
  const report = await simulation.runScenario();
  if (timelinePath) writeFileSync(timelinePath, renderTimelinePage(report));
  printer?.printFooter(report, timelinePath);
  if (json) printJson(report);
  return report.succeeded ? ExitCode.OK : ExitCode.FAILED;
}
