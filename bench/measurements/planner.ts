import { expandMatrix } from '../../lambda/model/instance-key';
import { OrganizationIndex } from '../../lambda/model/organization';
import { resolveOverrides } from '../../lambda/planner/desired-state';
import { simulateActions } from '../../lambda/planner/simulate-actions';
import { generateOus, listAccountIds, REGIONS } from '../model/topology';
import { runAsEntryPoint } from './entry-point';
import { startTimer } from './timer';

const ROOT_ID = 'r-root';

/** Measures the planning of a new stack set in 4 regions that has one parameter override for each account. */
export default runAsEntryPoint(({ accountCount }: { accountCount: number }) => {
  const accountIds = listAccountIds(generateOus(accountCount).ous);
  const organization = new OrganizationIndex(
    { rootId: ROOT_ID, organizationalUnits: [], accounts: accountIds.map((id) => ({ id, name: id, state: 'ACTIVE', parentId: ROOT_ID })) },
    { ouIds: {}, accountIds: Object.fromEntries(accountIds.map((id) => [id, id])) },
  );
  const overrides = accountIds.map((id) => ({ targets: { accounts: [id] }, parameters: { Team: id } }));
  const keys = expandMatrix({ accountIds, regions: REGIONS.slice(0, 4) });

  const getElapsedTime = startTimer();
  const { size: plannedCount } = simulateActions({
    desired: resolveOverrides(keys, overrides, organization).overridesIdByKey,
    inventory: new Map(),
    rootId: ROOT_ID,
    retainedStackIds: new Map(),
    isExcluded: () => false,
    isPendingDeletion: () => false,
    definitionChanged: false,
    autoDeploymentChanged: false,
    isChangedByParameter: new Map([['Team', false]]),
  });
  if (plannedCount !== keys.length) throw new Error(`Expected ${keys.length} planned instances, but the planner targeted ${plannedCount}.`);
  return getElapsedTime();
});
