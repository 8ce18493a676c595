import { OWNER_TAG } from '../../lib/contract/resource-properties';
import { OperationPayload } from '../aws/stack-set-writer';
import { computeObservedHash, DefinitionHashes, getOwnerStackId, LiveStackSet } from '../model/definition';
import { ignoreErrors, TerminalError } from '../model/errors';
import { DesiredStackSet } from '../planner/desired-stack-set';
import { createOwnershipError } from '../planner/preflight-checks';
import { ApplyMode } from './apply-mode';
import { NO_EXTERNAL_OPERATIONS_HASH } from './observe';
import { StackSetContext } from './stack-set-context';
import { openUndoLog } from './undo-log';

const MAX_CREATE_ATTEMPTS = 5;

/** Returns true if `live` has this stack's owner tag, is being adopted, or is having its adoption reverted. */
export function canModifyStackSet(context: StackSetContext, desired: DesiredStackSet, mode: ApplyMode, live: LiveStackSet): boolean {
  const { record } = context;
  // The first operation that reverts an adoption restores the previous owner tag, and more operations may follow.
  const isRevertingAdoption = record.undoLog?.isRevertingAdoption === true
    && live.id === record.stackSetId && getOwnerStackId(live) === desired.definition.tags[OWNER_TAG];
  return context.isOwned(live) || isRevertingAdoption || (mode.kind === 'deploy' && mode.adopt && !isOwnedByOtherStack(context, live));
}

/** Returns true if another stack has adopted `live` from this one. A leftover `adopt: true` must not take it back. */
function isOwnedByOtherStack(context: StackSetContext, live: LiveStackSet): boolean {
  const { stackSetId, undoLog } = context.record;
  return live.id === stackSetId && undoLog?.origin !== 'adopted' && getOwnerStackId(live) !== undefined && !context.isOwned(live);
}

/** Throws if the run may not modify `live`. Otherwise makes the record describe `live`, as an adoption if it is new to this stack. */
export function claimStackSet(context: StackSetContext, desired: DesiredStackSet, mode: ApplyMode, live: LiveStackSet): void {
  const { record, callOptions: { name, permissionModel } } = context;
  if (isOwnedByOtherStack(context, live)) {
    throw new TerminalError('StackSetMoved', `Stack set ${name} has moved to the stack ${getOwnerStackId(live)}. Drop it from this stack.`);
  }
  if (!canModifyStackSet(context, desired, mode, live)) throw createOwnershipError(name, live);
  if (live.permissionModel !== permissionModel) {
    throw new TerminalError('ImmutableSettingChanged', `Stack set ${name} has the permission model ${live.permissionModel}, which cannot be changed in place.`);
  }
  if (live.id === record.stackSetId) return;

  if (record.stackSetId === undefined && record.appliedDefinition && context.isOwned(live)) {
    // This is the first description after `createStackSet`.
    record.appliedDefinition = { ...record.appliedDefinition, observedHash: computeObservedHash(live) };
  } else {
    context.resetInventory();
    // An existing undo log describes a different stack set with the same name.
    record.undoLog = undefined;
    if (mode.kind === 'deploy') openUndoLog(record, mode.revision, 'adopted');
  }
  record.stackSetId = live.id;
  record.arn = live.arn;
  context.isManaged = true;
}

/** Creates the stack set. If someone else has just created one with the same name, the next `claimStackSet` detects it. */
export async function createStackSet(
  context: StackSetContext, mode: ApplyMode, requestHashes: DefinitionHashes, payload: OperationPayload,
): Promise<void> {
  const { record, run } = context;
  const attemptCount = run.apply.createAttemptCount ?? 0;
  if (attemptCount >= MAX_CREATE_ATTEMPTS) {
    throw new TerminalError('StackSetNotCreated',
      `AWS accepted CreateStackSet ${attemptCount} times, but DescribeStackSet does not find stack set ${record.name}. Deploy again.`);
  }
  context.resetInventory();
  record.appliedDefinition = { requestHashes };
  record.undoLog = undefined;
  if (mode.kind === 'deploy') openUndoLog(record, mode.revision, 'created').hasUpdates = true;
  const clientRequestToken = context.createOperationId();
  context.isManaged = true;
  await context.saveRecord();
  await ignoreErrors(['NameAlreadyExistsException', 'CreatedButModifiedException'], context.api.createStackSet(clientRequestToken, payload));
  run.apply.createAttemptCount = attemptCount + 1;
  run.observation.externalOperationsChecked = true;
  record.inventoryConfirmed = true;
  run.observation.inventoryRefreshed = true;
  record.externalOperationsHash = NO_EXTERNAL_OPERATIONS_HASH;
}
