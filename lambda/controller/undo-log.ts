import { didLastDeploymentSucceed } from '../aws/parent-stack';
import { LiveStackSet } from '../model/definition';
import { expandMatrix, InstanceKey } from '../model/instance-key';
import { filterInstanceKeys } from '../model/inventory';
import { Action } from '../model/operation';
import { awaitAllOrThrow } from '../model/promises';
import { PlanRecord } from '../model/records/plan';
import { runsAppliedDefinition, StackSetRecord, UndoLog } from '../model/records/stack-set';
import { DesiredStackSet } from '../planner/desired-stack-set';
import { listCommittableRecords } from '../planner/plan-transitions';
import { StateStore } from '../store/state-store';
import { backUpStackSet } from './adoption-backup';
import { DeployMode } from './apply-mode';
import { ProviderContext, StackContext } from './job-context';
import { StackSetContext } from './stack-set-context';

/** Starts the undo log of the deployment `revision`, or continues that of an earlier deployment that was neither committed nor rolled back. */
export function openUndoLog(record: StackSetRecord, revision: string, origin: UndoLog['origin']): UndoLog {
  record.undoLog ??= { revision, origin, createdInstances: new Set(), previouslyOutdatedInstances: new Set(listOutdatedKeys(record)) };
  record.undoLog.revision = revision;
  if (origin === 'adopted') {
    record.undoLog.origin = origin;
    record.undoLog.isRevertingAdoption = false;
  }
  return record.undoLog;
}

/** Called in each iteration of a deployment, before planning. Backs up an adopted stack set before its first update. */
export async function updateUndoLog(
  context: StackSetContext, desired: DesiredStackSet, { revision, backup }: DeployMode, live: LiveStackSet,
): Promise<void> {
  const { record } = context;
  const undoLog = openUndoLog(record, revision, context.isOwned(live) ? 'managed' : 'adopted');
  record.terminationProtectionOverridden = undefined;
  record.inventory.keys().filter(desired.isPendingDeletion).forEach((key) => undoLog.previouslyOutdatedInstances.add(key));
  if (undoLog.origin !== 'adopted' || undoLog.hasUpdates) return;
  listOutdatedKeys(record).forEach((key) => undoLog.previouslyOutdatedInstances.add(key));
  await backUpStackSet(context, live, backup);
}

export function recordActionsInUndoLog({ undoLog, inventory }: StackSetRecord, actions: Action[]): void {
  for (const action of actions) {
    if (action.kind === 'create') {
      for (const key of expandMatrix(action.targets).filter((targetKey) => !inventory.has(targetKey))) {
        undoLog!.createdInstances.add(key);
        undoLog!.importedInstances?.delete(key);
      }
    } else if (action.kind === 'import') {
      for (const key of expandMatrix(action.targets)) {
        (undoLog!.importedInstances ??= new Set()).add(key);
        undoLog!.createdInstances.delete(key);
      }
    } else if (action.kind !== 'delete') {
      undoLog!.hasUpdates = true;
      undoLog!.rollbackAttempted = false;
    }
  }
}

/**
 * Returns those of `records` whose undo log may be committed.
 *
 * All waves can pass in a deployment that then fails at another resource with rollback disabled. That must not commit an adoption,
 * because the provider could then delete stacks that it never successfully took over.
 */
export async function filterCommittableRecords({ clients, stackId }: StackContext, records: StackSetRecord[]): Promise<StackSetRecord[]> {
  const withoutAdoptions = records.filter(({ undoLog }) => undoLog!.origin !== 'adopted');
  return withoutAdoptions.length === records.length || await didLastDeploymentSucceed(clients.cloudFormation, stackId) ? records : withoutAdoptions;
}

/** Makes the changes in the undo logs of `records` permanent, so that no rollback reverts them. */
export async function commitUndoLogs(provider: ProviderContext, records: StackSetRecord[]): Promise<void> {
  await deleteUndoLogs(provider.store, await filterCommittableRecords(provider, records));
}

/** Commits the undo logs of the current revision of each of `plans` whose waves have all passed. */
export async function commitPlanUndoLogs(provider: ProviderContext, plans: PlanRecord[]): Promise<void> {
  const records = await provider.store.listRecords('stackSet');
  await commitUndoLogs(provider, plans.flatMap((plan) => listCommittableRecords(plan, records)));
}

export async function deleteUndoLogs(store: StateStore, records: StackSetRecord[]): Promise<void> {
  await awaitAllOrThrow(records.map(async (record) => {
    if (record.undoLog?.origin === 'adopted') await store.deleteRecord('adoptionScan', record.name);
    await store.putRecord('stackSet', record.name, { ...record, undoLog: undefined });
  }));
}

function listOutdatedKeys(record: StackSetRecord): InstanceKey[] {
  return filterInstanceKeys(record.inventory, (instance) => !runsAppliedDefinition(record, instance));
}
