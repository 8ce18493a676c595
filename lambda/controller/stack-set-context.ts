import { computeHash } from '../../lib/contract/hash';
import { StackSetCallOptions } from '../../lib/contract/resource-properties';
import { StackSetWriter } from '../aws/stack-set-writer';
import { formatError, isAccessDeniedError } from '../model/errors';
import { StackSetEvent } from '../model/events';
import { OrganizationIndex } from '../model/organization';
import { createRunState, getRunId } from '../model/records/run-state';
import { createStackSetRecord, StackSetRecord } from '../model/records/stack-set';
import { RunKey } from '../store/schema/memo-keys';
import { JobContext } from './job-context';
import { StackSetView } from './stack-set-view';

const EXTERNAL_OPERATION_POLL_MS = 10_000;

/** Read and write access to one stack set, for one run. The job's lock ensures that a stack set has one run at a time. */
export class StackSetContext extends StackSetView {
  /** Resumes the run `runKey` of `job` if the record contains its state, and otherwise starts it. */
  public static async openRun(
    job: JobContext, runKey: RunKey, callOptions: StackSetCallOptions, organization: OrganizationIndex,
  ): Promise<StackSetContext> {
    const runId = getRunId(job.record, runKey.key);
    const storedRecord = await job.store.getRecord('stackSet', callOptions.name);
    const record = storedRecord ?? createStackSetRecord(callOptions.name, runId);
    // The pages that an earlier run listed may be out of date.
    if (record.run.runId !== runId) Object.assign(record, { run: createRunState(runId), partialListing: undefined });
    return new StackSetContext(job, callOptions, organization, record, storedRecord !== undefined);
  }

  public readonly api: StackSetWriter;

  private constructor(
    public readonly job: JobContext,
    callOptions: StackSetCallOptions,
    organization: OrganizationIndex,
    record: StackSetRecord,
    /** False until this stack has created or claimed the stack set. Until then `saveRecord` writes nothing. */
    public isManaged: boolean,
  ) {
    super(job, callOptions, organization, record);
    this.api = new StackSetWriter(job.clients.cloudFormation, callOptions);
  }

  /** True if the job is cancelled or the run has a terminal error. The run then only stops and drains its operations. */
  public get isCancelled(): boolean {
    return this.job.record.cancellationReason !== undefined || this.run.error !== undefined;
  }

  public yieldIfTimeExpired(): Promise<void> {
    return this.job.yieldIfTimeExpired();
  }

  public waitForExternalOperation(): 'replan' {
    this.run.wait = { reason: 'externalOperation', until: Date.now() + EXTERNAL_OPERATION_POLL_MS };
    this.emit({ type: 'waiting', operation: this.run.observation.blockingOperationId });
    return 'replan';
  }

  /** Ends the run with `error`. If there are several, the first message is reported. */
  public recordTerminalError(error: unknown): void {
    const { run } = this;
    run.error = {
      message: run.error?.message ?? this.redactor.redactError(formatError(error)),
      accessDenied: run.error?.accessDenied || isAccessDeniedError(error),
    };
  }

  /** The id depends only on stored state, so a request that is sent again after a crash does not start a second operation. */
  public createOperationId(): string {
    const { job, record } = this;
    return `${this.operationIdPrefix}${computeHash([job.record.id, record.name])}-${++record.operationCount}`;
  }

  public async saveRecord(): Promise<void> {
    if (this.isManaged) await this.job.store.putRecord('stackSet', this.record.name, this.record);
  }

  public emit(event: StackSetEvent): void {
    this.job.emit({ stackSet: this.record.name, ...event });
  }

  /** Returns the fields that identify `accountId` in an event. */
  public describeAccount(accountId: string): { account: string; accountName?: string } {
    return { account: accountId, accountName: this.organization.getAccount(accountId)?.name };
  }
}
