// With per-account ordering, a batch stays open: while its operations run, the accounts that they finish are released to later
// waves, and the accounts that earlier waves release get further operations. The whole batch is verified when all have ended.
//
// Example: wave 1 finishes 20 of 300 accounts, and wave 2 starts an operation for them. 15 seconds later 140 more are finished,
// and get a second operation. The last, slow account gets a fifth, and until then delays no other account.

import { StackSetOperation } from '@aws-sdk/client-cloudformation';
import { PAGE_SIZE } from '../aws/stack-set-reader';
import { getAccountId, getAccountIds, InstanceKey } from '../model/instance-key';
import { Inventory } from '../model/inventory';
import { Action, Operation, OperationBatch, OperationResult } from '../model/operation';
import { diffInstances } from '../planner/apply-actions';
import { listTargetKeys } from '../planner/inventory-update';
import { AccountOrder } from './account-order';
import { StackSetContext } from './stack-set-context';

/** Accounts that become ready within this time share an operation. */
const MIN_OPERATION_INTERVAL_MS = 15_000;
/** Each active operation must be polled, within a rate limit of two calls a second for all stack sets. */
const MAX_ACTIVE_OPERATIONS = 6;
/** An operation that is queued behind another for this long shows that AWS runs one at a time. */
const MAX_QUEUED_MS = 30_000;
const MIN_LISTING_INTERVAL_MS = 4000;
/** Listing more results takes longer than it saves. The accounts of such an operation are released when it ends. */
const MAX_LISTED_RESULTS = 15 * PAGE_SIZE;

/** What the pipeline needs from its run. */
export interface PipelineSource {
  /** Returns the eligible instances with their overrides ids, and whether the stack set still lacks the desired definition. */
  getDesiredState(): Promise<{ eligible: Map<InstanceKey, string>; definitionChanged: boolean }>;
  /** Returns the actions that converge `selected`, or none if the run may not add any now. */
  planInstances(selected: Map<InstanceKey, string>): Promise<Action[]>;
}

export class AccountPipeline {
  /** By operation id. */
  private readonly listings = new Map<string, { readonly listedAt: number; readonly keys: InstanceKey[] }>();

  constructor(private readonly context: StackSetContext, public readonly order: AccountOrder, private readonly source: PipelineSource) {}

  public listWaitingAccounts(keys: Iterable<InstanceKey>): string[] {
    return [...getAccountIds(keys)].filter((accountId) => this.order.isWaiting(accountId));
  }

  /** Releases the accounts of `eligible` that have no unfinished instance other than `completedKeys`. */
  public releaseAccounts(eligible: Map<InstanceKey, string>, definitionChanged: boolean, completedKeys = new Set<InstanceKey>()): void {
    const { context: { record, run }, order } = this;
    // A cached inventory can lack a change that someone else has made.
    if (!order.hasDependents || !run.observation.inventoryRefreshed) return;
    const unfinishedKeys = Object.values(diffInstances(eligible, record.inventory, definitionChanged)).flat()
      .filter((key) => !completedKeys.has(key));
    order.reportFinished(getAccountIds(eligible.keys()).difference(getAccountIds(unfinishedKeys)));
  }

  /** Called after each poll of `batch`, with the `descriptions` of its active operations. Returns the actions to add to it. */
  public async advanceBatch(batch: OperationBatch, descriptions: StackSetOperation[]): Promise<Action[]> {
    const { eligible, definitionChanged } = await this.source.getDesiredState();
    this.withdrawQueuedOperations(batch, descriptions);
    const sendsDefinition = batch.operations.some(({ action }) => action.kind === 'updateStackSet' && !action.roleUpdate);
    if (definitionChanged && !sendsDefinition) return [];
    const actions = sendsDefinition ? [] : await this.planReadyAccounts(batch, eligible);
    // The new operations are sent first, because a listing can take several seconds.
    if (actions.length === 0 && this.order.hasDependents) {
      // UpdateStackSet marks every instance outdated, so only its own targets can be finished.
      this.releaseAccounts(eligible, sendsDefinition, await this.listCompletedKeys(batch, descriptions, eligible));
    }
    return actions;
  }

  private withdrawQueuedOperations({ operations }: OperationBatch, descriptions: StackSetOperation[]): void {
    if (!descriptions.some(({ Status }) => Status === 'RUNNING')) return;
    const queuedOperations = operations.filter(({ id }) => descriptions.some(({ OperationId, Status }) => OperationId === id && Status === 'QUEUED'));
    this.order.isSerial ||= queuedOperations.some(({ addedAt = Infinity }) => Date.now() - addedAt > MAX_QUEUED_MS);
    // One later operation for all remaining accounts is faster than these in turn.
    for (const operation of this.order.isSerial ? queuedOperations : []) operation.isWithdrawn = operation.addedAt !== undefined;
  }

  private async planReadyAccounts(batch: OperationBatch, eligible: Map<InstanceKey, string>): Promise<Action[]> {
    const { context: { record }, order } = this;
    const { operations } = batch;
    const isOpen = operations.every(
      ({ action, result }) => isInstanceAction(action) && (!result || hasSucceededEverywhere(action, result, record.inventory)),
    );
    if (!isOpen || order.isSerial || order.isStale || operations.filter(({ result }) => !result).length >= MAX_ACTIVE_OPERATIONS) return [];

    const targetedAccounts = getAccountIds(operations.flatMap(({ action }) => listTargetKeys(action, record.inventory)));
    const untargeted = [...eligible].filter(([key]) => !targetedAccounts.has(getAccountId(key)));
    const ready = new Map(untargeted.filter(([key]) => !order.isWaiting(getAccountId(key))));
    const isDue = ready.size === untargeted.length || Date.now() - (operations.at(-1)!.addedAt ?? batch.startedAt) >= MIN_OPERATION_INTERVAL_MS;
    if (!isDue || Object.values(diffInstances(ready, record.inventory, false)).flat().length === 0) return [];
    const actions = await this.source.planInstances(ready);
    return actions.every(isInstanceAction) ? actions : [];
  }

  /** Returns the instances that an operation of `batch` is known to have given their desired definition and overrides. */
  private async listCompletedKeys(
    batch: OperationBatch, descriptions: StackSetOperation[], eligible: Map<InstanceKey, string>,
  ): Promise<Set<InstanceKey>> {
    const { inventory } = this.context.record;
    const completedKeys = new Set<InstanceKey>();
    for (const operation of batch.operations) {
      const { id, action } = operation;
      if (action.kind === 'delete' || action.kind === 'import') continue;
      const sentOverridesId = action.kind === 'updateStackSet' ? undefined : action.overridesId;
      for (const key of await this.listSucceededKeys(operation, descriptions.find(({ OperationId }) => OperationId === id))) {
        if ((sentOverridesId ?? inventory.get(key)?.overridesId) === eligible.get(key)) completedKeys.add(key);
      }
    }
    return completedKeys;
  }

  /** The results of an operation are listed with a delay, but a listed success is final. */
  private async listSucceededKeys({ id, action, result }: Operation, description: StackSetOperation | undefined): Promise<InstanceKey[]> {
    const { api, record: { inventory } } = this.context;
    const targetKeys = listTargetKeys(action, inventory);
    if (result && hasSucceededEverywhere(action, result, inventory)) return targetKeys;
    const { listedAt = 0, keys = [] } = this.listings.get(id) ?? {};
    const succeededCount = description?.StatusDetails?.Stages?.StackInstancesDeployment?.SucceededStackInstancesCount ?? 0;
    const hasNewResults = succeededCount > keys.length && succeededCount <= MAX_LISTED_RESULTS;
    if (!hasNewResults || Date.now() - listedAt < MIN_LISTING_INTERVAL_MS) return keys;
    const listedKeys = await api.listSucceededInstances(id);
    this.listings.set(id, { listedAt: Date.now(), keys: listedKeys });
    return listedKeys;
  }
}

/** AWS runs such operations concurrently, if their instances differ. */
function isInstanceAction({ kind }: Action): boolean {
  return kind === 'create' || kind === 'updateInstances';
}

function hasSucceededEverywhere(action: Action, { status, succeededCount }: OperationResult, inventory: Inventory): boolean {
  return status === 'SUCCEEDED' && succeededCount === listTargetKeys(action, inventory).length;
}
