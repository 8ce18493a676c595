import { summarizeTemplate } from '../../lib/config/yaml/template-summary';

const TOPIC = 'Resources:\n  Topic:\n    Type: AWS::SNS::Topic\n';

describe('summarizeTemplate', () => {
  test('keeps dates, leading zeros and versions as written', () => {
    const { document, parameters } = summarizeTemplate(`AWSTemplateFormatVersion: 2010-09-09
Parameters:
  Account: { Type: String, Default: 012345678901 }
  Version: { Type: Number, Default: 1.10, AllowedValues: [1.10, 2], NoEcho: True }
  Blank: { Type: String, Default: '' }
  Required: { Type: String }
${TOPIC}`);
    expect(document.AWSTemplateFormatVersion).toBe('2010-09-09');
    const constraints = expect.anything();
    expect(parameters).toEqual({
      Account: { type: 'String', defaultValue: '012345678901', noEcho: false, constraints },
      Version: { type: 'Number', defaultValue: '1.10', noEcho: true, constraints: expect.objectContaining({ AllowedValues: ['1.10', 2] }) },
      Blank: { type: 'String', defaultValue: '', noEcho: false, constraints },
      Required: { type: 'String', noEcho: false, constraints },
    });
  });

  test('turns short forms into long forms', () => {
    const { document, outputs } = summarizeTemplate(`${TOPIC}Outputs:
  A: { Value: !GetAtt Child.Outputs.Arn }
  B: { Value: !If [IsOn, !Ref Topic, !Sub '\${X}'] }`);
    expect(outputs).toEqual(['A', 'B']);
    expect(document.Outputs).toEqual({
      A: { Value: { 'Fn::GetAtt': ['Child', 'Outputs.Arn'] } },
      B: { Value: { 'Fn::If': ['IsOn', { Ref: 'Topic' }, { 'Fn::Sub': '${X}' }] } },
    });
  });

  test('accepts any indentation inside brackets and quotes', () => {
    const { document } = summarizeTemplate(`${TOPIC}    Properties:
      TopicName: !Join ['', [
      a,
  b
      ]]
      DisplayName: "two
      lines"
      Tags:
      - Key: k
        Value: |
          text
`);
    expect(document.Resources.Topic.Properties).toEqual({
      TopicName: { 'Fn::Join': ['', ['a', 'b']] },
      DisplayName: 'two lines',
      Tags: [{ Key: 'k', Value: 'text\n' }],
    });
  });

  test('reads JSON indented with tabs', () => {
    const text = JSON.stringify({ Parameters: { N: { Type: 'Number', Default: 0 } }, Resources: { T: { Type: 'AWS::SNS::Topic' } } }, null, '\t');
    expect(summarizeTemplate(text).parameters.N.defaultValue).toBe('0');
  });

  test.each([
    ['none', '{ Type: AWS::IAM::ServiceLinkedRole }'],
    ['unnamed', '{ Type: AWS::IAM::Role }'],
    ['unnamed', '{ Type: AWS::IAM::Policy, Properties: { PolicyName: p } }'],
    ['named', '{ Type: AWS::IAM::Role, Properties: { RoleName: r } }'],
    ['named', '{ Type: AWS::IAM::ManagedPolicy, Properties: { ManagedPolicyName: p } }'],
  ])('iam is %s for %s', (iam, resource) => {
    expect(summarizeTemplate(`Resources:\n  R: ${resource}`).iam).toBe(iam);
  });

  test('finds transforms and nested stacks', () => {
    expect(summarizeTemplate(TOPIC)).toMatchObject({ hasTransform: false, hasNestedStacks: false });
    expect(summarizeTemplate(`Transform: AWS::Serverless-2016-10-31\n${TOPIC}`).hasTransform).toBe(true);
    expect(summarizeTemplate(`${TOPIC}    Properties: !Transform { Name: AWS::Include }`).hasTransform).toBe(true);
    expect(summarizeTemplate('Resources: { S: { Type: AWS::CloudFormation::Stack } }').hasNestedStacks).toBe(true);
  });

  test('accepts an anchor that is used hundreds of times', () => {
    const copies = Array.from({ length: 400 }, (_, index) => `  T${index}: *topic\n`).join('');
    const { document } = summarizeTemplate(`Resources:\n  T: &topic { Type: AWS::SNS::Topic }\n${copies}`);
    expect(document.Resources.T399).toEqual({ Type: 'AWS::SNS::Topic' });
  });

  test('parses short forms identically with and without aliases', () => {
    const parseOutputs = (text: string) => summarizeTemplate(`${TOPIC}Outputs:\n${text}`).document.Outputs;
    const value = "!Join ['', [!Ref Topic, !GetAZs , ~]]";
    expect(parseOutputs(`  A: &a { Value: ${value} }\n  B: *a`)).toEqual(parseOutputs(`  A: { Value: ${value} }\n  B: { Value: ${value} }`));
  });

  test('merges a mapping that has no anchor', () => {
    expect(summarizeTemplate('Resources:\n  Role:\n    <<: { Type: AWS::IAM::Role }').iam).toBe('unnamed');
  });

  test('gives explicit keys precedence over merged keys', () => {
    const { document } = summarizeTemplate(`${TOPIC}A: &a { x: a, y: a }\nB: &b { y: b, z: b }\nC:\n  x: c\n  <<: *a\n  <<: [*b]`);
    expect(document.C).toEqual({ x: 'c', y: 'a', z: 'b' });
  });

  const nestedAliases = Array.from({ length: 30 }, (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}, *a${level}]`).join('\n');
  test.each([
    ['an empty text', '', 'no Resources'],
    ['a misspelled section', 'resources:\n  T: { Type: X }', 'no Resources, only "resources"'],
    ['a tab in YAML', 'Resources:\n\tT: x', /line 2: \[InvalidYaml\] Tabs/],
    ['a missing comma in JSON', '{\n"Resources": {\n"A": {}\n"B": {}\n}}', /line 4: \[InvalidJson\] Expected ','/],
    ['a trailing comma in JSON', '{\n"Resources": {\n"A": {},\n}}', /line 4: /],
    ['a bare word in JSON', '{\n"Resources": {\n"A": NaN\n}}', /Unexpected token.*"A": NaN/],
    ['a Markdown fence', `\`\`\`yaml\n${TOPIC}`, 'line 1: [InvalidYaml] "```yaml" is neither YAML nor JSON'],
    ['a no-break space', `Description:\u00A0x\n${TOPIC}`, 'line 1: [InvalidYaml] The line has a no-break space'],
    ['a second document', `${TOPIC}---\n${TOPIC}`, 'line 4: [InvalidYaml] A second YAML document'],
    ['an unclosed bracket', `A: [x\n${TOPIC}`, /line [123]: /],
    ['a parameter type in lower case', `Parameters: { P: { Type: string } }\n${TOPIC}`, '"P" has the unknown Type "string"'],
    ['exponentially expanding aliases', `a0: &a0 x\n${nestedAliases}`, /line \d+: \[AliasLimitExceeded\] Aliases expand/],
    ['two short forms in a row', `${TOPIC}Description: !Base64\n  !Sub x`, 'line 4: [InvalidYaml] !Sub cannot follow !Base64'],
    ['an alias without an anchor', `${TOPIC}A: *a`, 'line 4: [InvalidYaml] The alias *a needs'],
    ['an alias to itself', 'Resources: &r\n  T: *r', /line 2: \[InvalidYaml\] The alias \*r/],
  ])('rejects %s', (_, text, message) => {
    expect(() => summarizeTemplate(text)).toThrow(message);
  });
});
