import { JobContext } from '../../controller/job-context';
import { getAccountIds } from '../../model/instance-key';
import { OrganizationIndex } from '../../model/organization';
import { PlanSpec } from '../../model/specs';
import { getDesiredInstanceKeys } from '../../planner/desired-state';

/** Returns the accounts in which a desired instance of `spec` has no stack. */
export async function listUnprovisionedAccounts({ store }: JobContext, spec: PlanSpec, organization: OrganizationIndex): Promise<string[]> {
  const inventoriesByName = new Map((await store.listRecords('stackSet')).map(({ name, inventory }) => [name, inventory]));
  return [...getAccountIds(spec.stackSets.flatMap((stackSet) => getDesiredInstanceKeys(stackSet, organization).filter((key) => {
    const instance = inventoriesByName.get(stackSet.name)?.get(key);
    return !instance?.hasStack || instance.failureCause === 'stackNotFound';
  })))];
}

/** Emits an event for each of `previouslyUnprovisionedIds` that now has all its stacks. */
export async function reportProvisionedAccounts(
  job: JobContext, spec: PlanSpec, organization: OrganizationIndex, previouslyUnprovisionedIds: string[],
): Promise<void> {
  if (previouslyUnprovisionedIds.length === 0) return;
  const remainingIds = new Set(await listUnprovisionedAccounts(job, spec, organization));
  const targets = spec.stackSets.map((stackSet) => ({ name: stackSet.name, ids: getAccountIds(getDesiredInstanceKeys(stackSet, organization)) }));
  for (const account of previouslyUnprovisionedIds.filter((id) => !remainingIds.has(id))) {
    const stackSets = targets.filter(({ ids }) => ids.has(account)).map(({ name }) => name);
    job.emit({ type: 'account-provisioned', plan: spec.planId, stackSets, account, accountName: organization.getAccount(account)?.name });
  }
}
