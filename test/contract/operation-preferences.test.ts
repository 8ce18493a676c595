import { validateOperationPreferences } from '../../lib/contract/operation-preferences';

test.each([
  {},
  { maxConcurrentCount: 1, failureToleranceCount: 0 },
  { maxConcurrentPercentage: 100, failureTolerancePercentage: 100 },
  { regionOrder: [], regionConcurrencyType: 'PARALLEL' },
])('%j is valid', (preferences) => {
  expect(validateOperationPreferences(preferences)).toEqual([]);
});

test.each([
  ['maxConcurrentCount', 0],
  ['maxConcurrentPercentage', 101],
  ['failureToleranceCount', 1.5],
  ['failureTolerancePercentage', -1],
])('%s of %d is rejected, unless it is a token', (property, value) => {
  expect(validateOperationPreferences({ [property]: value })).toEqual([{ property, message: expect.stringContaining(`${property} is ${value}`) }]);
  expect(validateOperationPreferences({ [property]: value }, () => true)).toEqual([]);
});

test.each([
  [{ maxConcurrentCount: 1, maxConcurrentPercentage: 1 }, 'both maxConcurrentCount and maxConcurrentPercentage'],
  [{ failureToleranceCount: 0, failureTolerancePercentage: 0 }, 'both failureToleranceCount and failureTolerancePercentage'],
  [{ regionOrder: ['us-east-1'], regionConcurrencyType: 'PARALLEL' }, 'regionOrder'],
])('the conflict in %j is rejected', (preferences, expectedText) => {
  expect(validateOperationPreferences(preferences)).toEqual([{ message: expect.stringContaining(expectedText) }]);
});
