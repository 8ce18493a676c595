import { createDeterministicOrganization, deployAndExpectRollback, expectNoWrites, targetOus } from '../support/deployments';
import { createEmptyStack, createStack, createTemplateText, deployAndExpectSuccess } from '../support/fixtures';
import { useReleasedVersion } from './releases';

const released = useReleasedVersion();

test('a stack set that a stack of the released version protects cannot be adopted', async () => {
  const org = createDeterministicOrganization();
  const { OrderedStackSets, StackSetTemplate } = released.library;
  const stack = createEmptyStack('Released');
  const stackSets = [{ name: 'roles', terminationProtection: true, template: StackSetTemplate.fromString(createTemplateText()) }];
  new OrderedStackSets(stack, 'Sets', { ...targetOus('Prod'), stackSets });
  await deployAndExpectSuccess(org, stack);
  const run = await deployAndExpectRollback(org, createStack([{ name: 'roles', adopt: true }]));
  expect(run.reason).toMatch(/\[ProtectedByOtherStack\].* in the stack Released/);
  expectNoWrites(run);
});
