import { randomUUID } from 'node:crypto';
import { ProviderContext } from '../controller/job-context';
import { mergeKeys } from '../model/records/deletion-state';
import { isActivePlan } from '../model/records/plan';
import { loadSnapshot } from '../store/plan-store';
import { putOperatorInput, startReconciliation } from './operator-actions';
import { describePendingDeletions, listPendingKeys, planStoredRemovals, StackSetPendingDeletions } from './outstanding-removals';

export interface DeletionApprovalResult {
  readonly approvedDeletions: StackSetPendingDeletions[];
  /** The reconciliation that deletes them. Absent if no deletion is pending. */
  readonly jobId?: string;
}

/**
 * Approves the deletions that `status` lists as pending, and starts a reconciliation that executes them. An instance that becomes
 * pending later is not approved, and one whose account has returned to the targets is not deleted.
 */
export async function approveDeletions(provider: ProviderContext): Promise<DeletionApprovalResult> {
  const snapshot = await loadSnapshot(provider.store);
  const storedRemovals = planStoredRemovals(snapshot);
  const pendingByPlan = snapshot.plans.filter(isActivePlan).map((plan) => ({ plan, keys: listPendingKeys(plan, storedRemovals) }));
  const instances = mergeKeys(...pendingByPlan.map(({ keys }) => keys));
  if (instances.size === 0) return { approvedDeletions: [] };

  await putOperatorInput(provider, () => ({ deletionApproval: { id: randomUUID(), instances } }));
  return {
    approvedDeletions: pendingByPlan.flatMap(({ plan, keys }) => describePendingDeletions(plan, keys, snapshot.organizations.get(plan.id)!)),
    jobId: await startReconciliation(provider, 'approval'),
  };
}
