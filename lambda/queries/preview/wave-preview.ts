import { RESOURCE_TYPES } from '../../../lib/contract/resource-properties';
import { awaitAllOrThrow } from '../../model/promises';
import { isActivePlan, PlanRecord } from '../../model/records/plan';
import { listHeldBackAccounts, listPlanWaves, WaveRecord } from '../../model/records/wave';
import { parseWaveProperties } from '../../model/request-schema';
import { listNewAccounts } from '../../planner/stages';
import { PlanPreview } from './plan-preview';
import { PreviewContext } from './preview-context';
import { previewStackSet } from './stack-set-preview';
import { StackSetPreview, WavePreview } from './types';

/** Returns a preview of each wave of `plan` to which CloudFormation would send a request. `plans` are the records of all constructs. */
export async function previewWaves(context: PreviewContext, plan: PlanPreview, plans: PlanRecord[]): Promise<WavePreview[]> {
  const { snapshot, update } = context;
  const { id: planId } = plan.record;
  const waves = update.listLogicalIds(RESOURCE_TYPES.wave)
    .filter((logicalId) => plan.runsAllWaves || update.isChanged(logicalId))
    .map((logicalId) => parseWaveProperties(update.getProperties(logicalId)))
    // Only the resources of the first stage carry definitions.
    .filter((wave) => wave.planId === planId && wave.stageIndex === 0)
    .sort((a, b) => a.runOrder - b.runOrder);
  const deployedWaves = snapshot.plans.filter(isActivePlan).flatMap((deployedPlan) => listPlanWaves(deployedPlan, snapshot.waves));
  // A wave that runs is assumed to succeed everywhere, so only the others hold accounts back.
  const unchangedWaves = plan.runsAllWaves
    ? []
    : deployedWaves.filter((deployed) => deployed.planId === planId && !waves.some(({ runOrder }) => runOrder === deployed.runOrder));
  const catchUpAccounts = new Set(listCatchUpAccounts(plan, deployedWaves));

  return awaitAllOrThrow(waves.map(async ({ runOrder, stackSets }): Promise<WavePreview> => ({
    construct: planId,
    phase: 'deploy',
    runOrder,
    stackSets: await awaitAllOrThrow(stackSets.map(async (spec) => withLosses(await previewStackSet({
      view: await context.getView(spec, plan.organization),
      plan,
      spec,
      deployedSpec: deployedWaves.flatMap((wave) => wave.stackSets).find(({ name }) => name === spec.name),
      plans,
      catchUpAccounts,
      heldBackAccounts: new Set(listHeldBackAccounts(unchangedWaves, runOrder)),
    }, context), context))),
  })));
}

/** See `RolloutRecord.catchUpAccounts`. */
function listCatchUpAccounts({ record, organization, deployed }: PlanPreview, deployedWaves: WaveRecord[]): string[] {
  const { stages, changeCalendars } = record.current?.spec ?? {};
  if (!deployed || !(stages ?? changeCalendars)) return [];
  const heldBackAccounts = listHeldBackAccounts(deployedWaves.filter(({ planId }) => planId === record.id), Infinity);
  return [...heldBackAccounts, ...listNewAccounts(deployed.organization, organization)];
}

function withLosses(preview: StackSetPreview, { adoptionLosses }: PreviewContext): StackSetPreview {
  const losses = adoptionLosses.filter(({ stackSetName }) => stackSetName === preview.name).map(({ description }) => description);
  return losses.length > 0 ? { ...preview, losses } : preview;
}
