// A FIFO lock with preemption. Each job that changes stack sets joins the queue, and runs when no conflicting job is ahead of it.

import { JobContext, Workflow } from '../controller/job-context';
import { HEARTBEAT_TIMEOUT_MS, JobCategory, JobQueueEntry } from '../model/records/job';
import { JOB_QUEUE_ID } from '../store/schema/record-kinds';
import { StateStore } from '../store/state-store';

const LOCK_POLL_INTERVAL_MS = 2000;
const SLOW_LOCK_POLL_INTERVAL_MS = 30_000;
const SLOW_POLLING_AFTER_MS = 5 * 60_000;

/** Jobs of these categories change the stack sets of one construct. Jobs of the others can change any stack set of the stack. */
const PER_CONSTRUCT_CATEGORIES: JobCategory[] = ['deploy', 'rollback', 'destroy'];

function hasConflict(a: JobQueueEntry, b: JobQueueEntry): boolean {
  return a.lockKey === b.lockKey || a.category !== b.category || !PER_CONSTRUCT_CATEGORIES.includes(a.category);
}

/**
 * Returns true if `newer` cancels `older`: they conflict, and either `newer` is a deployment or `older` is a deployment or
 * reconciliation. A reconciliation cancels no job.
 */
export function supersedesJob(newer: JobQueueEntry, older: JobQueueEntry): boolean {
  if (!hasConflict(newer, older) || newer.category === 'reconcile') return false;
  return newer.category === 'deploy' || older.category === 'deploy' || older.category === 'reconcile';
}

/** Returns when every older conflicting job has drained its operations and released the lock. */
export async function acquireLock(job: JobContext, { category, lockKey }: Workflow): Promise<void> {
  if (!category || job.record.holdsLock) return;
  const { store } = job;
  const ownEntry = { jobId: job.record.id, category, lockKey, deploymentKey: job.record.deploymentKey };
  const isOwnEntry = ({ jobId }: JobQueueEntry): boolean => jobId === ownEntry.jobId;
  let queue = await store.updateRecord('jobQueue', JOB_QUEUE_ID, (entries = []) => (entries.some(isOwnEntry) ? entries : [...entries, ownEntry]));
  for (;;) {
    const blockingEntry = queue.slice(0, queue.findIndex(isOwnEntry)).find((entry) => hasConflict(ownEntry, entry));
    if (!blockingEntry) break;
    if (await isJobAlive(store, blockingEntry.jobId)) {
      await job.sleepOrRequeue(job.ageMs < SLOW_POLLING_AFTER_MS ? LOCK_POLL_INTERVAL_MS : SLOW_LOCK_POLL_INTERVAL_MS);
    } else {
      await releaseLock(store, blockingEntry.jobId);
    }
    queue = await loadJobQueue(store);
  }
  job.record.holdsLock = true;
}

export async function releaseLock(store: StateStore, jobId: string): Promise<void> {
  await store.updateRecord('jobQueue', JOB_QUEUE_ID, (entries = []) => entries.filter((entry) => entry.jobId !== jobId));
}

export async function hasActiveJob(store: StateStore): Promise<boolean> {
  const newestEntry = (await loadJobQueue(store)).at(-1);
  return newestEntry !== undefined && isJobAlive(store, newestEntry.jobId);
}

/**
 * Returns `superseded` if a newer job cancels `job`, or has removed it from the queue because its heartbeat had stopped.
 * Returns `handedOver` if every such job belongs to the same deployment, and so continues the operations of `job`.
 */
export async function readLockStatus({ store, record }: JobContext): Promise<'kept' | 'handedOver' | 'superseded'> {
  const queue = await loadJobQueue(store);
  const index = queue.findIndex(({ jobId }) => jobId === record.id);
  if (index < 0) return record.holdsLock ? 'superseded' : 'kept';
  const newerEntries = queue.slice(index + 1).filter((newer) => supersedesJob(newer, queue[index]));
  if (newerEntries.length === 0) return 'kept';
  return record.canHandOver && newerEntries.every(({ deploymentKey }) => deploymentKey && deploymentKey === record.deploymentKey)
    ? 'handedOver'
    : 'superseded';
}

async function loadJobQueue(store: StateStore): Promise<JobQueueEntry[]> {
  return await store.getRecord('jobQueue', JOB_QUEUE_ID) ?? [];
}

async function isJobAlive(store: StateStore, jobId: string): Promise<boolean> {
  const job = await store.getRecord('job', jobId);
  return job !== undefined && !job.finished && Date.now() - job.heartbeatAt < HEARTBEAT_TIMEOUT_MS;
}
