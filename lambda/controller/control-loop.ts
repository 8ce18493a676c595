import { STACK_SET_NOT_FOUND } from '../aws/stack-set-reader';
import { describeError, hasErrorName, RequeueSignal } from '../model/errors';
import { expandMatrix, getAccountId, getRegion, InstanceKey } from '../model/instance-key';
import { Action, hasConcurrencyLimit, IMPORT_ID_SUFFIX, Operation, OperationBatch, UNSENT_RESULT } from '../model/operation';
import { findTargetsWithoutStack } from '../planner/failed-creates';
import { validateInventory } from './observe';
import { sendOperation, waitForOperations } from './operations';
import { classifyInstanceResults } from './retry-policy';
import { StackSetContext } from './stack-set-context';
import { failStalledInstances, isStalled, recordRemainingCount } from './stall-detection';
import { PlannedActions, Strategy } from './strategy';
import { verifyBatch } from './verify';

const MAX_OPERATIONS_PER_BATCH = 100;
const MAX_CONSECUTIVE_ERRORS = 4;
const ERROR_BACKOFF_MS = 3000;

/**
 * Runs the control loop until `strategy.planNextActions()` returns `done` or the run is cancelled.
 * Waits for the operations that it started before returning.
 */
export async function runControlLoop(context: StackSetContext, strategy: Strategy): Promise<void> {
  const { job, record, run } = context;
  for (let errorCount = 0, isFinished = false; !isFinished;) {
    try {
      if (errorCount > 0) await job.sleepOrRequeue(ERROR_BACKOFF_MS);
      isFinished = await runIteration(context, strategy);
      errorCount = 0;
    } catch (error) {
      if (hasErrorName(error, STACK_SET_NOT_FOUND) && record.stackSetId) {
        // Someone deleted the stack set during this iteration.
        record.activeBatch = undefined;
        context.resetInventory();
        continue;
      }
      const isTerminal = job.isTerminalError(error);
      if (error instanceof RequeueSignal || (!isTerminal && ++errorCount > MAX_CONSECUTIVE_ERRORS)) {
        await context.saveRecord();
        throw error;
      }
      context.emit({ type: 'call-failed', reason: context.redactor.redactError(describeError(error)) });
      // After the first terminal error the loop still drains its operations. A second one means that it cannot monitor them.
      isFinished = isTerminal && run.error !== undefined;
      if (isTerminal) context.recordTerminalError(error);
    }
  }
}

/** Finishes the active batch, and then plans and starts the next one. Returns true when the run has ended. */
async function runIteration(context: StackSetContext, strategy: Strategy): Promise<boolean> {
  const { job, record, run } = context;
  await context.prepareRedactor();
  if (record.activeBatch) await finishBatch(context, record.activeBatch, strategy);
  if (context.isCancelled) return true;
  if (run.wait && run.wait.until > Date.now()) {
    await job.sleepOrRequeue(run.wait.until - Date.now());
    return false;
  }
  const outcome = await job.limitPlanning(async () => {
    await job.yieldIfTimeExpired();
    const decision = context.isCancelled ? 'done' : await strategy.planNextActions();
    if (typeof decision !== 'object') return decision;
    recordRemainingCount(run.stallDetection, decision.remainingKeys.length);
    if (isStalled(run.stallDetection)) failStalledInstances(context, decision.remainingKeys);
    else if (!context.isCancelled) await startBatch(context, strategy, decision);
    return 'replan';
  });
  if (typeof outcome === 'function') await outcome();
  return outcome === 'done';
}

async function startBatch(
  context: StackSetContext, strategy: Strategy, { actions: plannedActions, definitionHashes }: PlannedActions,
): Promise<void> {
  const { run } = context;
  const actions = run.targeting.rootTargetMissing
    ? [buildRootTargetAction(context, plannedActions[0])]
    : plannedActions.slice(0, allowsConcurrency(context) ? MAX_OPERATIONS_PER_BATCH : 1);
  run.targeting.rootTargetMissing = false;
  run.instances.reportedAccounts = [];
  run.observation.blockingOperationId = undefined;
  await addOperations(
    context, strategy, { runId: run.runId, startedAt: Date.now(), staleListingCount: 0, definitionHashes, operations: [] }, actions,
  );
}

function allowsConcurrency({ live, callOptions }: StackSetContext): boolean {
  return live!.managedExecution && !hasConcurrencyLimit(callOptions.preferences);
}

/** Stores `actions` in `batch` with their ids, and then sends them. After a crash, `finishBatch` sends those that AWS does not know. */
async function addOperations(context: StackSetContext, strategy: Strategy, batch: OperationBatch, actions: Action[]): Promise<void> {
  const { record } = context;
  const payload = await strategy.getPayload();
  strategy.recordActions?.(actions);
  const addedAt = batch.operations.length > 0 ? Date.now() : undefined;
  const operations = actions.map((action) => (
    { id: context.createOperationId() + (action.kind === 'import' ? IMPORT_ID_SUFFIX : ''), action, addedAt }
  ));
  // Without `externalOperationsHash` the inventory may be wrong, and a create may update an existing stack.
  if (record.externalOperationsHash) {
    batch.keysWithoutStack = findTargetsWithoutStack(actions, record.inventory).union(batch.keysWithoutStack ?? new Set());
  }
  batch.operations.push(...operations);
  record.activeBatch = batch;
  await context.saveRecord();
  for (const operation of operations) {
    if (context.isCancelled) break;
    await sendOperation(context, operation, payload);
    await context.job.yieldIfTimeExpired();
  }
}

/**
 * DeleteStackInstances with an account filter can remove the root OU from the stack set's targets, after which AWS rejects
 * `rejectedAction`. CreateStackInstances for an existing instance adds the root again.
 */
function buildRootTargetAction({ record, organization, targeting }: StackSetContext, rejectedAction: Action): Action {
  const keys = rejectedAction.targets ? expandMatrix(rejectedAction.targets) : [];
  const isHealthy = (key: InstanceKey): boolean => record.inventory.get(key)?.hasStack === true
    && organization.getAccount(getAccountId(key))?.state === 'ACTIVE';
  const key = keys.find(isHealthy) ?? keys.at(0);
  return key ? { kind: 'create', targets: { ouId: targeting.rootId, accountIds: [getAccountId(key)], regions: [getRegion(key)] } } : rejectedAction;
}

/** Waits for `batch`, and records its results. A batch that an earlier run abandoned is stopped, and its failures are ignored. */
async function finishBatch(context: StackSetContext, batch: OperationBatch, strategy: Strategy): Promise<void> {
  const { record, run } = context;
  const isOwnBatch = batch.runId === run.runId;
  const needsValidation = strategy.validatesInventory && !batch.expectedResultApplied;
  if (isOwnBatch && needsValidation && !context.isCancelled) await validateInventory(context);

  const resend = async (unsentOperation: Operation): Promise<void> => {
    const live = await context.describeStackSet();
    if (live && live.id === record.stackSetId && strategy.canModifyStackSet(live)) {
      await sendOperation(context, unsentOperation, await strategy.getPayload());
    } else {
      unsentOperation.result = UNSENT_RESULT;
    }
  };
  await waitForOperations(context, batch, resend, async (descriptions) => {
    if (!isOwnBatch || context.isCancelled) return;
    const actions = await strategy.advanceBatch?.(batch, descriptions) ?? [];
    const canAdd = actions.length > 0 && batch.operations.length + actions.length <= MAX_OPERATIONS_PER_BATCH && allowsConcurrency(context);
    if (canAdd && !context.isCancelled) await addOperations(context, strategy, batch, actions);
  });
  await verifyBatch(context, batch);
  if (isOwnBatch) await classifyInstanceResults(context, batch, strategy);
  record.activeBatch = undefined;
}
