import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { Clients } from '../aws/clients';
import { Encryption } from '../controller/encryption';
import { JobContext } from '../controller/job-context';
import { isPropagationError, isTerminalError, PROPAGATION_MS, RequeueSignal } from '../model/errors';
import { JobEvent } from '../model/events';
import { CancellationReason, JobRecord, JobResult } from '../model/records/job';
import { MemoKey } from '../store/schema/memo-keys';
import { StateStore } from '../store/state-store';
import { RuntimeContext } from './runtime-context';

const INVOCATION_DURATION_MS = 100_000;
/** A delay of this length is left to the state machine. It also bounds the execution history: 13 hours take under 25,000 events. */
const MIN_REQUEUE_DELAY_MS = 20_000;
const CANCELLATION_CHECK_INTERVAL_MS = 10_000;
const MAX_CONCURRENT_STACK_SETS = 8;

export interface RunnerCallbacks extends Pick<JobContext, 'respond'> {
  checkCancellation(): Promise<void>;
}

/** The `JobContext` of one Lambda invocation. */
export class Job implements JobContext {
  public readonly clients: Clients;
  public readonly store: StateStore;
  public readonly encryption: Encryption;
  public readonly stackId: string;
  public readonly stateMachineArn: string;
  public readonly logGroupName: string;
  public readonly limitPlanning = pLimit(MAX_CONCURRENT_STACK_SETS);
  public readonly limitPolling = pLimit(MAX_CONCURRENT_STACK_SETS);

  private readonly invocationEndTime = Date.now() + INVOCATION_DURATION_MS;
  private cancellationCheckedAt = Date.now();

  constructor(private readonly runtime: RuntimeContext, public readonly record: JobRecord, private readonly runner: RunnerCallbacks) {
    ({
      clients: this.clients, store: this.store, stackId: this.stackId, stateMachineArn: this.stateMachineArn, logGroupName: this.logGroupName,
    } = runtime);
    this.encryption = runtime.encryption;
    this.clients.stackSetRateLimiter.usesSharedRateLimit = record.usesSharedRateLimit ?? false;
  }

  public get ageMs(): number {
    return Date.now() - this.record.startedAt;
  }

  public emit(event: JobEvent): void {
    this.runtime.emit({ job: this.record.id, ...event });
  }

  public cancel(reason: CancellationReason): void {
    if (this.record.cancellationReason) return;
    this.record.cancellationReason = reason;
    this.emit({ type: 'job-cancelled', reason });
  }

  public async saveRecord(): Promise<void> {
    // The saved progress keeps a replay from emitting the events again.
    await this.runtime.flushEvents?.();
    this.record.heartbeatAt = Date.now();
    this.record.usesSharedRateLimit = this.clients.stackSetRateLimiter.usesSharedRateLimit;
    await this.store.putRecord('job', this.record.id, this.record);
  }

  public respond(result: JobResult): Promise<void> {
    return this.runner.respond(result);
  }

  public async yieldIfTimeExpired(): Promise<void> {
    if (Date.now() > this.invocationEndTime || this.record.isHandedOver) throw new RequeueSignal(Date.now());
    if (Date.now() - this.cancellationCheckedAt < CANCELLATION_CHECK_INTERVAL_MS) return;
    this.cancellationCheckedAt = Date.now();
    await this.runner.checkCancellation();
  }

  public async sleepOrRequeue(delayMs: number): Promise<void> {
    if (delayMs >= MIN_REQUEUE_DELAY_MS) throw new RequeueSignal(Date.now() + delayMs);
    await sleep(delayMs);
    await this.yieldIfTimeExpired();
  }

  public async memoizeResult<T>({ storedKey, codec }: MemoKey<T>, compute: () => Promise<T>): Promise<T> {
    const { memoizedResults } = this.record;
    if (storedKey in memoizedResults) return codec.decode(memoizedResults[storedKey]);
    const result = await compute();
    // JSON omits an undefined value, and the key with it.
    memoizedResults[storedKey] = codec.encode(result) ?? null;
    return result;
  }

  public isTerminalError(error: unknown): boolean {
    return isTerminalError(error) && !this.mayBePropagating(error);
  }

  /** Returns true if `error` may come from a grant or resource that was created just before the job. */
  public mayBePropagating(error: unknown): boolean {
    return isPropagationError(error) && this.ageMs < PROPAGATION_MS;
  }
}
