import { describeAccount, readOrganization } from '../aws/organizations';
import { listDefinitionChanges } from '../model/definition';
import { getAccountId, getAccountIds, getRegion, InstanceKey } from '../model/instance-key';
import { FailureCause, Instance } from '../model/inventory';
import { Action, listSentOperations, Operation, OperationBatch, wasUpdatedByOperation } from '../model/operation';
import { awaitAllOrThrow } from '../model/promises';
import { IMPORT_FAILED_REASON } from '../model/retained-stack';
import { hasExpectedState, listTargetKeys } from '../planner/inventory-update';
import { confirmImports, recoverFromFailure } from './import';
import { reportFinishedAccounts } from './progress-events';
import { StackSetContext } from './stack-set-context';
import { resetStallDetection } from './stall-detection';
import { Strategy } from './strategy';

/** The delay before each retry of a failed instance. */
const RETRY_DELAYS_MS = [0, 15_000, 60_000];
const MAX_DELETE_RETRIES = 2;
/** For more accounts than this, listing the organization takes fewer calls than describing each. */
const MAX_DESCRIBED_ACCOUNTS = 20;

interface InstanceFailure {
  readonly key: InstanceKey;
  readonly reason: string;
  readonly failureCause?: FailureCause;
  readonly maxRetries: number;
}

/** Decides for each target that the verified `batch` did not finish whether to retry it, skip its account, or record it as failed. */
export async function classifyInstanceResults(context: StackSetContext, batch: OperationBatch, strategy: Strategy): Promise<void> {
  const { run, record: { inventory } } = context;
  const failures: InstanceFailure[] = [];
  const unreachedKeys: InstanceKey[] = [];
  const isDefinitionPending = batch.definitionHashes && listDefinitionChanges(batch.definitionHashes, context.record.appliedDefinition).length > 0;

  for (const operation of listSentOperations(batch)) {
    const { id, action, result } = operation;
    const { finished = [], unfinished = [] } = Object.groupBy(
      listTargetKeys(action, inventory), (key) => (hasExpectedState(action, inventory.get(key)) ? 'finished' : 'unfinished'),
    );
    recordFinishedInstances(context, operation, finished);

    for (const key of unfinished.filter((candidate) => strategy.isInScope(candidate))) {
      const instance = inventory.get(key);
      // In an operation that did not succeed, a cancelled instance is a consequence of another instance's failure.
      const isOwnFailure = instance?.state !== 'cancelled' || result!.status === 'SUCCEEDED';
      if (instance?.reason && wasUpdatedByOperation(operation, instance) && isOwnFailure) {
        if (recoverFromFailure(context, action, key, instance)) continue;
        const { failureCause } = instance;
        const reason = action.kind === 'import' ? `${IMPORT_FAILED_REASON} ${instance.reason}` : instance.reason;
        const maxRetries = getMaxRetries(action, instance, { isDefinitionPending, hasWrongOverrides: strategy.hasWrongOverrides?.(key) });
        failures.push({ key, reason, failureCause, maxRetries });
      } else if (result!.status === 'SUCCEEDED') {
        unreachedKeys.push(key);
        run.targeting.targetRootOu ||= action.targets?.ouId !== undefined && instance?.operationId !== id;
      }
    }
  }

  const isTransientWithRetries = ({ key, failureCause, maxRetries }: InstanceFailure): boolean => failureCause === 'transient'
    && (run.instances.failedAttemptCounts.get(key) ?? 0) < maxRetries;
  const persistentFailureKeys = failures.filter((failure) => !isTransientWithRetries(failure)).map(({ key }) => key);
  await skipInactiveAccounts(context, getAccountIds([...unreachedKeys, ...persistentFailureKeys]));

  const skippedAccounts = new Set(run.instances.skippedAccounts);
  for (const failure of failures) recordFailedAttempt(context, failure, skippedAccounts.has(getAccountId(failure.key)));
}

function getMaxRetries(action: Action, { state, failureCause }: Instance, { isDefinitionPending = false, hasWrongOverrides = false }): number {
  if (action.kind === 'delete') return MAX_DELETE_RETRIES;
  if (failureCause === 'transient' || failureCause === 'stackNotFound') return RETRY_DELAYS_MS.length;
  if (action.kind === 'import') return 0;
  // A role update deploys the previous definition, which may have caused the failure.
  if (action.kind === 'updateStackSet' && action.roleUpdate) return state === 'failed' ? 1 : 0;
  // The previous overrides or the previous definition may have caused the failure. The retry sends what is still missing.
  const sentOverrides = action.kind !== 'updateStackSet' && action.overridesId !== undefined;
  return (sentOverrides ? action.kind === 'updateInstances' && isDefinitionPending : hasWrongOverrides) ? 1 : 0;
}

function recordFinishedInstances(context: StackSetContext, { action, result }: Operation, keys: InstanceKey[]): void {
  const { run, record } = context;
  run.stallDetection.lastOperationReason = result!.reason ?? run.stallDetection.lastOperationReason;
  run.apply.stackSetUpdated ||= action.kind === 'updateStackSet';
  if (action.kind === 'updateStackSet' && action.roleUpdate) {
    run.apply.executionRoleUpdated = true;
    resetStallDetection(run);
  } else {
    reportFinishedAccounts(context, action, keys);
  }
  confirmImports(context, action, keys);
  keys.forEach((key) => record.undoLog?.previouslyOutdatedInstances.delete(key));
  if (action.kind !== 'delete') return;
  run.instances.removedCount = (run.instances.removedCount ?? 0) + keys.length;
  if (action.retainStacks) keys.forEach((key) => run.instances.detachedKeys.add(key));
}

function recordFailedAttempt(context: StackSetContext, { key, reason, maxRetries }: InstanceFailure, isAccountSkipped: boolean): void {
  const { run } = context;
  const attempt = (run.instances.failedAttemptCounts.get(key) ?? 0) + 1;
  run.instances.failedAttemptCounts.set(key, attempt);
  resetStallDetection(run);
  // An instance in a skipped account gets one extra attempt, in which a removal detaches it.
  if (isAccountSkipped && attempt <= maxRetries + 1) return;
  const willRetry = attempt <= maxRetries;
  if (willRetry) run.wait = { reason: 'retryBackoff', until: Math.max(run.wait?.until ?? 0, Date.now() + RETRY_DELAYS_MS[attempt - 1]) };
  else run.instances.failures.set(key, reason);
  const type = willRetry ? 'instance-retrying' : 'instance-failed';
  context.emit({ type, ...context.describeAccount(getAccountId(key)), region: getRegion(key), attempt, reason });
}

/** Adds to `skippedAccounts` those of `accountIds` that are closed, suspended or no longer in the organization. */
export async function skipInactiveAccounts({ job, run, organization }: StackSetContext, accountIds: Set<string>): Promise<void> {
  const candidateIds = [...accountIds.difference(new Set(run.instances.skippedAccounts))];
  if (!organization.snapshot.rootId || candidateIds.length === 0) return;

  const accounts = candidateIds.length <= MAX_DESCRIBED_ACCOUNTS
    ? await awaitAllOrThrow(candidateIds.map((accountId) => describeAccount(job.clients.organizations, accountId)))
    : (await readOrganization(job.clients.organizations, { includeOuTree: false, knownAccountIds: candidateIds })).accounts;
  const activeIds = new Set(accounts.flatMap((account) => (account?.state === 'ACTIVE' ? account.id : [])));
  for (const accountId of candidateIds.filter((candidateId) => !activeIds.has(candidateId))) {
    run.instances.skippedAccounts.push(accountId);
    resetStallDetection(run);
  }
}
