import { StackSetView } from '../../controller/stack-set-view';
import { DefinitionChange } from '../../model/definition';
import { getAccountId, getRegion, InstanceKey } from '../../model/instance-key';
import { Instance } from '../../model/inventory';
import { OrganizationIndex } from '../../model/organization';
import { getOverriddenNames, NO_OVERRIDES } from '../../model/overrides';
import { getTargetSpec } from '../../model/records/plan';
import { StackSetTargetSpec } from '../../model/specs';
import { getDesiredInstanceKeys } from '../../planner/desired-state';
import { PlanPreview } from './plan-preview';

const DEFINITION_CHANGE_REASONS: Record<DefinitionChange, string> = {
  template: 'template changed',
  parameters: 'parameters changed',
  secrets: 'a secret changed',
  settings: 'tags, description, capabilities or roles changed',
  externalChange: 'someone else changed the stack set',
  unknown: 'the stack set gets this stack\'s definition and owner tag',
};

export interface StackSetChanges {
  readonly changes: DefinitionChange[];
  readonly changedParameters: string[];
  readonly autoDeploymentChanged: boolean;
}

export function createCreationReasonGetter({ live, record }: StackSetView, { deployed }: PlanPreview): (key: InstanceKey) => string {
  const deployedSpec = getTargetSpec(deployed?.plan, record.name);
  const previouslyDesiredKeys = new Set(deployedSpec && getDesiredInstanceKeys(deployedSpec, deployed!.organization));
  return (key) => {
    if (!live) return deployedSpec ? 'the stack set is missing' : 'new stack set';
    if (record.inventory.has(key)) return 'an earlier attempt left no stack';
    if (previouslyDesiredKeys.has(key)) return 'missing: held back, or deleted manually';
    if (deployed && !deployed.organization.getAccount(getAccountId(key))) return 'new account';
    return deployedSpec && !deployedSpec.regions.includes(getRegion(key)) ? 'region added' : 'account newly targeted';
  };
}

/** `desiredOverridesId` is absent for an instance that an update reaches although it is no longer targeted. */
export function getUpdateReason(instance: Instance, desiredOverridesId: string | undefined, stackSetChanges: StackSetChanges): string {
  const { changes, changedParameters, autoDeploymentChanged } = stackSetChanges;
  const overriddenNames = getOverriddenNames(desiredOverridesId ?? NO_OVERRIDES);
  const overridesAllChanges = changedParameters.length > 0 && changedParameters.every((name) => overriddenNames.includes(name));
  const changesOverrides = desiredOverridesId !== undefined && instance.overridesId !== undefined && instance.overridesId !== desiredOverridesId;
  const reasons = [
    ...changes.map((change) => (change === 'parameters' && overridesAllChanges ? 'parameters changed that it overrides' : DEFINITION_CHANGE_REASONS[change])),
    ...changesOverrides ? ['overrides changed'] : [],
    ...instance.state !== 'current' ? ['out of date since an earlier operation'] : [],
  ];
  return reasons.join('; ') || (autoDeploymentChanged ? 'auto-deployment is disabled' : 'updated along with those that are out of date');
}

/** `spec` is absent for a stack set that is dropped. */
export function getRemovalReason(key: InstanceKey, spec: StackSetTargetSpec | undefined, organization: OrganizationIndex): string {
  const account = organization.getAccount(getAccountId(key));
  if (account?.state === 'CLOSED') return 'account closed';
  if (!spec) return 'stack set dropped';
  if (!account && organization.snapshot.rootId) return 'account left the organization';
  return spec.regions.includes(getRegion(key)) ? 'account no longer targeted' : 'region no longer targeted';
}
