import { applyStackSet } from '../../controller/apply';
import { DeployMode, ReconcileMode } from '../../controller/apply-mode';
import { JobContext } from '../../controller/job-context';
import { StackSetContext } from '../../controller/stack-set-context';
import { getAccountIds } from '../../model/instance-key';
import { isNameConflict } from '../../model/inventory';
import { listAccountsWithPendingDeletions } from '../../model/records/plan-deletions';
import { isImportFailure } from '../../model/retained-stack';
import { getStackName } from '../../model/stack';
import { createNotStartedResult, hasPassed, listFailedAccounts, StackSetResult } from '../../model/stack-set-result';
import { buildForwardState, ForwardStateInput } from '../../planner/desired-stack-set';
import { getImportRemediation, getPendingDeletionRemediation } from '../../reporting/remediation';
import { RunKey } from '../../store/schema/memo-keys';

export interface ForwardRun extends Omit<ForwardStateInput, 'stackId' | 'heldBackAccounts'> {
  readonly runKey: RunKey;
  readonly mode: DeployMode | ReconcileMode;
  /** Accounts to exclude in addition to those that failed in `earlierResults`. */
  readonly heldBackAccounts: string[];
  /** The results of the stack sets that this one depends on. It starts only if all have passed. */
  readonly earlierResults: StackSetResult[];
}

/** Applies the definition of one stack set, in a deployment or a reconciliation. */
export async function rollOutStackSet(job: JobContext, run: ForwardRun): Promise<StackSetResult> {
  const { definitionSpec, organization, earlierResults } = run;
  const context = await StackSetContext.openRun(job, run.runKey, definitionSpec, organization);
  const heldBackAccounts = new Set([...run.heldBackAccounts, ...listFailedAccounts(earlierResults)]);
  const desired = buildForwardState({ ...run, stackId: job.stackId, heldBackAccounts });
  if (!earlierResults.every(hasPassed)) {
    return createNotStartedResult(definitionSpec.name, desired.getInstances(context.record).overridesIdByKey.size);
  }

  const result = await applyStackSet(context, desired, run.mode);
  const listAccounts = (isMatch: (reason: string) => boolean): Set<string> => (
    getAccountIds(result.failures.entries().filter(([, reason]) => isMatch(reason)).map(([key]) => key))
  );
  for (const accountId of listAccounts(isNameConflict).intersection(listAccountsWithPendingDeletions(run.plans))) {
    context.emit({ type: 'notice', message: `${organization.formatAccount(accountId)}: ${getPendingDeletionRemediation(getStackName(job.stackId))}` });
  }
  for (const accountId of listAccounts(isImportFailure)) {
    context.emit({ type: 'notice', message: `${organization.formatAccount(accountId)}: ${getImportRemediation()}` });
  }
  return result;
}
