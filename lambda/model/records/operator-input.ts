import { DeletionApproval } from './deletion-state';
import { getTargetSpec, PlanRecord } from './plan';
import { StackSetRecord } from './stack-set';

/** What operators have submitted with the command. Jobs only delete expired entries, so they cannot overwrite a submission. */
export interface OperatorInput {
  /** By stack set name: the `updatedAt` of the newest plan when `ordered-stacksets unprotect` ran. */
  readonly protectionOverrides: Record<string, number>;
  /** The latest approval. It includes every earlier one that is still pending. */
  readonly deletionApproval?: DeletionApproval;
}

export const NO_OPERATOR_INPUT: OperatorInput = { protectionOverrides: {} };

/**
 * Returns true if an operator has lifted the termination protection of `record`, and no plan has deployed the stack set since.
 *
 * A wave deletes the overrides of its stack sets, because `plans` show neither the update of a wave alone nor a deployment
 * that the removal of the construct followed.
 *
 * The stack set record has a flag with the same meaning. A stack in DELETE_FAILED cannot be upgraded, and its provider may read
 * only that flag, so the command writes both.
 */
export function isProtectionOverridden(record: StackSetRecord, plans: PlanRecord[], { protectionOverrides }: OperatorInput): boolean {
  if (record.terminationProtectionOverridden) return true;
  if (!Object.hasOwn(protectionOverrides, record.name)) return false;
  const wasDeployedSince = (plan: PlanRecord): boolean => plan.updatedAt > protectionOverrides[record.name]
    && getTargetSpec(plan, record.name) !== undefined;
  return !plans.some(wasDeployedSince);
}
