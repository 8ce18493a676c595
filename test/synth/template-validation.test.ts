import { StackSetTemplate } from '../../lib';
import { findViolatedConstraint } from '../../lib/config/yaml/parameter-constraints';
import { summarizeTemplate } from '../../lib/config/yaml/template-summary';
import { createStack } from '../support/fixtures';
import { getSynthErrors, matchError } from './support';

const TOPIC = 'Resources: { Topic: { Type: AWS::SNS::Topic } }';

function synthesizeParameter(definition: string, options: object): string {
  const template = StackSetTemplate.fromString(`Parameters: { Value: ${definition} }\n${TOPIC}`);
  return getSynthErrors(createStack([{ name: 'a', template, ...options }]));
}

describe('parameter constraints', () => {
  test.each([
    [{ Type: 'Number' }, '-1.5', 'ten', 'must be a number'],
    [{ Type: 'Number' }, '1e3', '', 'must be a number'],
    [{ Type: 'Number', MinValue: '0' }, '0', '-1', 'must be a number not less than 0'],
    [{ Type: 'Number', MaxValue: 365 }, '365', '9999', 'must be a number not greater than 365'],
    [{ Type: 'Number', AllowedValues: [1, '2.0'] }, '2', '3', 'must be one of AllowedValues: 1, 2.0'],
    [{ Type: 'List<Number>' }, '1, 2', '1,b', 'must be a number'],
    [{ Type: 'String', MinLength: 2 }, 'ab', 'a', 'must contain at least 2 characters'],
    [{ Type: 'String', MaxLength: 2 }, 'ab', 'abc', 'must contain at most 2 characters'],
    [{ Type: 'String', AllowedPattern: 'a|b' }, 'b', 'ab', 'must match pattern a|b'],
    [{ Type: 'String', AllowedPattern: '[\\w-.\\_]+' }, 'a-._', 'a/', 'must match pattern [\\w-.\\_]+'],
    [{ Type: 'String', AllowedPattern: '(?i)\\p{L}a' }, 'éA', '1a', 'must match pattern (?i)\\p{L}a'],
    [{ Type: 'CommaDelimitedList', AllowedPattern: '\\d+' }, '1, 2', '1,b', 'must match pattern \\d+'],
    [{ Type: 'CommaDelimitedList', AllowedValues: ['a', 'b'] }, 'b,a', 'a,c', 'must be one of AllowedValues: a, b'],
  ])('%j accepts %j and rejects %j', (constraints, validValue, invalidValue, expected) => {
    expect(findViolatedConstraint(constraints, validValue)).toBeUndefined();
    expect(findViolatedConstraint(constraints, invalidValue)).toBe(expected);
  });

  test.each(['[a-z&&[^b]]', '\\Aa\\z', 'a++', '[a[b]]', '\\p{Alnum}'])('the Java-only pattern %s is left to CloudFormation', (AllowedPattern) => {
    expect(findViolatedConstraint({ Type: 'String', AllowedPattern }, 'a')).toBeUndefined();
  });

  test('are checked for values, overrides and a default that is used', () => {
    const definition = '{ Type: Number, Default: 400, MaxValue: 365 }';
    const errors = synthesizeParameter(definition, { parameterOverrides: [{ parameters: { Value: '9999' } }] });
    expect(errors).toMatch(matchError('InvalidParameterValue', /The parameter "Value" is "9999", but must be a number not greater than 365/));
    expect(errors).toMatch(matchError('InvalidParameterValue', /The Default of the parameter "Value" is "400"/));
    expect(synthesizeParameter(definition, { parameters: { Value: '30' } })).toBe('');
  });

  test('compare with an unquoted True as CloudFormation reads it', () => {
    const definition = '{ Type: String, AllowedValues: [True, False] }';
    expect(synthesizeParameter(definition, { parameters: { Value: 'true' } })).toBe('');
    expect(synthesizeParameter(definition, { parameters: { Value: 'True' } }))
      .toMatch(/AllowedValues: true, false\. CloudFormation reads an unquoted/);
  });

  test('never print a NoEcho value', () => {
    const errors = synthesizeParameter('{ Type: String, NoEcho: true, MinLength: 20 }', { parameters: { Value: 'hunter2' } });
    expect(errors).toMatch(/at least 20 characters/);
    expect(errors).not.toContain('hunter2');
  });
});

const withProperty = (value: string) => `Resources: { Topic: { Type: AWS::SNS::Topic, Properties: { TopicName: ${value} } } }`;

test.each([
  ['Resources:\n  Site:\n    Type: !Rain::Module site.yaml', /resource "Site" is !Rain::Module/],
  ['Transform: AWS::Serverless-2016-10-31\nResources: { Site: { Type: !Rain::Module site.yaml } }', /resource "Site" is !Rain::Module/],
  ['Resources: { Site: { Properties: {} } }', /resource "Site" has no Type/],
  ['Resources:\n  Site:\n  Type: AWS::SNS::Topic', /entry "Site" in Resources is not a mapping/],
  [`Parameters: { Size: }\n${TOPIC}`, /entry "Size" in Parameters is not a mapping/],
  [`${TOPIC}\nOutput: {}`, /section "Output" is unknown\. Did you mean "Outputs"/],
  [`Parameters: [Size]\n${TOPIC}`, /section Parameters is not a mapping/],
  [`${TOPIC}\nOutputs: { Arn: { Description: a } }`, /output "Arn" has no Value/],
  [`${TOPIC}\nOutputs: { Arn: { Value: a, Export: name } }`, /Export of the output "Arn"/],
  [withProperty('!Rain::Embed name.txt'), /Resources\.Topic uses Fn::Rain::Embed/],
  [withProperty('!GetAttr Other.Name'), /Resources\.Topic uses Fn::GetAttr, .* Did you mean "Fn::GetAtt"/],
  ['Resources: { Fn::ForEach::Loop: [Id, [a], {}] }', /Transform: AWS::LanguageExtensions/],
])('%j is rejected', (template, expected) => {
  expect(() => summarizeTemplate(template)).toThrow(matchError('InvalidTemplate', expected));
});

test.each([
  withProperty('!FutureFunction a'),
  'Transform: Expand\nResources: { Site: { Kind: !Custom::Tag a } }',
  'Resources: { Site: { Fn::Transform: { Name: AWS::Include } } }',
])('%j is accepted', (template) => {
  expect(summarizeTemplate(template).document.Resources).toBeDefined();
});

test.each([
  ['JSON with 50,000 nested arrays', `{"Resources": ${'['.repeat(50_000)}${']'.repeat(50_000)}}`, /\[NestingLimitExceeded\] .* 100 levels/],
  ['YAML with 50,000 nested lists', `Resources: ${'['.repeat(50_000)}${']'.repeat(50_000)}`, /\[NestingLimitExceeded\] .* 100 levels/],
  ['JSON that starts with a comment', '{\n// note\n"Resources": {}}', /line 2: \[InvalidJson\] .* \/\/ comment/],
  ['JSON below a comment', '// note\n{\n"Resources": {}}', /line 1: \[InvalidJson\] .* \/\/ comment/],
  ['JSON with a comment after a URL', '{"A": "https://a",\n"B": /* note */ 1}', /line 2: \[InvalidJson\] .* \/\* comment/],
])('the error for %s names the cause', (_name, template, expected) => {
  expect(() => summarizeTemplate(template)).toThrow(expected);
});
