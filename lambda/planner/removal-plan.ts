import { getAccountId, InstanceKey } from '../model/instance-key';
import { filterInstanceKeys } from '../model/inventory';
import { OrganizationIndex } from '../model/organization';
import { isProtectionOverridden, OperatorInput } from '../model/records/operator-input';
import { getLatestTargetSpec, getPreviousSpec, getTargetSpec, PlanRecord } from '../model/records/plan';
import { getApprovedKeys } from '../model/records/plan-deletions';
import { isUnconfirmedImport, StackSetRecord } from '../model/records/stack-set';
import { StackSetTargetSpec } from '../model/specs';
import { getTargetedInstanceKeys } from './desired-state';

/** `detach` deletes the instance with RetainStacks, so its stack stays in the account. */
export type InstanceRemovalAction = 'delete' | 'detach';

/** What to remove from one stack set, as plain data. */
export interface StackSetRemoval {
  readonly record: StackSetRecord;
  /** The spec that determines the order of removal. */
  readonly spec: StackSetTargetSpec;
  /** `retain` deletes only the record. `revertAdoption` first restores the state before the adoption. */
  readonly stackSetAction: 'keep' | 'delete' | 'retain' | 'revertAdoption';
  /** With the `stackSetAction` `delete`, an instance that a later listing finds is deleted too. Otherwise it is kept. */
  readonly instanceActions: Map<InstanceKey, InstanceRemovalAction>;
  /** Instances that are detached if they have no stack, whatever `instanceActions` says. */
  readonly detachIfEmptyKeys: Set<InstanceKey>;
  /** Untargeted instances that stay until their deletion is approved. */
  readonly pendingKeys: InstanceKey[];
}

export interface RemovalInput {
  readonly plans: PlanRecord[];
  /** The construct that removes. */
  readonly planId: string;
  /** The plans whose instances stay. An instance stays if its plan targets it in any of `organizations`. */
  readonly activePlans: { readonly plan: PlanRecord; readonly organizations: OrganizationIndex[] }[];
  /** The most recent snapshot, which determines the accounts that are closed or have left. */
  readonly organization: OrganizationIndex;
  /** An earlier snapshot, which shows whether an account that has left was closed. */
  readonly previousOrganization?: OrganizationIndex;
  /** True in the cleanup phase of a deployment, when the stacks to remove still run the previous revision. */
  readonly isAfterDeployment: boolean;
  /** Given in a rollback. Without `revision`, every uncommitted undo log is rolled back. */
  readonly rollback?: { readonly revision?: string };
  /** Account ids queried when `organization` was read. An account in neither list joined later, so its instances are not removed. */
  readonly queriedAccountIds?: string[];
}

/**
 * Returns the removal plan of the construct `input.planId`: one entry for each stack set that has an untargeted instance or is no
 * longer declared. The provider, `plan` and `status` all use it. A stack is deleted for one of three causes:
 *
 * - Its stack set is dropped or destroyed, and the removal policy does not retain it.
 * - A deployment is rolled back, and the `createdInstances` of its undo log contain the instance.
 * - The instance is no longer targeted, and `DeletionState.approved` contains it. Without that approval it is a pending deletion.
 *
 * Example: a stack set has instances in A, B and C. A deployment excludes A, so its preflight approves A. Meanwhile B has moved to
 * another OU. The plan deletes A, keeps C, and reports B in `pendingKeys`.
 */
export function planRemovals(records: StackSetRecord[], input: RemovalInput): StackSetRemoval[] {
  const { plans, activePlans, rollback, isAfterDeployment } = input;
  const ownPlan = plans.find(({ id }) => id === input.planId);
  const hasOrHad = (plan: PlanRecord | undefined, name: string): boolean => Boolean(getTargetSpec(plan, name) ?? getPreviousSpec(plan, name));
  // After the deployment that moved a stack set to another construct, only that construct removes from it.
  const isOwn = (name: string): boolean => hasOrHad(ownPlan, name)
    && (isAfterDeployment || Boolean(getTargetSpec(ownPlan, name)) || !plans.some((plan) => getTargetSpec(plan, name)));
  const isOrphan = (name: string): boolean => !plans.some((plan) => plan.current && hasOrHad(plan, name));
  const queriedAccountIds = input.queriedAccountIds && new Set(input.queriedAccountIds);

  return records.flatMap((record) => {
    const { name, undoLog } = record;
    const isInScope = rollback?.revision ? undoLog?.revision === rollback.revision : isOwn(name) || isOrphan(name);
    const latestSpec = getTargetSpec(ownPlan, name) ?? getLatestTargetSpec(plans, name);
    if (!isInScope || !latestSpec) return [];
    const deployedSpec = (isAfterDeployment && getPreviousSpec(ownPlan, name)) || latestSpec;
    const spec = { ...deployedSpec, preferences: latestSpec.preferences, retain: deployedSpec.retain || latestSpec.retain };

    const declaringPlans = activePlans.filter(({ plan }) => getTargetSpec(plan, name));
    const policyPlan = (declaringPlans.at(0) ?? activePlans.find(({ plan }) => plan === ownPlan))?.plan;
    const removal = planStackSetRemoval(record, spec, {
      ...input,
      targetedKeys: declaringPlans.length === 0 ? undefined : new Set(declaringPlans.flatMap(
        ({ plan, organizations }) => organizations.flatMap((index) => getTargetedInstanceKeys(getTargetSpec(plan, name)!, index)),
      )),
      approvedKeys: getApprovedKeys(plans, name),
      retainOnAccountRemoval: policyPlan?.current?.spec.retainOnAccountRemoval ?? false,
      joinedAfterSnapshot: (accountId) => queriedAccountIds?.has(accountId) === false && !input.organization.getAccount(accountId),
    });
    return hasRemovalWork(removal) || removal.pendingKeys.length > 0 ? [removal] : [];
  });
}

interface StackSetRemovalInput extends Pick<RemovalInput, 'organization' | 'previousOrganization' | 'rollback'> {
  /** Absent if no active plan declares the stack set. */
  readonly targetedKeys?: Set<InstanceKey>;
  readonly approvedKeys: Set<InstanceKey>;
  readonly retainOnAccountRemoval: boolean;
  readonly joinedAfterSnapshot: (accountId: string) => boolean;
}

function planStackSetRemoval(record: StackSetRecord, spec: StackSetTargetSpec, input: StackSetRemovalInput): StackSetRemoval {
  const { targetedKeys, approvedKeys, organization, rollback, retainOnAccountRemoval } = input;
  const { inventory, undoLog } = record;
  const emptyRemoval = { record, spec, instanceActions: new Map(), detachIfEmptyKeys: new Set<InstanceKey>(), pendingKeys: [] };
  // AWS cannot delete a stack in a closed account.
  const mapToActions = (keys: Iterable<InstanceKey>, isRetained: (key: InstanceKey) => boolean): Map<InstanceKey, InstanceRemovalAction> => new Map(
    Array.from(keys, (key) => [key, isRetained(key) || organization.getAccount(getAccountId(key))?.state === 'CLOSED' ? 'detach' : 'delete']),
  );

  // An adoption that was never committed does not permit deleting the adopted instances.
  const isUncommittedAdoption = !targetedKeys && undoLog?.origin === 'adopted';
  if (isUncommittedAdoption || (rollback && (targetedKeys || undoLog?.origin !== 'created'))) {
    const createdKeys = undoLog?.createdInstances ?? new Set();
    const addedKeys = [...createdKeys.difference(targetedKeys ?? new Set()), ...undoLog?.importedInstances ?? []];
    return {
      ...emptyRemoval,
      stackSetAction: isUncommittedAdoption ? 'revertAdoption' : 'keep',
      instanceActions: mapToActions(addedKeys, () => spec.retain && !rollback),
      detachIfEmptyKeys: createdKeys,
    };
  }
  if (!targetedKeys && spec.retain && !rollback) return { ...emptyRemoval, stackSetAction: 'retain' };
  if (!targetedKeys) {
    // An instance that is not approved had already left the targets before its stack set was dropped.
    const retainsUnapproved = retainOnAccountRemoval && undoLog?.origin !== 'created';
    const instanceActions = mapToActions(inventory.keys(), (key) => retainsUnapproved && !approvedKeys.has(key));
    return { ...emptyRemoval, stackSetAction: 'delete', instanceActions };
  }

  const untargetedKeys = filterInstanceKeys(inventory, (_, key) => !targetedKeys.has(key) && !input.joinedAfterSnapshot(getAccountId(key)));
  const isRetained = (key: InstanceKey): boolean => spec.retain
    || (!approvedKeys.has(key) && (retainOnAccountRemoval || !inventory.get(key)!.hasStack || isUnreachable(getAccountId(key), spec, input)));
  const { removed = [], pending = [] } = Object.groupBy(untargetedKeys, (key) => (approvedKeys.has(key) || isRetained(key) ? 'removed' : 'pending'));
  return { ...emptyRemoval, stackSetAction: 'keep', instanceActions: mapToActions(removed, isRetained), pendingKeys: pending };
}

/** Returns true if the account has left the organization, and no approval could make StackSets delete its stacks. */
function isUnreachable(accountId: string, spec: StackSetTargetSpec, { organization, previousOrganization }: StackSetRemovalInput): boolean {
  const hasLeft = organization.snapshot.rootId !== undefined && !organization.getAccount(accountId);
  return hasLeft && (spec.permissionModel === 'SERVICE_MANAGED' || previousOrganization?.getAccount(accountId)?.state === 'CLOSED');
}

/** Returns the action of `removal` for each instance of `inventory` that it removes. The inventory can be newer than the plan. */
export function resolveInstanceActions(removal: StackSetRemoval, inventory = removal.record.inventory): Map<InstanceKey, InstanceRemovalAction> {
  const record = { ...removal.record, inventory };
  const defaultAction = removal.stackSetAction === 'delete' ? 'delete' : undefined;
  const actionsByKey = new Map<InstanceKey, InstanceRemovalAction>();
  for (const [key, { hasStack }] of inventory) {
    const action = !hasStack && removal.detachIfEmptyKeys.has(key) ? 'detach' : removal.instanceActions.get(key) ?? defaultAction;
    // A retained stack may be deleted only after its import has succeeded and been committed.
    if (action) actionsByKey.set(key, isUnconfirmedImport(record, key) || record.undoLog?.importedInstances?.has(key) ? 'detach' : action);
  }
  return actionsByKey;
}

/** Returns the instances whose stacks `removal` deletes. */
export function listDeletedStacks(removal: StackSetRemoval): InstanceKey[] {
  return [...resolveInstanceActions(removal)].filter(([key, action]) => action === 'delete' && removal.record.inventory.get(key)!.hasStack).map(([key]) => key);
}

/** Returns false if `removal` has only pending deletions. An active batch counts, because it must be drained and may create instances. */
export function hasRemovalWork(removal: StackSetRemoval): boolean {
  return removal.stackSetAction !== 'keep' || removal.record.activeBatch !== undefined || resolveInstanceActions(removal).size > 0;
}

/** Returns the names of the stack sets that `removals` would delete or stop managing despite their termination protection. */
export function findProtectedStackSets(removals: StackSetRemoval[], plans: PlanRecord[], operatorInput: OperatorInput): string[] {
  return removals
    .filter(({ record, spec, stackSetAction }) => spec.terminationProtection && record.stackSetId && ['delete', 'retain'].includes(stackSetAction))
    .filter(({ record }) => !isProtectionOverridden(record, plans, operatorInput))
    .map(({ record }) => record.name);
}

/** Groups those of `removals` that have work by `runOrder`, last wave first. */
export function groupInRemovalOrder(removals: StackSetRemoval[]): { runOrder: number; removals: StackSetRemoval[] }[] {
  return Array.from(
    Map.groupBy(removals.filter(hasRemovalWork), ({ spec }) => spec.runOrder), ([runOrder, members]) => ({ runOrder, removals: members }),
  )
    .sort((a, b) => b.runOrder - a.runOrder);
}
