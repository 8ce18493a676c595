import { MAX_INSTANCES_PER_SET, StackSetCallOptions } from '../../lib/contract/resource-properties';
import { getOwnerStackId, LiveStackSet } from '../model/definition';
import { formatProviderError, TerminalError } from '../model/errors';
import { getRegion } from '../model/instance-key';
import { OrganizationIndex } from '../model/organization';
import { AdoptionScan } from '../model/records/adoption-scan';
import { PlanSpec, StackSetTargetSpec } from '../model/specs';
import { NativeStackSetResource } from '../model/stack';
import { getTargetedInstanceKeys } from './desired-state';

export interface PreflightInput {
  readonly spec: PlanSpec;
  readonly stackId: string;
  readonly organization: OrganizationIndex;
  /** The latest specs of the stack sets that this stack manages. */
  readonly managedStackSets: StackSetTargetSpec[];
  /** The existing stack sets of which this stack has no record, by name. */
  readonly unmanagedStackSets: Map<string, AdoptionScan>;
}

/** Returns the reasons to reject the deployment of `spec` before it changes anything. */
export function validatePlan({ spec, stackId, organization, managedStackSets, unmanagedStackSets }: PreflightInput): string[] {
  const declaredNames = new Set([...spec.stackSets.map(({ name }) => name), ...spec.siblingStackSetNames]);
  const droppedStackSets = managedStackSets.filter(({ name }) => !declaredNames.has(name));
  return [
    ...droppedStackSets.filter((stackSet) => stackSet.terminationProtection).map(({ name }) => formatProtectedDropError(name)),
    ...spec.stackSets.flatMap((stackSet) => {
      const unmanaged = unmanagedStackSets.get(stackSet.name);
      return [
        ...validateTargets(stackSet, organization),
        ...validateImmutableSettings(stackSet, unmanaged ?? managedStackSets.find(({ name }) => name === stackSet.name)),
        ...unmanaged ? validateOwnership(stackSet, unmanaged, stackId) : [],
      ];
    }),
  ];
}

/**
 * Returns an error for each of `resources` that is not retained and removed by this deployment. CloudFormation would delete the
 * adopted stack set with the resource and report success, and a later deployment that removes the resource would run no check.
 */
export function validateNativeResources(resources: NativeStackSetResource[]): string[] {
  const remediation = 'Retain that resource first, in a deployment of its own';
  return resources.flatMap(({ logicalId, stackSetName, change }) => (change === 'retained' ? [] : formatProviderError('NativeResourceNotRetained', {
    deleted: `Stack set ${stackSetName} would be deleted along with its old resource ${logicalId}. ${remediation}.`,
    kept: `Stack set ${stackSetName} is still declared by the resource ${logicalId}. ${remediation}, and remove it in the deployment that adopts.`,
    unknown: `Stack set ${stackSetName} may be deleted along with its old resource ${logicalId}. ${remediation}, `
      + 'and then remove it in another deployment, or deploy through a change set.',
  }[change])));
}

export function listManagementAccountWarnings(spec: PlanSpec, organization: OrganizationIndex): string[] {
  const { managementAccountId } = organization.snapshot;
  const names = spec.stackSets
    .filter(({ permissionModel, targets }) => permissionModel === 'SERVICE_MANAGED' && organization.selectAccountIds(targets).has(managementAccountId!))
    .map(({ name }) => name);
  return names.length === 0 ? [] : [`Service-managed permissions cannot reach the management account, so ${names.join(', ')} will skip it.`];
}

export function formatProtectedDropError(name: string): string {
  return formatProviderError('StackSetProtected',
    `Stack set ${name} has termination protection and cannot be dropped. Deploy it with terminationProtection: false first. `
    + formatMoveSteps('this stack', 'another stack'));
}

export function formatProtectedAdoptionError(name: string, ownerStackName: string): string {
  return formatProviderError('ProtectedByOtherStack', `Stack set ${name} has termination protection in the stack ${ownerStackName} `
    + `and cannot be adopted. ${formatMoveSteps(ownerStackName, 'this stack')}`);
}

function formatMoveSteps(source: string, destination: string): string {
  return `To move it and keep its stacks: deploy ${source} with terminationProtection: false, then deploy ${destination} with adopt: true, `
    + `and only then drop it from ${source}.`;
}

export function createOwnershipError(name: string, live: Pick<LiveStackSet, 'tags'>): TerminalError {
  const ownerStackId = getOwnerStackId(live);
  const ownership = ownerStackId ? `belongs to the stack ${ownerStackId}` : 'is not managed by this stack';
  return new TerminalError('StackSetNotOwned', `Stack set ${name} already exists and ${ownership}. Choose another name, or adopt it with adopt: true.`);
}

function* validateTargets(stackSet: StackSetTargetSpec, organization: OrganizationIndex): Iterable<string> {
  const { name, permissionModel, targets } = stackSet;
  const managementAccountId = organization.snapshot.managementAccountId!;
  if (permissionModel === 'SERVICE_MANAGED' && organization.selectAccountIds({ ...targets, organizationalUnits: [] }).has(managementAccountId)) {
    yield formatProviderError('ManagementAccountTargeted', `Stack set ${name} names the management account `
      + `${organization.formatAccount(managementAccountId)}, which service-managed permissions cannot reach. `
      + 'Remove it from the targets and give it a stack set with PermissionModel.selfManaged().');
  }
  const instanceCount = getTargetedInstanceKeys(stackSet, organization).length;
  if (instanceCount > MAX_INSTANCES_PER_SET) {
    yield formatProviderError('TooManyInstances',
      `Stack set ${name} would have ${instanceCount} instances, and AWS allows ${MAX_INSTANCES_PER_SET}. Split it by region.`);
  }
}

/** `existing` has the settings with which the stack set was created, if it exists. */
export function* validateImmutableSettings(
  { name, permissionModel, callAs }: StackSetCallOptions, existing: { permissionModel: string; callAs?: string } | undefined,
): Iterable<string> {
  const remediation = 'Change it back, or drop the stack set in one deployment and add it again in the next.';
  if (existing && existing.permissionModel !== permissionModel) {
    yield formatProviderError('ImmutableSettingChanged',
      `Stack set ${name} has the permission model ${existing.permissionModel}, which cannot be changed to ${permissionModel} in place. ${remediation}`);
  } else if (existing?.callAs && existing.callAs !== callAs) {
    yield formatProviderError('ImmutableSettingChanged', `Stack set ${name} cannot change delegatedAdmin in place. ${remediation}`);
  }
}

function* validateOwnership(stackSet: StackSetTargetSpec, scan: AdoptionScan, stackId: string): Iterable<string> {
  const { name, adopt, regions, protectedRegions } = stackSet;
  const usedRegions = new Set(scan.record.inventory.keys().map(getRegion));
  const protectedRegionsInUse = protectedRegions.filter((region) => adopt && !regions.includes(region) && usedRegions.has(region));
  if (!adopt && getOwnerStackId(scan) !== stackId) yield createOwnershipError(name, scan).message;
  if (protectedRegionsInUse.length > 0) {
    yield formatProviderError('ProtectedRegionInUse', `Stack set ${name} has instances in ${protectedRegionsInUse.join(', ')}, `
      + 'which adopting it would delete. To keep them, deploy to those regions too. '
      + 'To delete them, set removeExcludedRegions: true (LZA) or remove protectedRegions.');
  }
}
