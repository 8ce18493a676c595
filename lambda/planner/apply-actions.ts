import { InstanceKey } from '../model/instance-key';
import { filterInstanceKeys, Instance, Inventory } from '../model/inventory';
import { Action } from '../model/operation';
import { getOverriddenNames, IMPORTED_OVERRIDES, NO_OVERRIDES } from '../model/overrides';
import { ImportInput, planImportActions } from './import-actions';
import { groupIntoTargets, limitToFirstRegion, TargetingContext } from './operation-targets';

/** The differences between the desired and the existing instances. A key can be in both `outdated` and `wrongOverrides`. */
export interface InstanceDiff {
  readonly missing: InstanceKey[];
  readonly outdated: InstanceKey[];
  readonly wrongOverrides: InstanceKey[];
}

export interface PlannerInput extends TargetingContext, ImportInput {
  /** The instances to converge now, each with the id of its desired overrides. */
  readonly desired: Map<InstanceKey, string>;
  /** Returns true for an instance that no operation may target. Other instances outside `desired` are avoided where possible. */
  readonly isExcluded: (key: InstanceKey) => boolean;
  /** Returns true for an untargeted instance whose deletion is not approved. Its stack is not updated. */
  readonly isPendingDeletion: (key: InstanceKey) => boolean;
  /**
   * Returns true for an instance whose stage or account has not been reached, which is also excluded.
   * Given only in a staged or per-account rollout, which updates each instance once.
   */
  readonly isDeferred?: (key: InstanceKey) => boolean;
  readonly definitionChanged: boolean;
  readonly autoDeploymentChanged: boolean;
  /** Maps each parameter of the live definition to whether the new definition changes its value. */
  readonly isChangedByParameter: Map<string, boolean>;
  /** Given if regions are deployed one at a time. */
  readonly regionOrder?: string[];
  /** See `InstanceResults.failedAttemptCounts`. */
  readonly failedAttemptCounts?: ReadonlyMap<InstanceKey, number>;
}

export function diffInstances(desired: Map<InstanceKey, string>, inventory: Inventory, definitionChanged: boolean): InstanceDiff {
  const diff: InstanceDiff = { missing: [], outdated: [], wrongOverrides: [] };
  for (const [key, overridesId] of desired) {
    const instance = inventory.get(key);
    if (!instance?.hasStack) {
      diff.missing.push(key);
      continue;
    }
    if (definitionChanged || instance.state !== 'current') diff.outdated.push(key);
    if (instance.overridesId !== overridesId) diff.wrongOverrides.push(key);
  }
  return diff;
}

/**
 * Returns the operations to start next. An empty list means that the stack set has converged, or that every remaining change
 * would have to target an excluded instance. The first rule that applies decides:
 *
 * 1. Detach instances without a stack that would block a create or an import.
 * 2. Import the retained stacks of missing instances. That precedes a new definition, which their templates cannot match yet.
 * 3. If the definition changed, set the overrides that must precede it, and then send it.
 * 4. Update all outdated instances with one UpdateStackSet, if one operation can target exactly the desired instances.
 *    That repeats the update of the canary, so a staged rollout skips this rule.
 * 5. Create the missing instances, and update the others with UpdateStackInstances.
 * 6. Change the auto-deployment settings.
 */
export function planActions(input: PlannerInput): Action[] {
  const { desired, inventory, definitionChanged, retainedStackIds } = input;
  const { missing, outdated, wrongOverrides } = diffInstances(desired, inventory, definitionChanged);

  // UpdateStackSet, and a create without overrides, would retry an instance without a stack with its old overrides.
  const instancesWithoutStack = [...desired.keys()].filter((key) => {
    const instance = inventory.get(key);
    if (instance?.failureCause === 'stackNotFound') return true;
    return instance?.hasStack === false && (instance.overridesId !== desired.get(key) || retainedStackIds.has(key));
  });
  if (instancesWithoutStack.length > 0) return planDetachActions(instancesWithoutStack, input);

  const retainedKeys = missing.filter((key) => retainedStackIds.has(key));
  if (retainedKeys.length > 0) return planImportActions(retainedKeys, input);

  if (definitionChanged) {
    const targets = input.isDeferred ? selectDefinitionTargets(input) : desired;
    const earlyKeys = wrongOverrides.filter((key) => targets.has(key) && needsOverridesFirst(key, input));
    return earlyKeys.length > 0 ? planInstanceActions(earlyKeys, input) : planDefinitionUpdate({ ...input, desired: targets });
  }

  // Each UpdateStackSet marks all instances outdated, so the last one must target every desired instance.
  if (!input.isDeferred && outdated.some((key) => inventory.get(key)!.state === 'outdated')) {
    const updates = planDesiredInstanceUpdates(input);
    if (updates.length === 1) return updates;
  }

  const remainingKeys = [...new Set([...outdated, ...wrongOverrides, ...missing])];
  if (remainingKeys.length > 0) return planInstanceActions(remainingKeys, input);
  // AWS accepts auto-deployment settings only in an update of all instances. That includes pending deletions, which it could otherwise delete.
  return input.autoDeploymentChanged ? planUntargetedUpdate({ ...input, isPendingDeletion: () => false }) : [];
}

/**
 * Returns the desired instances that UpdateStackSet may target. It cannot change overrides, so an instance with wrong ones would need
 * a second update, whereas UpdateStackInstances sends it both changes at once. If all have wrong overrides, returns one of them.
 */
function selectDefinitionTargets({ desired, inventory }: PlannerInput): Map<InstanceKey, string> {
  const existing = [...desired].filter(([key]) => inventory.has(key));
  const withDesiredOverrides = existing.filter(([key, overridesId]) => inventory.get(key)!.overridesId === overridesId);
  return existing.length === 0 ? desired : new Map(withDesiredOverrides.length > 0 ? withDesiredOverrides : existing.slice(0, 1));
}

/** Returns true if sending the definition first could give the instance `key` a base value of a parameter that it must override. */
function needsOverridesFirst(key: InstanceKey, { inventory, desired, isChangedByParameter, failedAttemptCounts }: PlannerInput): boolean {
  const instance = inventory.get(key)!;
  const desiredNames = getOverriddenNames(desired.get(key)!);
  if (!desiredNames.every((name) => isChangedByParameter.has(name))) return false;
  // The overrides have failed with the previous definition, and may need the new one.
  const hasFailed = instance.state === 'failed' && !instance.failureCause && failedAttemptCounts?.has(key);
  if (hasFailed && !desiredNames.some((name) => isChangedByParameter.get(name))) return false;
  if (instance.overridesId === undefined || instance.overridesId === IMPORTED_OVERRIDES) return true;
  const currentNames = getOverriddenNames(instance.overridesId);
  return instance.state === 'current' && desiredNames.some((name) => isChangedByParameter.get(name) && !currentNames.includes(name));
}

/** Returns one UpdateStackSet that stores the new definition, or the operations that must precede it. */
function planDefinitionUpdate(input: PlannerInput): Action[] {
  const updates = planDesiredInstanceUpdates(input);
  if (updates.length === 1) return updates;
  const existingKeys = listExistingDesiredKeys(input);
  if (existingKeys.length > 0) return limitToFirstRegion(existingKeys, input.regionOrder, (keys) => planTargetedUpdates(keys, input)).slice(0, 1);
  // UpdateStackSet must target an instance. No desired one exists, so it targets one that is about to be removed.
  const { inventory, isExcluded, isPendingDeletion } = input;
  const candidateKeys = filterInstanceKeys(inventory, ({ state }, key) => !isExcluded(key) && !isPendingDeletion(key) && state !== 'inoperable');
  const keyWithStack = candidateKeys.find((key) => inventory.get(key)!.hasStack);
  // Updating an instance without a stack would create one outside the targets, so that is the last resort.
  if (!keyWithStack && candidateKeys.length > 0 && !inventory.keys().some(isExcluded)) return planDetachActions(candidateKeys, input);
  const targetKey = keyWithStack ?? candidateKeys.at(0);
  if (targetKey) return planTargetedUpdates([targetKey], input);
  return inventory.keys().some((key) => isPendingDeletion(key) || input.isDeferred?.(key)) ? planFirstInstance(input) : planUntargetedUpdate(input);
}

/**
 * If only pending deletions and later stages exist, one desired instance is created with the previous definition, so that the update has a
 * target.
 */
function planFirstInstance(input: PlannerInput): Action[] {
  const [key, desiredOverridesId] = input.desired.entries().next().value ?? [];
  if (!key) return [];
  const hasAllParameters = getOverriddenNames(desiredOverridesId!).every((name) => input.isChangedByParameter.has(name));
  return planInstanceActions([key], { ...input, desired: new Map([[key, hasAllParameters ? desiredOverridesId! : NO_OVERRIDES]]) });
}

function listExistingDesiredKeys({ desired, inventory }: PlannerInput): InstanceKey[] {
  return [...desired.keys()].filter((key) => inventory.has(key));
}

/** Returns the UpdateStackSet operations that together target exactly the desired instances that exist. */
function planDesiredInstanceUpdates(input: PlannerInput): Action[] {
  const existingKeys = listExistingDesiredKeys(input);
  return existingKeys.length === input.inventory.size ? [{ kind: 'updateStackSet' }] : planTargetedUpdates(existingKeys, input);
}

function planTargetedUpdates(keys: InstanceKey[], targeting: TargetingContext): Action[] {
  return groupIntoTargets(keys, targeting).map((targets) => ({ kind: 'updateStackSet', targets }));
}

function planDetachActions(keys: InstanceKey[], targeting: TargetingContext): Action[] {
  return groupIntoTargets(keys, targeting).map((targets) => ({ kind: 'delete', targets, retainStacks: true }));
}

function planUntargetedUpdate({ inventory, isExcluded, isPendingDeletion }: PlannerInput): Action[] {
  return inventory.keys().some((key) => isExcluded(key) || isPendingDeletion(key)) ? [] : [{ kind: 'updateStackSet' }];
}

/**
 * An instance must have a parameter before it can override it, so an outdated instance that may lack one is first updated without overrides.
 * That would only repeat the failure of a failed instance, unless the failure is transient.
 */
function shouldSendOverrides({ state, overridesId, failureCause, definition }: Instance, desiredOverridesId: string): boolean {
  if (overridesId === undefined) return true;
  if (overridesId === desiredOverridesId) return false;
  if (state === 'outdated') return definition !== undefined && getOverriddenNames(desiredOverridesId).every((name) => definition.parameterNames.includes(name));
  const addsParameter = getOverriddenNames(desiredOverridesId).some((name) => !getOverriddenNames(overridesId).includes(name));
  return state === 'current' || (state === 'failed' && !(failureCause === 'transient' && addsParameter));
}

/** Returns one create or update for each group of `keys` that needs the same overrides. */
function planInstanceActions(keys: InstanceKey[], input: PlannerInput): Action[] {
  const { desired, inventory } = input;
  const getChange = (key: InstanceKey): string => {
    const instance = inventory.get(key);
    if (!instance?.hasStack) return `create ${desired.get(key)}`;
    return shouldSendOverrides(instance, desired.get(key)!) ? `updateInstances ${desired.get(key)}` : 'updateInstances';
  };
  return limitToFirstRegion(keys, input.regionOrder, (regionKeys) => [...Map.groupBy(regionKeys, getChange)].flatMap(([change, groupKeys]) => {
    const [kind, overridesId] = change.split(' ') as ['create' | 'updateInstances', string?];
    const targeting = { ...input, targetRootOu: input.targetRootOu || kind === 'create' };
    return groupIntoTargets(groupKeys, targeting).map((targets) => ({ kind, targets, overridesId }));
  }));
}
