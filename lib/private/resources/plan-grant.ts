import { aws_iam as iam, CfnParameter, Lazy, Stack } from 'aws-cdk-lib';
import { formatStackSetArn, ORGANIZATION_READ_ACTIONS, prefixActions, READ_ACTIONS } from './provider/policies';

/** Grants the read calls of `ordered-stacksets plan` for `stack`. They include no secret. */
export function grantPlanActions(grantee: iam.IGrantable, stack: Stack, stateTableArn: string): iam.Grant {
  const grantActions = (actions: string[], resourceArns: string[], conditions?: iam.GrantOnPrincipalOptions['conditions']): iam.Grant => (
    iam.Grant.addToPrincipal({ grantee, actions, resourceArns, conditions })
  );
  // The command looks for removed constructs in every stack of the app, and reads the stack that owns a stack set before its adoption.
  const stacksArn = stack.formatArn({ service: 'cloudformation', region: '*', resource: 'stack', resourceName: '*' });
  const parameterArns = Lazy.uncachedList({
    produce: () => [...new Set(['/cdk-bootstrap/*', ...listSsmParameterNames(stack)])]
      .map((name) => stack.formatArn({ service: 'ssm', resource: 'parameter', resourceName: name.replace(/^\//, '') })),
  });
  return [
    grantActions(prefixActions(['DescribeStackEvents', 'DescribeStacks', 'GetTemplate', 'ListStackResources']), [stacksArn]),
    grantActions(prefixActions(READ_ACTIONS), [formatStackSetArn(stack, '*', '*')]),
    grantActions(['cloudformation:ListStackSets', ...ORGANIZATION_READ_ACTIONS], ['*']),
    // A job record contains the URL with which anyone could respond to CloudFormation.
    grantActions(['dynamodb:GetItem', 'dynamodb:Query'], [stateTableArn], { 'ForAllValues:StringNotEquals': { 'dynamodb:LeadingKeys': ['job'] } }),
    grantActions(['ssm:GetParameter'], parameterArns),
  ].reduce((combined, grant) => combined.combine(grant));
}

/** Returns the default names of the SSM-typed parameters of `stack` and its parents. */
function listSsmParameterNames(stack: Stack): string[] {
  const names = stack.node.findAll()
    .filter((construct) => construct instanceof CfnParameter)
    .filter((parameter) => parameter.type.startsWith('AWS::SSM::Parameter::Value<') && typeof parameter.default === 'string')
    .map((parameter) => parameter.default as string)
    .filter((name) => !name.startsWith('/cdk-bootstrap/'));
  return stack.nestedStackParent ? [...names, ...listSsmParameterNames(stack.nestedStackParent)] : names;
}
