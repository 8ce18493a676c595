import { readDriftResults, readSnapshot, StackSetDrift, startDriftCheck, waitForJob } from '../../lambda/api';
import { createCommandClients } from '../aws/session';
import { requireProvider, requireStack } from '../aws/stack';
import { CommandError } from '../error-codes';
import { ExitCode } from '../exit-code';
import { AwsOptions } from '../options';
import { printError, printJson, printLines } from '../output/terminal';
import { formatDrift } from '../status/format-drift';

const PROGRESS_INTERVAL_MS = 30_000;

export async function runDrift(stackName: string, options: AwsOptions): Promise<number> {
  const clients = createCommandClients(options);
  const provider = await requireProvider(clients, await requireStack(clients, stackName));
  const snapshot = await readSnapshot(provider);
  const stackSetCount = snapshot.plans.flatMap(({ current }) => current?.spec.stackSets ?? []).length;
  const jobId = await startDriftCheck(provider);
  const readResults = async (): Promise<StackSetDrift[]> => (await readDriftResults(provider, snapshot)).filter(({ job }) => job === jobId);

  if (!options.json) printLines([`Checking ${stackName} for drift. The job continues if you stop this command.`], process.stderr);
  let reportedAt = Date.now();
  const { failure } = await waitForJob(provider, jobId, async () => {
    if (options.json || Date.now() - reportedAt < PROGRESS_INTERVAL_MS) return;
    reportedAt = Date.now();
    printLines([`${(await readResults()).length} of ${stackSetCount} stack sets checked.`], process.stderr);
  });
  if (failure) {
    printError(failure);
    return ExitCode.ERROR;
  }

  const results = await readResults();
  if (results.length === 0 && stackSetCount > 0) {
    throw new CommandError('DriftNotSupported', `The provider of stack ${stackName} cannot check for drift. Deploy it with this library version.`);
  }
  const hasDrift = results.some(({ driftedCount }) => driftedCount > 0);
  if (options.json) printJson({ stack: stackName, drifted: hasDrift, stackSets: results });
  else printLines(formatDrift(`Stack ${stackName}`, results));
  if (hasDrift) return ExitCode.FAILED;
  return results.some(({ findings }) => findings.length > 0) ? ExitCode.ERROR : ExitCode.OK;
}
