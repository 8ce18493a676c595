import { OrganizationIndex } from '../../lambda/model/organization';
import { isProtectionOverridden, NO_OPERATOR_INPUT } from '../../lambda/model/records/operator-input';
import type { PlanRecord } from '../../lambda/model/records/plan';
import { createStackSetRecord, type StackSetRecord } from '../../lambda/model/records/stack-set';
import { EMPTY_SNAPSHOT, type StateSnapshot } from '../../lambda/model/records/state-snapshot';
import { getRevision } from '../../lambda/model/specs';
import { buildDeactivatedPlan, buildDeployedPlan, buildRolledBackPlan, listRecordsToCommitBeforeDeployment } from '../../lambda/planner/plan-transitions';
import { createPlanRecord, createPlanSpec, ORGANIZATION } from './fixtures';

const NOW = 20;
const deployed = createPlanRecord();
const nextSpec = createPlanSpec([{ name: 'b' }], { revision: ['2'] });
const organization = new OrganizationIndex(ORGANIZATION, deployed.current.resolvedSelectors);

function createSnapshot(plan: PlanRecord, stackSets: StackSetRecord[] = []): StateSnapshot {
  return { ...EMPTY_SNAPSHOT, plans: [plan], stackSets, organizations: new Map([[plan.id, organization]]) };
}

describe('buildDeployedPlan', () => {
  test.each([['inProgress', nextSpec], ['succeeded', createPlanSpec([])]])('starts a first plan with the status %s', (status, spec) => {
    expect(buildDeployedPlan(EMPTY_SNAPSHOT, spec, organization.resolvedSelectors, NOW)).toMatchObject({
      createdAt: NOW, updatedAt: NOW, status, previous: undefined, current: { revision: getRevision(spec), spec },
    });
  });

  test.each([
    ['succeeded', deployed.current.revision], ['inProgress', 'older'],
  ] as const)('after a plan with the status %s, a rollback returns to the last successful revision', (status, expected) => {
    const replaced = { ...deployed, status, previous: { ...deployed.current, revision: 'older' } };
    const plan = buildDeployedPlan(createSnapshot(replaced), nextSpec, organization.resolvedSelectors, NOW);
    expect(plan).toMatchObject({ createdAt: 1, previous: { revision: expected } });
  });

  test('keeps the spec of a dropped stack set while it has a record', () => {
    const [pending, deleted] = createPlanSpec([{ name: 'pending' }, { name: 'deleted' }]).stackSets;
    const snapshot = createSnapshot({ ...deployed, previousStackSets: { pending, deleted } }, [createStackSetRecord('pending', 'run')]);
    expect(Object.keys(buildDeployedPlan(snapshot, nextSpec, organization.resolvedSelectors, NOW).previousStackSets)).toEqual(['pending', 'a']);
  });
});

test('buildRolledBackPlan restores a revision, and keeps the specs of the failed one for the removal', () => {
  const failed = createPlanRecord(nextSpec, { status: 'inProgress' });
  expect(buildRolledBackPlan(failed, deployed.current, failed.current.revision, NOW)).toMatchObject({
    status: 'succeeded', current: deployed.current, previous: failed.current, rolledBackRevision: failed.current.revision, previousStackSets: { b: {} },
  });
});

test('buildDeactivatedPlan has no current revision, and keeps the specs for the removal', () => {
  const plan = buildDeactivatedPlan(deployed, NOW);
  expect([plan.current, plan.previous, Object.keys(plan.previousStackSets)]).toEqual([undefined, deployed.current, ['a']]);
});

describe('listRecordsToCommitBeforeDeployment', () => {
  test.each([
    ['a new revision commits the undo logs of a successful plan', deployed, nextSpec, ['a']],
    ['a repeated request commits none', deployed, deployed.current.spec, []],
    ['an unfinished plan has none to commit', { ...deployed, status: 'inProgress' }, nextSpec, []],
    ['a rolled-back create has none to commit', { ...deployed, status: 'createRolledBack' }, nextSpec, []],
    ['an undo log of another revision stays', createPlanRecord(createPlanSpec([{}], { revision: ['0'] })), nextSpec, []],
    ['another construct commits the stack sets that move to it', deployed, createPlanSpec([{}], { planId: 'Other' }), ['a']],
    ['another construct commits no other stack sets', deployed, { ...nextSpec, planId: 'Other' }, []],
  ] as const)('%s', (_title, plan, spec, expected) => {
    const record = createStackSetRecord('a', 'run');
    record.undoLog = { revision: deployed.current.revision, origin: 'managed', createdInstances: new Set(), previouslyOutdatedInstances: new Set() };
    expect(listRecordsToCommitBeforeDeployment(createSnapshot(plan, [record]), spec).map(({ name }) => name)).toEqual(expected);
  });
});

describe('isProtectionOverridden', () => {
  const submittedInput = { ...NO_OPERATOR_INPUT, protectionOverrides: { a: deployed.updatedAt } };

  test.each([
    ['without an override', false, { name: 'a' }, deployed, NO_OPERATOR_INPUT],
    ['with the flag in the stack set record', true, { name: 'a', terminationProtectionOverridden: true }, deployed, NO_OPERATOR_INPUT],
    ['with an override', true, { name: 'a' }, deployed, submittedInput],
    ['with an override of another stack set', false, { name: 'b' }, deployed, submittedInput],
    ['for a stack set named like a property of Object', false, { name: 'constructor' }, deployed, submittedInput],
    ['after a later plan deployed the stack set', false, { name: 'a' }, { ...deployed, updatedAt: NOW }, submittedInput],
    ['after a later plan dropped the stack set', true, { name: 'a' }, createPlanRecord(nextSpec, { updatedAt: NOW }), submittedInput],
  ])('%s, returns %s', (_title, expected, fields, plan, operatorInput) => {
    expect(isProtectionOverridden({ ...createStackSetRecord(fields.name, 'run'), ...fields }, [plan], operatorInput)).toBe(expected);
  });
});
