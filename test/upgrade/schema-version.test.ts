import { createDeterministicOrganization, createRolesStack, deployAndExpectRollback, expectNoWrites } from '../support/deployments';
import {
  createEmptyStack, createTemplateText, deployAndExpectSuccess, destroyAndExpectSuccess, listLogEvents, listStackIds, listTemplateVersions,
} from '../support/fixtures';
import { useFutureVersion } from './releases';

const sameSchemaRelease = useFutureVersion(1);
const newSchemaRelease = useFutureVersion(2);

const roles = { name: 'roles' };
const changedRoles = { name: 'roles', templateOptions: { version: 2 } };
const broken = { name: 'broken', runOrder: 2, templateOptions: { reads: '/missing' } };

function createUpgradedStack({ library }, stackSets) {
  const stack = createEmptyStack();
  new library.OrderedStackSets(stack, 'Sets', {
    targets: { organizationalUnits: ['Prod'] },
    stackSets: stackSets.map(({ templateOptions, ...stackSet }) => ({
      ...stackSet,
      template: library.StackSetTemplate.fromString(createTemplateText(templateOptions)),
    })),
  });
  return stack;
}

test('an upgrade that keeps the schema version is rolled back like any change', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createRolesStack());
  await deployAndExpectRollback(org, createUpgradedStack(sameSchemaRelease, [changedRoles, { name: 'added' }, broken]));
  expect(org.stackSetNames()).toEqual(['roles']);
  expect(listTemplateVersions(org, 'roles')).toEqual([1, 1]);
});

test('a release with a newer schema version reads the records of an older one', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createRolesStack());
  expectNoWrites(await deployAndExpectSuccess(org, createUpgradedStack(newSchemaRelease, [roles])));
  await destroyAndExpectSuccess(org);
});

test('code that reads a newer schema version removes nothing, lets the rollback finish and logs the remediation', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createRolesStack());
  const stackIdsBefore = listStackIds(org);
  const run = await deployAndExpectRollback(org, createUpgradedStack(newSchemaRelease, [changedRoles, broken]));
  expect(listLogEvents(run, 'job-failed').map(({ failure }) => failure)).toContainEqual(expect.stringMatching(/format 2.*newer version/));
  expect(listStackIds(org)).toEqual(stackIdsBefore);

  await deployAndExpectSuccess(org, createUpgradedStack(newSchemaRelease, [roles]));
  expect([org.stackSetNames(), listTemplateVersions(org, 'roles')]).toEqual([['roles'], [1, 1]]);
});
