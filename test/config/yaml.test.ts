import { parseTemplate } from '../../lib/config/yaml/parse-template';
import { parseYaml, parseYamlValues } from '../../lib/config/yaml/tree';

const parseFile = (text) => parseYaml(text, { file: 'a.yaml' });
const getEntry = (node, key) => node.value.get(key);

describe('indentation that CloudFormation and LZA accept and js-yaml 5 rejects', () => {
  test('a flow sequence can be closed at the indentation of its key', () => {
    expect(parseTemplate('Properties:\n  Regions: [\n    us-east-1,\n    eu-west-1\n  ]\n  Name: a\n'))
      .toEqual({ Properties: { Regions: ['us-east-1', 'eu-west-1'], Name: 'a' } });
  });

  test('a quoted string can continue at the indentation of its key', () => {
    expect(parseTemplate('Properties:\n  Name: "a\n  b"\n')).toEqual({ Properties: { Name: 'a b' } });
  });
});

describe('scalars', () => {
  test.each(['012345678901', '1.10', '0x1F', '1e3', '2010-09-09', '12345678901234567890', 'y'])('%s is parsed as a string', (scalar) => {
    expect(parseTemplate(`Value: ${scalar}`)).toEqual({ Value: scalar });
    expect(getEntry(parseFile(`Value: ${scalar}`), 'Value').node.value).toBe(scalar);
  });

  test.each([
    ['true', true], ['True', true], ['Yes', true], ['on', true], ['FALSE', false], ['no', false], ['60', 60], ['-1.5', -1.5], ['0755', 493],
  ])('%s is %j in a template, and text if it is quoted, a key or in a configuration file', (scalar, expected) => {
    expect(parseTemplate(`A: ${scalar}\nB: '${scalar}'\nC: !!str ${scalar}\n${scalar}: [${scalar}]`))
      .toEqual({ A: expected, B: scalar, C: scalar, [scalar]: [expected] });
    expect(parseTemplate(`A: &a ${scalar}\nB: *a\nC: !Ref\n  ${scalar}`)).toEqual({ A: expected, B: expected, C: { Ref: scalar } });
    expect(getEntry(parseFile(`Value: ${scalar}`), 'Value').node.value).toBe(scalar);
  });

  test.each(['', '~', 'null'])('%j is parsed as null', (scalar) => {
    expect(parseTemplate(`Value: ${scalar}`)).toEqual({ Value: null });
  });
});

describe('merge keys and aliases', () => {
  test.each(['{ <<: *base, b: own }', '{ b: own, <<: *base }'])('an explicit key overrides a merged key in %s', (mapping) => {
    expect(parseYamlValues(`base: &base { a: base, b: base }\nresult: ${mapping}`)).toEqual({ base: { a: 'base', b: 'base' }, result: { a: 'base', b: 'own' } });
  });

  test('the first of several merged mappings takes precedence', () => {
    expect(parseYamlValues('<<: [{ a: first }, { a: second, b: second }]')).toEqual({ a: 'first', b: 'second' });
  });

  test('an alias of a short-form function is expanded at each use', () => {
    expect(parseTemplate('A: &a [!Ref Topic]\nB: *a')).toEqual({ A: [{ Ref: 'Topic' }], B: [{ Ref: 'Topic' }] });
  });

  test('exponential alias expansion is rejected', () => {
    const lines = Array.from({ length: 30 }, (_, index) => `a${index + 1}: &a${index + 1} [*a${index}, *a${index}]`);
    expect(() => parseTemplate(['a0: &a0 [x]', ...lines].join('\n'))).toThrow('[AliasLimitExceeded]');
  });
});

test.each([
  ['!Ref Topic', { Ref: 'Topic' }],
  ['!Condition IsProd', { Condition: 'IsProd' }],
  ['!GetAtt Nested.Outputs.Arn', { 'Fn::GetAtt': ['Nested', 'Outputs.Arn'] }],
  ['!GetAZs ""', { 'Fn::GetAZs': '' }],
  ['!Join [",", [a, !Sub "${B}"]]', { 'Fn::Join': [',', ['a', { 'Fn::Sub': '${B}' }]] }],
])('the short form %s is converted to its long form', (shortForm, expected) => {
  expect(parseTemplate(`Value: ${shortForm}`)).toEqual({ Value: expected });
});

test('a JSON template keeps its numbers and booleans', () => {
  expect(parseTemplate('{ "A": 1, "B": true }')).toEqual({ A: 1, B: true });
});

test('keys and list items have their file and line', () => {
  const entry = getEntry(parseFile('# comment\nfirst: a\nlist:\n  - b\n\n  - c\n'), 'list');
  expect(entry).toMatchObject({ file: 'a.yaml', line: 3, node: { value: [{ value: 'b', line: 4 }, { value: 'c', line: 6 }] } });
});

test('a duplicate key is an error in a configuration file, and has its last value in a template', () => {
  expect(() => parseFile('a: 1\na: 2')).toThrow('a.yaml:2: [DuplicateKey] The key "a"');
  expect(parseTemplate('a: 1\na: 2')).toEqual({ a: 2 });
});

test.each([
  ['a tab as indentation', 'a:\n\tb: c', 'a.yaml:2: [InvalidYaml] Tabs'],
  ['a second document', 'a: b\n---\nc: d', 'a.yaml:2: [InvalidYaml] A second YAML document'],
  ['an alias without an anchor', 'a: b\nc: *missing', 'a.yaml:2: [InvalidYaml] The alias *missing'],
  ['a circular alias', 'a: &self\n  b: *self', 'a.yaml:2: [InvalidYaml] The alias *self'],
  ['a merge key with a scalar value', 'a: b\n<<: c', 'a.yaml:2: [InvalidYaml] The value of the merge key'],
])('%s is reported with its code and line', (_, text, expectedMessage) => {
  expect(() => parseFile(text)).toThrow(expectedMessage);
});

test('a JSON syntax error is reported with its code and line', () => {
  expect(() => parseTemplate('{\n"A": 1\n"B": 2\n}')).toThrow('line 3: [InvalidJson]');
});
