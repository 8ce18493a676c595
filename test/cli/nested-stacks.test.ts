import { aws_sqs as sqs, NestedStack } from 'aws-cdk-lib';
import type { SimulatedOrganization } from '../../simulator';
import {
  createEmptyStack, createOrganization, createStack, createTemplate, deployAndExpectSuccess, destroyAndExpectSuccess, expectFinishedBeforeStart,
  listAttempts, listTemplateVersions,
} from '../support/fixtures';
import { writeTemporaryFile } from './command';
import { listActions, previewAndExpectReadOnly } from './preview';
import { listReportedAttempts, runRehearsal } from './rehearsal';

let org: SimulatedOrganization;
let failingStackSet;
beforeEach(() => {
  failingStackSet = undefined;
  org = createOrganization({ Prod: 2 }, {
    instanceSeconds: () => 1,
    instanceFailure: ({ stackSet, action }) => (stackSet === failingStackSet && action !== 'DELETE' ? 'Limit exceeded' : undefined),
  });
});
afterEach(() => org.close());

/** Returns a root stack with the construct two levels below it. The first stack set reads an attribute from the root stack. */
function createRootStack(names: string[], version = 1, props = {}) {
  const root = createEmptyStack();
  const { queueArn } = new sqs.Queue(root, 'Queue');
  const nested = new NestedStack(new NestedStack(root, 'Outer'), 'Inner');
  createStack(names.map((name, index) => ({
    name,
    runOrder: index + 1,
    template: createTemplate({ version: index === 0 ? version : 1, parameters: { Queue: { Default: '' } } }),
    parameters: index === 0 ? { Queue: queueArn } : undefined,
  })), props, nested);
  return root;
}

test('plan predicts the creation, update and removal of a construct in a nested stack', async () => {
  const withoutNestedStack = createEmptyStack();
  new sqs.Queue(withoutNestedStack, 'Queue');
  const steps = [
    [createRootStack(['a', 'b']), 4], [createRootStack(['a', 'b'], 1, { revision: '2' }), 0], [createRootStack(['a'], 2), 4], [withoutNestedStack, 2],
  ] as const;
  for (const [stack, attemptCount] of steps) {
    const predictedActions = listActions(await previewAndExpectReadOnly(org, stack));
    expect(predictedActions).toHaveLength(attemptCount);
    expect(predictedActions).toEqual(listAttempts(await deployAndExpectSuccess(org, stack)).map((line) => line.toLowerCase()));
  }
  expect(org.stackSetNames()).toEqual([]);
});

test('a failed update of a nested stack is rolled back, and deletes nothing that existed', async () => {
  expectFinishedBeforeStart(await deployAndExpectSuccess(org, createRootStack(['a', 'b'])), 'a', 'b');
  failingStackSet = 'c';
  const run = await org.deploy(createRootStack(['a', 'c'], 2));
  expect([run.status, run.reason]).toEqual(['UPDATE_ROLLBACK_COMPLETE', expect.stringContaining('Limit exceeded')]);
  expect([org.stackSetNames(), listTemplateVersions(org, 'a')]).toEqual([['a', 'b'], [1, 1]]);
  await destroyAndExpectSuccess(org);
});

test('a failure in the root stack rolls back a nested stack that has succeeded', async () => {
  await deployAndExpectSuccess(org, createRootStack(['a', 'b']));
  const root = createRootStack(['a', 'c'], 2);
  createStack([{ name: 'last' }], {}, root).node.findChild('Sets').node.addDependency(root.node.findChild('Outer'));
  failingStackSet = 'last';
  const run = await org.deploy(root);
  expect(listAttempts(run)).toContain('CREATE c 1');
  expect([run.status, org.stackSetNames(), listTemplateVersions(org, 'a')]).toEqual(['UPDATE_ROLLBACK_COMPLETE', ['a', 'b'], [1, 1]]);
});

test('a failed creation of a nested stack leaves no stack set', async () => {
  failingStackSet = 'b';
  expect([(await org.deploy(createRootStack(['a', 'b']))).status, org.stackSetNames()]).toEqual(['ROLLBACK_COMPLETE', []]);
});

test('rehearse deploys a construct in a nested stack, to an OU that it names by id', async () => {
  const organization = writeTemporaryFile('organization.json', JSON.stringify({
    accounts: [{ id: '100000000000', name: 'Management' }, { id: '100000000001', name: 'Shop', organizationalUnit: 'Prod' }],
    organizationalUnits: [{ path: 'Prod', id: 'ou-ab12-cdef3456' }],
  }));
  const props = { targets: { organizationalUnits: ['ou-ab12-cdef3456'] } };
  const { succeeded, runs } = await runRehearsal([createRootStack(['a', 'b'], 1, props), createRootStack(['a'], 2, props)], { organization });
  expect([succeeded, listReportedAttempts(runs[0]).map(({ name }) => name)]).toEqual([true, ['a', 'b']]);
  expect(runs[1].waves).toMatchObject([{ phase: 'deploy', runOrder: 1 }, { phase: 'removal', runOrder: 2 }]);
});
