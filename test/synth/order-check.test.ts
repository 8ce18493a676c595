import { summarizeTemplate } from '../../lib/config/yaml/template-summary';
import { Targets } from '../../lib/contract/resource-properties';
import { checkOrder } from '../../lib/private/model/order-check/check-order';
import { OrderCheckInput } from '../../lib/private/model/order-check/order-check-input';

const writeParameter = (name: string, extra = '') => `Resources:\n  P: { Type: AWS::SSM::Parameter, ${extra} Properties: { Name: ${name} } }\n`;
const useValue = (value: string, extra = '') => `Resources:\n  T: { Type: AWS::SNS::Topic, ${extra} Properties: { TopicName: ${value} } }\n`;
const exportValue = (name: string) => `Outputs:\n  O: { Value: v, Export: { Name: ${name} } }\n`;
const declareParameter = (type: string, value: string) => `Parameters:\n  In: { Type: '${type}', Default: '${value}' }\n`;
const createErrorMatcher = (message: RegExp) => expect.objectContaining({ code: 'OrderViolation', message: expect.stringMatching(message) });
const READER_TEMPLATE = useValue('"{{resolve:ssm:/a}}"');
const SSM_VALUE_TYPE = 'AWS::SSM::Parameter::Value<String>';

function createInput(name: string, template: string, options: Partial<OrderCheckInput> = {}): OrderCheckInput {
  return {
    name,
    runOrder: 1,
    dependsOn: [],
    summary: summarizeTemplate(template),
    parameters: {},
    overriddenParameterNames: [],
    regions: ['us-east-1'],
    targets: { organizationalUnits: ['Root'] },
    acknowledgeOrder: [],
    ...options,
  };
}

/** A certain dependency is an error if `producer` is in a later wave. A possible dependency only extends `dependsOn` within a wave. */
function classifyDependency(consumer: OrderCheckInput, producer: OrderCheckInput) {
  if (checkOrder([consumer, { ...producer, runOrder: 2 }]).errors.length > 0) {
    return 'certain';
  }
  return checkOrder([consumer, producer]).inferredDependsOn.size > 0 ? 'possible' : 'none';
}

test('a consumer in an earlier wave is an error that names both sets, the value and the fixes', () => {
  const { errors } = checkOrder([createInput('alarms', READER_TEMPLATE), createInput('topic', writeParameter('/a'), { runOrder: 5 })]);
  expect(errors).toEqual([createErrorMatcher(/"alarms".*"\/a".*"topic".*runOrder of 5 or more.*acknowledgeOrder/)]);
});

test('a consumer in a later wave gets no dependency and no error', () => {
  expect(checkOrder([createInput('alarms', READER_TEMPLATE, { runOrder: 2 }), createInput('topic', writeParameter('/a'))])).toEqual({ inferredDependsOn: new Map(), errors: [] });
});

test('a chain of exports in one wave gets its dependencies, except those already declared', () => {
  const { inferredDependsOn, errors } = checkOrder([
    createInput('server', useValue('[!ImportValue group, !ImportValue vpc, !ImportValue vpc]')),
    createInput('group', useValue('!ImportValue vpc') + exportValue('group'), { dependsOn: ['network'] }),
    createInput('network', useValue('x') + exportValue('vpc')),
  ]);
  expect(errors).toEqual([]);
  expect(Object.fromEntries(inferredDependsOn)).toEqual({ server: ['group', 'network'] });
});

test.each<[string, string, string, Partial<OrderCheckInput>?]>([
  ['certain', 'the default of an SSM-typed parameter', declareParameter(SSM_VALUE_TYPE, '/a') + useValue('x')],
  ['certain', 'the value of an SSM-typed parameter', declareParameter(SSM_VALUE_TYPE, '/b') + useValue('x'), { parameters: { In: '/a' } }],
  ['certain', 'a versioned reference inside text', useValue('"x-{{resolve:ssm:/a:3}}-y"')],
  ['certain', 'Fn::Sub over a parameter', declareParameter('String', 'a') + useValue('!Sub "{{resolve:ssm:/${In}}}"')],
  ['certain', 'Fn::Sub with variables', useValue('!Sub ["{{resolve:ssm:${V}}}", { V: /a }]')],
  ['certain', 'Fn::Join', declareParameter('String', '/a') + useValue('!Join ["", ["{{resolve:ssm:", !Ref In, "}}"]]')],
  ['possible', 'a conditional resource', useValue('"{{resolve:ssm:/a}}"', 'Condition: C,')],
  ['possible', 'a branch of Fn::If', useValue('!If [C, "{{resolve:ssm:/a}}", x]')],
  ['possible', 'an overridden parameter', declareParameter(SSM_VALUE_TYPE, '/a') + useValue('x'), { overriddenParameterNames: ['In'] }],
  ['possible', 'an acknowledged value', READER_TEMPLATE, { acknowledgeOrder: ['/a'] }],
  ['possible', 'an acknowledged producer', READER_TEMPLATE, { acknowledgeOrder: ['producer'] }],
  ['none', 'a replaced default', declareParameter(SSM_VALUE_TYPE, '/a') + useValue('x'), { parameters: { In: '/b' } }],
  ['none', 'a deploy-time value', declareParameter(SSM_VALUE_TYPE, '/a') + useValue('x'), { parameters: { In: undefined } }],
  ['none', 'a name taken from a resource', useValue('!Sub "{{resolve:ssm:/a${Other.Arn}}}"')],
  ['none', 'an export of the same name', useValue('!ImportValue /a')],
  ['none', 'a reference in a description', `Description: "{{resolve:ssm:/a}}"\n${useValue('x')}`],
  ['none', 'a template that cannot be read', READER_TEMPLATE, { summary: undefined }],
])('%s dependency through %s', (expected, _, template, options = {}) => {
  expect(classifyDependency(createInput('consumer', template, options), createInput('producer', writeParameter('/a')))).toBe(expected);
});

test.each([
  ['certain', '"/${AWS::Region}/a"'],
  ['none', '"/${AWS::StackName}/a"'],
])('%s dependency where both names are %s', (expected, name) => {
  const consumer = createInput('consumer', useValue(`!Sub "{{resolve:ssm:${JSON.parse(name)}}}"`));
  expect(classifyDependency(consumer, createInput('producer', writeParameter(`!Sub ${name}`)))).toBe(expected);
});

test('a conditional producer is only a possible dependency', () => {
  expect(classifyDependency(createInput('consumer', READER_TEMPLATE), createInput('producer', writeParameter('/a', 'Condition: C,')))).toBe('possible');
});

const selectOus = (...organizationalUnits: string[]) => ({ organizationalUnits });
const selectAccounts = (...list: string[]) => ({ accounts: list });
test.each<[string, Targets | undefined, Targets]>([
  ['certain', selectOus('Work'), selectOus('Work/Dev')],
  ['certain', selectOus('/Root/Work/'), selectOus('Work/Dev')],
  ['certain', selectOus('r-ab12'), selectOus('Work')],
  ['certain', selectOus('Root'), selectOus('ou-ab12-cdef3456')],
  ['certain', selectOus('Root'), selectAccounts('Audit')],
  ['certain', selectAccounts('A@example.com'), selectAccounts('a@example.com')],
  ['possible', undefined, selectOus('Root')],
  ['possible', selectOus('Work'), selectAccounts('Audit')],
  ['possible', selectOus('Work'), selectOus('ou-ab12-cdef3456')],
  ['possible', selectAccounts('111122223333'), selectAccounts('Audit')],
  ['possible', { ...selectOus('Root'), excludedAccounts: ['111122223333'] }, selectAccounts('Audit')],
  ['none', selectOus('Work'), selectOus('Workshop')],
  ['none', { ...selectOus('Work'), includeNested: false }, selectOus('Work/Dev')],
  ['none', { ...selectOus('Root'), excludedOrganizationalUnits: ['Work'] }, selectOus('Work/Dev')],
  ['none', { ...selectOus('Root'), excludedAccounts: ['Audit'] }, selectAccounts('Audit')],
  ['none', selectAccounts('Audit'), selectAccounts('Network')],
  ['none', selectAccounts(), selectOus('Root')],
])('%s dependency between targets %j and %j', (expected, a, b) => {
  expect(classifyDependency(createInput('consumer', READER_TEMPLATE, { targets: a }), createInput('producer', writeParameter('/a'), { targets: b }))).toBe(expected);
  expect(classifyDependency(createInput('consumer', READER_TEMPLATE, { targets: b }), createInput('producer', writeParameter('/a'), { targets: a }))).toBe(expected);
});

test.each([
  ['certain', ['eu-west-1', 'us-east-1']],
  ['possible', ['${AWS::Region}']],
  ['possible', undefined],
  ['none', ['eu-west-1']],
])('%s dependency from regions %j to us-east-1', (expected, regions) => {
  expect(classifyDependency(createInput('consumer', READER_TEMPLATE, { regions }), createInput('producer', writeParameter('/a')))).toBe(expected);
});

test('an earlier producer prevents the error about a later producer only if the two overlap', () => {
  const getErrorsWithEarlyProducer = (region: string) => checkOrder([
    createInput('early', writeParameter('/a'), { regions: [region] }),
    createInput('consumer', READER_TEMPLATE, { runOrder: 2, regions: ['us-east-1', 'eu-west-1'] }),
    createInput('late', writeParameter('/a'), { runOrder: 3 }),
  ]).errors;
  expect(getErrorsWithEarlyProducer('us-east-1')).toEqual([]);
  expect(getErrorsWithEarlyProducer('eu-west-1')).toEqual([createErrorMatcher(/which "late"/)]);
});

describe('cycles', () => {
  const createFirst = (value: string) => createInput('first', useValue(value) + exportValue('one'));
  const second = createInput('second', useValue('!ImportValue one') + exportValue('two'));

  test('a certain cycle is an error', () => {
    expect(checkOrder([createFirst('!ImportValue two'), second]).errors).toEqual([createErrorMatcher(/Break the cycle/)]);
  });

  test('a dependsOn from the producer to the consumer is an error', () => {
    expect(checkOrder([{ ...createFirst('x'), dependsOn: ['second'] }, second]).errors).toEqual([createErrorMatcher(/"second" imports "one"/)]);
  });

  test('a possible dependency is ignored if it conflicts with a certain one', () => {
    expect(checkOrder([createFirst('!If [C, !ImportValue two, x]'), second])).toEqual({ inferredDependsOn: new Map([['second', ['first']]]), errors: [] });
  });
});
