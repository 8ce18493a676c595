import type { JobContext } from '../../lambda/controller/job-context';
import { RequeueSignal } from '../../lambda/model/errors';
import { HEARTBEAT_TIMEOUT_MS, type JobCategory, type JobQueueEntry, type JobRecord } from '../../lambda/model/records/job';
import { acquireLock, readLockStatus, supersedesJob } from '../../lambda/runtime/job-queue';
import { NO_OP_WORKFLOW } from '../../lambda/runtime/routing';

const CATEGORIES: JobCategory[] = ['deploy', 'rollback', 'destroy', 'prune', 'reconcile'];
const NOW = 3600_000;

beforeAll(() => { jest.useFakeTimers({ now: NOW }); });
afterAll(() => { jest.useRealTimers(); });

/** Returns the job `own`, whose store holds `queue` and returns `otherJob` as the record of any other job. It requeues when it must wait. */
function createJob(queue: JobQueueEntry[], otherJob?: Partial<JobRecord>, holdsLock?: boolean): JobContext {
  const store = {
    getRecord: async (kind: string) => (kind === 'job' ? otherJob : queue),
    updateRecord: async (_kind: string, _id: string, update: (entries: JobQueueEntry[]) => JobQueueEntry[]) => queue = update(queue),
  };
  return { store, record: { id: 'own', holdsLock }, ageMs: 0, sleepOrRequeue: () => Promise.reject(new RequeueSignal(NOW)) } as unknown as JobContext;
}

test.each<[JobCategory, string, JobCategory[]]>([
  ['deploy', 'the same', CATEGORIES],
  ['deploy', 'another', ['rollback', 'destroy', 'prune', 'reconcile']],
  ...(['rollback', 'destroy', 'prune'] as const).flatMap((category) => ['the same', 'another'].map(
    (lockKey): [JobCategory, string, JobCategory[]] => [category, lockKey, ['deploy', 'reconcile']],
  )),
  ['reconcile', 'the same', []],
  ['reconcile', 'another', []],
])('a %s job of %s construct cancels older jobs of the categories %j', (category, lockKey, expected) => {
  const newer = { jobId: 'newer', category, lockKey };
  expect(CATEGORIES.filter((older) => supersedesJob(newer, { jobId: 'older', category: older, lockKey: 'the same' }))).toEqual(expected);
});

describe('readLockStatus', () => {
  const own = { jobId: 'own', category: 'deploy', lockKey: 'Plan' } as const;
  const other = { ...own, jobId: 'other' };

  test.each([
    ['a conflicting job joined later', 'superseded', [own, other], true],
    ['a conflicting job joined earlier', 'kept', [other, own], false],
    ['the job has not joined the queue', 'kept', [other], false],
    ['the job was evicted while it held the lock', 'superseded', [other], true],
  ])('if %s, returns %s', async (_title, expected, queue, holdsLock) => {
    expect(await readLockStatus(createJob(queue, undefined, holdsLock))).toBe(expected);
  });
});

describe('acquireLock', () => {
  const running = { heartbeatAt: NOW };

  test.each<[string, JobCategory, string, Partial<JobRecord> | undefined, string[] | 'requeued']>([
    ['waits for a job of the same construct', 'rollback', 'Plan', running, 'requeued'],
    ['waits for the prune of another construct', 'prune', 'Other', running, 'requeued'],
    ['runs together with the deployment of another construct', 'deploy', 'Other', running, ['other', 'own']],
    ['evicts a finished job', 'deploy', 'Plan', { ...running, finished: true }, ['own']],
    ['evicts a job whose heartbeat has timed out', 'deploy', 'Plan', { heartbeatAt: NOW - HEARTBEAT_TIMEOUT_MS }, ['own']],
    ['evicts a job without a record', 'deploy', 'Plan', undefined, ['own']],
  ])('%s', async (_title, category, lockKey, otherJob, expected) => {
    const job = createJob([{ jobId: 'other', category, lockKey }], otherJob);
    const result = await acquireLock(job, { ...NO_OP_WORKFLOW, category, lockKey: 'Plan' }).then(
      async () => (await job.store.getRecord('jobQueue', ''))!.map(({ jobId }) => jobId),
      (error) => (error instanceof RequeueSignal ? 'requeued' : error),
    );
    expect([result, job.record.holdsLock === true]).toEqual([expected, expected !== 'requeued']);
  });
});
