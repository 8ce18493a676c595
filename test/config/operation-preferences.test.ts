import { validateOperationPreferences } from '../../lib/contract/operation-preferences';

test.each([
  {},
  { maxConcurrentCount: 1, failureToleranceCount: 0 },
  { maxConcurrentPercentage: 100, failureTolerancePercentage: 100 },
  { regionConcurrencyType: 'SEQUENTIAL', regionOrder: ['us-east-1'] },
  { regionConcurrencyType: 'PARALLEL', regionOrder: [] },
])('%j is valid', (preferences) => {
  expect(validateOperationPreferences(preferences)).toEqual([]);
});

test.each([
  ['maxConcurrentCount', 0],
  ['maxConcurrentCount', 1.5],
  ['maxConcurrentPercentage', 101],
  ['failureToleranceCount', -1],
  ['failureTolerancePercentage', 101],
])('%s cannot be %d', (property, value) => {
  expect(validateOperationPreferences({ [property]: value })).toEqual([{ property, message: expect.stringContaining(`${property} is ${value}`) }]);
});

test.each([
  [{ failureToleranceCount: 0, failureTolerancePercentage: 0 }, 'both failureToleranceCount and failureTolerancePercentage'],
  [{ regionConcurrencyType: 'PARALLEL', regionOrder: ['us-east-1'] }, 'regionOrder'],
])('the properties of %j conflict', (preferences, expectedText) => {
  expect(validateOperationPreferences(preferences)).toEqual([{ message: expect.stringContaining(expectedText) }]);
});

test('the range of an unresolved token is not checked', () => {
  expect(validateOperationPreferences({ maxConcurrentCount: -1 }, (value) => value === -1)).toEqual([]);
});
