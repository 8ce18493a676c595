import { RESOURCE_TYPES } from '../../../lib/contract/resource-properties';
import { runPreflight } from '../../controller/preflight';
import { filterCommittableRecords } from '../../controller/undo-log';
import { TerminalError } from '../../model/errors';
import { OrganizationIndex } from '../../model/organization';
import { ActivePlan, getPlanAttributes, isActivePlan, isDeployedRevision, PlanRecord } from '../../model/records/plan';
import { StateSnapshot } from '../../model/records/state-snapshot';
import { parsePlanProperties } from '../../model/request-schema';
import { getRevision, PlanSpec, StackSetTargetSpec } from '../../model/specs';
import { hasUnknown } from '../../model/unknown-values';
import { buildDeactivatedPlan, listRecordsToCommitBeforeDeployment } from '../../planner/plan-transitions';
import { PreviewContext } from './preview-context';

/** The state of one construct after the request for its plan resource. */
export interface PlanPreview {
  readonly record: PlanRecord;
  /** The snapshot that its waves would use. */
  readonly organization: OrganizationIndex;
  /** The deployed plan and its snapshot. Absent for a new construct. */
  readonly deployed?: { readonly plan: ActivePlan; readonly organization: OrganizationIndex };
  /** If true, all waves run and the removal follows. Otherwise only waves with a changed deploy-time value run. */
  readonly runsAllWaves: boolean;
  /** The stack sets whose targets are known only at deploy time. In `record` they have no targets. */
  readonly setsWithUnknownTargets: string[];
  /** The stack sets whose undo logs the request commits. */
  readonly committedStackSetNames: string[];
}

/** Returns a preview for each construct that is or was in the stack, and adds the results of the preflight checks to `context`. */
export async function previewPlans(context: PreviewContext): Promise<PlanPreview[]> {
  const { snapshot, update, errors } = context;
  const planIds = update.listLogicalIds(RESOURCE_TYPES.plan);
  const previews: PlanPreview[] = [];
  try {
    for (const planId of planIds) previews.push(await previewPlan(context, planId));
  } catch (error) {
    if (!(error instanceof TerminalError)) throw error;
    errors.push(error.message);
  }

  const removedPlans = snapshot.plans.filter(isActivePlan).filter(({ id }) => !planIds.includes(id));
  return [...previews, ...removedPlans.map((plan) => (
    { ...previewUnchangedPlan(snapshot, plan), record: buildDeactivatedPlan(plan, Date.now()), runsAllWaves: true }
  ))];
}

function previewUnchangedPlan(snapshot: StateSnapshot, plan: ActivePlan): PlanPreview {
  const organization = snapshot.organizations.get(plan.id)!;
  return {
    record: plan, organization, deployed: { plan, organization }, runsAllWaves: false, setsWithUnknownTargets: [], committedStackSetNames: [],
  };
}

async function previewPlan(context: PreviewContext, planId: string): Promise<PlanPreview> {
  const { stack, snapshot, update } = context;
  const storedPlan = snapshot.plans.find(({ id }) => id === planId);
  const unchanged = isActivePlan(storedPlan) ? previewUnchangedPlan(snapshot, storedPlan) : undefined;
  const requestedSpec = parsePlanProperties(update.getProperties(planId));
  // With rollback disabled, the deployed template can contain a revision that the preflight checks rejected.
  const wasRejected = update.isResumed && !hasUnknown(requestedSpec.revisionInputs) && getRevision(requestedSpec) !== storedPlan?.current?.revision;
  const keepsRevision = !update.isResumed && isDeployedRevision(storedPlan, getRevision(requestedSpec));
  if (unchanged && (keepsRevision || !update.isChanged(planId)) && !wasRejected) {
    update.setAttributes(planId, getPlanAttributes(storedPlan!.current!.spec, unchanged.organization.resolvedSelectors));
    return { ...unchanged, runsAllWaves: update.isResumed };
  }

  const spec = withoutUnknownTargets(requestedSpec);
  const setsWithUnknownTargets = requestedSpec.stackSets.filter(hasUnknownTargets).map(({ name }) => name);
  const nativeResources = update.listNativeResources()
    .filter(({ stackSetName }) => spec.stackSets.some(({ name, adopt }) => adopt && name === stackSetName));
  const preflight = await runPreflight(stack, spec, snapshot, { nativeResources, uncheckedNames: setsWithUnknownTargets });
  const { organization, plan, errors, warnings, requiredToken } = preflight;
  context.errors.push(...errors);
  context.warnings.push(...warnings);
  context.adoptionLosses.push(...preflight.adoptionLosses);
  preflight.scans.forEach((scan, name) => context.scans.set(name, scan));
  if (requiredToken) context.confirmationTokens.push(requiredToken);
  update.setAttributes(planId, getPlanAttributes(spec, organization.resolvedSelectors));
  const committedRecords = await filterCommittableRecords(stack, listRecordsToCommitBeforeDeployment(snapshot, spec));
  return {
    record: plan,
    organization,
    deployed: unchanged?.deployed,
    runsAllWaves: true,
    setsWithUnknownTargets,
    committedStackSetNames: committedRecords.map(({ name }) => name),
  };
}

function hasUnknownTargets({ targets, regions, restrictions, secondarySelectors }: StackSetTargetSpec): boolean {
  return hasUnknown([targets, regions, restrictions, secondarySelectors]);
}

function withoutUnknownTargets(spec: PlanSpec): PlanSpec {
  const noTargets = { targets: {}, regions: [], restrictions: [], secondarySelectors: [] };
  return {
    ...spec,
    stackSets: spec.stackSets.map((stackSet) => (hasUnknownTargets(stackSet) ? { ...stackSet, ...noTargets } : stackSet)),
    accountLookups: Object.fromEntries(Object.entries(spec.accountLookups).filter(([, selector]) => !hasUnknown(selector))),
  };
}
