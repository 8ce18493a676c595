import { Annotations, Match } from 'aws-cdk-lib/assertions';
import { AccountChanges, Canary, LzaStackSets, OrderedStackSets, PermissionModel, SecretReference, StackSetStack } from '../../lib';
import { correctRegionName } from '../../lib/contract/region-spelling';
import { createEmptyStack, createStack, createTemplate } from '../support/fixtures';
import { getSynthErrors, matchError } from './support';

const targets = { accounts: ['Audit'] };
const createConstruct = (props: object = {}) => new OrderedStackSets(createEmptyStack(), 'Sets', { targets, ...props });
const addStackSet = (options: object = {}, props: object = {}) => createConstruct(props)
  .addStackSet({ name: 'a', template: createTemplate(), ...options });

test.each<[string, string, (options: any) => unknown]>([
  ['allowedFailure', 'allowedFailures', createConstruct],
  ['configDirectroy', 'configDirectory', (options) => new LzaStackSets(createEmptyStack(), 'Sets', options)],
  ['descripton', 'description', (options) => new StackSetStack(createEmptyStack(), 'Template', options)],
  ['maxConcurentCount', 'maxConcurrentCount', (operationPreferences) => addStackSet({ operationPreferences })],
  ['regionsOrder', 'regionOrder', (operationPreferences) => addStackSet({}, { operationPreferences })],
  ['region', 'regions', (options) => addStackSet({ restrictions: [{ targets, ...options }] })],
  ['target', 'targets', (options) => addStackSet({ parameterOverrides: [{ parameters: {}, ...options }] })],
  ['managedPolicyArn', 'managedPolicyArns', (options) => createConstruct().addExecutionRole(options)],
  ['rolename', 'roleName', (options) => addStackSet().output('Arn', options)],
  ['baketime', 'bakeTime', (options) => Canary.targets(targets, options)],
  ['retainStackOnAccountRemoval', 'retainStacksOnAccountRemoval', AccountChanges.follow],
  ['retainStacksOnAccountsRemoval', 'retainStacksOnAccountRemoval', AccountChanges.ignore],
  ['delegateAdmin', 'delegatedAdmin', PermissionModel.serviceManaged],
  ['templates', 'template', (executionRole) => PermissionModel.serviceManaged({ executionRole })],
  ['executionRole', 'executionRoleName', PermissionModel.selfManaged],
  ['jsonFields', 'jsonField', (options) => SecretReference.fromSecretsManager('secret', options)],
])('the key %s is rejected, and %s is suggested', (key, expected, passOptions) => {
  expect(() => passOptions({ [key]: 1 })).toThrow(matchError('UnknownOption', new RegExp(`"${key}".* Did you mean "${expected}"`)));
});

test('a nested options object rejects any unknown key, and the props of a construct accept the keys of a subclass', () => {
  expect(() => addStackSet({ operationPreferences: { colour: 1 } })).toThrow(/"colour"\. The valid keys are concurrencyMode/);
  expect(() => createConstruct({ colour: 1 })).not.toThrow();
});

describe('regions', () => {
  test.each([
    ['us-esat-1', 'us-east-1'], ['ue-west-1', 'eu-west-1'], ['ap-south-east-2', 'ap-southeast-2'], ['us-gov-wets-1', 'us-gov-west-1'],
    ['eu-centrl-01', 'eu-central-1'], ['cl-south-1', undefined], ['us-east-3', undefined], ['eusc-de-east-1', undefined],
  ])('the correction of %s is %s', (name, expected) => {
    expect(correctRegionName(name)).toBe(expected);
  });

  test('a misspelled region is an error with a suggestion', () => {
    expect(getSynthErrors(createStack([{ name: 'a', regions: ['us-esat-1'] }]))).toMatch(matchError('InvalidRegion', /Did you mean "us-east-1"/));
  });

  test('a region that the CDK does not list synthesizes with a warning', () => {
    Annotations.fromStack(createStack([{ name: 'a', regions: ['aq-south-1'] }])).hasWarning('*', Match.stringLikeRegexp('"aq-south-1"'));
  });
});
