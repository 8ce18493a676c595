import { RemovalPolicy } from 'aws-cdk-lib';
import { createDeterministicOrganization, deployAndExpectRollback } from '../support/deployments';
import { createEmptyStack, createTemplateText, deployAndExpectSuccess, listTemplateVersions } from '../support/fixtures';
import { currentRelease, type Release, useReleasedVersion } from './releases';

const released = useReleasedVersion();

/** Returns a stack with one construct for each list of stack sets. */
function createReleaseStack({ library }: Release, constructs: { name: string; version?: number; reads?: string; runOrder?: number }[][], props = {}) {
  const stack = createEmptyStack();
  constructs.forEach((stackSets, index) => new library.OrderedStackSets(stack, `Sets${index}`, {
    targets: { organizationalUnits: ['Prod'] },
    stackSets: stackSets.map(({ name, runOrder, ...options }) => ({
      name, runOrder, template: library.StackSetTemplate.fromString(createTemplateText(options)),
    })),
    ...props,
  }));
  return stack;
}

test('a stack with as many constructs as the released version accepts upgrades within the size limit of the role', async () => {
  const constructs = Array.from({ length: 7 }, (_, index) => [{ name: `set${index}` }]);
  expect(() => createReleaseStack(released, [...constructs, [{ name: 'extra' }]]).node.root.synth()).toThrow(/during an update/);
  const org = createDeterministicOrganization({ Prod: 1 });
  await deployAndExpectSuccess(org, createReleaseStack(released, constructs));
  const run = await deployAndExpectSuccess(org, createReleaseStack(currentRelease, constructs));
  expect(run.events.filter(({ logicalId, status }) => logicalId.includes('Grants') && !status.startsWith('UPDATE_'))).toEqual([]);
});

test('the released code may restore a retained stack set that a failed upgrade added again', async () => {
  const org = createDeterministicOrganization({ Prod: 1 });
  await deployAndExpectSuccess(org, createReleaseStack(released, [[{ name: 'roles' }]], { removalPolicy: RemovalPolicy.RETAIN }));
  await deployAndExpectSuccess(org, createReleaseStack(released, [[]]));
  await deployAndExpectRollback(org, createReleaseStack(currentRelease, [[{ name: 'roles', version: 2 }, { name: 'broken', runOrder: 2, reads: '/missing' }]]));
  expect([org.stackSetNames(), listTemplateVersions(org, 'roles')]).toEqual([['roles'], [1]]);
});
