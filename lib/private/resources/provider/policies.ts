import { aws_iam as iam, Stack } from 'aws-cdk-lib';
import { OWNER_TAG } from '../../../contract/resource-properties';

/** These actions need no owner tag: a stack set has none after it is deleted, or while the operation that reverts its adoption runs. */
export const READ_ACTIONS = [
  'DescribeStackInstance', 'DescribeStackSet', 'DescribeStackSetOperation', 'ListStackInstances', 'ListStackSetOperationResults',
  'ListStackSetOperations',
];
/** A removal calls CreateStackInstances only to add the root OU to the targets of the stack set again. */
const REMOVAL_ACTIONS = ['CreateStackInstances', 'DeleteStackInstances', 'DeleteStackSet', 'StopStackSetOperation'];
const DRIFT_ACTIONS = ['DetectStackSetDrift', 'ListStackInstanceResourceDrifts'];
const UPDATE_ACTIONS = ['ImportStacksToStackSet', 'TagResource', 'UntagResource', 'UpdateStackInstances', 'UpdateStackSet'];
const INSTANCE_WRITE_ACTIONS = ['CreateStackInstances', 'DeleteStackInstances', 'UpdateStackInstances', 'UpdateStackSet'];
export const ORGANIZATION_READ_ACTIONS = [
  'organizations:DescribeAccount',
  'organizations:DescribeOrganization',
  'organizations:ListAccounts',
  // The previous release calls this while an upgrade replaces it or is rolled back.
  'organizations:ListAccountsForParent',
  'organizations:ListDelegatedAdministrators',
  'organizations:ListOrganizationalUnitsForParent',
  'organizations:ListParents',
  'organizations:ListRoots',
];

export interface ProviderArns {
  readonly stateTableArn: string;
  readonly logGroupArn: string;
  readonly stateMachineArn: string;
  readonly notifierArn: string;
  readonly encryptionKeyArn: string;
  /** The S3 objects that back up the templates of adopted stack sets, including retained stack sets that are added again. */
  readonly backupsArn: string;
}

/** Returns the base policy of the provider, which is independent of the stack sets. */
export function buildBaseStatements(stack: Stack, arns: ProviderArns): iam.PolicyStatement[] {
  const formatWildcardArn = (resource: string): string => (
    stack.formatArn({ service: 'cloudformation', region: '*', account: '*', resource, resourceName: '*' })
  );
  return [
    allowActions(['logs:CreateLogStream', 'logs:PutLogEvents'], [arns.logGroupArn]),
    allowActions(['dynamodb:DeleteItem', 'dynamodb:GetItem', 'dynamodb:PutItem', 'dynamodb:Query'], [arns.stateTableArn]),
    allowActions(['secretsmanager:GetSecretValue'], [arns.encryptionKeyArn]),
    allowActions(['states:StartExecution'], [arns.stateMachineArn, arns.notifierArn]),
    allowActions(
      prefixActions(['DescribeChangeSet', 'DescribeStackEvents', 'DescribeStacks', 'ListStackResources']),
      [stack.stackId, getRootStack(stack).stackId],
    ),
    allowActions(['s3:GetObject', 's3:PutObject'], [arns.backupsArn]),
    // These actions do not support resource-level permissions.
    allowActions(['cloudformation:ListStackSets', ...ORGANIZATION_READ_ACTIONS], ['*']),
    allowActions(prefixActions(['CreateStackSet']), ['*'], { StringEquals: { [`aws:RequestTag/${OWNER_TAG}`]: stack.stackId } }),
    allowActions(prefixActions(['TagResource']), ['*'], { StringEquals: { 'cloudformation:CreateAction': 'CreateStackSet' } }),
    // AWS also authorizes these actions on the stack set itself, so this statement alone grants nothing.
    allowActions(prefixActions(INSTANCE_WRITE_ACTIONS), [formatWildcardArn('stackset-target'), formatWildcardArn('type/resource')]),
    allowActions(prefixActions(READ_ACTIONS), [formatStackSetArn(stack, '*', '*')]),
    allowOnOwnedStackSets(stack, [...REMOVAL_ACTIONS, ...DRIFT_ACTIONS]),
  ];
}

/** Returns the statement that lets the provider update the stack sets that have the owner tag of `stack`. */
export function buildUpdateStatement(stack: Stack): iam.PolicyStatement {
  return allowOnOwnedStackSets(stack, UPDATE_ACTIONS);
}

/** A stack set with `adopt: true`. */
export interface AdoptedStackSet {
  readonly name: string;
  readonly usesDelegatedAdmin: boolean;
}

/**
 * Returns the statements that let the provider adopt `stackSets` and revert that, while they lack the owner tag.
 * Conditions restrict the region and the account, which saves about 20 characters in each ARN.
 */
export function buildAdoptionStatements(stack: Stack, stackSets: AdoptedStackSet[]): iam.PolicyStatement[] {
  // The read actions are repeated, because the rollback of an upgrade restores a base policy that may lack them.
  const actions = prefixActions([...READ_ACTIONS, ...REMOVAL_ACTIONS.filter((action) => action !== 'DeleteStackSet'), ...UPDATE_ACTIONS]);
  const [region, account] = [{ 'aws:RequestedRegion': stack.region }, { 'aws:ResourceAccount': stack.account }];
  const statements = Array.from(Map.groupBy(stackSets, (stackSet) => stackSet.usesDelegatedAdmin), ([usesDelegatedAdmin, group]) => allowActions(
    actions,
    group.map(({ name }) => `arn:*:cloudformation:*:*:stackset/${name}:*`),
    // The stack sets of a delegated administrator are in the management account, whose id is not known at synth.
    usesDelegatedAdmin ? { StringEquals: region, StringNotEquals: account } : { StringEquals: { ...region, ...account } },
  ));
  // The template of the stack that owns a stack set shows whether that stack protects it.
  const readOwnerStack = allowActions(
    prefixActions(['DescribeStacks', 'GetTemplate']), [stack.formatArn({ service: 'cloudformation', resource: 'stack', resourceName: '*' })],
  );
  return statements.length > 0 ? [...statements, readOwnerStack] : [];
}

/** The AWS resources that the stack sets of one `OrderedStackSets` use. */
export interface PolicyResources {
  readonly templateArns: string[];
  readonly assetSourceArns: string[];
  readonly assetBucketArns: string[];
  readonly administrationRoleArns: string[];
  readonly outputRoleArns: string[];
  readonly secretArns: string[];
  /** The root stack, if a stack set turns on its termination protection. */
  readonly protectedStackArns: string[];
  readonly alarmArns: string[];
  readonly alarmRoleArns: string[];
  readonly calendarArns: string[];
}

/** Returns the statements for the `resources` of one `OrderedStackSets`. */
export function buildDeploymentStatements(stack: Stack, resources: PolicyResources): iam.PolicyStatement[] {
  const viaService = ['secretsmanager.*.amazonaws.com', 'ssm.*.amazonaws.com'];
  return [
    // IAM rejects an empty policy, so a construct without stack sets repeats a permission of the base policy.
    allowActions(prefixActions(['DescribeStacks']), resources.templateArns.length === 0 ? [stack.stackId] : []),
    allowActions(['s3:GetObject', 's3:GetObjectVersion'], resources.templateArns),
    allowActions(['s3:GetObject'], resources.assetSourceArns),
    allowActions(
      ['s3:CreateBucket', 's3:DeleteBucket', 's3:DeleteObject', 's3:ListBucket', 's3:PutBucketPolicy', 's3:PutObject'],
      resources.assetBucketArns,
    ),
    allowActions(prefixActions(['UpdateTerminationProtection']), resources.protectedStackArns),
    allowActions(['iam:PassRole'], resources.administrationRoleArns),
    allowActions(['sts:AssumeRole'], [...resources.outputRoleArns, ...resources.alarmRoleArns]),
    // CloudWatch returns composite alarms only if the resource is `*`.
    allowActions(['cloudwatch:DescribeAlarms', 'cloudwatch:DescribeAlarmHistory'], resources.alarmArns.length > 0 ? ['*'] : []),
    allowActions(['ssm:GetCalendarState'], resources.calendarArns),
    allowActions(['secretsmanager:GetSecretValue', 'ssm:GetParameter'], resources.secretArns),
    allowActions(['kms:Decrypt'], resources.secretArns.length > 0 ? ['*'] : [], { StringLike: { 'kms:ViaService': viaService } }),
  ].filter((statement) => statement.hasResource);
}

function allowOnOwnedStackSets(stack: Stack, operations: string[]): iam.PolicyStatement {
  const conditions = { StringEquals: { [`aws:ResourceTag/${OWNER_TAG}`]: stack.stackId } };
  return allowActions(prefixActions(operations), [formatStackSetArn(stack, '*', '*')], conditions);
}

export function formatStackSetArn(stack: Stack, account: string, resourceName: string): string {
  return stack.formatArn({ service: 'cloudformation', account, resource: 'stackset', resourceName });
}

export function buildPolicyDocument(statements: iam.PolicyStatement[]): object {
  return { Version: '2012-10-17', Statement: statements.map((statement) => statement.toStatementJson()) };
}

export function getRootStack(stack: Stack): Stack {
  return stack.nestedStackParent ? getRootStack(stack.nestedStackParent) : stack;
}

/** Adds the `cloudformation:` prefix to `operations`. */
export function prefixActions(operations: string[]): string[] {
  return operations.map((operation) => `cloudformation:${operation}`);
}

function allowActions(actions: string[], resources: string[], conditions?: Record<string, unknown>): iam.PolicyStatement {
  return new iam.PolicyStatement({ actions, resources: [...new Set(resources)], conditions });
}
