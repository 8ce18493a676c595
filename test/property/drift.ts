import assert from 'node:assert';
import type { Run, SimulatedOrganization } from '../../simulator';
import { listLogEvents } from '../support/fixtures';
import type { RunState } from './run-state';

export const DRIFT_INTERVAL_SECONDS = 600;

/**
 * If the instances have converged, modifies one stack and deletes another, and asserts that a scheduled check reports exactly those.
 * The invariants of the next deployment then require the deleted stack to be created again.
 */
export async function checkDriftReport(
  org: SimulatedOrganization, state: RunState, stackStatus: string, advance: (seconds: number) => Promise<Run>,
): Promise<void> {
  const isSettled = state.isConverged && state.memberships.length === 1 && state.externallyModifiedSets.size + state.blockedAccounts.size === 0;
  if (!isSettled || !/^(CREATE|UPDATE(_ROLLBACK)?)_COMPLETE$/.test(stackStatus)) return;
  const readReports = async () => listLogEvents(await advance(2 * DRIFT_INTERVAL_SECONDS), 'drift-checked');
  const initialReport = (await readReports()).at(-1)!;
  assert.equal(initialReport.count, 0, `drift: a converged stack set was reported: ${initialReport.reason}`);

  const instances = org.instances().filter(({ stackSet, account, status, stackId }) => (
    state.deployedConfiguration![stackSet] && state.currentMembership[account] && !state.currentMembership[account].closed
    && status === 'CURRENT' && stackId
  ));
  if (instances.length < 2) return;
  const [modified, deleted] = [instances[0], instances.at(-1)!];
  org.driftStack(modified.stackSet, modified.account, modified.region);
  org.deleteStack(deleted.stackSet, deleted.account, deleted.region);
  state.isConverged = false;
  // A reconciliation between two checks can create the deleted stack again, so the report with the most findings counts.
  const [{ count, reason }] = (await readReports()).toSorted((a, b) => b.count - a.count);
  assert.equal(count, 2, `drift: expected one modified and one deleted stack: ${reason}`);
}
