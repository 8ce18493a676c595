import { TerminalError, UnsupportedSchemaVersionError } from '../../lambda/model/errors';
import {
  parseAssetsProperties, parseCommonProperties, parseOutputProperties, parsePlanProperties, parseWaveProperties,
} from '../../lambda/model/request-schema';
import { createUnknown } from '../../lambda/model/unknown-values';
import { SCHEMA_VERSION } from '../../lib/contract/resource-properties';
import { createPlanProperties, createPlanSpec, createWaveProperties, PROPERTIES_BY_RESOURCE } from './fixtures';

const UNKNOWN = createUnknown('value');

test.each([
  ['numbers', { runOrder: '-2', preferences: { failureToleranceCount: '0' } }, { runOrder: -2, preferences: { failureToleranceCount: 0 } }],
  ['booleans as strings', { retain: 'true', adopt: 'false' }, { retain: true, adopt: false }],
  ['booleans', { retain: true, adopt: false }, { retain: true, adopt: false }],
  ['the default of includeNested', { targets: {} }, { targets: { includeNested: true } }],
  ['secondary selectors', { otherTargets: [{ includeNested: 'false' }] }, { secondarySelectors: [{ includeNested: false }] }],
  ['an account id with leading zeros', { targets: { accounts: ['000000000007'] } }, { targets: { accounts: ['000000000007'] } }],
  ['shared targets', { targets: { shared: '0' } }, { targets: { accounts: ['App'], includeNested: true } }],
  ['a list that is unknown in a preview', { regions: UNKNOWN }, { regions: UNKNOWN }],
])('a plan parses %s', (_title, stackSet, expected) => {
  expect(createPlanSpec([stackSet], { sharedTargets: { 0: { accounts: ['App'] } } }).stackSets).toMatchObject([expected]);
});

test('a wave keeps every optional field, and leaves parameter values as text', () => {
  const template = { url: 'http://127.0.0.1/template', version: '1', object: { bucket: 'templates', key: 'a' } };
  const fields = {
    template,
    executionRoleTemplate: template,
    parameters: { Count: '007', Enabled: 'true', Empty: '' },
    secretParameters: { Key: { service: 'secretsmanager', id: 'key', jsonField: 'field', versionStage: 'AWSPREVIOUS', versionId: '1' } },
    overrides: [{ regions: ['us-east-1'], parameters: { Count: '1' } }],
    noEcho: ['Key'],
    description: '',
    administrationRoleArn: 'arn',
    executionRoleName: 'role',
  };
  const { stackSets } = parseWaveProperties(createWaveProperties({ ...fields, canary: { bakeSeconds: '60' }, allowedFailures: '2' }));
  expect(stackSets).toMatchObject([{ ...fields, canary: { bakeSeconds: 60 }, allowedFailures: 2 }]);
});

test.each([
  ['stackSets.0.runOrder', () => createPlanSpec([{ runOrder: 'first' }])],
  ['stackSets.0.regions', () => createPlanSpec([{ regions: 'us-east-1' }])],
  ['stackSets.1.permissionModel', () => createPlanSpec([{}, { permissionModel: 'OTHER' }])],
  ['planId', () => parsePlanProperties(createPlanProperties([], { planId: undefined }))],
  ['stackSets.0.parameters.Key', () => parseWaveProperties(createWaveProperties({ parameters: { Key: ['secret-value'] } }))],
])('an invalid %s is a terminal error that names the path and not the value', (path, parseProperties) => {
  expect(parseProperties).toThrow(TerminalError);
  expect(parseProperties).toThrow(new RegExp(`^\\[InvalidResourceProperties\\](?!.*secret-value).*: ${path}\\. `));
});

describe.each([
  ['cleanup', parseCommonProperties], ['plan', parsePlanProperties], ['wave', parseWaveProperties], ['assets', parseAssetsProperties],
  ['output', parseOutputProperties],
] as const)('the %s resource', (resource, parseProperties) => {
  test('ignores a property that a later release adds', () => {
    const properties = PROPERTIES_BY_RESOURCE[resource];
    expect(parseProperties({ ...properties, addedLater: 'true' })).toEqual(parseProperties(properties));
  });

  test('reports a later schema version before it validates the properties', () => {
    expect(() => parseProperties({ format: String(SCHEMA_VERSION + 1) })).toThrow(UnsupportedSchemaVersionError);
  });
});
