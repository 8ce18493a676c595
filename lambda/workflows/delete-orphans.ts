import { SCHEMA_VERSION } from '../../lib/contract/resource-properties';
import { JobContext } from '../controller/job-context';
import { NO_RESOLVED_SELECTORS, OrganizationIndex } from '../model/organization';
import { JobResult } from '../model/records/job';
import { ActivePlan } from '../model/records/plan';
import { StackSetRecord } from '../model/records/stack-set';
import { StackSetTargetSpec } from '../model/specs';
import { succeededWithoutFailures } from '../model/stack-set-result';
import { planRemovals } from '../planner/removal-plan';
import { executeRemovalPlan } from './steps/execute-removal';
import { buildFailureMessage } from './steps/failure-reporting';

const PLAN_ID = 'orphans';

export interface OrphanDeletion {
  readonly record: StackSetRecord;
  /** Its `runOrder` orders the stack sets of all constructs. */
  readonly spec: StackSetTargetSpec;
}

/** Deletes stack sets and their stacks as a destroy does, from `deletions` instead of the state table. */
export async function deleteOrphans(job: JobContext, deletions: OrphanDeletion[], organization: OrganizationIndex): Promise<JobResult> {
  const plan = buildPlan(deletions.map(({ spec }) => ({ ...spec, retain: false })));
  await job.store.putRecord('plan', plan.id, plan);
  const removals = planRemovals(deletions.map(({ record }) => record), {
    plans: [plan], planId: plan.id, activePlans: [], organization, isAfterDeployment: false,
  });
  const { removalResults: results } = await executeRemovalPlan(job, removals, organization);
  if (results.every(succeededWithoutFailures)) return {};
  const footer = 'Running this command again resumes the removal.';
  return { failure: await buildFailureMessage(job, { code: 'RemovalFailed', subject: 'Removal', results, organization, footer }) };
}

function buildPlan(stackSets: StackSetTargetSpec[]): ActivePlan {
  const common = { format: SCHEMA_VERSION, planId: PLAN_ID, revisionInputs: [], timeoutSeconds: Infinity };
  const spec = { ...common, stackSets, siblingStackSetNames: [], followAccounts: false, retainOnAccountRemoval: false, accountLookups: {} };
  const current = { revision: PLAN_ID, resolvedSelectors: NO_RESOLVED_SELECTORS, spec };
  return { id: PLAN_ID, createdAt: 0, updatedAt: 0, current, previousStackSets: {}, status: 'succeeded' };
}
