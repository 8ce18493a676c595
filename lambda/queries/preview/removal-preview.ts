import { OrganizationIndex } from '../../model/organization';
import { awaitAllOrThrow } from '../../model/promises';
import { getTargetSpec, PlanRecord } from '../../model/records/plan';
import { StackSetRecord } from '../../model/records/stack-set';
import { StackSetTargetSpec } from '../../model/specs';
import { listCommittableRecords } from '../../planner/plan-transitions';
import { formatProtectedDropError } from '../../planner/preflight-checks';
import { findProtectedStackSets, groupInRemovalOrder, planRemovals, resolveInstanceActions, StackSetRemoval } from '../../planner/removal-plan';
import { getRemovalReason } from './change-reasons';
import { PlanPreview } from './plan-preview';
import { createInstanceChange, PreviewContext } from './preview-context';
import { StackSetPreview, WavePreview } from './types';

const PREVIEW_ACTIONS: Record<StackSetRemoval['stackSetAction'], StackSetPreview['action']> = {
  keep: 'keep', delete: 'delete', retain: 'retain', revertAdoption: 'retain',
};

/** Returns what the cleanup phase would remove after the waves of `planPreviews` have succeeded, in order. */
export async function previewRemovals(context: PreviewContext, planPreviews: PlanPreview[]): Promise<WavePreview[]> {
  const { snapshot } = context;
  const activePlans = planPreviews.filter(({ record }) => record.current)
    .map(({ record, organization }) => ({ plan: record, organizations: [organization] }));
  const plans = [...new Map([...snapshot.plans, ...planPreviews.map(({ record }) => record)].map((plan) => [plan.id, plan])).values()];
  const recordsByName = await getRecordsAfterWaves(context, planPreviews, plans);

  const previews: WavePreview[] = [];
  for (const { record: { id: planId }, organization } of planPreviews.filter(({ runsAllWaves }) => runsAllWaves)) {
    const removals = planRemovals([...recordsByName.values()], { plans, planId, activePlans, organization, isAfterDeployment: true });
    removals.forEach(({ record }) => recordsByName.delete(record.name));
    context.errors.push(...findProtectedStackSets(removals, plans, snapshot.operatorInput).map(formatProtectedDropError));

    for (const wave of groupInRemovalOrder(removals)) {
      const stackSets = (await awaitAllOrThrow(wave.removals.map((removal) => {
        const activeSpec = activePlans.map(({ plan }) => getTargetSpec(plan, removal.spec.name)).find(Boolean);
        return previewRemoval(context, removal, activeSpec, organization);
      }))).flat();
      if (stackSets.length > 0) previews.push({ construct: planId, phase: 'removal', runOrder: wave.runOrder, stackSets });
    }
  }
  return previews;
}

/** Returns the stack set records with the inventories that the preview has listed, and without the undo logs that would be committed. */
async function getRecordsAfterWaves(context: PreviewContext, planPreviews: PlanPreview[], plans: PlanRecord[]): Promise<Map<string, StackSetRecord>> {
  const records = [...context.snapshot.stackSets, ...(await context.listViews()).map(({ record }) => record)];
  const committedNames = new Set([
    ...planPreviews.flatMap(({ committedStackSetNames }) => committedStackSetNames),
    ...plans.flatMap((plan) => listCommittableRecords(plan, records)).map(({ name }) => name),
  ]);
  const recordsByName = new Map(records.map((record) => [record.name, committedNames.has(record.name) ? { ...record, undoLog: undefined } : record]));
  planPreviews.flatMap(({ setsWithUnknownTargets }) => setsWithUnknownTargets).forEach((name) => recordsByName.delete(name));
  return recordsByName;
}

/** `activeSpec` is absent if the stack set is dropped. */
async function previewRemoval(
  context: PreviewContext, removal: StackSetRemoval, activeSpec: StackSetTargetSpec | undefined, organization: OrganizationIndex,
): Promise<StackSetPreview[]> {
  const view = await context.getView(removal.spec, organization);
  // For a dropped stack set that no longer exists or that another stack has adopted, the provider deletes only the record.
  if (!view.live || (!activeSpec && !view.isOwned(view.live))) return [];
  const { inventory } = view.record;
  const instances = [...resolveInstanceActions(removal, inventory)].sort(([a], [b]) => (a < b ? -1 : 1)).map(([key, plannedAction]) => {
    const action = inventory.get(key)!.hasStack ? plannedAction : 'detach';
    return createInstanceChange(action, key, getRemovalReason(key, activeSpec, organization), organization);
  });
  return [{ name: removal.spec.name, action: PREVIEW_ACTIONS[removal.stackSetAction], unknown: [], instances }];
}
