import { PAGE_SIZE } from '../aws/stack-set-reader';
import { InstanceKey } from '../model/instance-key';
import { isUnconfirmedImport } from '../model/records/stack-set';
import { updateRetainedStackIds } from '../store/retained-stack-store';
import { StackSetContext } from './stack-set-context';

/** Stores the stack ids of `changes`, and removes the entry of a key whose value is undefined. */
export async function saveRetainedStackIds(context: StackSetContext, changes: Map<InstanceKey, string | undefined>): Promise<void> {
  context.retainedStackIds = undefined;
  await updateRetainedStackIds(context.job.store, context.record.name, changes);
}

/**
 * Stores the stack ids of the instances `keys`, which are about to be detached. AWS does not return them afterwards.
 * Lists the instances if that takes fewer calls than describing each. Can span several invocations.
 */
export async function recordRetainedStacks(context: StackSetContext, keys: InstanceKey[]): Promise<void> {
  const { api, record, run: { retention } } = context;
  const remainingKeys = new Set(keys.filter((key) => {
    const { hasStack, state, failureCause } = record.inventory.get(key)!;
    // A failed create can have the id of a deleted stack, which must not replace that of the retained stack.
    const isLeftover = failureCause === 'stackNotFound' || (isUnconfirmedImport(record, key) && state !== 'current');
    return hasStack && !isLeftover && !retention.recordedKeys?.has(key);
  }));
  if (remainingKeys.size === 0) return;

  const stackIds = new Map<InstanceKey, string>();
  let { nextToken, isListed } = retention;
  try {
    if (!isListed && (nextToken || remainingKeys.size > Math.ceil(record.inventory.size / PAGE_SIZE))) {
      for await (const page of api.listInstancePages({}, nextToken)) {
        page.instances.forEach(([key], index) => page.stackIds[index] && remainingKeys.delete(key) && stackIds.set(key, page.stackIds[index]));
        [nextToken, isListed] = [page.nextToken, !page.nextToken];
        await context.yieldIfTimeExpired();
      }
    }
    // A listing is eventually consistent, so it may lack a new instance.
    for (const key of remainingKeys) {
      const stackId = (await api.describeInstance(key))?.stackId;
      if (stackId) stackIds.set(key, stackId);
      else (retention.recordedKeys ??= new Set()).add(key);
      await context.yieldIfTimeExpired();
    }
  } finally {
    await saveRetainedStackIds(context, stackIds);
    Object.assign(retention, { nextToken, isListed, recordedKeys: new Set([...retention.recordedKeys ?? [], ...stackIds.keys()]) });
  }
}
