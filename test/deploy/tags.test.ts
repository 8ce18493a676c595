import { Tags } from 'aws-cdk-lib';
import { createDeterministicOrganization } from '../support/deployments';
import { createStack, createTemplate, deployAndExpectSuccess } from '../support/fixtures';

test('tags, those of Tags.of included, reach the stacks on create and update, and can be removed', async () => {
  const org = createDeterministicOrganization({ Prod: 1 });
  function createTaggedStack(version, tags) {
    const stack = createStack([{ name: 'roles', template: createTemplate({ version }), tags }]);
    Tags.of(stack).add('team', 'platform');
    return stack;
  }
  await deployAndExpectSuccess(org, createTaggedStack(1, { cost: '42' }));
  expect(org.stacks()[0].tags).toMatchObject({ team: 'platform', cost: '42' });
  await deployAndExpectSuccess(org, createTaggedStack(2, { cost: '42' }));
  expect(org.stacks()[0].tags).toMatchObject({ team: 'platform', cost: '42' });
  await deployAndExpectSuccess(org, createTaggedStack(2, {}));
  expect(org.stacks()[0].tags).not.toHaveProperty('cost');
});
