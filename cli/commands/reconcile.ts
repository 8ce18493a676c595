import { startReconciliation, waitForJob } from '../../lambda/api';
import { createCommandClients } from '../aws/session';
import { requireProvider, requireStack } from '../aws/stack';
import { ExitCode } from '../exit-code';
import { AwsOptions } from '../options';
import { printJson, printLines } from '../output/terminal';

export async function runReconcile(stackName: string, options: AwsOptions): Promise<number> {
  const clients = createCommandClients(options);
  const provider = await requireProvider(clients, await requireStack(clients, stackName));
  const jobId = await startReconciliation(provider);
  if (!options.json) {
    printLines([`Reconciling ${stackName}. The job continues if you stop this command. For progress: ordered-stacksets status ${stackName} --watch`]);
  }

  const { failure } = await waitForJob(provider, jobId);
  if (options.json) printJson({ stack: stackName, job: jobId, succeeded: !failure, failure });
  else if (failure) printLines([{ text: failure, style: 'error' }]);
  else printLines([{ text: 'Done: every instance runs the last successful configuration.', style: 'success' }]);
  return failure ? ExitCode.FAILED : ExitCode.OK;
}
