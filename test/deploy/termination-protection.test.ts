import { createDeterministicOrganization, createFailingStackSet, deployAndExpectRollback, expectNoWrites, targetOus } from '../support/deployments';
import { createStack, createTemplate, deployAndExpectSuccess, destroyAndExpectSuccess } from '../support/fixtures';

describe('termination protection', () => {
  const protectedSet = { name: 'guarded', terminationProtection: true };
  const later = { name: 'later', runOrder: 2 };

  test.each([
    ['dropping the set', () => createStack([{ ...later, template: createTemplate({ version: 2 }) }])],
    ['dropping every set', () => createStack([])],
  ])('%s is refused before anything changes', async (_, createNextStack) => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createStack([protectedSet, later]));
    const run = await deployAndExpectRollback(org, createNextStack());
    expect(run.reason).toMatch(/guarded.*terminationProtection: false/);
    expectNoWrites(run);
  });

  test('CloudFormation refuses to destroy the stack, until a deployment turns the protection off', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createStack([protectedSet]));
    await expect(org.destroy('Baseline')).rejects.toThrow('cannot be deleted while TerminationProtection is enabled');
    await deployAndExpectSuccess(org, createStack([{ name: 'guarded' }]));
    await destroyAndExpectSuccess(org);
  });

  test('without the protection of the stack, destroying it is refused before even a later wave is removed', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createStack([protectedSet, later]));
    org.updateTerminationProtection('Baseline', false);
    const run = await org.destroy('Baseline');
    expect(run.status).toBe('DELETE_FAILED');
    expect(run.reason).toMatch(/termination protection.*guarded.*unprotect/);
    expectNoWrites(run);
  });

  test('a failed first create rolls back, and can be retried', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectRollback(org, createStack([protectedSet, createFailingStackSet(2)]));
    expect(org.stackSetNames()).toEqual([]);
    await deployAndExpectSuccess(org, createStack([protectedSet]));
  });

  test('a first create that the checks reject can be retried', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectRollback(org, createStack([protectedSet], targetOus('Missing')));
    await deployAndExpectSuccess(org, createStack([protectedSet]));
  });

  test('the stack stays protected after a failed update', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createStack([protectedSet]));
    await deployAndExpectRollback(org, createStack([protectedSet, createFailingStackSet(2)]));
    await expect(org.destroy('Baseline')).rejects.toThrow('TerminationProtection is enabled');
  });
});
