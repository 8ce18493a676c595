import { computeHash } from '../../lib/contract/hash';
import { MAX_TIMEOUT_SECONDS } from '../../lib/contract/resource-properties';
import { readStackPhase } from '../aws/parent-stack';
import { Workflow } from '../controller/job-context';
import { formatError, formatProviderError, RequeueSignal, TerminalError, UnsupportedSchemaVersionError } from '../model/errors';
import { JobCategory, JobRecord, JobResult, withoutSecrets } from '../model/records/job';
import { isRunOfJob } from '../model/records/run-state';
import { getWaveAttributes } from '../model/records/wave';
import { ResourceRequest } from '../model/request';
import { getStackName } from '../model/stack';
import { createExpiredHandleError } from '../model/wait-handle';
import { getDestroyRemediation } from '../reporting/remediation';
import { joinWithinLimit } from '../reporting/text-limits';
import { MEMO_KEYS } from '../store/schema/memo-keys';
import { Job } from './job';
import { acquireLock, readLockStatus, releaseLock } from './job-queue';
import { signalWaitCondition, submitResponse } from './responses';
import { NO_OP_WORKFLOW, selectWorkflow } from './routing';
import { RuntimeContext } from './runtime-context';

const MAX_WAIT_SECONDS = 30;
/** CloudFormation waits 60 minutes for the response of a custom resource. */
const RESPONSE_DEADLINE_MS = 55 * 60_000;
const DEFAULT_TIMEOUT_MS = MAX_TIMEOUT_SECONDS * 1000;
/** After a timeout, stopped operations have this long to finish the instances that they have started. */
const DRAIN_TIMEOUT_MS = 45 * 60_000;
const MAX_CRASH_COUNT = 2;
const PROPAGATION_RETRY_DELAY_MS = 10_000;

/** The input that the state machine sends to the Lambda function. */
export interface JobInvocationEvent {
  readonly jobId: string;
  /** The error name, if the previous invocation failed and the state machine has no retries left. */
  readonly crash?: string;
}

export interface JobInvocationResult {
  readonly jobId: string;
  readonly finished: boolean;
  /** The delay before the next invocation. */
  readonly waitSeconds: number;
}

/** Continues the job `jobId` for one Lambda invocation. */
export async function runJobInvocation(runtime: RuntimeContext, { jobId, crash }: JobInvocationEvent): Promise<JobInvocationResult> {
  const record = await runtime.store.getRecord('job', jobId);
  const resumeAt = record && !record.finished ? await new JobRunner(runtime, record).runInvocation(crash) : undefined;
  if (resumeAt === undefined) return { jobId, finished: true, waitSeconds: 0 };
  return { jobId, finished: false, waitSeconds: Math.min(MAX_WAIT_SECONDS, Math.max(0, Math.ceil((resumeAt - Date.now()) / 1000))) };
}

/** Runs the workflow of a job, and ensures that CloudFormation receives a response in time whatever the workflow does. */
class JobRunner {
  private readonly job: Job;
  private workflow: Workflow = NO_OP_WORKFLOW;

  constructor(runtime: RuntimeContext, private readonly record: JobRecord) {
    this.job = new Job(runtime, record, { checkCancellation: () => this.checkCancellation(), respond: (result) => this.respond(result) });
  }

  private get timeoutMs(): number {
    return this.record.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  }

  /** Returns the time at which to continue, or undefined if the job has finished. */
  public async runInvocation(crash: string | undefined): Promise<number | undefined> {
    const { job, record } = this;
    if (crash) {
      job.cancel('crash');
      record.crashCount = (record.crashCount ?? 0) + 1;
      await job.saveRecord();
    }
    if (!record.result) {
      try {
        if ((record.crashCount ?? 0) > MAX_CRASH_COUNT) throw new TerminalError('ProviderCrashed', `The provider kept crashing (${crash}).`);
        record.result = await this.runWorkflow();
      } catch (error) {
        const canContinue = error instanceof RequeueSignal ? !record.isHandedOver : !(crash || job.isTerminalError(error));
        if (canContinue && job.ageMs < this.timeoutMs + DRAIN_TIMEOUT_MS) {
          await job.saveRecord();
          if (error instanceof RequeueSignal) return error.resumeAt;
          // The retries of the state machine could run out before the propagation ends.
          if (job.mayBePropagating(error)) return Date.now() + PROPAGATION_RETRY_DELAY_MS;
          // The state machine retries the invocation.
          throw error;
        }
        record.result = await this.convertErrorToResult(error);
      }
      this.reportResult(record.result.failure, this.workflow.category);
      await job.saveRecord();
    }
    await this.finishJob(record.result, crash !== undefined);
    return undefined;
  }

  private async runWorkflow(): Promise<JobResult> {
    const { job, record } = this;
    const isResumed = record.phase !== undefined;
    record.phase ??= await readStackPhase(job.clients.cloudFormation, job.stackId);
    this.workflow = selectWorkflow(record.input, record.phase);
    const { category, checkPrecondition } = this.workflow;
    // The phase is stored before any change, so that a retried invocation selects the same workflow.
    if (!isResumed && category) await job.saveRecord();
    if (checkPrecondition && !await job.memoizeResult(MEMO_KEYS.precondition, () => checkPrecondition(job))) return {};
    if (isResumed) await this.checkCancellation();
    if (record.isHandedOver) return {};
    const result = record.holdsLock ? undefined : await this.workflow.runWithoutLock?.(job);
    if (result) return result;
    await acquireLock(job, this.workflow);
    return this.workflow.run(job);
  }

  private async checkCancellation(): Promise<void> {
    const { job, record, workflow: { category } } = this;
    if (job.ageMs > this.timeoutMs) job.cancel('timeout');
    if (job.ageMs > RESPONSE_DEADLINE_MS) await this.submitEarlyResponse();
    if (record.cancellationReason || !category) return;
    // CloudFormation does not notify a running resource when its deployment is cancelled or fails, so the job polls the phase.
    const dependsOnPhase = category === 'deploy' || category === 'reconcile';
    const lockStatus = await readLockStatus(job);
    if (lockStatus === 'superseded' || (dependsOnPhase && await readStackPhase(job.clients.cloudFormation, job.stackId) !== record.phase)) {
      job.cancel('superseded');
    }
    await this.workflow.monitor?.();
    // A cancelled job first drains its operations.
    if (lockStatus === 'handedOver' && !record.cancellationReason) record.isHandedOver = true;
  }

  private async respond(result: JobResult): Promise<void> {
    const { job, record } = this;
    if (record.input.kind !== 'request' || record.isInBackground) return;
    record.canHandOver = true;
    await job.saveRecord();
    await this.deliverResult(record.input.request, result, false);
    Object.assign(record, { isInBackground: true, responseSent: true, waitHandle: undefined });
    await job.saveRecord();
  }

  /** Responds before the job has finished: with SUCCESS if a wait condition or the next resource waits for the job, else with FAILED. */
  private async submitEarlyResponse(): Promise<void> {
    const { job, record, workflow } = this;
    if (record.input.kind !== 'request' || record.responseSent) return;
    const { request } = record.input;
    if (record.waitHandle) await this.markWaitHandleUsed(record.waitHandle);
    const failure = formatProviderError('ResponseTimeout', `Job ${record.id} for ${request.LogicalResourceId} did not finish within 55 minutes `
      + '(the custom resource timeout is 60) and is still running. '
      + `Run \`ordered-stacksets status ${getStackName(job.stackId)}\`, then retry the stack operation.`
      + (workflow.category === 'destroy' ? ` ${getDestroyRemediation(getStackName(job.stackId))}` : ''));
    const isAwaited = (record.waitHandle && !record.isExpressMode) || workflow.canRespondEarly;
    const result = isAwaited ? { attributes: getWaveAttributes(['unknown'], ['unknown']) } : { failure };
    await submitResponse(request, result, (event) => job.emit(event));
    record.responseSent = true;
    await job.saveRecord();
  }

  private async convertErrorToResult(error: unknown): Promise<JobResult> {
    const { job, record } = this;
    if (error instanceof RequeueSignal) return record.isHandedOver ? {} : { failure: await this.buildUndrainedMessage() };
    // The rollback of an upgrade restores the older function, which must not block that rollback.
    if (error instanceof UnsupportedSchemaVersionError && (record.phase === 'rollback' || record.phase === 'rollbackCleanup')) {
      this.reportResult(error.message, 'rollback');
      return {};
    }
    return { failure: `${formatError(error)} Details are in the log group ${job.logGroupName}.` };
  }

  private async buildUndrainedMessage(): Promise<string> {
    const records = (await this.job.store.listRecords('stackSet')).filter(({ activeBatch, run }) => activeBatch && isRunOfJob(run, this.record));
    return joinWithinLimit([
      formatProviderError('OperationsNotDrained', 'The job timed out, and operations that were stopped have still not ended. '
        + 'Wait for them in the StackSets console, then try again.'),
      ...records.map(({ name, activeBatch }) => `Stack set ${name}: ${activeBatch!.operations.flatMap(({ id, result }) => (result ? [] : id)).join(', ')}.`),
    ]);
  }

  private reportResult(failure: string | undefined, category: JobCategory | undefined): void {
    if (!category && !failure) return;
    const { job, record: { input, cancellationReason, phase, isInBackground } } = this;
    const request = input.kind === 'request' ? input.request : undefined;
    const fields = { resource: request?.LogicalResourceId, category, cancellationReason, seconds: Math.round(job.ageMs / 1000) };
    if (!failure) return job.emit({ type: 'job-finished', ...fields });
    const { planId, runOrder } = request?.ResourceProperties ?? {};
    const wave = { plan: planId as string | undefined, runOrder: runOrder === undefined ? undefined : Number(runOrder) };
    job.emit({ type: 'job-failed', ...fields, ...wave, phase: isInBackground ? undefined : phase, failure });
  }

  private async finishJob(result: JobResult, isLastAttempt: boolean): Promise<void> {
    const { job, record } = this;
    if (record.holdsLock) await releaseLock(job.store, record.id);
    if (record.input.kind === 'request') await this.deliverResult(record.input.request, result, isLastAttempt);
    // The remaining fields serve to detect a duplicate request and to show the job in `status`.
    const finishedRecord = { ...record, input: withoutSecrets(record.input), waitHandle: undefined, memoizedResults: {}, failureReasons: undefined };
    await job.store.putRecord('job', record.id, { ...finishedRecord, finished: true });
  }

  private async deliverResult(request: ResourceRequest, result: JobResult, isLastAttempt: boolean): Promise<void> {
    const { waitHandle, responseSent } = this.record;
    // A failure goes in the response if that is still possible. The handle then stays unused, for a retry with rollback disabled.
    const signalFailure = waitHandle && (responseSent || !result.failure) && await this.submitSignal(waitHandle, result, isLastAttempt);
    if (signalFailure && !result.failure) this.reportResult(signalFailure, 'deploy');
    if (!responseSent) await submitResponse(request, signalFailure ? { failure: signalFailure } : result, (event) => this.job.emit(event));
  }

  /** Sends `result` to `waitHandle`. Returns a failure message if that is impossible, and throws if a later invocation can retry. */
  private async submitSignal(waitHandle: string, result: JobResult, isLastAttempt: boolean): Promise<string | undefined> {
    const failure = result.failure && `${result.failure} With rollback off, change \`revision\` to try again.`;
    try {
      if (!await signalWaitCondition(waitHandle, { failure }, (event) => this.job.emit(event))) return createExpiredHandleError().message;
    } catch (error) {
      if (!isLastAttempt) throw error;
      return formatError(error);
    }
    await this.markWaitHandleUsed(waitHandle);
    return undefined;
  }

  private markWaitHandleUsed(waitHandle: string): Promise<void> {
    return this.job.store.putRecord('usedWaitHandle', computeHash(waitHandle), {});
  }
}
