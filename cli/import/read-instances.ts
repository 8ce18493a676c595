import { Clients, StackSetReader } from '../../lambda/api';
import { DescribedStackSet, ExistingStackSet } from './types';

/** Called before the first instance's overrides are read, and after each. */
export type ProgressListener = (completedCount: number, totalCount: number) => void;

/** Lists the instances of all `stackSets` before it reads any override, so that `onProgress` gets the total number of reads from the start. */
export async function readInstances(clients: Clients, stackSets: DescribedStackSet[], onProgress: ProgressListener): Promise<ExistingStackSet[]> {
  const existingStackSets = await Array.fromAsync(stackSets, (stackSet) => listInstances(clients, stackSet));
  const parameterized = existingStackSets.filter(({ live, summary }) => Object.keys(summary?.parameters ?? live.parameters).length > 0);
  const totalCount = parameterized.reduce((sum, { overridesByKey }) => sum + overridesByKey.size, 0);
  let completedCount = 0;
  if (totalCount > 0) onProgress(completedCount, totalCount);
  for (const stackSet of parameterized) {
    const reader = new StackSetReader(clients.cloudFormation, stackSet);
    for (const key of stackSet.overridesByKey.keys()) {
      const instance = await reader.describeInstance(key);
      if (instance) stackSet.overridesByKey.set(key, instance.overrides);
      else stackSet.overridesByKey.delete(key);
      onProgress(++completedCount, totalCount);
    }
  }
  return existingStackSets;
}

async function listInstances(clients: Clients, stackSet: DescribedStackSet): Promise<ExistingStackSet> {
  const reader = new StackSetReader(clients.cloudFormation, stackSet);
  const instances = (await Array.fromAsync(reader.listInstancePages())).flatMap((page) => page.instances);
  return {
    ...stackSet,
    overridesByKey: new Map(instances.map(([key]) => [key, {}])),
    outdatedCount: instances.filter(([, { state }]) => state !== 'current' && state !== 'skipped').length,
    autoDeploymentTargets: stackSet.live.autoDeployment ? await reader.listAutoDeploymentTargets() : [],
  };
}
