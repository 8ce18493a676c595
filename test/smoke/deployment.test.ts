// The quick run's only deployment. It exercises the constructs, the bundled Lambda and the simulator together.
import { createDeterministicOrganization, createFailingStackSet, deployAndExpectRollback } from '../support/deployments';
import {
  createStack, createTemplate, deployAndExpectSuccess, destroyAndExpectSuccess, expectFinishedBeforeStart, listAttempts, listTemplateVersions,
} from '../support/fixtures';

test('two waves deploy in order, a failed update rolls back, and a destroy runs in reverse order', async () => {
  const createStackSets = (version) => [
    { name: 'producer', template: createTemplate({ writes: '/value', version }) },
    { name: 'consumer', runOrder: 2, template: createTemplate({ reads: '/value' }) },
  ];
  const org = createDeterministicOrganization({ Prod: 1 });
  const createRun = await deployAndExpectSuccess(org, createStack(createStackSets(1)));
  expectFinishedBeforeStart(createRun, 'producer', 'consumer');

  const rollbackRun = await deployAndExpectRollback(org, createStack([...createStackSets(2), createFailingStackSet(2)]));
  expect(listAttempts(rollbackRun).filter((attempt) => attempt.includes('producer'))).toEqual(['UPDATE producer 1', 'UPDATE producer 1']);
  expect(listTemplateVersions(org, 'producer')).toEqual([1]);

  expectFinishedBeforeStart(await destroyAndExpectSuccess(org), 'consumer', 'producer');
});
