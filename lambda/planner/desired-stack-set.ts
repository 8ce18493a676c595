import { OperationPreferencesProperties } from '../../lib/contract/resource-properties';
import { AutoDeployment, Definition, withOwnerTag } from '../model/definition';
import { getAccountId, getAccountIds, InstanceKey } from '../model/instance-key';
import { isNameConflict } from '../model/inventory';
import { OrganizationIndex } from '../model/organization';
import { DesiredInstances, IMPORTED_OVERRIDES } from '../model/overrides';
import { PlanRecord } from '../model/records/plan';
import { getApprovedKeys, listAccountsWithPendingDeletions } from '../model/records/plan-deletions';
import { isUnconfirmedImport, StackSetRecord } from '../model/records/stack-set';
import { isImportFailure } from '../model/retained-stack';
import { StackSetDefinitionSpec, StackSetTargetSpec } from '../model/specs';
import { getDesiredInstanceKeys, getOrderedRegions, getTargetedInstanceKeys, resolveOverrides } from './desired-state';

/** The state that a run converges a stack set to. The functions take the record, because its inventory changes during the run. */
export interface DesiredStackSet {
  readonly definition: Definition;
  readonly regionOrder: string[];
  readonly getInstances: (record: StackSetRecord) => DesiredInstances;
  /** Absent to disable AWS's auto-deployment, which would bypass the wave order and the deletion rules. Set only to revert an adoption. */
  readonly autoDeployment?: AutoDeployment;
  /** Returns true for an instance that no operation may target. */
  readonly isExcluded: (key: InstanceKey, record: StackSetRecord) => boolean;
  /** See `PlannerInput.isDeferred`. */
  readonly isDeferred?: (key: InstanceKey) => boolean;
  /** The instances that would be desired if their accounts were not held back. */
  readonly heldBackKeys?: InstanceKey[];
  /** See `PlannerInput.isPendingDeletion`. */
  readonly isPendingDeletion: (key: InstanceKey) => boolean;
  /** Returns true if the failure is caused by a stack that the provider keeps. It holds back its account, whatever `allowedFailures` is. */
  readonly isBlockedFailure: (key: InstanceKey, reason: string) => boolean;
}

export interface ForwardStateInput extends Pick<DesiredStackSet, 'isDeferred'> {
  readonly targetSpec: StackSetTargetSpec;
  readonly definitionSpec: StackSetDefinitionSpec;
  readonly organization: OrganizationIndex;
  readonly stackId: string;
  /** Accounts that failed in an earlier wave or in a dependency. */
  readonly heldBackAccounts: Set<string>;
  /** The plans of all constructs in the stack, for their deletion states. */
  readonly plans: PlanRecord[];
}

/** Returns the desired state of a stack set in a deployment or a reconciliation. */
export function buildForwardState(input: ForwardStateInput): DesiredStackSet {
  const { targetSpec, definitionSpec, organization, heldBackAccounts, plans, isDeferred } = input;
  const isExcluded = (key: InstanceKey): boolean => heldBackAccounts.has(getAccountId(key)) || isDeferred?.(key) === true;
  const { keys = [], heldBackKeys } = Object.groupBy(
    getDesiredInstanceKeys(targetSpec, organization).filter((key) => !isDeferred?.(key)), (key) => (isExcluded(key) ? 'heldBackKeys' : 'keys'),
  );
  const instances = resolveOverrides(keys, definitionSpec.overrides, organization);
  const approvedKeys = getApprovedKeys(plans, targetSpec.name);
  let targetedKeys: Set<InstanceKey> | undefined;
  const isTargeted = (key: InstanceKey): boolean => instances.overridesIdByKey.has(key)
    || (targetedKeys ??= new Set(getTargetedInstanceKeys(targetSpec, organization))).has(key);
  const accountsWithPendingDeletions = listAccountsWithPendingDeletions(plans);
  return {
    definition: withOwnerTag(definitionSpec, input.stackId),
    regionOrder: getOrderedRegions(targetSpec),
    getInstances: () => instances,
    isDeferred,
    heldBackKeys,
    isExcluded,
    isPendingDeletion: (key) => !isTargeted(key) && !approvedKeys.has(key),
    isBlockedFailure: (key, reason) => isImportFailure(reason) || (accountsWithPendingDeletions.has(getAccountId(key)) && isNameConflict(reason)),
  };
}

export interface RollbackStateInput extends Pick<DesiredStackSet, 'definition' | 'autoDeployment'> {
  readonly preferences: OperationPreferencesProperties;
  readonly organization: OrganizationIndex;
  /** Whether the instances that the deployment created and that are not desired have already been removed. */
  readonly isAfterRemoval: boolean;
  /** If given, every other instance is excluded. */
  readonly selectedKeys?: Set<InstanceKey>;
  /** Returns the overrides that `keys` had before the deployment. */
  readonly getPreviousOverrides: (keys: InstanceKey[]) => DesiredInstances;
}

/** Returns the desired state of a stack set in a rollback: the previous definition, on the instances that exist and ran it. */
export function buildRollbackState(input: RollbackStateInput): DesiredStackSet {
  const { definition, autoDeployment, organization, isAfterRemoval } = input;
  const isExcluded = (key: InstanceKey, record: StackSetRecord): boolean => {
    const { undoLog, inventory } = record;
    const instance = inventory.get(key);
    if (!instance?.hasStack || instance.state === 'inoperable' || isUnconfirmedImport(record, key)) return true;
    if (input.selectedKeys?.has(key) === false) return true;
    // An imported stack that no update is known to have reached is detached as it is.
    if (undoLog?.importedInstances?.has(key) && (instance.overridesId ?? IMPORTED_OVERRIDES) === IMPORTED_OVERRIDES) return true;
    return Boolean(undoLog && (undoLog.previouslyOutdatedInstances.has(key) || (!isAfterRemoval && undoLog.createdInstances.has(key))));
  };
  return {
    definition,
    regionOrder: [...new Set(input.preferences.regionOrder)],
    getInstances: (record) => keepImportedOverrides(record, input.getPreviousOverrides(
      [...record.inventory.keys()].filter((key) => !isExcluded(key, record) && !organization.isInactive(getAccountId(key))),
    )),
    autoDeployment,
    isExcluded,
    isPendingDeletion: () => false,
    isBlockedFailure: () => false,
  };
}

/** The previous configuration may have no overrides for an imported instance, whose stack must not fall back to the base values. */
function keepImportedOverrides({ undoLog, inventory }: StackSetRecord, previous: DesiredInstances): DesiredInstances {
  const importedKeys = [...undoLog?.importedInstances ?? []].filter((key) => previous.overridesIdByKey.has(key));
  const keptEntries = importedKeys.map((key) => [key, inventory.get(key)!.overridesId!] as const);
  return {
    overridesIdByKey: new Map([...previous.overridesIdByKey, ...keptEntries]),
    // No operation sends the overrides that an instance already has, so their values are not needed.
    valuesByOverridesId: { ...Object.fromEntries(keptEntries.map(([, overridesId]) => [overridesId, {}])), ...previous.valuesByOverridesId },
  };
}

export interface Eligibility {
  /** The desired instances that AWS no longer updates. Each is a failure of its account. */
  readonly inoperableKeys: InstanceKey[];
  /** The desired instances, without those of accounts that are skipped, have failed, or have an inoperable instance. */
  readonly eligible: Map<InstanceKey, string>;
}

export function getEligibleInstances({ overridesIdByKey }: DesiredInstances, { inventory, run }: StackSetRecord): Eligibility {
  const skippedAccounts = new Set(run.instances.skippedAccounts);
  const inoperableKeys = [...overridesIdByKey.keys()]
    .filter((key) => inventory.get(key)?.state === 'inoperable' && !skippedAccounts.has(getAccountId(key)));
  const ineligibleAccounts = skippedAccounts.union(getAccountIds([...run.instances.failures.keys(), ...inoperableKeys]));
  if (ineligibleAccounts.size === 0) return { inoperableKeys, eligible: overridesIdByKey };
  return { inoperableKeys, eligible: new Map(overridesIdByKey.entries().filter(([key]) => !ineligibleAccounts.has(getAccountId(key)))) };
}
