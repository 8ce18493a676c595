// AWS accepts a custom execution role only in an UpdateStackSet without targets. Sent with a new definition, that would bypass the
// canary. So the role has its own operation, which keeps the stack set's template and parameters.

import { ResolvedDefinition } from '../aws/definition-references';
import { getCustomRoleName, UNKNOWN_DEFINITION_HASHES, UNKNOWN_HASH } from '../model/definition';
import { TerminalError } from '../model/errors';
import { getAccountIds } from '../model/instance-key';
import { filterInstanceKeys } from '../model/inventory';
import { DesiredStackSet } from '../planner/desired-stack-set';
import { ApplyMode } from './apply-mode';
import { StackSetContext } from './stack-set-context';
import { PlannedActions } from './strategy';

const MAX_LISTED_ACCOUNTS = 5;

export interface RoleUpdateInput {
  readonly desired: DesiredStackSet;
  readonly mode: ApplyMode;
  readonly resolved: ResolvedDefinition;
}

/**
 * Returns the operation that changes the custom execution role, if one is needed in `phase`.
 *
 * A new or changed role precedes the definition, which may need its permissions. The removal of a role follows the definition, because
 * the previous template may need it. A rollback reverses the order of a change for the same reason.
 */
export function planRoleUpdate(
  context: StackSetContext, input: RoleUpdateInput, phase: 'beforeDefinition' | 'afterDefinition',
): PlannedActions | undefined {
  const { record, run, callOptions } = context;
  const { mode, resolved: { definition, hashes, executionRoleHash } } = input;
  if (callOptions.permissionModel !== 'SERVICE_MANAGED' || run.apply.executionRoleUpdated) return undefined;

  const applied = record.appliedDefinition;
  if (applied && definition.executionRoleTemplate && !applied.executionRoleHash) {
    // The last request was CreateStackSet, or that of a version that sent the role with every definition.
    const hasSameSettings = applied.requestHashes.settings === hashes.settings;
    record.appliedDefinition = { ...applied, executionRoleHash: hasSameSettings ? executionRoleHash : UNKNOWN_HASH };
  }
  const liveRoleName = getCustomRoleName(context.live!);
  const hasChanged = liveRoleName !== definition.executionRoleName
    || (definition.executionRoleTemplate !== undefined && record.appliedDefinition?.executionRoleHash !== executionRoleHash);
  const precedesDefinition = definition.executionRoleName !== undefined && (mode.kind !== 'rollback' || !liveRoleName);
  if (!hasChanged || precedesDefinition !== (phase === 'beforeDefinition')) return undefined;

  if (record.inventory.keys().some((key) => input.desired.isDeferred?.(key))) {
    // The last stage has no deferred instance, and removes the role.
    if (!precedesDefinition) return undefined;
    throw new TerminalError('ExecutionRoleUpdateBlocked', `AWS changes the execution role of stack set ${record.name} only by updating every instance, `
      + 'which would bypass the stages. Change the role in a deployment of its own, with barrier: true on the stack set.');
  }
  if (mode.kind !== 'rollback') checkExcludedInstances(context, input.desired);
  // After a failed canary with rollback disabled, the operation also deploys the stored definition that failed.
  const isSerial = record.undoLog?.hasUpdates === true && !record.undoLog.provenChangeHash && mode.kind !== 'rollback';
  return {
    actions: [{ kind: 'updateStackSet', roleUpdate: { executionRoleHash, isSerial } }],
    remainingKeys: [],
    definitionHashes: precedesDefinition ? UNKNOWN_DEFINITION_HASHES : hashes,
  };
}

/** Throws if an update without targets would deploy the stored definition to an instance that must not receive it. */
function checkExcludedInstances({ record, organization }: StackSetContext, desired: DesiredStackSet): void {
  const blockingKeys = filterInstanceKeys(record.inventory, ({ state }, key) => ['outdated', 'failed', 'cancelled'].includes(state)
    && (desired.isExcluded(key, record) || desired.isPendingDeletion(key)));
  const accountIds = [...getAccountIds(blockingKeys)].filter((accountId) => !organization.isInactive(accountId));
  if (accountIds.length === 0) return;
  const accounts = accountIds.slice(0, MAX_LISTED_ACCOUNTS).map((accountId) => organization.formatAccount(accountId)).join(', ');
  throw new TerminalError('ExecutionRoleUpdateBlocked', `AWS changes the execution role of stack set ${record.name} only by updating every instance, `
    + `and ${accountIds.length} account(s) have an outdated instance that is held back or pending deletion: ${accounts}. `
    + 'Fix their failures or approve their deletion, and deploy again.');
}
