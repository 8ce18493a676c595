import { RESOURCE_TYPES } from '../../../lib/contract/resource-properties';
import { JobQueueEntry, JobRecord } from '../../model/records/job';
import { isRunOfJob } from '../../model/records/run-state';
import { StackSetRecord } from '../../model/records/stack-set';

/** Queries on the job records of a stack. */
export class JobHistory {
  public readonly activeJobs: JobRecord[];
  private readonly newestFirst: JobRecord[];

  constructor(jobs: JobRecord[], queue: JobQueueEntry[]) {
    this.newestFirst = jobs.toSorted((a, b) => b.startedAt - a.startedAt);
    this.activeJobs = this.newestFirst.filter((job) => !job.finished && queue.some(({ jobId }) => jobId === job.id));
  }

  /** The newest failure, unless a deployment or reconciliation has started since. A successful rollback does not hide it. */
  public get lastFailure(): string | undefined {
    const isNewAttempt = ({ input, phase, holdsLock }: JobRecord): boolean => input.kind === 'reconcile' || (phase === 'deploying' && holdsLock === true);
    const changingJobs = this.newestFirst.filter(({ input }) => input.kind !== 'detectDrift');
    return changingJobs.find((job) => job.result?.failure || isNewAttempt(job))?.result?.failure;
  }

  /** Returns the newest job that deployed the wave `runOrder` of the construct `planId`. */
  public findWaveJob(planId: string, runOrder: number): JobRecord | undefined {
    return this.newestFirst.find(({ input, phase }) => {
      if (input.kind !== 'request' || input.request.ResourceType !== RESOURCE_TYPES.wave || phase !== 'deploying') return false;
      const { RequestType, ResourceProperties: properties } = input.request;
      return RequestType !== 'Delete' && properties.planId === planId && Number(properties.runOrder) === runOrder;
    });
  }

  /** Returns true if the last run of `record` belongs to a job that has not finished. */
  public hasActiveRun(record: StackSetRecord | undefined): boolean {
    return record !== undefined && this.activeJobs.some((job) => isRunOfJob(record.run, job));
  }
}

export function getElapsedSeconds(startTime: number, endTime: number): number {
  return Math.max(0, Math.round((endTime - startTime) / 1000));
}
