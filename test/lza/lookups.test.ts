import { loadLzaConfig } from '../../lib/config/lza/load';
import { ACCOUNTS, buildCustomizations, FileContents, withParameterValue, writeConfigDirectory } from './config-directory';

function loadStackSet(keys: Record<string, string>, files?: FileContents) {
  return loadLzaConfig(writeConfigDirectory(buildCustomizations(keys), files)).stackSets[0];
}

function loadReplacement(value: string) {
  const files = { 'replacements-config.yaml': `globalReplacements: [{ key: Trusted, value: ${value} }]` };
  return loadStackSet(withParameterValue('{{ Trusted }}'), files).parameters.Value;
}

test.each([
  ['"arn:{{account Audit}}:root"', ['arn:012345678901:root']],
  ['["{{ account Audit }}", "{{account \'Shop\'}}"]', ['012345678901,', { account: 'shop@example.com' }]],
  ['"{{ InstanceId }}"', ['{{ InstanceId }}']],
])('the replacement value %s resolves to %j', (value, expected) => {
  expect(loadReplacement(value)).toEqual(expected);
});

test('an undeclared account in a replacement value is an error', () => {
  expect(() => loadReplacement('"{{account Adit}}"')).toThrow(/\[UndeclaredAccount\] .* Did you mean "Audit"/);
});

test.each([
  ['{ email: shop@example.com, accountId: 012345678901 }', /given for both audit@example.com and shop@example.com/],
  ['{ email: audit@example.com, accountId: 111111111111 }', /has both accountId 012345678901 and 111111111111/],
])('the further accountIds entry %s is an error with its line', (entry, expected) => {
  expect(() => loadStackSet({}, { 'accounts-config.yaml': `${ACCOUNTS}  - ${entry}\n` }))
    .toThrow(new RegExp(`accounts-config.yaml:9: \\[DuplicateEntry\\] .*${expected.source}`));
});

test.each([
  [withParameterValue('[a, b]'), /separate the items with commas/],
  [withParameterValue('{ a: b }'), /put JSON in quotes/],
  [{ regions: '[us-esat-1]' }, /customizations-config.yaml:5: .* Did you mean "us-east-1"/],
  [{ deploymentTargets: '{ organizationalUnits: [Dev] }' }, /Did you mean "Work\/Dev"/],
])('the error for %j names the fix', (keys, expected) => {
  expect(() => loadStackSet(keys)).toThrow(expected);
});
