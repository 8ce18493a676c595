import { startExecution } from '../aws/state-machine';
import { JobInput } from '../model/records/job';
import { ProviderContext } from './job-context';

/** Creates the job `id` and starts its execution. Does nothing if a job with that id exists. */
export async function startJob(
  { store, clients, stateMachineArn }: ProviderContext, id: string, input: JobInput, startedAt = Date.now(),
): Promise<void> {
  await store.putIfAbsent('job', id, { id, input, startedAt, heartbeatAt: Date.now(), memoizedResults: {} });
  await startExecution(clients.stepFunctions, stateMachineArn, id, { jobId: id });
}
