import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { StackContext } from '../controller/job-context';
import { RequeueSignal } from '../model/errors';
import { ProviderEvent } from '../model/events';
import { OrganizationIndex } from '../model/organization';
import { JobRecord, JobResult } from '../model/records/job';
import { MemoryStore } from '../store/memory-store';
import { deleteOrphans, OrphanDeletion } from '../workflows/delete-orphans';
import { Job } from './job';

/** Runs `deleteOrphans` in this process. A loop replaces the state machine, and memory replaces the state table. */
export async function runOrphanDeletion(
  stack: StackContext, deletions: OrphanDeletion[], organization: OrganizationIndex, emit: (event: ProviderEvent) => void,
): Promise<JobResult> {
  const store = new MemoryStore(stack.clients.dynamoDb);
  for (const { record } of deletions) await store.putRecord('stackSet', record.name, record);
  const runtime = { ...stack, store, stateMachineArn: '', logGroupName: '', emit };
  // Only routing reads `input`, and this job is not routed.
  const record: JobRecord = {
    id: `destroy-${randomUUID()}`, input: { kind: 'reconcile', trigger: 'manual' }, startedAt: Date.now(), heartbeatAt: Date.now(), memoizedResults: {},
  };
  for (;;) {
    const job = new Job(runtime, record, { checkCancellation: async () => {}, respond: async () => {} });
    try {
      return await deleteOrphans(job, deletions, organization);
    } catch (error) {
      if (!(error instanceof RequeueSignal)) throw error;
      await job.saveRecord();
      await sleep(Math.max(0, error.resumeAt - Date.now()));
    }
  }
}
