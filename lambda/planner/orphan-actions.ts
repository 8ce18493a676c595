// An orphan is a stack set that has the owner tag of a stack whose provider, and with it the state table, has been deleted.

import { DeploymentHistory } from '../model/stack';

/** What the stack's template declares about a stack set. An absent field is not known before deployment. */
export interface DeletionSettings {
  readonly retain?: boolean;
  readonly terminationProtection?: boolean;
}

/** What the operations of a stack set show about who created its stacks. */
export interface OrphanOrigin {
  /** Whether the oldest operation is a CreateStackInstances of this stack, or the stack set has neither operations nor instances. */
  readonly isCreatedByStack: boolean;
  readonly firstOwnOperationTime?: number;
  /** When the provider last imported retained stacks. */
  readonly lastImportTime?: number;
}

export interface OrphanEvidence extends OrphanOrigin {
  /** Absent if the stack's template does not declare the stack set. */
  readonly settings?: DeletionSettings;
  /** Whether the operator has named the stack set in `--retain`. */
  readonly isRetainRequested: boolean;
  /** Whether the operator has named the stack set in `--unprotect`. */
  readonly isUnprotectRequested: boolean;
}

/**
 * Why a stack set may be neither deleted nor passed over without a decision of the operator:
 *
 * - `undeclared`: it was dropped with a policy that retains it, or its removal failed. Its wave is unknown too.
 * - `unknownSettings`: the template does not show the settings that were in force.
 * - `uncommittedAdoption`: this stack may not have created its stacks, and no deployment is known to have committed their adoption or import.
 * - `protected`: it has termination protection.
 */
export type OrphanBlocker = 'undeclared' | 'unknownSettings' | 'uncommittedAdoption' | 'protected';

export type OrphanDecision = { readonly action: 'delete' | 'retain' } | { readonly action: 'blocked'; readonly blocker: OrphanBlocker };

/** After these statuses the stack's template is that of its last successful deployment. */
const SUCCEEDED_STATUSES = ['CREATE_COMPLETE', 'UPDATE_COMPLETE', 'IMPORT_COMPLETE'];
const RESTORED_STATUSES = ['UPDATE_ROLLBACK_COMPLETE', 'IMPORT_ROLLBACK_COMPLETE'];
/** After these statuses the stack has had only one template. */
const FAILED_CREATE_STATUSES = ['CREATE_IN_PROGRESS', 'CREATE_FAILED'];
const CREATE_ROLLBACK_STATUSES = ['ROLLBACK_IN_PROGRESS', 'ROLLBACK_FAILED', 'ROLLBACK_COMPLETE'];

/**
 * Returns what the provider would have done with an orphan, or `blocked` if the evidence does not determine that.
 *
 * Example: a stack is UPDATE_FAILED with rollback disabled, and is then destroyed. Its template says `retain: false`, but the update
 * may have failed before the provider stored that, so the stack set is blocked by `unknownSettings`.
 */
export function decideOrphanAction(evidence: OrphanEvidence, { lastStatus, lastSuccessTime, isNested }: DeploymentHistory): OrphanDecision {
  const { settings, isCreatedByStack, firstOwnOperationTime = Infinity, lastImportTime } = evidence;
  const block = (blocker: OrphanBlocker): OrphanDecision => ({ action: 'blocked', blocker });
  if (evidence.isRetainRequested) return { action: 'retain' };
  if (!settings) return block('undeclared');

  // Neither retention nor protection keeps what a rolled-back deployment created.
  if (!CREATE_ROLLBACK_STATUSES.includes(lastStatus)) {
    const isTemplateInForce = [...SUCCEEDED_STATUSES, ...RESTORED_STATUSES, ...FAILED_CREATE_STATUSES].includes(lastStatus);
    if (!isTemplateInForce || settings.retain === undefined || settings.terminationProtection === undefined) return block('unknownSettings');
    if (settings.terminationProtection && !evidence.isUnprotectRequested) return block('protected');
    if (settings.retain) return { action: 'retain' };
  }

  // A nested stack can succeed in a deployment that its root stack then rolls back.
  const isCommitted = (time: number): boolean => !isNested && (SUCCEEDED_STATUSES.includes(lastStatus) || time < (lastSuccessTime ?? -Infinity));
  const ownsStacks = (isCreatedByStack || isCommitted(firstOwnOperationTime)) && (lastImportTime === undefined || isCommitted(lastImportTime));
  return ownsStacks ? { action: 'delete' } : block('uncommittedAdoption');
}
