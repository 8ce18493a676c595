import { readOrganizationForPlans } from '../aws/organizations';
import { OrganizationIndex } from '../model/organization';
import { AdoptionScan } from '../model/records/adoption-scan';
import { isProtectionOverridden } from '../model/records/operator-input';
import { ActivePlan, getLatestTargetSpec } from '../model/records/plan';
import { withDeletionState } from '../model/records/plan-deletions';
import { listAccountsWithInstances, StackSetRecord } from '../model/records/stack-set';
import { StateSnapshot } from '../model/records/state-snapshot';
import { PlanSpec } from '../model/specs';
import { NativeStackSetResource } from '../model/stack';
import { AdoptionLoss } from '../planner/adoption-losses';
import { computeConfirmationToken } from '../planner/confirmation-token';
import { planDeploymentDeletions } from '../planner/deployment-deletions';
import { listOrphanedReads } from '../planner/orphaned-reads';
import { buildDeployedPlan, listRecordsToCommitBeforeDeployment, withRetainedStackSets } from '../planner/plan-transitions';
import { listManagementAccountWarnings, validateNativeResources, validatePlan } from '../planner/preflight-checks';
import { resolveSelectors } from '../planner/selector-resolution';
import { listEmptyStageWarnings } from '../planner/stages';
import { formatConfirmationRequest } from '../reporting/failure-message';
import { checkAdoptions, listMovedStackSets } from './adoption-checks';
import { scanUnmanagedStackSets } from './adoption-scan';
import { checkGates } from './gate-checks';
import { JobContext, StackContext } from './job-context';

export interface PreflightResult {
  /** The organization as it is now, with the selectors of the new spec resolved. */
  readonly organization: OrganizationIndex;
  /** The record to store if there are no `errors`. */
  readonly plan: ActivePlan;
  /** The reasons to reject the deployment. */
  readonly errors: string[];
  /** Set if the only error is that the deployment needs this token. */
  readonly requiredToken?: string;
  readonly warnings: string[];
  readonly adoptionLosses: AdoptionLoss[];
  /** The existing stack sets that the new spec declares and that this stack does not manage, by name. */
  readonly scans: Map<string, AdoptionScan>;
}

export interface PreflightOptions {
  readonly nativeResources: NativeStackSetResource[];
  /** Stack sets whose targets a preview does not know. Their deletions are not checked. */
  readonly uncheckedNames?: string[];
  /** The job that stores the progress of long reads. Absent in a preview. */
  readonly job?: JobContext;
}

/** Runs the checks that precede a deployment of `spec`. Changes no stack set. */
export async function runPreflight(
  stack: StackContext, spec: PlanSpec, snapshot: StateSnapshot, options: PreflightOptions,
): Promise<PreflightResult> {
  const { plans, stackSets, operatorInput } = snapshot;
  const ownPlan = plans.find(({ id }) => id === spec.planId);
  const scans = await scanUnmanagedStackSets(stack, spec.stackSets, stackSets, options.job);
  const declaredNames = new Set([...spec.stackSets.map(({ name }) => name), ...spec.siblingStackSetNames]);
  const droppedSpecs = stackSets.flatMap(({ name }) => (declaredNames.has(name) ? [] : getLatestTargetSpec(plans, name) ?? []));
  const movedNames = await listMovedStackSets(stack, droppedSpecs, options.job);

  // The previous specs are resolved against the same snapshot, to find the instances that the configuration drops.
  const previousSpecs = stackSets.flatMap(({ name }) => getLatestTargetSpec(plans, name) ?? [])
    .filter(({ name }) => !spec.siblingStackSetNames.includes(name));
  const specs = [spec, { stackSets: previousSpecs, accountLookups: {} }];
  const storedAccountIds = snapshot.organizations.get(spec.planId)?.snapshot.accounts.map(({ id }) => id) ?? [];
  const knownAccountIds = [...new Set([...storedAccountIds, ...listAccountsWithInstances(stackSets)])];
  const organizationSnapshot = await readOrganizationForPlans(stack.clients.organizations, specs, knownAccountIds);
  const previousResolutions = [ownPlan, ...plans].flatMap((plan) => plan?.current?.resolvedSelectors ?? []);
  const { resolvedSelectors, errors, warnings } = resolveSelectors(spec, organizationSnapshot, previousResolutions);
  const organization = new OrganizationIndex(organizationSnapshot, resolvedSelectors);

  // A record without `stackSetId` belongs to a stack set that was never created, so there is nothing to protect.
  const managedStackSets = stackSets.filter(({ name, stackSetId }) => stackSetId && !movedNames.includes(name)).flatMap((record) => {
    const latestSpec = getLatestTargetSpec(plans, record.name);
    if (!latestSpec) return [];
    return { ...latestSpec, terminationProtection: latestSpec.terminationProtection && !isProtectionOverridden(record, plans, operatorInput) };
  });
  errors.push(...validatePlan({ spec, stackId: stack.stackId, organization, managedStackSets, unmanagedStackSets: scans }));
  const { errors: adoptionErrors, losses, resumedNames } = await checkAdoptions(stack, { spec, snapshot, scans, organization });
  errors.push(...adoptionErrors);
  errors.push(...validateNativeResources(options.nativeResources));
  warnings.push(...listManagementAccountWarnings(spec, organization));

  const { errors: gateErrors, warnings: gateWarnings, firingAlarms } = await checkGates(stack, spec, !options.job);
  errors.push(...gateErrors);
  warnings.push(...gateWarnings, ...listEmptyStageWarnings(spec, organization));

  const now = Date.now();
  const plan = withRetainedStackSets(buildDeployedPlan(snapshot, spec, resolvedSelectors, now), movedNames);
  const records = getRecordsAtDeployment(snapshot, spec, scans).filter(({ name }) => !options.uncheckedNames?.includes(name));
  const deletions = planDeploymentDeletions({
    snapshot: { ...snapshot, stackSets: records }, plan, organization, adoptedNames: new Set(scans.keys()), resumedNames, now,
  });
  const orphanedReads = listOrphanedReads(spec, plans);
  const lossSentences = [...Map.groupBy(losses, ({ stackSetName }) => stackSetName)]
    .flatMap(([name, group]) => [`Adopting stack set ${name}:`, ...group.map(({ description }) => description)]);
  const confirmedAlarmArns = firingAlarms.map(({ arn }) => arn);
  const alarmSentences = confirmedAlarmArns.map((arn) => `The alarm ${arn} is already firing, so it cannot show whether the change is safe.`);
  const confirmations = [...orphanedReads, ...alarmSentences, ...deletions.confirmations, ...lossSentences];
  const lossIdentities = losses.flatMap(({ identity }) => identity ?? []).sort();
  const token = computeConfirmationToken(
    spec.planId, ownPlan, [deletions.changeIdentity, ...orphanedReads, ...lossIdentities, ...confirmedAlarmArns],
  );
  const requiredToken = errors.length === 0 && confirmations.length > 0 && spec.confirmationToken?.trim() !== token ? token : undefined;
  if (requiredToken) errors.push(formatConfirmationRequest(confirmations, requiredToken));
  const checkedPlan = withDeletionState({ ...plan, current: { ...plan.current, confirmedAlarmArns } }, deletions.state);
  return { organization, plan: checkedPlan, errors, requiredToken, warnings, adoptionLosses: losses, scans };
}

/** Returns the stack set records as the waves will find them: with the earlier undo logs committed, and with the adopted stack sets. */
function getRecordsAtDeployment(snapshot: StateSnapshot, spec: PlanSpec, scans: Map<string, AdoptionScan>): StackSetRecord[] {
  const committedRecords = new Set(listRecordsToCommitBeforeDeployment(snapshot, spec));
  return [
    ...snapshot.stackSets.filter(({ name }) => !scans.has(name))
      .map((record) => (committedRecords.has(record) ? { ...record, undoLog: undefined } : record)),
    ...scans.values().map(({ record }) => record),
  ];
}
