import { isAccountId, isOuId, isRegionName, isRootId, isStackSetName, normalizeOuPath } from '../../lib/contract/identifiers';

test.each([
  ['isAccountId', isAccountId, ['012345678901'], ['12345678901', '1234567890123', 'Audit']],
  ['isRootId', isRootId, ['r-ab12'], ['r-a', 'Root', 'ou-ab12-cdef3456']],
  ['isOuId', isOuId, ['ou-ab12-cdef3456'], ['ou-my-team', 'r-ab12', 'Work/ou-ab12-cdef3456']],
  ['isRegionName', isRegionName, ['eu-west-1', 'us-gov-east-1', 'eusc-de-east-1'], ['eu-west1', 'EU-WEST-1', 'eu-west-1a']],
  ['isStackSetName', isStackSetName, ['a', 'Roles-2', 'a'.repeat(128)], ['', '1a', 'a_b', 'a'.repeat(129)]],
])('%s accepts only its format', (_, isValid, validValues, invalidValues) => {
  expect([...validValues, ...invalidValues].filter(isValid)).toEqual(validValues);
});

test.each([
  ['Work/Prod', 'Work/Prod'],
  ['/Root/Work/Prod/', 'Work/Prod'],
  ['Root', 'Root'],
  ['Root/', 'Root'],
  ['/', 'Root'],
  ['Rooted/Prod', 'Rooted/Prod'],
  ['Work/Root', 'Work/Root'],
])('normalizeOuPath converts %s to %s', (path, expectedPath) => {
  expect(normalizeOuPath(path)).toBe(expectedPath);
});
