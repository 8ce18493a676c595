import {
  ArnFormat, aws_dynamodb as dynamodb, aws_events as events, aws_iam as iam, aws_lambda as lambda, aws_logs as logs,
  aws_s3_assets as assets, aws_secretsmanager as secretsmanager, aws_stepfunctions as sfn, Fn, RemovalPolicy, Stack,
} from 'aws-cdk-lib';
import { Construct, DependencyGroup, IDependable } from 'constructs';
import { HANDLER_DIRECTORY } from '../../../contract/handler-directory';
import { APPROVER_RECORD_KINDS, BackupLocation, STATE_TABLE_VARIABLE } from '../../../contract/resource-properties';
import { formatS3Arn } from '../arns';
import { RolePolicy } from '../customized-roles';
import { suppressNagFindings } from '../nag-suppressions';
import { AdoptionPolicies } from './adoption-policies';
import { Notifier } from './notifier';
import { buildBaseStatements, buildPolicyDocument, buildUpdateStatement } from './policies';
import { buildStateMachineDefinition } from './state-machine';

const PROVIDER_ID = 'OrderedStackSetsProvider';
/** The notifier is outside the provider's scope, because the command runs jobs on the state machine that has the provider's prefix. */
const NOTIFIER_ID = 'OrderedStackSetsNotifier';
const NOTIFIER_SUFFIX = '-notifier';

const ACCOUNT_EVENT_NAMES = [
  'AcceptHandshake', 'AccountDepartedOrganization', 'AccountJoinedOrganization', 'CloseAccount', 'CreateAccountResult', 'MoveAccount',
  'RemoveAccountFromOrganization',
];

/**
 * The Lambda function, state machine and state table that all `OrderedStackSets` of a stack share.
 * The construct ids determine the logical ids, so they must not change: a replaced state table loses every record.
 */
export class Provider extends Construct {
  public static getOrCreate(scope: Construct): Provider {
    const stack = Stack.of(scope);
    return stack.node.tryFindChild(PROVIDER_ID) as Provider | undefined ?? new Provider(stack, PROVIDER_ID);
  }

  public readonly role: iam.Role;
  public readonly updatePolicy: iam.CfnPolicy;
  public readonly adoptionPolicies: AdoptionPolicies;
  public readonly logGroup: logs.LogGroup;
  public readonly serviceToken: string;
  public readonly stateTableArn: string;
  /** The secret that holds the key with which the function encrypts NoEcho values in the state table. */
  public readonly encryptionKeyArn: string;
  /** Custom resources depend on this, so that the whole provider exists from their first request until their last response. */
  public readonly dependable: IDependable;
  public readonly notifier: Notifier;
  public readonly backupLocation: BackupLocation;

  private constructor(stack: Stack, id: string) {
    super(stack, id);

    // The log group is retained, because it has the only full failure report after a stack creation is rolled back.
    this.logGroup = new logs.LogGroup(this, 'Logs', { retention: logs.RetentionDays.THREE_MONTHS, removalPolicy: RemovalPolicy.RETAIN });

    const stateTable = new dynamodb.CfnTable(this, 'Ledger', {
      billingMode: 'PAY_PER_REQUEST',
      attributeDefinitions: [{ attributeName: 'kind', attributeType: 'S' }, { attributeName: 'id', attributeType: 'S' }],
      keySchema: [{ attributeName: 'kind', keyType: 'HASH' }, { attributeName: 'id', keyType: 'RANGE' }],
      timeToLiveSpecification: { attributeName: 'expires', enabled: true },
      pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
    });
    this.stateTableArn = stateTable.attrArn;

    // AWS's ReadOnlyAccess policy can read the table, Lambda variables, S3 objects and SecureString parameters, but not a secret's value.
    // `generateSecretString` must not change: CloudFormation would generate a new key, which cannot decrypt the stored values.
    const encryptionKey = new secretsmanager.CfnSecret(this, 'EncryptionKey', {
      description: 'Encrypts the NoEcho values in the state table of cdk-ordered-stacksets. Do not rotate it.',
      generateSecretString: { passwordLength: 64, excludePunctuation: true },
    });
    this.encryptionKeyArn = encryptionKey.ref;

    // The function and the state machine call each other. A name derived from the stack id avoids a circular dependency.
    const stateMachineName = `ordered-stacksets-${Fn.select(2, Fn.split('/', stack.stackId))}`;
    const stateMachineArn = stack.formatArn({
      service: 'states', resource: 'stateMachine', resourceName: stateMachineName, arnFormat: ArnFormat.COLON_RESOURCE_NAME,
    });

    const notifierArn = stateMachineArn + NOTIFIER_SUFFIX;

    const code = new assets.Asset(this, 'Code', { path: HANDLER_DIRECTORY });
    this.backupLocation = { bucket: code.s3BucketName, key: `ordered-stacksets/${stack.stackName}/`, urlSuffix: stack.urlSuffix };
    const backupsArn = formatS3Arn(stack, this.backupLocation.bucket, `${this.backupLocation.key}*`);

    this.role = new iam.Role(this, 'Role', {
      assumedBy: new iam.ServicePrincipal('lambda.amazonaws.com'),
      inlinePolicies: {
        Provider: new iam.PolicyDocument({
          statements: buildBaseStatements(stack, {
            stateTableArn: stateTable.attrArn,
            logGroupArn: this.logGroup.logGroupArn,
            stateMachineArn,
            backupsArn,
            encryptionKeyArn: encryptionKey.ref,
            notifierArn,
          }),
        }),
      },
    });

    // This is not part of the role's own policy, so that it lasts through the rollback of the upgrade that adds it.
    this.updatePolicy = new RolePolicy(this, 'UpdatePolicy', this.role, () => [buildUpdateStatement(stack)], {
      policyName: 'Update', policyDocument: buildPolicyDocument([buildUpdateStatement(stack)]),
    });
    this.adoptionPolicies = new AdoptionPolicies(this, 'Adoption', this.role);

    const handler = new lambda.CfnFunction(this, 'Handler', {
      description: 'Rolls out stack sets in order',
      runtime: 'nodejs26.x',
      handler: 'index.handler',
      code: { s3Bucket: code.s3BucketName, s3Key: code.s3ObjectKey },
      role: this.role.roleArn,
      memorySize: 512,
      timeout: 600,
      // The log format keeps its default, Text: GovCloud does not support the JSON format, and the handler writes JSON lines itself.
      loggingConfig: { logGroup: this.logGroup.logGroupName },
      environment: {
        variables: {
          [STATE_TABLE_VARIABLE]: stateTable.ref,
          STATE_MACHINE_ARN: stateMachineArn,
          STACK_ID: stack.stackId,
          ENCRYPTION_KEY_ARN: encryptionKey.ref,
          NOTIFIER_ARN: notifierArn,
        },
      },
    });
    this.serviceToken = handler.attrArn;

    const notifierPolicy = new iam.PolicyDocument();
    const stateMachineRole = new iam.Role(this, 'LoopRole', {
      assumedBy: new iam.ServicePrincipal('states.amazonaws.com'),
      inlinePolicies: {
        Invoke: new iam.PolicyDocument({
          statements: [new iam.PolicyStatement({ actions: ['lambda:InvokeFunction'], resources: [handler.attrArn] })],
        }),
        Notify: notifierPolicy,
      },
    });
    const stateMachine = new sfn.CfnStateMachine(this, 'Loop', {
      stateMachineName,
      roleArn: stateMachineRole.roleArn,
      definitionString: stack.toJsonString(buildStateMachineDefinition(handler.attrArn)),
    });
    this.notifier = new Notifier(stack, NOTIFIER_ID, {
      stateMachineName: stateMachineName + NOTIFIER_SUFFIX, role: stateMachineRole, policy: notifierPolicy,
    });
    this.dependable = new DependencyGroup(stateMachine, this.notifier);

    suppressNagFindings(this.role, 'providerRole');
    suppressNagFindings(this.updatePolicy, 'updatePolicy');
    suppressNagFindings(encryptionKey, 'encryptionKey');
    suppressNagFindings(handler, 'handler');
    suppressNagFindings(stateMachine, 'stateMachine');
  }

  /** Organizations emits events only in one region of the management account. The schedule detects account changes in any other stack. */
  public addAccountChangeTriggers(): void {
    if (this.node.tryFindChild('Schedule')) return;
    const input = { checkAccounts: true };
    this.addTrigger(this, 'Schedule', { scheduleExpression: 'rate(5 minutes)' }, input);
    this.addTrigger(this, 'AccountEvents', { eventPattern: { source: ['aws.organizations'], detail: { eventName: ACCOUNT_EVENT_NAMES } } }, input);
  }

  /** Grants the calls of `ordered-stacksets approve --stage`. Job records, which contain response URLs, stay unreadable. */
  public grantApprove(grantee: iam.IGrantable): iam.Grant {
    const grantOnRecords = (action: string, kinds: string[]): iam.Grant => iam.Grant.addToPrincipal({
      grantee, actions: [action], resourceArns: [this.stateTableArn], conditions: { 'ForAllValues:StringEquals': { 'dynamodb:LeadingKeys': kinds } },
    });
    const actions = ['cloudformation:DescribeStacks', 'cloudformation:ListStackResources'];
    // A request that gives the stack's name can be authorized against `stack/NAME/*`, which the stack id does not match.
    const stackArn = Stack.of(this).formatArn({ service: 'cloudformation', resource: 'stack', resourceName: `${Stack.of(this).stackName}/*` });
    return iam.Grant.addToPrincipal({ grantee, actions, resourceArns: [stackArn] })
      .combine(grantOnRecords('dynamodb:Query', APPROVER_RECORD_KINDS.read))
      .combine(grantOnRecords('dynamodb:PutItem', APPROVER_RECORD_KINDS.write));
  }

  /** Adds a rule in `scope` that invokes the function with `input`. */
  public addTrigger(scope: Construct, id: string, trigger: events.CfnRuleProps, input: object): void {
    const rule = new events.CfnRule(scope, id, {
      ...trigger,
      targets: [{ id: 'Handler', arn: this.serviceToken, input: Stack.of(this).toJsonString(input) }],
    });
    new lambda.CfnPermission(scope, `${id}Permission`, {
      action: 'lambda:InvokeFunction',
      functionName: this.serviceToken,
      principal: 'events.amazonaws.com',
      sourceArn: rule.attrArn,
    });
  }
}
