import { readStackPhase } from '../aws/parent-stack';
import { JobContext, Workflow } from '../controller/job-context';
import { commitPlanUndoLogs } from '../controller/undo-log';
import { JobResult } from '../model/records/job';
import { isActivePlan, PlanRecord } from '../model/records/plan';
import { CommonSpec } from '../model/specs';
import { findProtectedStackSets } from '../planner/removal-plan';
import { loadOperatorInput } from '../store/plan-store';
import { MEMO_KEYS } from '../store/schema/memo-keys';
import { finishSkippedSteps } from './rollout/finish-rollout';
import { executeRemovalPlan } from './steps/execute-removal';
import { buildCleanupResult, formatProtectionFailure, scheduleRetry } from './steps/failure-reporting';
import { findRemovals } from './steps/find-removals';

const STACK_POLL_INTERVAL_MS = 30_000;

/** After a successful update, commits its undo logs and removes the instances and stack sets that the construct no longer declares. */
export function pruneAfterUpdate({ planId }: Pick<CommonSpec, 'planId'>): Workflow {
  async function run(job: JobContext): Promise<JobResult> {
    const { store, clients, stackId } = job;
    let plans = await store.listRecords('plan');
    const ownPlan = plans.find(({ id }) => id === planId);
    if (isActivePlan(ownPlan) && ownPlan.status !== 'succeeded') {
      // Outside the cleanup phase, the plan belongs to a later deployment. Inside it, CloudFormation skipped the last waves.
      if (await readStackPhase(clients.cloudFormation, stackId) !== 'cleanup') return {};
      const failure = await finishSkippedSteps(job, plans, ownPlan);
      if (failure) {
        await scheduleRetry(job, planId);
        return { failure };
      }
      plans = await store.listRecords('plan');
    }
    await job.memoizeResult(MEMO_KEYS.undoLogsCommitted, () => commitPlanUndoLogs(job, plans));
    return ownPlan ? prunePlan(job, plans, plans.find(({ id }) => id === planId)!) : {};
  }
  return { category: 'prune', lockKey: planId, run };
}

/** A construct's first deployment has no cleanup phase. This workflow waits for the stack, and prunes if `revision` was deployed. */
export function pruneAfterCreate(planId: string, revision: string): Workflow {
  async function checkPrecondition(job: JobContext): Promise<boolean> {
    const phase = await readStackPhase(job.clients.cloudFormation, job.stackId);
    if ((await job.store.getRecord('plan', planId))?.current?.revision !== revision || job.record.cancellationReason) return false;
    if (phase === 'deploying' || phase === 'cleanup') await job.sleepOrRequeue(STACK_POLL_INTERVAL_MS);
    return phase === 'stable';
  }
  return { ...pruneAfterUpdate({ planId }), checkPrecondition };
}

async function prunePlan(job: JobContext, plans: PlanRecord[], plan: PlanRecord): Promise<JobResult> {
  const { removals, organization } = await findRemovals(job, plans, plan, plans.filter(isActivePlan));
  const protectedNames = findProtectedStackSets(removals, plans, await loadOperatorInput(job.store));
  if (protectedNames.length > 0) return { failure: formatProtectionFailure(job, protectedNames) };

  const { removalResults, revertedAdoptionResults } = await executeRemovalPlan(job, removals, organization);
  return buildCleanupResult(job, plan.id, organization, removalResults, revertedAdoptionResults);
}
