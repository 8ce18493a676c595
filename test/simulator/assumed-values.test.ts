import { ASSUMED_VALUE } from '../../simulator';
import { A, B, EAST, StackSetsFixture } from './support/stacksets-fixture';

const CAPABILITIES = { Capabilities: ['CAPABILITY_AUTO_EXPAND', 'CAPABILITY_NAMED_IAM'] };
const TOPIC = 'Resources: { Topic: { Type: AWS::SNS::Topic }, Vpc: { Type: AWS::EC2::VPC } }';

/** Deploys each of `templates` in order to two accounts, in which every name that starts with `external` exists. */
async function deployTemplates(...templates: string[]) {
  const assumptions = new Set<string>();
  const fixture = new StackSetsFixture({
    assumeExternalValues: (_kind, name) => (name.startsWith('external') ? ASSUMED_VALUE : undefined),
    onAssumption: (kind, name) => assumptions.add(`${kind} ${name}`),
  });
  for (const [index, TemplateBody] of templates.entries()) {
    fixture.createSet({ StackSetName: `set${index}`, TemplateBody, ...CAPABILITIES });
    await fixture.runOperation('CreateStackInstances', { StackSetName: `set${index}`, Accounts: [A, B], Regions: [EAST] });
  }
  const outputs = fixture.simulation.listStacks().at(-1)?.outputs ?? [];
  return {
    reasons: fixture.simulation.attempts.flatMap(({ reason }) => reason ?? []),
    outputs: Object.fromEntries(outputs.map(({ OutputKey, OutputValue }) => [OutputKey, OutputValue])),
    assumptions: [...assumptions],
  };
}

function deployExpression(expression: string, header = '') {
  return deployTemplates(`${header}\nMappings: { Map: { a: { b: c } } }\n${TOPIC}\nOutputs: { Result: { Value: ${expression} } }`);
}

test.each([
  "!Select [2, !Split [',', !ImportValue external]]",
  "!Select [1, !Split ['|', !Ref Vpc]]",
  "!Select [1, !Split [':', !Sub '${Vpc.VpcId}:known']]",
  '!Select [0, !GetAtt Vpc.Ipv6CidrBlocks]',
  '!Select [!ImportValue external, [a]]',
  "!Select [5, !GetAZs '']",
  '!Select [3, !Cidr [!GetAtt Vpc.CidrBlock, 4, 8]]',
  "!FindInMap [Map, '{{resolve:ssm:external}}', !ImportValue external]",
  '{ Fn::ImportValue: !Ref Vpc }',
  "!Sub '{{resolve:ssm:/${Vpc}}}'",
  '{ Fn::Base64: !Ref Vpc }',
  '{ Fn::Sub: { Fn::Transform: { Name: AWS::Include } } }',
  '{ Fn::FutureFunction: [a] }',
])('%s yields an assumed value', async (expression) => {
  expect(await deployExpression(expression)).toMatchObject({ reasons: [], outputs: { Result: expect.stringContaining(ASSUMED_VALUE) } });
});

test.each([
  ["!Select [4, !Split [':', !Ref Topic]]", B],
  ['!Select [1, !Cidr [10.0.0.0/16, 2, 8]]', '10.0.1.0/24'],
  ["!Select [0, !GetAZs '']", `${EAST}a`],
])('%s yields the known value %s', async (expression, expected) => {
  expect((await deployExpression(expression)).outputs).toEqual({ Result: expected });
});

test.each([
  ["!Select [2, !Split [',', 'a,b']]", /cannot select nonexistent value at index 2/],
  ['!Select [0, text]', /Fn::Select requires a list/],
  ['!Join text', /Fn::Join requires a list/],
  ['{ Fn::Sub: { a: b } }', /Fn::Sub requires a string/],
  ['{ Fn::Base64: [a] }', /Fn::Base64 requires a string/],
  ['{ Fn::If: null }', /Fn::If requires a list of 3/],
  ['!If [Missing, a, b]', /Unresolved condition dependency Missing/],
  ['!FindInMap [Map, a, missing]', /Unable to get mapping for Map::a::missing/],
  ['!Ref constructor', /Unresolved resource dependencies \[constructor\]/],
  ['!ImportValue missing', /No export named missing/],
])('%s fails the instance', async (expression, expected) => {
  expect((await deployExpression(expression)).reasons[0]).toMatch(expected);
});

test('a macro may add resources, mappings and conditions, but does not excuse a missing export', async () => {
  const header = 'Transform: AWS::Serverless-2016-10-31';
  const result = await deployExpression("!Join ['', [!Sub '${ServerlessRestApi}', !FindInMap [Added, a, b], !If [Added, a, b]]]", header);
  expect(result.reasons).toEqual([]);
  expect(result.assumptions).toEqual(['resourceType AWS::EC2::VPC', 'macro AWS::Serverless-2016-10-31']);
  expect((await deployExpression('!ImportValue missing', header)).reasons[0]).toMatch(/No export named missing/);
});

test('Fn::Transform may replace the entries of a section', async () => {
  const include = '{ Fn::Transform: { Name: AWS::Include } }';
  expect((await deployTemplates(`Mappings: ${include}\nResources: ${include}\nOutputs: ${include}`)).reasons).toEqual([]);
});

test('Fn::ForEach creates resources and outputs, also when it is nested', async () => {
  expect(await deployTemplates(`
Transform: AWS::LanguageExtensions
Parameters: { Names: { Type: CommaDelimitedList, Default: 'a-1, b-2' } }
Resources:
  Fn::ForEach::Names:
    - Name
    - !Ref Names
    - Fn::ForEach::Stages:
        - Stage
        - [Dev]
        - Bucket&{Name}\${Stage}: { Type: AWS::S3::Bucket, Properties: { BucketName: !Join ['.', [!Ref Name, !Sub '\${Stage}.\${AWS::AccountId}']] } }
Outputs:
  Fn::ForEach::Outputs: [Id, [a1, b2], { 'Name\${Id}': { Value: { Ref: !Sub 'Bucket\${Id}Dev' } } }]
`)).toEqual({ reasons: [], outputs: { Namea1: `a-1.Dev.${B}`, Nameb2: `b-2.Dev.${B}` }, assumptions: [] });
});

test('the resources of an Fn::ForEach over an assumed list are assumed', async () => {
  expect(await deployTemplates(`
Transform: AWS::LanguageExtensions
Parameters: { Names: { Type: 'AWS::SSM::Parameter::Value<List<String>>', Default: external } }
Resources: { Fn::ForEach::Names: [Name, !Ref Names, { 'Topic\${Name}': { Type: AWS::SNS::Topic } }] }
Outputs: { Result: { Value: !Ref TopicA } }
`)).toEqual({ reasons: [], outputs: { Result: ASSUMED_VALUE }, assumptions: ['macro Fn::ForEach'] });
});

test.each([
  ['Site: { Type: Example::Web::Site::MODULE }', 'macro Example::Web::Site::MODULE'],
  ["Fn::ForEach::Sites: [[Name, Port], { Site: 443 }, { '${Name}Bucket': { Type: AWS::S3::Bucket } }]", 'macro Fn::ForEach'],
])('the resources of %s are assumed', async (entry, expected) => {
  expect(await deployTemplates(`Transform: AWS::LanguageExtensions\nResources: { ${entry} }\nOutputs: { Result: { Value: !Ref SiteBucket } }`))
    .toEqual({ reasons: [], outputs: { Result: ASSUMED_VALUE }, assumptions: expect.arrayContaining([expected]) });
});

test('resources may reference each other in a template with a macro', async () => {
  const resources = `Resources:
  Api: { Type: AWS::Serverless::Api, Properties: { Target: !Ref Handler } }
  Handler: { Type: AWS::Serverless::Function, Properties: { Source: !Ref Api } }`;
  expect((await deployTemplates(`Transform: AWS::Serverless-2016-10-31\n${resources}`)).reasons).toEqual([]);
  await expect(deployTemplates(resources)).rejects.toThrow('Circular dependency');
});

test('assumed names do not conflict', async () => {
  const template = `
Resources: { Bucket: { Type: AWS::S3::Bucket, Properties: { BucketName: !ImportValue external } } }
Outputs: { Name: { Value: a, Export: { Name: !ImportValue external } } }`;
  expect((await deployTemplates(template, template)).reasons).toEqual([]);
});

test('what an unknown condition may create satisfies a reader, and what it may read need not exist', async () => {
  const producer = `
Parameters: { Mode: { Type: AWS::SSM::Parameter::Value<String>, Default: external } }
Conditions: { IsOn: !Equals [!Ref Mode, enabled], IsOff: !Not [!Condition IsOn], Never: !And [!Condition IsOn, !Equals [a, b]] }
Resources:
  First: { Type: AWS::SSM::Parameter, Condition: IsOn, Properties: { Name: /shared, Value: !ImportValue missing } }
  Second: { Type: AWS::SSM::Parameter, Condition: IsOff, Properties: { Name: /shared, Value: b } }
  Third: { Type: AWS::SSM::Parameter, Condition: Never, Properties: { Name: /never, Value: c } }
Outputs: { Shared: { Condition: IsOn, Value: !Ref First, Export: { Name: shared } } }`;
  const createReader = (value: string) => `${TOPIC}\nOutputs: { Result: { Value: ${value} } }`;
  const result = await deployTemplates(producer, createReader("!Join ['', ['{{resolve:ssm:/shared}}', !ImportValue shared]]"));
  expect(result.reasons).toEqual([]);
  expect(result.assumptions).toContain('condition IsOn');
  expect((await deployTemplates(producer, createReader("'{{resolve:ssm:/never}}'"))).reasons[0]).toMatch(/Unable to fetch parameters \[\/never\]/);
});

test('conditions that refer to each other fail the instance', async () => {
  expect((await deployExpression('!If [A, a, b]', 'Conditions: { A: !Condition B, B: !Condition A }')).reasons[0]).toMatch(/Circular dependency/);
});

test('parameter constraints reject a known value, and accept an assumed one', () => {
  const createSet = (ParameterValue: string) => new StackSetsFixture().createSet({
    TemplateBody: `Parameters: { Days: { Type: Number, MaxValue: 365 } }\n${TOPIC}`, Parameters: [{ ParameterKey: 'Days', ParameterValue }],
  });
  expect(() => createSet('9999')).toThrow("Parameter 'Days' must be a number not greater than 365");
  expect(createSet(ASSUMED_VALUE).StackSetId).toBeDefined();
});
