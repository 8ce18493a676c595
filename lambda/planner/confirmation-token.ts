import { computeHash } from '../../lib/contract/hash';
import { getLastSucceededRevision, PlanRecord } from '../model/records/plan';

const TOKEN_LENGTH = 10;

/**
 * Returns the token that confirms the change `changeIdentity` to the construct `planId`, whose record is `deployedPlan`.
 *
 * The token depends on the last successful deployment, so it is valid again after a rollback but not after a success. It does not
 * depend on the accounts of the organization, on templates, or on the stack id, which changes when a first deployment is retried.
 */
export function computeConfirmationToken(planId: string, deployedPlan: PlanRecord | undefined, changeIdentity: unknown): string {
  const succeeded = getLastSucceededRevision(deployedPlan);
  const history = succeeded && [deployedPlan!.createdAt, succeeded.deploymentNumber ?? 0];
  return computeHash([planId, history, changeIdentity]).slice(0, TOKEN_LENGTH);
}
