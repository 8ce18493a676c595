import { Clients } from '../aws/clients';
import { JobEvent } from '../model/events';
import { CancellationReason, JobCategory, JobRecord, JobResult } from '../model/records/job';
import { MemoKey } from '../store/schema/memo-keys';
import { StateStore } from '../store/state-store';
import { Encryption } from './encryption';

/** What is needed to read the stack sets of one CloudFormation stack. */
export interface StackContext {
  readonly clients: Clients;
  readonly stackId: string;
  readonly encryption: Encryption;
  /** Absent if the provider is not deployed. */
  readonly store?: StateStore;
}

/** The provider of one stack. The Lambda function builds it from its environment, and the command from the stack's resources. */
export interface ProviderContext extends StackContext {
  readonly store: StateStore;
  readonly stateMachineArn: string;
}

/**
 * The services that the job runner offers to a workflow, during one Lambda invocation.
 *
 * A workflow is ordinary async code that restarts from its beginning in every invocation. A step that must not be repeated
 * either records its progress in the state store, or runs inside `memoizeResult`.
 */
export interface JobContext extends ProviderContext {
  readonly record: JobRecord;
  /** The time since the job started. */
  readonly ageMs: number;
  /** The name of the provider's log group, for error messages. */
  readonly logGroupName: string;
  /** Limits the number of stack sets that plan at once, so that each finishes its sequence of rate-limited calls within an invocation. */
  readonly limitPlanning: <T>(task: () => Promise<T>) => Promise<T>;
  /** Limits the number of concurrent polls in the same way. */
  readonly limitPolling: <T>(task: () => Promise<T>) => Promise<T>;

  emit(event: JobEvent): void;
  /** After this call no operation starts, and the running ones are stopped and drained. The first `reason` is kept. */
  cancel(reason: CancellationReason): void;
  saveRecord(): Promise<void>;
  /** Completes the job's resource with `result` now. The job continues in the background, and its own result is not sent. */
  respond(result: JobResult): Promise<void>;
  /** Throws `RequeueSignal` if the invocation has used up its time. Otherwise checks periodically whether to cancel the job. */
  yieldIfTimeExpired(): Promise<void>;
  /** Sleeps, or throws `RequeueSignal` for a long delay. The next invocation can start early, so the caller must recheck its condition. */
  sleepOrRequeue(delayMs: number): Promise<void>;
  /** Runs `compute` once, and returns the stored result in later invocations. After a crash before `saveRecord`, it runs again. */
  memoizeResult<T>(key: MemoKey<T>, compute: () => Promise<T>): Promise<T>;
  /** Like `isTerminalError`, but false while a grant or resource created just before the job may still be propagating. */
  isTerminalError(error: unknown): boolean;
}

/** What a job does. `selectWorkflow` chooses it from the job's input and the stack's phase. */
export interface Workflow {
  /** Given if the workflow changes stack sets or plans. The job then waits for the lock. */
  readonly category?: JobCategory;
  /** In the categories `deploy`, `rollback` and `destroy`, jobs with different keys run concurrently. */
  readonly lockKey?: string;
  /** Runs before the job requests the lock. If it returns false, the job succeeds without running. */
  readonly checkPrecondition?: (job: JobContext) => Promise<boolean>;
  /** Runs before the job requests the lock. If it returns a result, the job ends with that. */
  readonly runWithoutLock?: (job: JobContext) => Promise<JobResult | undefined>;
  /** Called about every 10 seconds while `run` waits. It may cancel the job. */
  readonly monitor?: () => Promise<void>;
  /** If true, the runner sends SUCCESS after 55 minutes and the job continues. The job of the next resource waits for its lock. */
  readonly canRespondEarly?: boolean;
  readonly run: (job: JobContext) => Promise<JobResult>;
}
