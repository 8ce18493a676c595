// The hash in the logical id of a deployment policy is a stored format: it covers the policy's statements, preceded by a statement
// on the names of the stack sets that is not deployed. A different formula would replace the policies of all constructs of a stack in
// one update, and the role has room for the old and the new policy of only one.
import { aws_iam as iam, Stack } from 'aws-cdk-lib';
import { computeHash } from '../../contract/hash';
import { getCallAs } from '../model/declarations';
import { ResolvedConfiguration } from '../model/resolved-configuration';
import { buildPolicyDocument, formatStackSetArn, prefixActions } from './provider/policies';
import { ESTIMATED_ARN_LENGTH, estimatePolicyLength, MAX_POLICY_LENGTH } from './provider/policy-size';

const MAX_HASHED_ARNS_LENGTH = 2400;
const HASHED_ACTIONS = [
  'DescribeStackInstance', 'DescribeStackSetOperation', 'ListStackInstances', 'ListStackSetOperationResults', 'ListStackSetOperations',
  'StopStackSetOperation', 'CreateStackInstances', 'DeleteStackInstances', 'UpdateStackInstances', 'UpdateStackSet', 'DeleteStackSet',
  'TagResource', 'UntagResource',
];

/** Returns a hash that changes whenever `statements` do. */
export function computePolicyHash(stack: Stack, { stackSets, declaration }: ResolvedConfiguration, statements: iam.PolicyStatement[]): string {
  const account = stackSets.some((stackSet) => getCallAs(stackSet) === 'DELEGATED_ADMIN') ? '*' : stack.account;
  const prependNames = (patterns: string[]): iam.PolicyStatement[] => [
    new iam.PolicyStatement({ actions: prefixActions(HASHED_ACTIONS), resources: patterns.map((name) => formatStackSetArn(stack, account, name)) }),
    ...statements,
  ].filter((statement) => statement.hasResource);
  const maxArnsLength = Math.min(MAX_POLICY_LENGTH - estimatePolicyLength(prependNames(['*'])), MAX_HASHED_ARNS_LENGTH / declaration.constructCount);
  const patterns = abbreviateNames(stackSets.map(({ name }) => String(name)), maxArnsLength);
  return computeHash(stack.resolve([declaration.planId, buildPolicyDocument(prependNames(patterns))])).slice(0, 10);
}

/** For example, `net-a`, `net-b` and `roles` become `net-a:*`, `net-b:*` and `roles:*` if three ARNs fit, and `net-*` and `role*` if two fit. */
function abbreviateNames(names: string[], maxArnsLength: number): string[] {
  for (let length = Math.max(1, ...names.map((name) => name.length)); length > 0; length--) {
    const patterns = [...new Set(names.map((name) => (name.length > length ? `${name.slice(0, length)}*` : `${name}:*`)))].sort();
    if (patterns.reduce((total, pattern) => total + pattern.length + ESTIMATED_ARN_LENGTH, 0) <= maxArnsLength) return patterns;
  }
  return ['*'];
}
