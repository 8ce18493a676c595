import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ProviderContext } from '../controller/job-context';
import { startJob } from '../controller/start-job';
import { formatProviderError } from '../model/errors';
import { HEARTBEAT_TIMEOUT_MS, JobResult, ReconciliationTrigger } from '../model/records/job';
import { NO_OPERATOR_INPUT, OperatorInput } from '../model/records/operator-input';
import { getLatestTargetSpec } from '../model/records/plan';
import { StateSnapshot } from '../model/records/state-snapshot';
import { OPERATOR_INPUT_ID } from '../store/schema/record-kinds';

const JOB_POLL_INTERVAL_MS = 2000;

/** Starts a reconciliation, and returns the id of its job. */
export async function startReconciliation(provider: ProviderContext, trigger: ReconciliationTrigger = 'manual'): Promise<string> {
  const jobId = `reconcile-${randomUUID()}`;
  await startJob(provider, jobId, { kind: 'reconcile', trigger });
  return jobId;
}

/** Polls until the job `jobId` has finished or its heartbeat has stopped. Calls `onPoll` each time the job is still running. */
export async function waitForJob({ store }: ProviderContext, jobId: string, onPoll?: () => Promise<void>): Promise<JobResult> {
  // The timeout is measured on the caller's clock, which may differ from that of the Lambda function.
  let lastHeartbeat = { heartbeatAt: 0, observedAt: Date.now() };
  while (Date.now() - lastHeartbeat.observedAt < HEARTBEAT_TIMEOUT_MS) {
    const { finished, result, heartbeatAt } = (await store.getRecord('job', jobId))!;
    if (finished) return result!;
    if (heartbeatAt !== lastHeartbeat.heartbeatAt) lastHeartbeat = { heartbeatAt, observedAt: Date.now() };
    await onPoll?.();
    await sleep(JOB_POLL_INTERVAL_MS);
  }
  const message = `The job has not updated its record for ${HEARTBEAT_TIMEOUT_MS / 60_000} minutes. Check the Step Functions execution ${jobId}, then try again.`;
  return { failure: formatProviderError('JobUnresponsive', message) };
}

/** Merges `getChanges(current input)` into the stack's operator input. */
export async function putOperatorInput({ store }: ProviderContext, getChanges: (input: OperatorInput) => Partial<OperatorInput>): Promise<void> {
  await store.updateRecord('operatorInput', OPERATOR_INPUT_ID, (input = NO_OPERATOR_INPUT) => ({ ...input, ...getChanges(input) }));
}

/** Lifts the termination protection of `stackSetNames` until their next deployment. Returns the names of those that are protected. */
export async function overrideProtection(provider: ProviderContext, { plans }: StateSnapshot, stackSetNames: string[]): Promise<string[]> {
  const protectedNames = [...new Set(stackSetNames)].filter((name) => getLatestTargetSpec(plans, name)?.terminationProtection);
  if (protectedNames.length === 0) return [];
  const newestPlanTime = Math.max(...plans.map(({ updatedAt }) => updatedAt));
  await putOperatorInput(provider, ({ protectionOverrides }) => (
    { protectionOverrides: { ...protectionOverrides, ...Object.fromEntries(protectedNames.map((name) => [name, newestPlanTime])) } }
  ));
  for (const name of protectedNames) {
    await provider.store.updateRecord('stackSet', name, (record) => ({ ...record!, terminationProtectionOverridden: true }));
  }
  return protectedNames;
}
