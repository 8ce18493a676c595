import { InstanceKey } from '../model/instance-key';
import { RetainedStackIds } from '../model/retained-stack';
import { getRetainedStacksRecordId } from './schema/record-kinds';
import { StateStore } from './state-store';

export async function loadRetainedStackIds(store: StateStore, stackSetName: string): Promise<RetainedStackIds> {
  return new Map((await store.listRecords('retainedStacks', `${stackSetName}/`)).flatMap((shard) => Object.entries(shard)));
}

/** Stores each stack id of `changes`, and removes the entry of a key whose value is undefined. The caller must hold the lock of the stack set. */
export async function updateRetainedStackIds(store: StateStore, stackSetName: string, changes: Map<InstanceKey, string | undefined>): Promise<void> {
  for (const [recordId, shardChanges] of Map.groupBy(changes, ([key]) => getRetainedStacksRecordId(stackSetName, key))) {
    const shard = await store.getRecord('retainedStacks', recordId) ?? {};
    for (const [key, stackId] of shardChanges) {
      if (stackId) shard[key] = stackId;
      else delete shard[key];
    }
    if (Object.keys(shard).length > 0) await store.putRecord('retainedStacks', recordId, shard);
    else await store.deleteRecord('retainedStacks', recordId);
  }
}
