import { loadLzaConfig, readLzaOrganization } from '../../lib/config/lza/load';
import { ACCOUNTS, writeConfigDirectory, buildCustomizations, FileContents, withParameterValue } from './config-directory';

const loadConfig = (text: string | undefined, files?: FileContents) => loadLzaConfig(writeConfigDirectory(text, files));
const loadStackSet = (keys: Record<string, string | undefined>, files?: FileContents) => loadConfig(buildCustomizations(keys), files).stackSets[0];
const WITHOUT_ORGANIZATION_FILES = { 'accounts-config.yaml': undefined, 'organization-config.yaml': undefined };

describe('targets', () => {
  test.each([
    ['{ organizationalUnits: [Work] }', ['shop@example.com']],
    ['{ organizationalUnits: [Work, Work/Dev], accounts: [Shop] }', ['dev@example.com', 'shop@example.com']],
    ['{ organizationalUnits: [Root], excludedAccounts: [Shop] }', ['012345678901', 'dev@example.com', 'root@example.com']],
    ['{ accounts: [Shop], excludedAccounts: [Shop] }', []],
    ['{ organizationalUnits: [Empty, Closed] }', []],
  ])('%s', (deploymentTargets, accounts) => {
    expect(loadStackSet({ deploymentTargets }).targets).toEqual({ accounts });
  });

  test('without accounts-config.yaml, an OU excludes its nested OUs and Root means every account', () => {
    expect(loadStackSet({ deploymentTargets: '{ organizationalUnits: [Work], accounts: [Any] }' }, WITHOUT_ORGANIZATION_FILES).targets)
      .toMatchObject({ organizationalUnits: ['Work'], includeNested: false, accounts: ['Any'] });
    expect(loadStackSet({ deploymentTargets: '{ organizationalUnits: [Work, Root] }' }, { 'accounts-config.yaml': undefined }).targets)
      .toMatchObject({ organizationalUnits: ['Root'], includeNested: true, excludedOrganizationalUnits: ['Closed'] });
  });

  test('excludedRegions narrows regions and regionOrder', () => {
    expect(loadStackSet({
      regions: '[{{Regions}}]',
      deploymentTargets: '{ accounts: [Audit], excludedRegions: [eu-west-1] }',
      operationPreferences: '{ regionOrder: [{{ Regions }}], maxConcurrentCount: 5 }',
    })).toMatchObject({
      regions: ['us-east-1'],
      excludedRegions: ['eu-west-1'],
      operationPreferences: { regionOrder: ['us-east-1'], maxConcurrentCount: 5 },
    });
  });

  test('excluding every region leaves no target', () => {
    expect(loadStackSet({ deploymentTargets: '{ accounts: [Audit], excludedRegions: [us-east-1] }' }).targets).toEqual({ accounts: [] });
  });
});

describe('parameter values', () => {
  test.each([
    ['007', ['007']],
    ['1.10', ['1.10']],
    ['""', []],
    ['\'{"a":{"b":1}}\'', ['{"a":{"b":1}}']],
    ['{{ Url }}', ['https://example.com/?a=1&b="2", c: #3']],
    ['"{{{Url}}}"', ['https://example.com/?a=1&b="2", c: #3']],
    ['{{Zero}}-{{Blank}}-{{Regions}}', ['0--us-east-1,eu-west-1']],
    ['{{ account Audit }}', ['012345678901']],
    ['arn:{{account Shop}}:root', ['arn:', { account: 'shop@example.com' }, ':root']],
    ['x-{{ Stored }}', ['x-', { ssmPath: '/config/stored' }]],
    ['\'a {{resolve:ssm:/b}} c\'', ['a {{resolve:ssm:/b}} c']],
    ['{{resolve:ssm:/b}}', ['{{resolve:ssm:/b}}']],
    ['"{{resolve:ssm:/{{Stem}}/b}}"', ['{{resolve:ssm:/topic/b}}']],
    ['{{resolve:ssm:/b/{{ Stem }}}}', ['{{resolve:ssm:/b/topic}}']],
  ])('%s', (value, parts) => {
    expect(loadStackSet(withParameterValue(value)).parameters).toEqual({ Value: parts });
  });

  test.each([
    ['ssm-secure:/a/b:3', { secureString: '/a/b', version: 3 }],
    ['secretsmanager:db', { secretId: 'db' }],
    ['secretsmanager:db:SecretString:password::v1', { secretId: 'db', jsonField: 'password', versionId: 'v1' }],
    [
      'secretsmanager:arn:aws:secretsmanager:us-east-1:111122223333:secret:db-AbCdEf:SecretString::AWSPREVIOUS',
      { secretId: 'arn:aws:secretsmanager:us-east-1:111122223333:secret:db-AbCdEf', versionStage: 'AWSPREVIOUS' },
    ],
  ])('%s is a secret', (reference, secret) => {
    const { parameters, secretParameters } = loadStackSet(withParameterValue(`"{{resolve:${reference}}}"`));
    expect([parameters, secretParameters]).toEqual([{}, { Value: secret }]);
  });

  test('an undefined token remains in the value, with a warning', () => {
    const { stackSets, warnings } = loadConfig(buildCustomizations(withParameterValue('"{{ Stm }}"')));
    expect(stackSets[0].parameters.Value).toEqual(['{{Stm}}']);
    expect(warnings).toEqual([expect.stringMatching(/customizations-config.yaml:9: .*Did you mean "Stem"/)]);
  });
});

test('an SSM replacement in regions is looked up', () => {
  const directory = writeConfigDirectory(buildCustomizations({ regions: '[{{ Stored }}]' }));
  expect(loadLzaConfig(directory, (path) => ({ '/config/stored': 'us-east-1,us-west-2' })[path]).stackSets[0].regions).toEqual(['us-east-1', 'us-west-2']);
  expect(() => loadLzaConfig(directory)).toThrow(':5: [ValueRequiredAtSynth] An entry of regions needs the SSM parameter /config/stored at synthesis');
});

test('a set without runOrder gets the highest runOrder of its dependencies', () => {
  const { stackSets } = loadConfig(buildCustomizations({ dependsOn: '[set1, set3]' }, { dependsOn: '[set2]' }, { runOrder: '20' }, {}));
  expect(stackSets.map(({ runOrder }) => runOrder)).toEqual([20, 20, 20, 1]);
});

test('anchors, merge keys and nested includes work, and other sections are not validated', () => {
  const { stackSets } = loadConfig(`shared: &shared
  template: "{{Stem}}.yaml"
  name: replaced
customizations:
  cloudFormationStacks: [{ anything: {{ Undefined }} }]
  cloudFormationStackSets:
    - name: first
      <<: [*shared, !include parts/targets.yaml]
      description: >
        Two
        lines
    - !include parts/second.yaml
`, {
    'parts/targets.yaml': 'regions: [{{Regions}}]\ndeploymentTargets: { accounts: [Audit] }',
    'parts/second.yaml': 'name: second\ntemplate: topic.yaml\nterminationProtection: true\n<<: !include targets.yaml',
  });
  const regions = ['us-east-1', 'eu-west-1'];
  expect(stackSets).toMatchObject([
    { name: 'first', regions, description: 'Two lines\n', templatePath: expect.stringMatching(/config-\w+.topic.yaml$/) },
    { name: 'second', regions, terminationProtection: true },
  ]);
});

test.each([
  'customizations:\n  cloudFormationStackSets: []',
  'customizations:\n  cloudFormationStacks: []',
  'cloudFormationStackSets: []',
])('%j has no stack sets', (text) => {
  expect(loadConfig(text).stackSets).toEqual([]);
});

describe('invalid configuration', () => {
  test.each<[Record<string, string | undefined>, string]>([
    [{ runorder: '2' }, ':7: [UnknownKey] The key "runorder" is unknown in an entry of cloudFormationStackSets. Did you mean "runOrder"?'],
    [{ runOrder: '1.5' }, ':7: [InvalidValue] runOrder must be an integer of 1 or more, not "1.5"'],
    [{ name: 'my_set' }, ':3: [InvalidValue] The name "my_set" must start with a letter'],
    [{ template: undefined }, ':3: [MissingValue] An entry of cloudFormationStackSets needs a value for "template"'],
    [{ template: 'none.yaml' }, ':4: [FileNotFound] The template "none.yaml" is not a file'],
    [{ regions: 'us-east-1' }, ':5: [InvalidValueType] regions must be a list'],
    [{ regions: '[]' }, ':5: [MissingValue] regions is empty'],
    [{ regions: '[{{Region}}]' }, ':5: [UndefinedReplacement] {{ Region }} is not defined in replacements-config.yaml. Did you mean "Regions"?'],
    [{ deploymentTargets: '{ organizationalUnits: [Wrok] }' }, ':6: [UndeclaredOrganizationalUnit] The OU "Wrok" is not declared in organization-config.yaml. Did you mean "Work"?'],
    [{ deploymentTargets: '{ accounts: [012345678901] }' }, '[UndeclaredAccount] accounts-config.yaml has no account named "012345678901". Use its name, "Audit"'],
    [{ deploymentTargets: '{ accounts: [Shop], excludeAccounts: [Shop] }' }, 'Did you mean "excludedAccounts"?'],
    [{ deploymentTargets: '{}' }, '[MissingValue] deploymentTargets needs organizationalUnits or accounts'],
    [{ capabilities: '[NAMED_IAM]' }, 'Did you mean "CAPABILITY_NAMED_IAM"?'],
    [{ terminationProtection: 'maybe' }, '[InvalidValue] terminationProtection must be true or false'],
    [{ operationPreferences: '{ maxConcurrentCount: 1, maxConcurrentPercentage: 5 }' }, '[InvalidOperationPreferences] operationPreferences has both maxConcurrentCount and maxConcurrentPercentage'],
    [{ operationPreferences: '\n        maxConcurrentCount: 1\n        failureTolerancePercentage: 101' }, ':9: [InvalidOperationPreferences] operationPreferences.failureTolerancePercentage is 101'],
    [{ operationPreferences: '{ failureToleranceCount: -1 }' }, '[InvalidOperationPreferences] operationPreferences.failureToleranceCount is -1'],
    [{ operationPreferences: '{ maxConcurrentCount: all }' }, '[InvalidValue] maxConcurrentCount must be an integer, not "all"'],
    [{ dependsOn: '[set0]' }, '[InvalidDependsOn] Stack sets depend on each other: set0 -> set0'],
    [{ dependsOn: '[set9]' }, '[InvalidDependsOn] dependsOn names "set9", which is not a stack set'],
    [withParameterValue('{ a: 1 }'), ':9: [InvalidValueType] value must be a string (put JSON in quotes)'],
    [withParameterValue('!Ref Other'), ':9: [UnsupportedTag] value has the tag !Ref'],
    [withParameterValue('{{ account Adit }}'), 'Did you mean "Audit"?'],
    [withParameterValue('"x{{resolve:secretsmanager:db}}"'), '[InvalidSecretReference] A reference to a secret must be the whole value of the parameter "Value"'],
    [withParameterValue('"{{#if Zero}}a{{/if}}"'), ':9: [UnsupportedHandlebarsBlock] The Handlebars block'],
    [{ runOrder: '1\n      runOrder: 2' }, ':8: [DuplicateKey] The key "runOrder" appears twice'],
    [{ description: '!include none.yaml' }, ':7: [FileNotFound] The included file "none.yaml" does not exist'],
  ])('%j', (keys, message) => {
    expect(() => loadStackSet(keys)).toThrow(message);
  });

  test.each([
    [undefined, /\[ConfigurationNotFound\] .* has no customizations-config.yaml/],
    ['', '[EmptyConfiguration] The file is empty'],
    ['customisations: {}', 'Did you mean "customizations"?'],
    ['customizations:\n  cloudformationStacksets: []', ':2: [UnknownKey] The key "cloudformationStacksets"'],
    ['cloudFormationStackSets:\n  - name: a', '[MisplacedKey] cloudFormationStackSets is at the top level'],
    [buildCustomizations({ name: 'a' }, { name: 'a' }), ':7: [DuplicateEntry] Two stack sets are named "a"'],
    [buildCustomizations({ runOrder: '1', dependsOn: '[set1]' }, { runOrder: '2' }), '[InvalidDependsOn] "set0" has runOrder 1 but depends on "set1", which has 2'],
    [buildCustomizations({ dependsOn: '[set1]' }, { dependsOn: '[set0]' }), ':12: [InvalidDependsOn] Stack sets depend on each other: set0 -> set1 -> set0'],
  ])('the file %j', (text, message) => {
    expect(() => loadConfig(text)).toThrow(message);
  });

  const exponentialIncludes = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`${n}.yaml`, `- !include ${n + 1}.yaml\n`.repeat(2)]));
  test.each<[string, FileContents]>([
    ['[UndeclaredOrganizationalUnit] The OU "Work/Dve" is not declared', { 'accounts-config.yaml': ACCOUNTS.replace('Work/Dev', 'Work/Dve') }],
    ['[AccountInIgnoredOrganizationalUnit] Account "ShopDev" is in the ignored OU "Closed"', { 'accounts-config.yaml': ACCOUNTS.replace('Work/Dev', 'Closed') }],
    ['Did you mean "workloadAccounts"?', { 'accounts-config.yaml': ACCOUNTS.replace('workloadAccounts', 'workloadAcounts') }],
    ['accounts-config.yaml:8: [InvalidValue] The account id "12345678901" must have 12 digits', { 'accounts-config.yaml': ACCOUNTS.replace(': 0', ': ') }],
    ['[DuplicateEntry] Two accounts have the name "Shop"', { 'accounts-config.yaml': ACCOUNTS.replace('ShopDev', 'Shop') }],
    ['[RegionNotEnabled] The region "us-east-1" is not among the enabledRegions', { 'global-config.yaml': 'enabledRegions: [eu-west-1]' }],
    ['b.yaml:1: [InvalidInclude] Files include each other', { 'global-config.yaml': 'a: !include b.yaml', 'b.yaml': 'c: !include ./global-config.yaml' }],
    ['[AliasLimitExceeded] Aliases expand to more than', { 'global-config.yaml': 'a: !include 0.yaml', ...exponentialIncludes, '40.yaml': 'x' }],
  ])('%s', (message, files) => {
    expect(() => loadStackSet({}, files)).toThrow(message);
  });

  test('a file that cannot be parsed is the only error reported', () => {
    expect(() => loadStackSet({ regions: '[{{Regions}}]' }, { 'replacements-config.yaml': 'a:\n\tb: c' })).toThrow(/config-\w+:\n  - replacements-config.yaml:2: \[InvalidYaml\] Tabs.*$/);
  });

  test('all errors are reported together, each with its file', () => {
    const text = `${buildCustomizations({ runOrder: 'first' })}    - !include more.yaml\n`;
    expect(() => loadConfig(text, { 'more.yaml': 'name: more\nregion: []' })).toThrow(/customizations-config.yaml:7: \[InvalidValue\] runOrder[^]*more.yaml:2: \[UnknownKey\] The key "region"/);
  });
});

test('the organization has the management account first', () => {
  const organization = readLzaOrganization(writeConfigDirectory(undefined, { 'global-config.yaml': 'homeRegion: eu-west-1' }));
  expect(organization).toMatchObject({
    organizationalUnits: ['Security', 'Work', 'Work/Dev', 'Empty', 'Closed'],
    homeRegion: 'eu-west-1',
    ssmPaths: ['/config/stored'],
  });
  expect(organization.accounts?.slice(0, 2)).toEqual([
    { name: 'Management', email: 'root@example.com', organizationalUnit: 'Root' },
    { name: 'Audit', email: 'audit@example.com', id: '012345678901', organizationalUnit: 'Security' },
  ]);
  expect(readLzaOrganization(writeConfigDirectory(undefined, WITHOUT_ORGANIZATION_FILES)).accounts).toBeUndefined();
});
