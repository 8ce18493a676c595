import { loadSnapshot } from '../../lambda/store/plan-store';
import type { StateStore } from '../../lambda/store/state-store';

/** Returns a store with one plan, whose revision is the next of `revisions` in each listing. Only `r2` has an organization snapshot. */
function createStore(revisions: string[]): StateStore {
  return {
    listRecords: async (kind: string) => (kind === 'plan' ? [{ id: 'Plan', current: { revision: revisions.shift() } }] : []),
    getRecord: async (_kind: string, id: string) => (id === 'Plan/r2' ? { accounts: [], organizationalUnits: [] } : undefined),
  } as unknown as StateStore;
}

test('loadSnapshot reads again if another job replaces a plan during the read', async () => {
  const { plans, organizations } = await loadSnapshot(createStore(['r1', 'r2', 'r2']));
  expect([plans[0].current!.revision, [...organizations.keys()]]).toEqual(['r2', ['Plan']]);
});

test('loadSnapshot fails if an unchanged plan has no organization snapshot', async () => {
  await expect(loadSnapshot(createStore(['r1', 'r1']))).rejects.toThrow('[StateRecordMissing]');
});
