import { decideOrphanAction } from '../../lambda/planner/orphan-actions';

const DELETABLE = { retain: false, terminationProtection: false };
const ADOPTED = { settings: DELETABLE, isCreatedByStack: false, firstOwnOperationTime: 10, isRetainRequested: false, isUnprotectRequested: false };
const SUCCEEDED = { lastStatus: 'UPDATE_COMPLETE', lastSuccessTime: 20, isNested: false };
const NEVER_SUCCEEDED = { lastSuccessTime: undefined };

test.each([
  ['an adoption by a successful deployment', {}, {}, 'delete'],
  ['an adoption before a rolled-back update', {}, { lastStatus: 'UPDATE_ROLLBACK_COMPLETE' }, 'delete'],
  ['an adoption by a rolled-back update', { firstOwnOperationTime: 30 }, { lastStatus: 'UPDATE_ROLLBACK_COMPLETE' }, 'uncommittedAdoption'],
  ['an import before a rolled-back update', { lastImportTime: 15 }, { lastStatus: 'UPDATE_ROLLBACK_COMPLETE' }, 'delete'],
  ['an import by a rolled-back update', { lastImportTime: 30 }, { lastStatus: 'UPDATE_ROLLBACK_COMPLETE' }, 'uncommittedAdoption'],
  ['an adoption by a failed create', {}, { ...NEVER_SUCCEEDED, lastStatus: 'CREATE_FAILED' }, 'uncommittedAdoption'],
  ['an adoption by a nested stack', {}, { isNested: true }, 'uncommittedAdoption'],
  ['a creation by a failed create', { isCreatedByStack: true }, { ...NEVER_SUCCEEDED, lastStatus: 'CREATE_FAILED' }, 'delete'],
  ['a stack set after an update that was not rolled back', { isCreatedByStack: true }, { lastStatus: 'UPDATE_FAILED' }, 'unknownSettings'],
  ['a stack set after a failed rollback', { isCreatedByStack: true }, { lastStatus: 'UPDATE_ROLLBACK_FAILED' }, 'unknownSettings'],
  ['a stack set of a stack without events', { isCreatedByStack: true }, { lastStatus: '' }, 'unknownSettings'],
  ['a protection that is a deploy-time value', { settings: { retain: false }, isUnprotectRequested: true }, {}, 'unknownSettings'],
  ['a retained stack set that is unprotected', { settings: { retain: true, terminationProtection: true }, isUnprotectRequested: true }, {}, 'retain'],
  ['an undeclared stack set that is unprotected', { settings: undefined, isUnprotectRequested: true }, {}, 'undeclared'],
  ['a creation that is rolled back', { settings: { retain: true }, isCreatedByStack: true }, { lastStatus: 'ROLLBACK_FAILED' }, 'delete'],
])('decides %s', (_, evidence, history, expected) => {
  const decision = decideOrphanAction({ ...ADOPTED, ...evidence }, { ...SUCCEEDED, ...history });
  expect(decision.action === 'blocked' ? decision.blocker : decision.action).toBe(expected);
});
