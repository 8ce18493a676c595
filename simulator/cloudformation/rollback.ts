import { arePropertiesEqual } from '../template';
import { runInDependencyOrder, runInReverseDependencyOrder } from './dependency-order';
import { NESTED_STACK_TYPE, type ParentStack, type Resource } from './parent-stack';
import type { Provisioner } from './provisioner';

export async function rollBackCreate(stack: ParentStack, provisioner: Provisioner, reason: string): Promise<void> {
  stack.setStatus('ROLLBACK_IN_PROGRESS', reason);
  stack.setStatus(await provisioner.deleteAll(true) ? 'ROLLBACK_COMPLETE' : 'ROLLBACK_FAILED');
}

/** Restores `stack.lastStableState`, then deletes the resources that the failed update created. */
export async function rollBackUpdate(stack: ParentStack, provisioner: Provisioner, inReverseOrder: boolean, reason: string): Promise<void> {
  const { definition, resources } = stack.lastStableState!;
  stack.setStatus('UPDATE_ROLLBACK_IN_PROGRESS', reason);
  stack.definition = definition;
  stack.pendingCleanup = undefined;

  async function restoreResource(original: Resource): Promise<boolean> {
    const { logicalId, type, properties, origin } = original;
    const current = stack.resources.get(logicalId)!;
    const replaced = stack.replacedResources.find((other) => other.logicalId === logicalId && other.physicalId === original.physicalId);
    if (replaced) {
      stack.replacedResources = [...stack.replacedResources.filter((other) => other !== replaced), current];
      stack.resources.set(logicalId, original);
      return true;
    }
    if (current.status === 'UPDATE_FAILED' || type === NESTED_STACK_TYPE || !arePropertiesEqual(current.properties, properties)) {
      return provisioner.putResource({ logicalId, type, properties, origin }, current);
    }
    stack.resources.set(logicalId, { ...current, origin });
    return true;
  }

  const originals = [...resources.values()];
  const listDependencies = ({ logicalId }: Resource): Resource[] => definition.graph.get(logicalId)!.flatMap((id) => resources.get(id) ?? []);
  if (!await (inReverseOrder
    ? runInReverseDependencyOrder(originals, restoreResource)
    : runInDependencyOrder(originals, listDependencies, restoreResource))) {
    stack.setStatus('UPDATE_ROLLBACK_FAILED');
    return;
  }
  stack.setStatus('UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS');
  await stack.runCleanupPhase(async () => {
    await provisioner.cleanUp((logicalId) => resources.has(logicalId), true);
    stack.lastStableState = { definition, resources: new Map(stack.resources) };
    stack.setStatus('UPDATE_ROLLBACK_COMPLETE');
  });
}
