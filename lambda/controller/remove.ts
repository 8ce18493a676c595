import { OperationPayload } from '../aws/stack-set-writer';
import { getOwnerStackId, LiveStackSet } from '../model/definition';
import { hasErrorName } from '../model/errors';
import { getAccountId, getAccountIds, getRegion, InstanceKey } from '../model/instance-key';
import { hasSequentialRegions } from '../model/operation';
import { getRunResultFields, StackSetResult } from '../model/stack-set-result';
import { getOrderedRegions } from '../planner/desired-state';
import { planDeleteActions } from '../planner/removal-actions';
import { InstanceRemovalAction, resolveInstanceActions, StackSetRemoval } from '../planner/removal-plan';
import { runControlLoop } from './control-loop';
import { observeStackSet } from './observe';
import { recordRetainedStacks } from './retained-stacks';
import { skipInactiveAccounts } from './retry-policy';
import { StackSetContext } from './stack-set-context';
import { Decision, Strategy } from './strategy';

const MAX_DELETE_STACK_SET_ATTEMPTS = 20;

/**
 * Removes the instances of `removal`, except those in `blockedAccounts`, and then applies its `stackSetAction`.
 * For a stack set that this stack no longer owns, deletes only the record.
 */
export async function removeFromStackSet(context: StackSetContext, removal: StackSetRemoval, blockedAccounts: Set<string>): Promise<StackSetResult> {
  const { run, record: { name } } = context;
  const strategy = new RemovalStrategy(context, removal, blockedAccounts);
  await runControlLoop(context, strategy);
  if (strategy.shouldDeleteRecord) await context.job.store.deleteRecord('stackSet', name);
  else await context.saveRecord();

  for (const [accountId, keys] of Map.groupBy(run.instances.detachedKeys, getAccountId)) {
    context.emit({ type: 'instances-detached', ...context.describeAccount(accountId), regions: keys.map(getRegion) });
  }
  return {
    ...getRunResultFields(run),
    name,
    succeededCount: run.instances.removedCount ?? 0,
    remainingCount: strategy.shouldDeleteRecord ? 0 : strategy.getRemainingActions().size,
    passed: strategy.isFinished && run.instances.failures.size === 0,
  };
}

class RemovalStrategy implements Strategy {
  public readonly validatesInventory = false;
  public isFinished = false;
  public shouldDeleteRecord = false;

  constructor(private readonly context: StackSetContext, private readonly removal: StackSetRemoval, private readonly blockedAccounts: Set<string>) {}

  public async planNextActions(): Promise<Decision> {
    const { context, removal } = this;
    const { record } = context;
    const live = await context.describeStackSet();
    if (!live || !this.canModifyStackSet(live)) {
      if (live) context.emit({ type: 'stack-set-not-owned', owner: getOwnerStackId(live) });
      // While an adoption is being reverted, the owner tag is already removed but the record is still needed.
      return this.markFinished({ deleteRecord: !(live && record.undoLog?.isRevertingAdoption) });
    }
    if (live.id !== record.stackSetId) {
      context.resetInventory();
      record.stackSetId = live.id;
      record.arn = live.arn;
    }
    if (removal.stackSetAction === 'retain') {
      context.emit({ type: 'stack-set-retained' });
      return this.markFinished({ deleteRecord: true });
    }
    if (!await observeStackSet(context)) return context.waitForExternalOperation();

    const skippedKeys = this.getRemainingActions().keys().filter((key) => record.inventory.get(key)!.state === 'skipped');
    await skipInactiveAccounts(context, getAccountIds(skippedKeys));
    const actionsByKey = this.getRemainingActions();
    if (actionsByKey.size > 0) {
      await recordRetainedStacks(context, [...actionsByKey.keys()].filter((key) => actionsByKey.get(key) === 'detach'));
      const regionOrder = hasSequentialRegions(removal.spec.preferences) ? getOrderedRegions(removal.spec) : undefined;
      return { actions: planDeleteActions(actionsByKey, context.targeting, regionOrder), remainingKeys: [...actionsByKey.keys()] };
    }
    return removal.stackSetAction === 'delete' && record.inventory.size === 0 ? this.deleteStackSet() : this.markFinished({ deleteRecord: false });
  }

  public async getPayload(): Promise<OperationPayload> {
    return { valuesByOverridesId: {}, regionOrder: getOrderedRegions(this.removal.spec), defaultFailureTolerance: 0 };
  }

  public canModifyStackSet(live: LiveStackSet): boolean {
    return this.context.isOwned(live);
  }

  public isInScope(): boolean {
    return true;
  }

  /** Returns the action for each instance that is still to be removed and has not failed. Instances of skipped accounts are detached. */
  public getRemainingActions(): Map<InstanceKey, InstanceRemovalAction> {
    const { record, run: { instances } } = this.context;
    const skippedAccounts = new Set(instances.skippedAccounts);
    return new Map(resolveInstanceActions(this.removal, record.inventory).entries()
      .filter(([key]) => !instances.failures.has(key) && !this.blockedAccounts.has(getAccountId(key)))
      .map(([key, action]) => [key, skippedAccounts.has(getAccountId(key)) ? 'detach' : action]));
  }

  private async deleteStackSet(): Promise<Decision> {
    const { context } = this;
    try {
      await context.api.deleteStackSet();
    } catch (error) {
      const isInventoryStale = hasErrorName(error, 'StackSetNotEmptyException', 'OperationInProgressException');
      if (!isInventoryStale || ++context.run.stallDetection.stalledIterationCount > MAX_DELETE_STACK_SET_ATTEMPTS) throw error;
      context.invalidateInventory();
      return context.waitForExternalOperation();
    }
    context.emit({ type: 'stack-set-deleted' });
    return this.markFinished({ deleteRecord: true });
  }

  private markFinished({ deleteRecord }: { deleteRecord: boolean }): Decision {
    this.isFinished = true;
    this.shouldDeleteRecord = deleteRecord;
    return 'done';
  }
}
