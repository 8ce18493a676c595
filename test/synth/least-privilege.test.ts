import type { Stack } from 'aws-cdk-lib';
import { Annotations, Match, Template } from 'aws-cdk-lib/assertions';
import { PermissionModel } from '../../lib';
import { OWNER_TAG } from '../../lib/contract/resource-properties';
import { isAllowed, type PolicyDocument } from '../../simulator/iam/policy';
import { Evaluator } from '../../simulator/template';
import { createEmptyStack, createStack, getAccountId, MANAGEMENT_ACCOUNT_ID } from '../support/fixtures';
import { createStackWithVariedNames, getVariedName } from '../support/varied-names';
import { getSynthErrors, matchError } from './support';

const REGION = 'ap-southeast-2';
const STACK_ID = `arn:aws:cloudformation:${REGION}:${MANAGEMENT_ACCOUNT_ID}:stack/Baseline/11111111-2222-3333-4444-555555555555`;
const OTHER_STACK_ID = STACK_ID.replace('Baseline', 'Other');
const WRITE_OPERATIONS = [
  'CreateStackInstances', 'DeleteStackInstances', 'DeleteStackSet', 'ImportStacksToStackSet', 'StopStackSetOperation', 'TagResource',
  'UntagResource', 'UpdateStackInstances', 'UpdateStackSet',
];
const ADOPTION_OPERATIONS = WRITE_OPERATIONS.filter((operation) => operation !== 'DeleteStackSet');

/** Returns the inline and the managed policies of the provider's role, as CloudFormation would deploy them. */
function resolvePolicies(stack: Stack): Record<'inline' | 'managed', PolicyDocument[]> {
  const template = Template.fromStack(stack);
  const evaluator = new Evaluator({
    template: template.toJSON() as any,
    parameters: {},
    partition: 'aws',
    account: MANAGEMENT_ACCOUNT_ID,
    region: REGION,
    stackName: 'Baseline',
    stackId: STACK_ID,
    ref: String,
    getAtt: (logicalId) => logicalId.padEnd(130, 'x'),
    importValue: String,
    ssmParameter: String,
  });
  const listProperties = (type: string) => Object.values(template.findResources(type)).map(({ Properties }) => Properties);
  const role = listProperties('AWS::IAM::Role').find(({ Policies }) => Policies[0].PolicyName === 'Provider');
  const resolveDocuments = (policies: any[]) => policies.map((policy) => evaluator.evaluate(policy.PolicyDocument));
  return {
    inline: resolveDocuments([...role.Policies, ...listProperties('AWS::IAM::Policy')]),
    managed: resolveDocuments(listProperties('AWS::IAM::ManagedPolicy')),
  };
}

/** Returns the write operations that `policies` allow on a stack set, in a request that sets this stack's owner tag. */
function listAllowedWrites(
  policies: ReturnType<typeof resolvePolicies>,
  { name, owner, account = MANAGEMENT_ACCOUNT_ID, region = REGION }: { name: string; owner?: string; account?: string; region?: string },
): string[] {
  const resource = `arn:aws:cloudformation:${region}:${account}:stackset/${name}:0a1b2c3d`;
  const conditionKeys = {
    [`aws:RequestTag/${OWNER_TAG}`]: STACK_ID,
    [`aws:ResourceTag/${OWNER_TAG}`]: owner,
    'aws:RequestedRegion': region,
    'aws:ResourceAccount': account,
    'cloudformation:CreateAction': 'UpdateStackSet',
  };
  const documents = [...policies.inline, ...policies.managed];
  return WRITE_OPERATIONS.filter((operation) => isAllowed(documents, { action: `cloudformation:${operation}`, resource, conditionKeys }));
}

describe.each([
  [2, 1, 1], [32, 1, 0], [32, 8, 16], [500, 1, 0], [500, 8, 250], [500, 8, 500],
])('with %i stack sets in %i construct(s), of which %i have adopt: true, the provider', (stackSetCount, constructCount, adoptedCount) => {
  const names = Array.from({ length: stackSetCount }, (_, index) => getVariedName(index));
  const [adoptedNames, declaredNames] = [names.slice(0, adoptedCount), names.slice(adoptedCount)];
  let policies: ReturnType<typeof resolvePolicies>;
  beforeAll(() => {
    policies = resolvePolicies(createStackWithVariedNames({ stackSetCount, constructCount, adoptedCount }));
  });

  test('cannot write to a foreign stack set, even one with a declared or a similar name', () => {
    const similarNames = names.slice(0, 20).flatMap((name) => [`${name}-2`, `old-${name}`, name.slice(0, -1), name.toUpperCase()]);
    const foreignSets = ['AWSControlTowerBP-BASELINE-CONFIG', ...declaredNames, ...similarNames]
      .flatMap((name) => [{ name }, { name, owner: OTHER_STACK_ID }]);
    expect(foreignSets.filter((stackSet) => listAllowedWrites(policies, stackSet).length > 0)).toEqual([]);
  });

  test('cannot write to a stack set with the same name in another region or account', () => {
    expect(listAllowedWrites(policies, { name: names[0], region: 'eu-west-1' })).toEqual([]);
    expect(listAllowedWrites(policies, { name: names[0], account: getAccountId(1) })).toEqual([]);
  });

  test('can write to the stack sets that it owns, and update but not delete those that it is to adopt', () => {
    expect(listAllowedWrites(policies, { name: names.at(-1)!, owner: STACK_ID })).toEqual(WRITE_OPERATIONS);
    expect(adoptedNames.map((name) => listAllowedWrites(policies, { name }))).toEqual(adoptedNames.map(() => ADOPTION_OPERATIONS));
  });

  test('has policies within the quotas of IAM', () => {
    expect(policies.inline.map((policy) => JSON.stringify(policy)).join('').length).toBeLessThanOrEqual(10_240);
    expect(policies.managed.filter((policy) => JSON.stringify(policy).length > 6144)).toEqual([]);
    expect(policies.managed.length).toBeLessThan(10);
  });
});

test('a delegated administrator can adopt the stack set in the management account, but not its own with the same name', () => {
  const policies = resolvePolicies(createStack([{ name: 'roles', adopt: true }], {
    permissionModel: PermissionModel.serviceManaged({ delegatedAdmin: true }),
  }));
  expect(listAllowedWrites(policies, { name: 'roles', account: getAccountId(1) })).toEqual(ADOPTION_OPERATIONS);
  expect(listAllowedWrites(policies, { name: 'roles' })).toEqual([]);
});

test('adopted names that fit in no nine managed policies are rejected at synth, and accepted without adopt', () => {
  const createStackWithLongNames = (adopt: boolean) => (
    createStack(Array.from({ length: 400 }, (_, index) => ({ name: getVariedName(index).padEnd(128, 'x') })), { adopt }, createEmptyStack())
  );
  expect(getSynthErrors(createStackWithLongNames(true))).toMatch(matchError('PolicyTooLarge', /400 stack sets with adopt: true .* several deployments/));
  expect(getSynthErrors(createStackWithLongNames(false))).toBe('');
});

test('adopted names that take more than half of the managed policies produce a warning', () => {
  Annotations.fromStack(createStackWithVariedNames({ stackSetCount: 500, constructCount: 1, adoptedCount: 500 }))
    .hasWarning('*', Match.stringLikeRegexp('Remove adopt: true from all'));
});

test('one more adopted name replaces one managed policy', () => {
  const [before, after] = [200, 201].map((adoptedCount) => Object.keys(
    Template.fromStack(createStackWithVariedNames({ stackSetCount: 201, constructCount: 1, adoptedCount })).findResources('AWS::IAM::ManagedPolicy'),
  ));
  expect(before.length).toBeGreaterThan(2);
  expect(after.filter((logicalId) => !before.includes(logicalId))).toHaveLength(1);
});
