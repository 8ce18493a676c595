import { computeHash } from '../../../lib/contract/hash';
import { JobContext } from '../../controller/job-context';
import { OrganizationIndex } from '../../model/organization';
import { awaitAllOrThrow } from '../../model/promises';
import { ActivePlan, getLastSucceededRevision, getTargetSpec } from '../../model/records/plan';
import { RolloutRecord } from '../../model/records/rollout';
import { StackSetRecord } from '../../model/records/stack-set';
import { listHeldBackAccounts, listPlanWaves, WaveRecord } from '../../model/records/wave';
import { listNewAccounts, listStages } from '../../planner/stages';
import { loadOrganizationIndex } from '../../store/plan-store';

export interface RolloutStart {
  readonly plan: ActivePlan;
  readonly organization: OrganizationIndex;
  /** All wave records, before the first request of the rollout has changed one. */
  readonly storedWaves: WaveRecord[];
  /** The waves from this one on run even if they have passed under `plan`. */
  readonly firstRunOrder: number;
  /** The construct's previous rollout. */
  readonly replaced?: RolloutRecord;
}

/** Returns the record of a rollout that starts with `job`. */
export async function createRolloutRecord(job: JobContext, start: RolloutStart): Promise<RolloutRecord> {
  const { plan, plan: { current: { spec } }, storedWaves } = start;
  // If only a deploy-time value has changed, the plan resource gets no request.
  if (plan.status === 'succeeded') job.emit({ type: 'deployment-started', plan: plan.id, stackSets: spec.stackSets.map(({ name }) => name) });
  // CloudFormation skips a wave whose properties are unchanged, even if a deployment that failed with rollback disabled has changed
  // its stack sets in the meantime. So a wave counts as passed only if it has passed under this plan.
  const hasWavePassed = (wave: WaveRecord): boolean => wave.succeededPlanTimestamp === plan.updatedAt || (plan.status === 'succeeded' && !spec.stages);
  const [catchUpAccounts, unbakedNames, missingStackRunOrder] = await awaitAllOrThrow([
    listCatchUpAccounts(job, start), listUnbakedStages(job, start), findMissingStackRunOrder(job, start),
  ]);
  const firstRunOrder = Math.min(start.firstRunOrder, missingStackRunOrder);
  return {
    id: `rollout-${computeHash(job.record.id)}`,
    planId: plan.id,
    deploymentKey: job.record.deploymentKey!,
    passedRunOrders: listPlanWaves(plan, storedWaves).filter((wave) => wave.runOrder < firstRunOrder && hasWavePassed(wave))
      .map(({ runOrder }) => runOrder),
    catchUpAccounts,
    lookahead: [],
    stages: listStages(spec).map(({ name }) => ({ name, needsBake: unbakedNames.includes(name) })),
    stepStates: {},
    results: {},
    finishedAccounts: {},
    delayedInstances: new Map(),
  };
}

/** Returns the first wave that CloudFormation skipped although one of its stacks is known to be missing, or Infinity. */
async function findMissingStackRunOrder({ store }: JobContext, { plan, firstRunOrder }: RolloutStart): Promise<number> {
  const skippedStackSets = plan.current.spec.stackSets.filter(({ runOrder }) => runOrder < firstRunOrder);
  if (skippedStackSets.length === 0) return Infinity;
  const hasMissingStack = ({ inventory }: StackSetRecord): boolean => inventory.values().some(({ failureCause }) => failureCause === 'stackNotFound');
  const names = (await store.listRecords('stackSet')).filter(hasMissingStack).map(({ name }) => name);
  return Math.min(...skippedStackSets.filter(({ name }) => names.includes(name)).map(({ runOrder }) => runOrder));
}

async function listCatchUpAccounts({ store }: JobContext, { plan, organization, storedWaves }: RolloutStart): Promise<string[]> {
  const { stages, changeCalendars } = plan.current.spec;
  const succeeded = getLastSucceededRevision(plan);
  if (!succeeded || !(stages ?? changeCalendars)) return [];
  const heldBackAccounts = listHeldBackAccounts(
    storedWaves.filter((wave) => wave.planId === plan.id && wave.revision === succeeded.revision), Infinity,
  );
  return [...heldBackAccounts, ...listNewAccounts(await loadOrganizationIndex(store, plan, succeeded.revision), organization)];
}

/**
 * Returns the stages that an earlier deployment changed without finishing their bake time, if it was not rolled back.
 * They have nothing left to change, but the change must not reach a later stage unbaked. If one was renamed, returns all stages.
 */
async function listUnbakedStages({ store }: JobContext, { plan, replaced }: RolloutStart): Promise<string[]> {
  const unbakedNames = replaced?.stages.filter(({ needsBake }) => needsBake).map(({ name }) => name) ?? [];
  if (unbakedNames.length === 0 || !plan.current.spec.stages) return [];
  const hasChanges = ({ name, undoLog }: StackSetRecord): boolean => Boolean(
    getTargetSpec(plan, name) && undoLog && (undoLog.hasUpdates || undoLog.createdInstances.size > 0),
  );
  if (!(await store.listRecords('stackSet')).some(hasChanges)) return [];
  const names = plan.current.spec.stages.map(({ name }) => name);
  return unbakedNames.every((name) => names.includes(name)) ? unbakedNames : names;
}
