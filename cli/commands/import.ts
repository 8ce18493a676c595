import { createCommandClients, readCallerEnvironment } from '../aws/session';
import { CommandError } from '../error-codes';
import { ExitCode } from '../exit-code';
import { formatOverrideProgress, formatReport } from '../import/format-report';
import { importStackSets } from '../import/import-stack-sets';
import { ImportOptions } from '../options';
import { runWithProgressLines } from '../output/progress';
import { printJson, printLines } from '../output/terminal';

export async function runImport(names: string[], options: ImportOptions): Promise<number> {
  const { all = false, outputDirectory } = options;
  if (all && names.length > 0) {
    throw new CommandError('ConflictingOptions', `--all cannot be combined with the name ${names[0]}. Remove one of them.`);
  }
  if (!all && names.length === 0) throw new CommandError('InvalidArgument', 'No stack set is selected. Specify their names, or --all.');
  if (outputDirectory === '') throw new CommandError('InvalidArgument', '--output-directory is empty. Specify a directory.');

  const clients = createCommandClients(options);
  const environment = await readCallerEnvironment(clients);
  let estimate = '';
  const onProgress = (completedCount: number, totalCount: number): void => {
    if (completedCount === 0) printLines([`Reading parameter overrides: ${formatOverrideProgress(0, totalCount)}`], process.stderr);
    estimate = `; overrides of ${formatOverrideProgress(completedCount, totalCount)}`;
  };
  const report = await runWithProgressLines(clients, (callSummary) => `Reading stack sets: ${callSummary}${estimate}`, () => (
    importStackSets(clients, { environment, names, outputDirectory, onProgress })
  ));

  if (options.json) printJson(report);
  else printLines(formatReport(report));
  return report.imported.length === 0 || (!all && report.skipped.length > 0) ? ExitCode.FAILED : ExitCode.OK;
}
