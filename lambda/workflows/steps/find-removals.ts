import { readOrganizationForPlans } from '../../aws/organizations';
import { JobContext } from '../../controller/job-context';
import { OrganizationIndex } from '../../model/organization';
import { awaitAllOrThrow } from '../../model/promises';
import { ActivePlan, PlanRecord } from '../../model/records/plan';
import { listAccountsWithInstances } from '../../model/records/stack-set';
import { hasRemovalWork, planRemovals, RemovalInput, StackSetRemoval } from '../../planner/removal-plan';
import { loadOrganizationIndex } from '../../store/plan-store';
import { MEMO_KEYS } from '../../store/schema/memo-keys';

export interface FoundRemovals {
  readonly removals: StackSetRemoval[];
  /** The most recent snapshot that was read. */
  readonly organization: OrganizationIndex;
}

/**
 * Returns what `ownPlan` removes in a cleanup phase: after a successful deployment, or after the rollback of `rolledBackRevision`.
 *
 * An instance is removed only if its account is outside the targets of `activePlans` both in the organization snapshot that the waves
 * used and in a new query. The query is skipped if only whole stack sets are removed.
 */
export async function findRemovals(
  job: JobContext, plans: PlanRecord[], ownPlan: PlanRecord, activePlans: ActivePlan[], rolledBackRevision?: string,
): Promise<FoundRemovals> {
  const { store, clients } = job;
  const [records, storedOrganization, ...storedOrganizations] = await awaitAllOrThrow([
    store.listRecords('stackSet'), loadOrganizationIndex(store, ownPlan), ...activePlans.map((plan) => loadOrganizationIndex(store, plan)),
  ]);
  const input: RemovalInput = {
    plans,
    planId: ownPlan.id,
    activePlans: activePlans.map((plan, index) => ({ plan, organizations: [storedOrganizations[index]] })),
    organization: storedOrganization,
    isAfterDeployment: true,
    rollback: rolledBackRevision ? { revision: rolledBackRevision } : undefined,
  };
  const candidates = planRemovals(records, input);
  if (!candidates.some((removal) => removal.stackSetAction === 'keep' && hasRemovalWork(removal))) {
    return { removals: candidates, organization: storedOrganization };
  }

  const specs = activePlans.map((plan) => plan.current.spec);
  const queriedAccountIds = await job.memoizeResult(MEMO_KEYS.queriedAccountIds, async () => listAccountsWithInstances(records));
  const snapshot = await job.memoizeResult(MEMO_KEYS.organization, () => readOrganizationForPlans(clients.organizations, specs, queriedAccountIds));
  const organization = new OrganizationIndex(snapshot, storedOrganization.resolvedSelectors);
  const removals = planRemovals(records, {
    ...input,
    activePlans: input.activePlans.map(({ plan, organizations: [stored] }) => (
      { plan, organizations: [stored, new OrganizationIndex(snapshot, stored.resolvedSelectors)] }
    )),
    organization,
    previousOrganization: storedOrganization,
    queriedAccountIds,
  });
  return { removals, organization };
}
