import { JobContext } from '../../controller/job-context';
import { formatProviderError } from '../../model/errors';
import { WaveFields } from '../../model/events';
import { getAccountId, getAccountIds } from '../../model/instance-key';
import { isNameConflict } from '../../model/inventory';
import { OrganizationIndex } from '../../model/organization';
import { awaitAllOrThrow } from '../../model/promises';
import { CancellationReason, JobResult } from '../../model/records/job';
import { ActivePlan, getLatestTargetSpec, getNextRetry, getTargetSpec, PlanRecord } from '../../model/records/plan';
import { getDeletionState, listAccountsWithPendingDeletions } from '../../model/records/plan-deletions';
import { getStackName, parseArn } from '../../model/stack';
import { StackSetResult, succeededWithoutFailures } from '../../model/stack-set-result';
import { listNewPendingDeletions } from '../../planner/pending-deletions';
import { FailureReport, formatFailureReport, formatLocations, summarizeFailureReport } from '../../reporting/failure-message';
import { formatDetachCommand, getDeploymentRemediation, getPendingDeletionRemediation, getRemovalRemediation } from '../../reporting/remediation';
import { joinWithinLimit } from '../../reporting/text-limits';

const MAX_LISTED_ACCOUNTS = 8;

export interface WorkflowFailure {
  readonly code: 'WaveFailed' | 'RemovalFailed' | 'RollbackFailed' | 'ReconciliationFailed';
  /** Such as `Wave 2`. */
  readonly subject: string;
  readonly wave?: WaveFields;
  readonly results: StackSetResult[];
  readonly organization: OrganizationIndex;
  /** Whether `results` are those of a removal. The default is true for the code `RemovalFailed`. */
  readonly isRemoval?: boolean;
  readonly timeoutRemediation?: string;
  /** When the provider's schedule repeats the run, if it does. */
  readonly retryAt?: number;
  /** The last sentence. The default names the log group and the command `status`. */
  readonly footer?: string;
}

const PREDICATES: Record<CancellationReason, string> = {
  failure: 'failed',
  timeout: 'timed out',
  superseded: 'was stopped, since its deployment has ended',
  crash: 'was stopped, since the provider kept crashing',
};

/** Returns the message for `results` of which some did not succeed, and emits it unless a newer job has taken over. */
export async function buildFailureMessage(job: JobContext, failure: WorkflowFailure): Promise<string> {
  const { code, subject, results, organization, isRemoval = code === 'RemovalFailed', timeoutRemediation = 'Trying again resumes it.' } = failure;
  const [plans, records] = await awaitAllOrThrow([job.store.listRecords('plan'), job.store.listRecords('stackSet')]);
  const droppedStackSetNames = records.map(({ name }) => name).filter((name) => !plans.some((plan) => getTargetSpec(plan, name)));
  const accountsWithPendingDeletions = listAccountsWithPendingDeletions(plans);
  const { cancellationReason = 'failure' } = job.record;
  const { footer = `Full report: log group ${job.logGroupName}, or \`ordered-stacksets status ${getStackName(job.stackId)}\`.` } = failure;
  const report: FailureReport = {
    headline: formatProviderError(code, `${subject} ${PREDICATES[cancellationReason]}`),
    results,
    organization,
    getRemediation(name, key, reason) {
      const ouId = records.find((record) => record.name === name)?.inventory.get(key)?.ouId ?? organization.snapshot.rootId;
      const detachCommand = formatDetachCommand(getLatestTargetSpec(plans, name)!, key, ouId, parseArn(job.stackId).region);
      const context = { droppedStackSetNames, detachCommand, willRetry: failure.retryAt !== undefined };
      if (isRemoval) return getRemovalRemediation(context);
      const isBlocked = accountsWithPendingDeletions.has(getAccountId(key)) && isNameConflict(reason);
      return isBlocked ? getPendingDeletionRemediation(getStackName(job.stackId)) : getDeploymentRemediation(reason, context);
    },
    footer: [cancellationReason === 'timeout' && timeoutRemediation, failure.retryAt && formatRetry(job, failure.retryAt)].filter(Boolean).join(' '),
  };
  if (cancellationReason !== 'superseded') job.emit({ type: 'workflow-failed', code, ...failure.wave, ...summarizeFailureReport(report) });
  return formatFailureReport({ ...report, footer: `${report.footer} ${footer}`.trim() });
}

function formatRetry({ stackId }: JobContext, retryAt: number): string {
  return `The run repeats by itself soon after ${new Date(retryAt).toISOString().slice(0, 16).replace('T', ' ')} UTC, `
    + `or now with \`ordered-stacksets reconcile ${getStackName(stackId)}\`.`;
}

export function reportFailedInstances(job: JobContext, results: StackSetResult[]): void {
  const failedResults = results.filter(({ failures }) => failures.size > 0);
  const count = failedResults.reduce((sum, { failures }) => sum + failures.size, 0);
  if (count > 0) job.emit({ type: 'instances-failed', stackSets: failedResults.map(({ name }) => name), count });
}

/** Emits an event for each stack set that has more pending deletions in `plan` than in `replaced`, and one for all of them. */
export function reportPendingDeletions(job: JobContext, replaced: PlanRecord | undefined, plan: ActivePlan, organization: OrganizationIndex): void {
  const newDeletions = [...listNewPendingDeletions(getDeletionState(replaced), getDeletionState(plan))];
  for (const [stackSet, keys] of newDeletions) {
    const accounts = Array.from(getAccountIds(keys), (accountId) => organization.formatAccount(accountId));
    job.emit({ type: 'deletion-pending', stackSet, instances: keys.size, accounts });
  }
  if (newDeletions.length === 0) return;
  const stackSets = newDeletions.map(([name]) => name);
  const allKeys = [...new Set(newDeletions.flatMap(([, keys]) => [...keys]))].sort();
  const { deleteAfterSeconds } = plan.current.spec;
  job.emit({
    type: 'deletions-need-approval',
    plan: plan.id,
    stackSets,
    accounts: [...getAccountIds(allKeys)],
    reason: joinWithinLimit([
      `These accounts have left the targets: ${formatLocations(allKeys, organization, MAX_LISTED_ACCOUNTS)}.`,
      deleteAfterSeconds === undefined
        ? 'Their stacks are kept, and no longer updated.'
        : `With deleteAfter, their stacks are deleted in ${Math.ceil(deleteAfterSeconds / 60)} minutes, unless they exceed maxDeletedStacks.`,
      `Stack sets: ${stackSets.join(', ')}.`,
    ]),
    remediation: `Move the accounts back to keep the stacks, or run \`ordered-stacksets approve ${getStackName(job.stackId)} --deletions\`.`,
  });
}

export function formatProtectionFailure(job: JobContext, stackSetNames: string[]): string {
  return formatProviderError('RemovalBlockedByProtection', `Nothing was removed: termination protection is on for stack set ${stackSetNames.join(', ')}. `
    + `To delete anyway, run \`ordered-stacksets unprotect ${getStackName(job.stackId)} ${stackSetNames.join(' ')}\` and try again.`);
}

/** Returns the result of a job in a cleanup phase. After a failure, schedules a retry. */
export async function buildCleanupResult(
  job: JobContext, planId: string, organization: OrganizationIndex, removalResults: StackSetResult[], rollbackResults: StackSetResult[],
): Promise<JobResult> {
  const results = [...removalResults, ...rollbackResults];
  if (results.every(succeededWithoutFailures)) return {};
  reportFailedInstances(job, results);
  const retryAt = await scheduleRetry(job, planId);
  const failure = await buildFailureMessage(job, removalResults.every(succeededWithoutFailures)
    ? { code: 'RollbackFailed', subject: 'The rollback', results: rollbackResults, organization, retryAt }
    : { code: 'RemovalFailed', subject: 'Removal', results: removalResults, organization, retryAt });
  return { failure };
}

/** CloudFormation abandons a cleanup after three failures. The provider's schedule then continues it as a reconciliation, and this returns when. */
export async function scheduleRetry({ store }: JobContext, planId: string): Promise<number | undefined> {
  const plan = await store.getRecord('plan', planId);
  const retry = getNextRetry(undefined, Date.now());
  if (plan) await store.putRecord('plan', planId, { ...plan, retry });
  return plan?.current?.spec.followAccounts ? retry.dueAt : undefined;
}
