import { isDeepStrictEqual } from 'node:util';
import { TerminalError } from '../model/errors';
import { OrganizationIndex } from '../model/organization';
import { awaitAllOrThrow } from '../model/promises';
import { NO_OPERATOR_INPUT, OperatorInput } from '../model/records/operator-input';
import { PlanRecord } from '../model/records/plan';
import { StateSnapshot } from '../model/records/state-snapshot';
import { getOrganizationRecordId, OPERATOR_INPUT_ID } from './schema/record-kinds';
import { StateStore } from './state-store';

/** Returns the organization snapshot of `plan` at `revision`. Without a snapshot of that revision, returns the latest one. */
export async function loadOrganizationIndex(
  store: StateStore, plan: PlanRecord | undefined, revision = plan?.current?.revision,
): Promise<OrganizationIndex> {
  const revisions = [plan?.current, plan?.previous].filter((candidate) => candidate !== undefined);
  const stored = revisions.find((candidate) => candidate.revision === revision) ?? revisions.at(0);
  const snapshot = stored && await store.getRecord('organization', getOrganizationRecordId(plan!.id, stored.revision));
  if (!snapshot) {
    throw new TerminalError('StateRecordMissing', `The state table has no plan for ${plan?.id ?? 'this construct'}. `
      + 'Change the `revision` property and deploy again.');
  }
  return new OrganizationIndex(snapshot, stored.resolvedSelectors);
}

export async function loadOperatorInput(store: StateStore): Promise<OperatorInput> {
  return await store.getRecord('operatorInput', OPERATOR_INPUT_ID) ?? NO_OPERATOR_INPUT;
}

/** Deletes the termination protection overrides of `stackSetNames`. The write is conditional, so it loses no concurrent submission. */
export async function deleteProtectionOverrides(store: StateStore, stackSetNames: string[]): Promise<void> {
  if (!Object.keys((await loadOperatorInput(store)).protectionOverrides).some((name) => stackSetNames.includes(name))) return;
  await store.updateRecord('operatorInput', OPERATOR_INPUT_ID, (input = NO_OPERATOR_INPUT) => (
    { ...input, protectionOverrides: Object.fromEntries(Object.entries(input.protectionOverrides).filter(([name]) => !stackSetNames.includes(name))) }
  ));
}

/** Reads all plans, waves and stack sets. The reads are not a transaction, so a running job can change a record between them. */
export async function loadSnapshot(store: StateStore): Promise<StateSnapshot> {
  const [plans, waves, stackSets, rollouts, operatorInput] = await awaitAllOrThrow([
    store.listRecords('plan'), store.listRecords('wave'), store.listRecords('stackSet'), store.listRecords('rollout'), loadOperatorInput(store),
  ]);
  try {
    const organizations = await awaitAllOrThrow(plans.filter((plan) => plan.current ?? plan.previous).map(
      async (plan) => [plan.id, await loadOrganizationIndex(store, plan)] as const,
    ));
    return { plans, waves, stackSets, rollouts, operatorInput, organizations: new Map(organizations) };
  } catch (error) {
    // `replacePlan` in the job of another construct can delete the organization snapshot of a plan that was just listed.
    if (isDeepStrictEqual(await store.listRecords('plan'), plans)) throw error;
    return loadSnapshot(store);
  }
}

/** Writes `plan`, and deletes the organization snapshots that only the `replaced` record referred to. */
export async function replacePlan(store: StateStore, replaced: PlanRecord | undefined, plan: PlanRecord): Promise<void> {
  await store.putRecord('plan', plan.id, plan);
  const listRevisions = (record?: PlanRecord): Set<string> => new Set(
    [record?.current, record?.previous].flatMap((stored) => stored?.revision ?? []),
  );
  const unusedRevisions = [...listRevisions(replaced).difference(listRevisions(plan))];
  await awaitAllOrThrow(unusedRevisions.map((revision) => store.deleteRecord('organization', getOrganizationRecordId(plan.id, revision))));
}
