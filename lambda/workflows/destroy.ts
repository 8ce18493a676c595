import { listFailedDeletions, unprotectRolledBackStack } from '../aws/parent-stack';
import { JobContext, Workflow } from '../controller/job-context';
import { commitPlanUndoLogs } from '../controller/undo-log';
import { formatProviderError, isAccessDeniedError } from '../model/errors';
import { awaitAllOrThrow } from '../model/promises';
import { JobResult } from '../model/records/job';
import { CommonSpec } from '../model/specs';
import { getStackName, isProviderResourceType } from '../model/stack';
import { succeededWithoutFailures } from '../model/stack-set-result';
import { findProtectedStackSets, hasRemovalWork, planRemovals, StackSetRemoval } from '../planner/removal-plan';
import { getDestroyRemediation } from '../reporting/remediation';
import { loadOperatorInput, loadOrganizationIndex } from '../store/plan-store';
import { MEMO_KEYS } from '../store/schema/memo-keys';
import { executeRemovalPlan } from './steps/execute-removal';
import { buildFailureMessage, formatProtectionFailure, reportFailedInstances } from './steps/failure-reporting';

export interface DestroyOptions {
  /** The `runOrder` of the deleted resource. Later waves are included, in case their jobs responded early and then failed. */
  readonly minRunOrder: number;
  /** True for the cleanup resource, which is the last resource of the construct that CloudFormation deletes. */
  readonly isLastResource: boolean;
  /** True if the stack's first deployment is rolling back. */
  readonly isCreateRollback: boolean;
}

/** Removes the stack sets of a construct while its stack is deleted. In a rollback, removes only what the deployment created. */
export function destroyStackSets({ planId }: CommonSpec, { minRunOrder, isLastResource, isCreateRollback }: DestroyOptions): Workflow {
  async function run(job: JobContext): Promise<JobResult> {
    const { store } = job;
    const remediation = getDestroyRemediation(getStackName(job.stackId));
    if (isCreateRollback) await allowStackDeletion(job, isLastResource);
    const plans = await store.listRecords('plan');
    const plan = plans.find(({ id }) => id === planId);
    if (!plan) return {};
    // The only way out of ROLLBACK_FAILED is to delete the stack. The stored status makes that delete continue the rollback.
    if (isCreateRollback && plan.status !== 'createRolledBack') {
      job.emit({ type: 'rollback-started' });
      await store.putRecord('plan', planId, { ...plan, status: 'createRolledBack' });
    }
    const isRollback = isCreateRollback || plan.status === 'createRolledBack';
    if (!isRollback) await job.memoizeResult(MEMO_KEYS.undoLogsCommitted, () => commitPlanUndoLogs(job, [plan]));

    const [records, organization, operatorInput] = await awaitAllOrThrow([
      store.listRecords('stackSet'), loadOrganizationIndex(store, plan), loadOperatorInput(store),
    ]);
    const planConstructRemovals = (id: string): StackSetRemoval[] => planRemovals(records, {
      plans, planId: id, activePlans: [], organization, isAfterDeployment: false, rollback: isRollback ? {} : undefined,
    });
    // One protected stack set in any construct blocks the removal in all of them.
    const protectedNames = isRollback ? [] : findProtectedStackSets(plans.flatMap(({ id }) => planConstructRemovals(id)), plans, operatorInput);
    if (protectedNames.length > 0) return { failure: `${formatProtectionFailure(job, [...new Set(protectedNames)])} ${remediation}` };

    const removals = planConstructRemovals(planId).filter(({ spec }) => spec.runOrder >= minRunOrder);
    const failedLogicalId = removals.some(hasRemovalWork) && await job.memoizeResult(MEMO_KEYS.failedDeletion, () => findFailedDeletion(job));
    if (failedLogicalId) {
      const message = `Nothing more was removed, because ${failedLogicalId} failed to delete and its stacks may depend on these stack sets.`;
      return { failure: formatProviderError('RemovalBlockedByFailure', `${message} ${remediation}`) };
    }
    const { removalResults, revertedAdoptionResults } = await executeRemovalPlan(job, removals, organization);
    const results = [...removalResults, ...revertedAdoptionResults];
    if (results.every(succeededWithoutFailures)) return {};
    reportFailedInstances(job, results);
    const footer = `Full report: log group ${job.logGroupName}. ${remediation}`;
    return { failure: await buildFailureMessage(job, { code: 'RemovalFailed', subject: 'Removal', results, organization, footer }) };
  }
  return { category: 'destroy', lockKey: planId, canRespondEarly: !isLastResource, run };
}

/** CloudFormation can send a Delete although a dependent resource has failed to delete. Returns the logical id of the first such failure. */
async function findFailedDeletion({ clients, stackId }: JobContext): Promise<string | undefined> {
  const failures = await listFailedDeletions(clients.cloudFormation, stackId);
  return failures.find(({ ResourceType }) => isProviderResourceType(ResourceType))?.LogicalResourceId;
}

/** The cdk CLI retries a failed creation by deleting the stack, which the termination protection that the construct set would prevent. */
async function allowStackDeletion(job: JobContext, isLastResource: boolean): Promise<void> {
  try {
    await unprotectRolledBackStack(job.clients.cloudFormation, job.stackId);
  } catch (error) {
    // The provider has the permission only if a stack set is protected. Otherwise the protection is the user's own, and stays.
    // Only the last resource waits for that permission to propagate.
    if (!isAccessDeniedError(error) || (isLastResource && !job.isTerminalError(error))) throw error;
  }
}
