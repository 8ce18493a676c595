import type { StackSetOperation } from '@aws-sdk/client-cloudformation';
import { isOperationActive, STACK_SET_NOT_FOUND } from '../aws/stack-set-reader';
import { OperationPayload } from '../aws/stack-set-writer';
import { describeError, hasErrorName, isAccessDeniedError, TerminalError } from '../model/errors';
import { Action, Operation, OperationBatch, OperationResult, UNSENT_RESULT } from '../model/operation';
import { handleRejectedImport } from './import';
import { reportProgress } from './progress-events';
import { StackSetContext } from './stack-set-context';
import { resetStallDetection } from './stall-detection';

/** No stack finishes within this time of the start of its operation. */
const MIN_OPERATION_DURATION_MS = 15_000;
const LONG_BATCH_DURATION_MS = 15 * 60_000;
const POLL_INTERVAL_MS = { min: 1200, max: 8000, longBatch: 30_000 };

/** Sends `operation`, which must already be stored in the active batch. If AWS rejects it, sets its result to `UNSENT`. */
export async function sendOperation(context: StackSetContext, operation: Operation, payload: OperationPayload): Promise<void> {
  try {
    const operationId = await context.api.startOperation(operation, payload, context.live!);
    const { kind, targets } = operation.action;
    context.emit({ type: 'operation-started', operation: operationId, action: kind, accounts: targets?.accountIds.length, regions: targets?.regions });
    if (operationId === operation.id) return;
    operation.id = operationId;
    await context.saveRecord();
  } catch (error) {
    if (!context.job.isTerminalError(error)) throw error;
    // AWS may have rejected a retry of the SDK after accepting the first attempt.
    if (await context.api.describeOperation(operation.id)) return;
    operation.result = UNSENT_RESULT;
    handleRejectedOperation(context, operation.action, error as Error);
  }
}

/** Changes the run state so that the next iteration avoids `error`, or ends the run if nothing can. */
function handleRejectedOperation(context: StackSetContext, action: Action, error: Error): void {
  const { run } = context;
  const reason = context.redactor.redactError(describeError(error));
  run.stallDetection.lastOperationReason = reason;
  context.emit({ type: 'operation-rejected', action: action.kind, reason });

  const ouId = action.targets?.ouId;
  if (hasErrorName(error, 'OperationInProgressException', 'StaleRequestException')) {
    resetStallDetection(run);
    run.observation.blockingOperationId = 'unknown';
    context.invalidateInventory();
    context.waitForExternalOperation();
  } else if (hasErrorName(error, STACK_SET_NOT_FOUND, 'StackInstanceNotFoundException')) {
    // If a new listing did not help, the instance exists but its recorded OU no longer contains its account.
    run.targeting.targetRootOu ||= run.stallDetection.stalledIterationCount > 0;
    context.invalidateInventory();
  } else if (action.kind === 'import' && !isAccessDeniedError(error)) {
    handleRejectedImport(context, action, error, reason);
  } else if (ouId && ouId !== context.targeting.rootId && error.message.includes(ouId)) {
    run.targeting.targetRootOu = true;
  } else if (ouId && /not found in StackSet/i.test(error.message)) {
    run.targeting.rootTargetMissing = true;
  } else {
    context.recordTerminalError(error);
  }
}

/**
 * Polls until every operation of `batch` has a result. Calls `resend` for an operation that is stored but unknown to AWS.
 * Stops the operations if the run is cancelled or is not the one that started them, and stops queued ones after a failure.
 */
export async function waitForOperations(
  context: StackSetContext,
  batch: OperationBatch,
  resend: (operation: Operation) => Promise<void>,
  afterPoll: (activeDescriptions: StackSetOperation[]) => Promise<void>,
): Promise<void> {
  const { job } = context;
  const listActiveOperations = (): Operation[] => batch.operations.filter((operation) => !operation.result);
  const hasFailedOperation = (): boolean => batch.operations.some((operation) => operation.result?.status === 'FAILED');

  while (listActiveOperations().length > 0) {
    let pendingInstanceCount = 0;
    const activeDescriptions: StackSetOperation[] = [];
    for (const operation of listActiveOperations()) {
      if (Date.now() - (operation.addedAt ?? 0) < MIN_OPERATION_DURATION_MS && !context.isCancelled) continue;
      const description = await job.limitPolling(async () => {
        await job.yieldIfTimeExpired();
        return context.api.describeOperation(operation.id);
      });
      if (description) checkTargetCount(context, batch, operation, description);
      const mustStop = batch.runId !== context.run.runId || context.isCancelled || operation.isWithdrawn;
      if (!description) {
        if (mustStop) operation.result = UNSENT_RESULT;
        else await resend(operation);
      } else if (!isOperationActive(description.Status)) {
        recordOperationResult(context, operation, description);
        if (description.Status === 'STOPPED' && !mustStop && !hasFailedOperation()) {
          context.recordTerminalError(new TerminalError('OperationStoppedExternally',
            `The operation ${operation.id} was stopped by someone else. Deploy again when they have finished.`));
        }
      } else if (description.Status !== 'STOPPING' && (mustStop || (description.Status === 'QUEUED' && hasFailedOperation()))) {
        // Saves the cancellation reason first. Otherwise, after a crash, the operation would appear to be stopped by someone else.
        await job.saveRecord();
        await context.api.stopOperation(operation.id);
      } else {
        pendingInstanceCount += description.StatusDetails?.Stages?.StackInstancesDeployment?.PendingStackInstancesCount ?? 0;
        activeDescriptions.push(description);
        await reportProgress(context, batch, description);
      }
    }
    if (listActiveOperations().length === 0) return;
    await afterPoll(activeDescriptions);
    await job.sleepOrRequeue(getPollIntervalMs(Date.now() - batch.startedAt, pendingInstanceCount));
  }
}

/** Ends the run, which stops `operation`, if it includes more instances than its account filter selects. */
function checkTargetCount(context: StackSetContext, batch: OperationBatch, operation: Operation, description: StackSetOperation): void {
  const { id, action: { targets } } = operation;
  if (!targets?.ouId || batch.runId !== context.run.runId) return;
  const targetCount = targets.accountIds.length * targets.regions.length;
  const totalCount = description.StatusDetails?.TotalStackInstancesCount ?? 0;
  if (totalCount <= targetCount) return;
  context.recordTerminalError(new TerminalError('AccountFilterIgnored', `AWS included ${totalCount} instances in the operation ${id}, which targets `
    + `${targetCount}, so the provider stopped it. Deploy with Canary.none(), and report this to the maintainers of cdk-ordered-stacksets.`));
}

/** The interval is short only when the batch may end soon: after its first 15 seconds, and with few instances pending. */
function getPollIntervalMs(batchAgeMs: number, pendingInstanceCount: number): number {
  if (batchAgeMs > LONG_BATCH_DURATION_MS) return POLL_INTERVAL_MS.longBatch;
  if (batchAgeMs < MIN_OPERATION_DURATION_MS) return POLL_INTERVAL_MS.max;
  return Math.min(POLL_INTERVAL_MS.max, POLL_INTERVAL_MS.min * Math.max(1, Math.log2(pendingInstanceCount)));
}

function recordOperationResult(context: StackSetContext, operation: Operation, description: StackSetOperation): void {
  const counts = description.StatusDetails?.Stages?.StackInstancesDeployment;
  const skippedReason = counts?.SkippedStackInstancesCount ? 'AWS could not provision the execution role in the account' : undefined;
  const unredactedReason = description.StatusReason || skippedReason;
  const status = description.Status as OperationResult['status'];
  const reason = unredactedReason && context.redactor.redactError(unredactedReason);
  const succeeded = counts?.SucceededStackInstancesCount;
  const cancelled = counts?.CancelledStackInstancesCount;
  const failed = description.StatusDetails?.FailedStackInstancesCount ?? counts?.FailedStackInstancesCount ?? 0;
  operation.result = { status, reason, succeededCount: succeeded, cancelledCount: cancelled, failedCount: failed };
  const regions = description.RegionalStatusDetails;
  context.emit({ type: 'operation-ended', operation: operation.id, status, reason, succeeded, cancelled, failed, regions });
}
