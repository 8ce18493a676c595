import { CfnParameter, Duration, RemovalPolicy, SecretValue } from 'aws-cdk-lib';
import { Annotations, Match } from 'aws-cdk-lib/assertions';
import { AccountChanges, Canary, Capability, ConcurrencyMode, OrderedStackSets, PermissionModel, RegionConcurrencyType, SecretReference, StackSetTemplate } from '../../lib';
import { createEmptyStack, createStack, createTemplate } from '../support/fixtures';
import { createStackSetOptions, getSynthErrors, matchError } from './support';

const createJsonTemplate = (body) => StackSetTemplate.fromString(JSON.stringify(body));
const sizeTemplate = createTemplate({ parameters: { Size: {} } });
const createAlarmsSet = (options) => [{ name: 'alarms', ...options }];

const INVALID_STACK_SETS: [string, any[], RegExp][] = [
  ['a duplicate name', [{ name: 'twin' }, { name: 'twin', runOrder: 2 }], matchError('DuplicateStackSetName', /"twin" is used more than once/)],
  ['an invalid name', [{ name: '1_alarms' }], matchError('InvalidStackSetName', /1_alarms.*start with a letter/)],
  ['a name of 129 characters', [{ name: 'a'.repeat(129) }], matchError('InvalidStackSetName', /128 at most/)],
  ...[0, -1, 1.5, NaN].map((runOrder): any => [`runOrder ${runOrder}`, createAlarmsSet({ runOrder }), matchError('InvalidOptionValue', new RegExp(`runOrder is ${runOrder}\\. Specify a positive integer`))]),
  ['an unknown dependency', [{ name: 'roles' }, { name: 'alarms', dependsOn: ['role'] }], matchError('UnknownStackSetDependency', /"role".*Did you mean "roles"/)],
  ['a cycle', [{ name: 'a', dependsOn: ['b'] }, { name: 'b', dependsOn: ['a'] }], matchError('StackSetDependencyCycle', /cycle: a -> b -> a/)],
  ['a dependency on itself', createAlarmsSet({ dependsOn: ['alarms'] }), matchError('StackSetDependencyCycle', /cycle: alarms -> alarms/)],
  ['a dependency in a later wave', [{ name: 'a', dependsOn: ['b'] }, { name: 'b', runOrder: 2 }], matchError('DependencyInLaterWave', /"b" of a later wave/)],
  ['no targets', createAlarmsSet({ targets: {} }), matchError('MissingTargets', /no targets/)],
  ['exclusions alone', createAlarmsSet({ targets: { excludedAccounts: ['Audit'] } }), matchError('MissingTargets', /no targets/)],
  ['a misspelled exclusion', createAlarmsSet({ targets: { accounts: ['Audit'], excludeAccounts: ['Log'] } }), matchError('UnknownOption', /Did you mean "excludedAccounts"/)],
  ['an account id without its leading zero', createAlarmsSet({ targets: { accounts: ['12345678901'] } }), matchError('InvalidTargets', /"12345678901".*12 digits/)],
  ['no regions', createAlarmsSet({ regions: [] }), matchError('InvalidRegion', /no regions/)],
  ['a misspelled region', createAlarmsSet({ regions: ['eu-west1'] }), matchError('InvalidRegion', /Did you mean "eu-west-1"/)],
  ['a region from an unset variable', createAlarmsSet({ regions: [undefined] }), matchError('InvalidRegion', /regions has undefined, which is not a region name/)],
  ['a misspelled protected region', createAlarmsSet({ protectedRegions: ['eu-west1'] }), matchError('InvalidRegion', /protectedRegions has "eu-west1".*Did you mean "eu-west-1"/)],
  ['a misspelled region in the order', createAlarmsSet({ operationPreferences: { regionOrder: ['eu-west1'] } }), matchError('InvalidRegion', /regionOrder has "eu-west1"/)],
  ['a runOrder that is a string', createAlarmsSet({ runOrder: '2' }), matchError('InvalidOptionValue', /runOrder is "2"/)],
  ['a bake time longer than the wave timeout', createAlarmsSet({ canary: Canary.targets({ accounts: ['Audit'] }, { bakeTime: Duration.days(1) }) }), matchError('InvalidOptionValue', /bakeTime is 86400 seconds.*43200/)],
  ['an ARN for the execution role', createAlarmsSet({ permissionModel: PermissionModel.selfManaged({ executionRoleName: 'arn:aws:iam::111122223333:role/Deployer' }) }), matchError('InvalidPermissionModel', /executionRoleName is an ARN/)],
  ['a missing template', createAlarmsSet({ template: StackSetTemplate.fromFile('/absent/alarms.yaml') }), matchError('InvalidTemplate', /absent\/alarms.yaml/)],
  ['a malformed template', createAlarmsSet({ template: StackSetTemplate.fromString('Resources: [unclosed') }), matchError('InvalidTemplate', /alarms.*template.*line/)],
  ['an empty template', createAlarmsSet({ template: StackSetTemplate.fromString('') }), matchError('InvalidTemplate', /alarms.*template/)],
  ['an oversized template', createAlarmsSet({ template: createJsonTemplate({ Description: 'x'.repeat(1_100_000), Resources: { Queue: { Type: 'AWS::SQS::Queue' } } }) }), matchError('SynthLimitExceeded', /alarms.*bytes/)],
  ['a parameter that the template lacks', createAlarmsSet({ template: sizeTemplate, parameters: { Size: '1', Sise: '2' } }), matchError('UnknownTemplateParameter', /no parameter "Sise".*Did you mean "Size"/)],
  ['a required parameter without a value', createAlarmsSet({ template: sizeTemplate }), matchError('MissingParameterValue', /"Size" has no default and no value/)],
  ['a required parameter that only overrides set', createAlarmsSet({ template: sizeTemplate, parameterOverrides: [{ parameters: { Size: '1' } }] }), matchError('MissingParameterValue', /even where overrides supply one/)],
  ['an override for a region without instances', createAlarmsSet({ template: sizeTemplate, regions: ['us-east-1'], parameters: { Size: '1' }, parameterOverrides: [{ regions: ['eu-west-1'], parameters: { Size: '2' } }] }), matchError('InvalidRegion', /"eu-west-1", where the stack set does not deploy/)],
  ['a secure reference as a value', createAlarmsSet({ template: sizeTemplate, parameters: { Size: SecretValue.secretsManager('db').unsafeUnwrap() } }), matchError('SecureReferenceInParameter', /Use secretParameters/)],
  ['a secret for a parameter without NoEcho', createAlarmsSet({ template: sizeTemplate, secretParameters: { Size: SecretReference.fromSecureString('/db') } }), matchError('SecretWithoutNoEcho', /NoEcho: true/)],
  ['a missing capability', createAlarmsSet({ template: createTemplate({ role: 'Auditor' }), capabilities: [Capability.IAM] }), matchError('MissingCapability', /Add Capability.NAMED_IAM/)],
  ['a transform without a role that can run it', createAlarmsSet({ template: createJsonTemplate({ Transform: 'AWS::LanguageExtensions', Resources: { Queue: { Type: 'AWS::SQS::Queue' } } }), capabilities: [Capability.AUTO_EXPAND] }), matchError('InvalidPermissionModel', /executionRole/)],
  ['a custom execution role with the wrong prefix', createAlarmsSet({ permissionModel: PermissionModel.serviceManaged({ executionRole: { roleName: 'Mine', template: createTemplate() } }) }), matchError('InvalidPermissionModel', /"Mine".*stacksets-exec-custom-/)],
  ['a concurrency count and percentage', createAlarmsSet({ operationPreferences: { maxConcurrentCount: 1, maxConcurrentPercentage: 10 } }), matchError('InvalidOptionValue', /both maxConcurrentCount and maxConcurrentPercentage/)],
  ['a tolerance count and percentage', createAlarmsSet({ operationPreferences: { failureToleranceCount: 0, failureTolerancePercentage: 0 } }), matchError('InvalidOptionValue', /both failureToleranceCount and/)],
  ['a region order for parallel regions', createAlarmsSet({ operationPreferences: { regionOrder: ['us-east-1'], regionConcurrencyType: RegionConcurrencyType.PARALLEL } }), matchError('InvalidOptionValue', /regionOrder/)],
  ['a negative allowedFailures', createAlarmsSet({ allowedFailures: -1 }), matchError('InvalidOptionValue', /allowedFailures is -1/)],
  ['a snapshot removal policy', createAlarmsSet({ removalPolicy: RemovalPolicy.SNAPSHOT }), matchError('InvalidOptionValue', /Use DESTROY or RETAIN/)],
  ['a parameter that is both plain and secret', createAlarmsSet({ template: sizeTemplate, parameters: { Size: '1' }, secretParameters: { Size: SecretReference.fromSecureString('/db') } }), matchError('ConflictingParameterSources', /"Size" is in both/)],
  ['a parameter value that is a number', createAlarmsSet({ template: sizeTemplate, parameters: { Size: 1 } }), matchError('InvalidParameterValue', /"Size" has a value of type number/)],
  ['a value outside AllowedValues', createAlarmsSet({ template: createTemplate({ parameters: { Size: { AllowedValues: ['S', 'M'] } } }), parameters: { Size: 'L' } }), matchError('InvalidParameterValue', /"Size" is "L".*S, M/)],
  ['an undefined template', createAlarmsSet({ template: undefined }), matchError('MissingTemplate', /"alarms".*template is missing/)],
  ['an unknown capability', createAlarmsSet({ capabilities: ['IAM'] }), matchError('InvalidOptionValue', /"IAM" is unknown.*CAPABILITY_IAM/)],
  ['the ownership tag', createAlarmsSet({ tags: { 'ordered-stacksets:owner': 'me' } }), matchError('InvalidTag', /reserved/)],
];

test.each(INVALID_STACK_SETS)('%s fails at synth', (_, sets, message) => {
  expect(getSynthErrors(createStack(sets))).toMatch(message);
});

test('all errors are reported together', () => {
  const errors = getSynthErrors(createStack(INVALID_STACK_SETS.flatMap(([, sets]) => sets.filter(({ name }) => name !== 'a' && name !== 'b'))));
  const independentCases = INVALID_STACK_SETS.filter(([, sets]) => !sets.some(({ name, dependsOn }) => name === 'a' || dependsOn));
  expect(independentCases.filter(([, , message]) => !message.test(errors)).map(([title]) => title)).toEqual([]);
});

test('deploy-time values are rejected for numbers that must be known at synth', () => {
  const stack = createEmptyStack();
  const number = new CfnParameter(stack, 'Number', { type: 'Number' }).valueAsNumber;
  createStack(createAlarmsSet({ runOrder: number, allowedFailures: number }), { timeout: Duration.seconds(number) }, stack);
  const errors = getSynthErrors(stack);
  for (const name of ['runOrder', 'allowedFailures', 'timeout']) expect(errors).toContain(`${name} is a deploy-time value`);
});

test.each([
  [{ runorder: 2 }, matchError('UnknownOption', /"alarms".*option "runorder" is unknown. Did you mean "runOrder"/)],
  [{ regions: 'us-east-1' }, matchError('InvalidOptionType', /regions is "us-east-1"\. Specify a list/)],
  [{ dependsOn: 'roles' }, matchError('InvalidOptionType', /dependsOn is "roles"\. Specify a list/)],
  [{ targets: { accounts: 'Audit' } }, matchError('InvalidOptionType', /targets.accounts is "Audit"\. Specify a list/)],
  [{ template: 'alarms.yaml' }, matchError('InvalidOptionType', /template is a string. Use StackSetTemplate.fromFile/)],
  [{ parameterOverrides: [{ targets: { accounts: ['Audit'] } }] }, matchError('InvalidOptionType', /parameterOverrides\[0\] has no parameters/)],
])('%j, which has the wrong type, throws in addStackSet', (options, message) => {
  expect(() => createStack(createAlarmsSet(options))).toThrow(message);
});

test('a byte order mark at the start of an inline template is accepted', () => {
  expect(getSynthErrors(createStack(createAlarmsSet({ template: StackSetTemplate.fromString('\uFEFF{ "Resources": { "Queue": { "Type": "AWS::SQS::Queue" } } }') })))).toBe('');
});

test('wave() lists the existing waves if the runOrder is unknown', () => {
  const sets = createStack([{ name: 'a', runOrder: 10 }, { name: 'b', runOrder: 20 }]).node.findChild('Sets') as OrderedStackSets;
  expect(() => sets.wave(2)).toThrow(matchError('UnknownWave', /runOrder 2.*10, 20/));
});

describe('limits', () => {
  const createAccountIds = (count) => Array.from({ length: count }, (_, index) => String(100000000000 + index));

  test.each([
    ['sets', () => createStack(createStackSetOptions(501)), matchError('SynthLimitExceeded', /501 stack sets, and the limit is 500/)],
    ['waves', () => createStack(createStackSetOptions(51, (index) => ({ runOrder: index + 1 }))), matchError('SynthLimitExceeded', /51 waves, and the limit is 50/)],
    ['instances', () => createStack(createAlarmsSet({ targets: { accounts: createAccountIds(10_001) }, regions: createStackSetOptions(10).map((_, index) => `us-east-${index}`) })), matchError('SynthLimitExceeded', /100010 instances/)],
    ['request size', () => createStack(createStackSetOptions(110, () => ({ template: sizeTemplate, parameters: { Size: 'x'.repeat(4000) } }))), matchError('SynthLimitExceeded', /wave 1 take \d+ bytes/)],
    ['the timeout', () => createStack(createAlarmsSet({}), { timeout: Duration.hours(13) }), matchError('InvalidOptionValue', /12 hours/)],
  ])('on %s are enforced and stated in the error', (_, createInvalidStack, message) => {
    expect(getSynthErrors(createInvalidStack())).toMatch(message);
  });
});

describe('an output', () => {
  test.each([
    ['that the template lacks', 'GatewayID', {}, 2, matchError('UnknownTemplateOutput', /Did you mean "GatewayId"/)],
    ['used in its own wave', 'GatewayId', {}, 1, matchError('ValueNotYetAvailable', /Give "spokes" a runOrder above 1/)],
    ['without a role', 'GatewayId', { roleName: undefined }, 2, matchError('MissingOutputRole', /needs a role/)],
    ['in a region without instances', 'GatewayId', { region: 'eu-west-1' }, 2, matchError('InvalidOutputRegion', /eu-west-1, where the stack set does not deploy/)],
  ])('%s fails at synth', (_, name, options, runOrder, message) => {
    const stack = createEmptyStack();
    const sets = new OrderedStackSets(stack, 'Sets', { targets: { accounts: ['Network'] }, regions: ['us-east-1'] });
    const hub = sets.addStackSet({ name: 'hub', template: createTemplate({ outputs: { GatewayId: { Value: 'tgw' } } }) });
    sets.addStackSet({ name: 'spokes', runOrder, template: sizeTemplate, parameters: { Size: hub.output(name, { account: 'Network', roleName: 'Reader', ...options }) } });
    expect(getSynthErrors(stack)).toMatch(message);
  });

  test('of a set whose regions are a deploy-time list needs a region', () => {
    const stack = createEmptyStack();
    const regions = new CfnParameter(stack, 'Regions', { type: 'CommaDelimitedList' }).valueAsList;
    const sets = new OrderedStackSets(stack, 'Sets', { targets: { accounts: ['Network'] }, regions, outputRoleName: 'Reader' });
    sets.addStackSet({ name: 'hub', template: createTemplate({ outputs: { GatewayId: { Value: 'tgw' } } }) }).output('GatewayId', { account: 'Network' });
    expect(getSynthErrors(stack)).toMatch(matchError('InvalidOutputRegion', /Specify region/));
  });
});

test('STRICT mode warns when it reduces the requested concurrency, and not otherwise', () => {
  const findWarnings = (preferences) => Annotations.fromStack(createStack(createAlarmsSet({
    operationPreferences: { concurrencyMode: ConcurrencyMode.STRICT_FAILURE_TOLERANCE, ...preferences },
  }))).findWarning('*', Match.stringLikeRegexp('STRICT'));
  expect(findWarnings({ maxConcurrentPercentage: 100 })[0].entry.data).toContain('at most 1 account');
  expect(findWarnings({ maxConcurrentCount: 3, failureToleranceCount: 2 })).toEqual([]);
});

test.each([
  ['a negative maxDeletedStacks', { maxDeletedStacks: -1 }, matchError('InvalidOptionValue', /maxDeletedStacks is -1\. Specify an integer/)],
  ['a token without quotes', { confirmationToken: 1234567890 as any }, matchError('InvalidOptionType', /confirmationToken is 1234567890.*in quotes/)],
  ['deleteAfter without a schedule', { accountChanges: AccountChanges.ignore({ deleteAfter: Duration.days(1) }) }, matchError('InvalidOptionValue', /ignore\(\).*deleteAfter/)],
  [
    'deleteAfter with retention',
    { accountChanges: AccountChanges.follow({ deleteAfter: Duration.days(1), retainStacksOnAccountRemoval: true }) },
    matchError('InvalidOptionValue', /deleteAfter and retainStacksOnAccountRemoval/),
  ],
])('%s is rejected', (_title, props, expected) => {
  expect(getSynthErrors(createStack([{ name: 'alarms' }], props))).toMatch(expected);
});
