import { isDeepStrictEqual } from 'node:util';
import { awaitAllOrThrow } from '../../model/promises';
import { listHeldBackAccounts } from '../../model/records/wave';
import { StackSetTargetSpec } from '../../model/specs';
import { listFailedAccounts, mergeStageResults, StackSetResult } from '../../model/stack-set-result';
import { listTargetedAccounts } from '../../planner/desired-state';
import { getWaveRecordId } from '../../store/schema/record-kinds';
import { Rollout } from './rollout';

/** Copies the results of `rollout` to the records of the waves up to `maxRunOrder`, which reconciliations and `status` read. */
export async function storeWaveResults(rollout: Rollout, maxRunOrder: number, minRunOrder = 0): Promise<void> {
  const { job, record, state: { plan, waves } } = rollout;
  await awaitAllOrThrow(waves.filter(({ runOrder }) => runOrder >= minRunOrder && runOrder <= maxRunOrder).map(async (wave) => {
    const results = wave.stackSets.flatMap(({ name }) => mergeStageResults(rollout.listResults(name)) ?? []);
    if (results.length === 0 || record.passedRunOrders.includes(wave.runOrder)) return;
    const lastStep = rollout.steps.findLast((step) => step.kind === 'waveEnd' && step.wave.runOrder === wave.runOrder)!;
    const succeededPlanTimestamp = rollout.hasPassed(lastStep) ? plan.updatedAt : undefined;
    if (succeededPlanTimestamp === wave.succeededPlanTimestamp && isDeepStrictEqual(results, wave.results)) return;
    Object.assign(wave, { results, succeededPlanTimestamp, heldBackAccounts: listFailedAccounts(results) });
    await job.store.putRecord('wave', getWaveRecordId(wave), wave);
  }));
}

/** Returns the accounts that are held back in or before the wave `runOrder`, and the targeted accounts that it skipped as inactive. */
export function listExcludedAccounts(rollout: Rollout, runOrder: number): { heldBack: string[]; skipped: string[] } {
  const { record, spec, state: { organization, waves } } = rollout;
  const listResults = (stackSets: StackSetTargetSpec[]): StackSetResult[] => stackSets.flatMap(({ name }) => rollout.listResults(name));
  const stackSets = spec.stackSets.filter((stackSet) => stackSet.runOrder === runOrder);
  const heldBack = [
    ...listHeldBackAccounts(waves.filter((wave) => record.passedRunOrders.includes(wave.runOrder)), runOrder + 1),
    ...listFailedAccounts(listResults(spec.stackSets.filter((stackSet) => stackSet.runOrder <= runOrder))),
  ];
  const skipped = [
    ...stackSets.flatMap((stackSet) => listTargetedAccounts(stackSet, organization).filter(({ state }) => state !== 'ACTIVE').map(({ id }) => id)),
    ...listResults(stackSets).flatMap(({ skippedAccounts }) => skippedAccounts),
  ];
  return { heldBack: [...new Set(heldBack)].sort(), skipped: [...new Set(skipped)].sort() };
}
