import type { StackSetOperation } from '@aws-sdk/client-cloudformation';
import { PAGE_SIZE } from '../aws/stack-set-reader';
import { getAccountId, getRegion, InstanceKey } from '../model/instance-key';
import { Action, OperationBatch } from '../model/operation';
import { StackSetContext } from './stack-set-context';

const REPORT_INTERVAL_MS = 30_000;
/** For a larger operation, listing the results would use up the rate limit. Its accounts are reported when it ends. */
const MAX_LISTED_RESULTS = 10 * PAGE_SIZE;

/** Emits the counts of a running operation, and the accounts that it has finished. Makes at most one call in 30 seconds on average. */
export async function reportProgress(context: StackSetContext, batch: OperationBatch, description: StackSetOperation): Promise<void> {
  const operationId = description.OperationId!;
  const succeeded = description.StatusDetails?.Stages?.StackInstancesDeployment?.SucceededStackInstancesCount ?? 0;
  const total = description.StatusDetails?.TotalStackInstancesCount ?? 0;
  const listsResults = total <= MAX_LISTED_RESULTS;
  const intervalMs = REPORT_INTERVAL_MS * (listsResults ? Math.max(1, Math.ceil(succeeded / PAGE_SIZE)) : 1);
  if (Date.now() - (batch.progressReportedAt ?? batch.startedAt) < intervalMs) return;
  batch.progressReportedAt = Date.now();

  context.emit({ type: 'progress', operation: operationId, status: description.Status!, total, succeeded, regions: description.RegionalStatusDetails });
  if (!listsResults || succeeded === 0) return;
  const keysByAccount = Map.groupBy(await context.api.listSucceededInstances(operationId), getAccountId);
  const { action } = batch.operations.find(({ id }) => id === operationId)!;
  const regionCount = action.targets?.regions.length ?? new Set(context.record.inventory.keys().map(getRegion)).size;
  reportFinishedAccounts(context, action, [...keysByAccount.values()].filter((keys) => keys.length === regionCount).flat());
}

/** Emits `account-finished` for each account of `finishedKeys`, at most once in a batch. */
export function reportFinishedAccounts(context: StackSetContext, action: Action, finishedKeys: InstanceKey[]): void {
  const { reportedAccounts } = context.run.instances;
  const alreadyReported = new Set(reportedAccounts);
  for (const [accountId, keys] of Map.groupBy(finishedKeys, getAccountId)) {
    if (alreadyReported.has(accountId)) continue;
    context.emit({ type: 'account-finished', action: action.kind, ...context.describeAccount(accountId), regions: keys.map(getRegion) });
    reportedAccounts.push(accountId);
  }
}
