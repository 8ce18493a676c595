// A rollback has two parts, because CloudFormation first restores the old properties and only then deletes the new resources.
//
// Example: an update adds an export to `network` (wave 1), and a new stack set `dns` (wave 2) that imports it. Wave 2 fails.
//
// 1. UPDATE_ROLLBACK_IN_PROGRESS: `rollBackWave` sends the old template of `network`. That fails in the accounts where `dns`
//    imports the export. The wave still responds SUCCESS, because part 2 follows.
// 2. UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS: CloudFormation deletes the new cleanup resource, and `completeRollback` runs.
//    It deletes `dns`, whose undo log has the origin `created`, and then sends the old template of `network` again, which succeeds.
//
// Both parts act only on stack sets whose undo log has the failed revision, and delete only its `createdInstances`.
//
// They update only the instances that the deployment reached, but AWS has marked all others OUTDATED too. After part 2 has responded,
// it clears that status with an update that changes nothing. After a staged rollout it does not: later stages must stay untouched.

import { JobContext, Workflow } from '../controller/job-context';
import { deleteUndoLogs } from '../controller/undo-log';
import { InstanceKey } from '../model/instance-key';
import { filterInstanceKeys } from '../model/inventory';
import { awaitAllOrThrow } from '../model/promises';
import { KeysByStackSet, mergeKeys } from '../model/records/deletion-state';
import { JobResult } from '../model/records/job';
import { ActivePlan, getTargetSpec, isActivePlan } from '../model/records/plan';
import { getDeletionState, withDeletionState } from '../model/records/plan-deletions';
import { StackSetRecord } from '../model/records/stack-set';
import { createWaveRecord, getWaveAttributes, listPlanWaves } from '../model/records/wave';
import { getPropertiesHash, ResourceRequest } from '../model/request';
import { parseWaveProperties } from '../model/request-schema';
import { CommonSpec, getRevision } from '../model/specs';
import { StackSetResult, succeededWithoutFailures } from '../model/stack-set-result';
import { StackSetRemoval } from '../planner/removal-plan';
import { loadOrganizationIndex } from '../store/plan-store';
import { MEMO_KEYS, RollbackPass, RUN_KEYS, StackSetChangeSummary } from '../store/schema/memo-keys';
import { getWaveRecordId } from '../store/schema/record-kinds';
import { executeRemovalPlan } from './steps/execute-removal';
import { buildCleanupResult, buildFailureMessage, reportFailedInstances } from './steps/failure-reporting';
import { findRemovals } from './steps/find-removals';
import { revertDefinitions } from './steps/revert-definitions';

/** Part 1: restores the previous definitions of the stack sets of one wave, and of the waves that its job may have started. */
export function rollBackWave(request: ResourceRequest): Workflow {
  const spec = parseWaveProperties(request.ResourceProperties);
  const revision = getRevision(spec);
  const failedRevision = request.oldPropertyHashes?.revision;
  // If only a deploy-time value of the wave changed, the cleanup resource is not replaced and part 2 does not run.
  const cleanupFollows = failedRevision !== revision;

  async function run(job: JobContext): Promise<JobResult> {
    const { store } = job;
    const replaced = await store.getRecord('wave', getWaveRecordId(spec));
    const heldBackAccounts = (replaced?.revision === failedRevision ? replaced?.previousHeldBackAccounts : replaced?.heldBackAccounts) ?? [];
    const attributes = getWaveAttributes(heldBackAccounts, []);
    // The request of the failed deployment itself can arrive this late.
    if (replaced?.rolledBackPropertiesHash === getPropertiesHash(request)) return { attributes };
    // The resources of the first stage restore the instances of all stages.
    if (spec.stageIndex > 0) return { attributes };

    const updatedNames = await job.memoizeResult(MEMO_KEYS.updatedStackSetNames, async () => {
      if (!cleanupFollows) job.emit({ type: 'rollback-started' });
      const rolledBackPropertiesHash = request.oldPropertyHashes?.propertiesHash;
      await store.putRecord('wave', getWaveRecordId(spec), { ...createWaveRecord(spec, heldBackAccounts), rolledBackPropertiesHash, results: replaced?.results });
      const records = await store.listRecords('stackSet');
      return records.filter(({ undoLog }) => undoLog?.hasUpdates && undoLog.revision === failedRevision).map(({ name }) => name);
    });
    const definitions = [spec, ...spec.lookahead].map(({ stackSets }) => stackSets.filter(({ name }) => updatedNames.includes(name)));
    if (definitions.flat().length === 0) return { attributes };

    const plan = await store.getRecord('plan', spec.planId);
    const organization = await loadOrganizationIndex(store, plan, revision);
    const waves = definitions.map((stackSets, index) => ({ runKey: RUN_KEYS.rollBackWave(index), stackSets, organization }));
    const skipsUnreachedInstances = cleanupFollows || plan?.current?.spec.stages !== undefined;
    const results = await revertDefinitions(job, waves, { isAfterRemoval: !cleanupFollows, skipsUnreachedInstances });
    if (cleanupFollows || results.every(succeededWithoutFailures)) return { attributes };
    reportFailedInstances(job, results);
    return { failure: await buildFailureMessage(job, { code: 'RollbackFailed', subject: `The rollback of wave ${spec.runOrder}`, results, organization }) };
  }
  return { category: 'rollback', lockKey: spec.planId, canRespondEarly: cleanupFollows, run };
}

/** Part 2: removes what the deployment `failedRevision` created, and restores the definitions that part 1 could not. */
export function completeRollback({ planId }: CommonSpec, failedRevision: string): Workflow {
  async function run(job: JobContext): Promise<JobResult> {
    const { store } = job;
    const plans = await store.listRecords('plan');
    const ownPlan = plans.find(({ id }) => id === planId);
    const activePlans = plans.filter(isActivePlan).filter((plan) => plan.current.revision !== failedRevision);
    const listChangedRecords = async (): Promise<StackSetRecord[]> => (await store.listRecords('stackSet'))
      .filter(({ undoLog }) => undoLog?.revision === failedRevision);
    const changes = await job.memoizeResult(MEMO_KEYS.changeSummaries, async () => (await listChangedRecords()).map(summarizeChanges));
    if (changes.length === 0) return {};

    // An existing stack set may now import from a created one, so it is restored before the removal.
    await runRollbackPass(job, 'beforeRemoval', activePlans, changes.filter((change) => change.hasUpdates && !change.rollbackAttempted));
    const { removals, organization } = await findRemovals(job, plans, ownPlan!, activePlans, failedRevision);
    await job.memoizeResult(MEMO_KEYS.deletionsRecorded(planId), () => approveRollbackDeletions(job, activePlans, removals));
    const { removalResults, revertedAdoptionResults } = await executeRemovalPlan(job, removals, organization);
    // A created stack set may have imported from an existing one, which can be restored only after the removal.
    let results = await runRollbackPass(job, 'afterRemoval', activePlans, changes.filter((change) => change.hasUpdates || change.hasCreatedInstances));
    for (const pass of ['firstRetry', 'secondRetry'] as const) {
      const unfinishedResults = results.filter((result) => !succeededWithoutFailures(result));
      // A retry can help only if the last pass restored another stack set, which the unfinished ones may depend on.
      if (unfinishedResults.length === results.length) break;
      results = await runRollbackPass(job, pass, activePlans, unfinishedResults);
    }

    const rollbackResults = [...revertedAdoptionResults, ...results];
    const unfinishedNames = [...removalResults, ...rollbackResults].filter((result) => !succeededWithoutFailures(result)).map(({ name }) => name);
    const finishedRecords = (await listChangedRecords()).filter(({ name }) => !unfinishedNames.includes(name));
    const unreachedInstances = await job.memoizeResult(MEMO_KEYS.unreachedInstances, async () => {
      const wasStaged = ((await store.getRecord('rollout', planId))?.stages.length ?? 0) > 1;
      return mergeKeys(wasStaged ? [] : finishedRecords.map((record) => [record.name, listMarkedKeys(record)]));
    });
    // The memoized keys must be stored before the undo logs are gone.
    await job.saveRecord();
    await deleteUndoLogs(store, finishedRecords);
    const result = await buildCleanupResult(job, planId, organization, removalResults, rollbackResults);
    if (result.failure || unreachedInstances.size === 0) return result;
    await job.respond(result);
    await runRollbackPass(job, 'refresh', activePlans, Array.from(unreachedInstances.keys(), (name) => ({ name })), unreachedInstances);
    return result;
  }
  return { category: 'prune', lockKey: planId, run };
}

/** Approves the deletions of `removals` in `plans`, so that the schedule or the next deployment finishes those that fail. */
async function approveRollbackDeletions({ store }: JobContext, plans: ActivePlan[], removals: StackSetRemoval[]): Promise<void> {
  for (const plan of plans) {
    const keys = mergeKeys(
      removals.filter(({ spec }) => getTargetSpec(plan, spec.name)).map(({ spec, instanceActions }) => [spec.name, instanceActions.keys()]),
    );
    const state = getDeletionState(plan);
    if (keys.size > 0) await store.putRecord('plan', plan.id, withDeletionState(plan, { ...state, approved: mergeKeys(state.approved, keys) }));
  }
}

/** Returns the instances of `record` that the failed deployment marked outdated without reaching them. */
function listMarkedKeys({ inventory, undoLog }: StackSetRecord): InstanceKey[] {
  return filterInstanceKeys(inventory, ({ state, definition }, key) => state === 'outdated' && definition && !undoLog!.previouslyOutdatedInstances.has(key));
}

function summarizeChanges({ name, undoLog }: StackSetRecord): StackSetChangeSummary {
  const { hasUpdates, rollbackAttempted, createdInstances } = undoLog!;
  return { name, hasUpdates, rollbackAttempted, hasCreatedInstances: createdInstances.size > 0 };
}

/** Restores `stackSets` to their definitions in `plans`, in deployment order: `instances` if given, and else those that were reached. */
async function runRollbackPass(
  job: JobContext, pass: RollbackPass, plans: ActivePlan[], stackSets: { name: string }[], instances?: KeysByStackSet,
): Promise<StackSetResult[]> {
  if (stackSets.length === 0) return [];
  const names = new Set(stackSets.map(({ name }) => name));
  const storedWaves = await job.store.listRecords('wave');
  const waves = await awaitAllOrThrow(plans.filter(({ status }) => status === 'succeeded').map(async (plan) => {
    const organization = await loadOrganizationIndex(job.store, plan);
    return listPlanWaves(plan, storedWaves).map((wave) => ({
      runKey: RUN_KEYS.completeRollback(pass, plan.id, wave.runOrder),
      stackSets: wave.stackSets.filter(({ name }) => names.has(name)),
      organization,
    }));
  }));
  const results = await revertDefinitions(job, waves.flat(), { isAfterRemoval: pass !== 'beforeRemoval', skipsUnreachedInstances: !instances, instances });
  await job.saveRecord();
  return results;
}
