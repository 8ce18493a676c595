import { randomUUID } from 'node:crypto';
import { readOrganizationForPlans } from '../aws/organizations';
import { readStackPhase } from '../aws/parent-stack';
import { startJob } from '../controller/start-job';
import { formatError } from '../model/errors';
import { Organization, OrganizationIndex } from '../model/organization';
import { awaitAllOrThrow } from '../model/promises';
import { ActivePlan, isActivePlan } from '../model/records/plan';
import { getDeletionState } from '../model/records/plan-deletions';
import { computeMembershipHash } from '../planner/desired-state';
import { getExpiryTimes, hasUnappliedApproval } from '../planner/pending-deletions';
import { loadOperatorInput, loadOrganizationIndex } from '../store/plan-store';
import { hasActiveJob } from './job-queue';
import { RuntimeContext } from './runtime-context';

/** Invoked by the schedule and by Organizations events. Starts a reconciliation if the targeted accounts have changed or work is due. */
export async function checkAccounts(runtime: RuntimeContext): Promise<void> {
  const { clients, store, stackId } = runtime;
  const jobId = `reconcile-${randomUUID()}`;
  try {
    if (await readStackPhase(clients.cloudFormation, stackId) !== 'stable') return;
    const plans = (await store.listRecords('plan')).filter(isActivePlan).filter((plan) => plan.current.spec.followAccounts);
    if (plans.length === 0 || await hasActiveJob(store)) return;
    const storedOrganizations = await awaitAllOrThrow(plans.map((plan) => loadOrganizationIndex(store, plan)));
    const knownAccountIds = new Set(storedOrganizations.flatMap(({ snapshot }) => snapshot.accounts.map(({ id }) => id)));
    const current = await readOrganizationForPlans(clients.organizations, plans.map((plan) => plan.current.spec), [...knownAccountIds]);
    const { deletionApproval } = await loadOperatorInput(store);
    if (plans.some((plan, index) => hasUnappliedApproval(plan, deletionApproval) || isReconciliationDue(plan, storedOrganizations[index], current))) {
      await startJob(runtime, jobId, { kind: 'reconcile', trigger: 'schedule' });
    }
  } catch (error) {
    runtime.emit({ type: 'check-failed', job: jobId, reason: formatError(error) });
  }
}

function isReconciliationDue(plan: ActivePlan, stored: OrganizationIndex, current: Organization): boolean {
  const { retry, current: { spec, resolvedSelectors } } = plan;
  const dueTimes = [retry?.dueAt ?? Infinity, ...getExpiryTimes(getDeletionState(plan), spec).values()];
  if (dueTimes.some((time) => time <= Date.now())) return true;
  const lastMembershipHash = retry?.membershipHash ?? computeMembershipHash(spec, stored);
  return lastMembershipHash !== computeMembershipHash(spec, new OrganizationIndex(current, resolvedSelectors));
}
