import { Annotations, aws_cloudwatch as cloudwatch, aws_events as events, aws_iam as iam, aws_logs as logs, Stack } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { DEFAULT_ADMINISTRATION_ROLE_NAME, DEFAULT_EXECUTION_ROLE_NAME } from './contract/identifiers';
import { MAX_TIMEOUT_SECONDS, METRIC_NAMESPACE, MetricName } from './contract/resource-properties';
import { SynthError } from './contract/synth-error-codes';
import { DashboardOptions, RolloutEventOptions, RolloutEventType } from './events';
import { ExecutionRoleOptions } from './execution-role';
import { Capability, OrderedStackSetsProps, StackSetOptions } from './options';
import { PermissionModel, SelfManagedOptions } from './permission-model';
import { StackSetDeclaration } from './private/model/declarations';
import { buildStageProperties } from './private/model/stages';
import { assertOptionKeys } from './private/model/validation/option-keys';
import { assertConstructKeys, assertOptionTypes } from './private/model/validation/option-types';
import { assertStageOptions } from './private/model/validation/stages';
import { getStrictModeWarning } from './private/model/validation/strict-mode';
import { listUnknownRegionWarnings } from './private/model/validation/targets';
import { AdministrationRole } from './private/resources/administration-role';
import { formatRoleArn } from './private/resources/arns';
import { Deployment } from './private/resources/deployment';
import { addDriftSchedule } from './private/resources/drift-schedule';
import { createDashboard, createEventRule } from './private/resources/monitoring';
import { grantPlanActions } from './private/resources/plan-grant';
import { EXECUTION_ROLE_TEMPLATE_BODY } from './private/template/execution-role-template';
import { AccountChanges, Canary, Ordering } from './rollout';
import { StackSet } from './stack-set';
import { StackSetTemplate } from './template';
import { Wave } from './wave';


/**
 * CloudFormation stack sets, deployed in waves.
 *
 * A wave starts when every instance of all earlier waves has succeeded. Stack sets and instances that are no longer
 * declared are deleted after the deployment has succeeded, in reverse wave order.
 */
export class OrderedStackSets extends Construct implements iam.IGrantable {
  /** The provider's role, which reads templates and secrets and assumes output roles. */
  public readonly role: iam.IRole;

  /** The principal of the provider's role, to which grants are added. */
  public readonly grantPrincipal: iam.IPrincipal;

  /** The provider's log group, which has progress and full failure reports as JSON lines. It is retained when the stack is deleted. */
  public readonly logGroup: logs.ILogGroup;

  private readonly deployment: Deployment;
  private createdAdministrationRole?: AdministrationRole;

  constructor(scope: Construct, id: string, private readonly props: OrderedStackSetsProps = {}) {
    super(scope, id);
    assertConstructKeys(props);
    assertStageOptions(props);
    this.deployment = new Deployment(this, {
      stages: buildStageProperties(props.stages),
      changeCalendars: props.changeCalendars?.length ? props.changeCalendars : undefined,
      alarmRoleName: props.alarmRoleName,
      isPerAccount: props.ordering === Ordering.PER_ACCOUNT,
      accountChanges: props.accountChanges ?? AccountChanges.follow(),
      timeoutSeconds: props.timeout?.toSeconds() ?? MAX_TIMEOUT_SECONDS,
      revision: props.revision ?? '',
      maxDeletedStacks: props.maxDeletedStacks,
      confirmationToken: props.confirmationToken,
      removalPolicy: props.removalPolicy,
      outputRoleName: props.outputRoleName,
      createWave: (runOrder) => Wave._create(this, runOrder, this.deployment),
    });
    this.role = this.deployment.provider.role;
    this.grantPrincipal = this.role;
    this.logGroup = this.deployment.provider.logGroup;
    if (props.notificationTopic) this.deployment.provider.notifier.addTopic(props.notificationTopic);
    if (props.driftDetection) addDriftSchedule(this, this.deployment, props.driftDetection);
    props.stackSets?.forEach((options) => this.addStackSet(options));
  }

  /** The role created by `createAdministrationRole`. It is undefined until a stack set with that option has been added. */
  public get administrationRole(): iam.IRole | undefined {
    return this.createdAdministrationRole?.role;
  }

  /** Adds a stack set. Synthesis reports all validation errors in `options` together. */
  public addStackSet(options: StackSetOptions): StackSet {
    const { props } = this;
    const runOrder = options.runOrder ?? 1;
    const regions = options.regions ?? props.regions ?? [Stack.of(this).region];
    const targets = options.targets ?? props.targets;
    const permissionModel = options.permissionModel ?? props.permissionModel ?? PermissionModel.serviceManaged();
    const operationPreferences = options.operationPreferences ?? props.operationPreferences;
    assertOptionTypes({ ...options, regions, targets, operationPreferences });

    const allowedFailures = options.allowedFailures ?? props.allowedFailures;
    const construct = StackSet._create(this, options.name, runOrder, this.deployment);
    this.deployment.addStackSet({
      ...options,
      construct,
      runOrder,
      regions,
      permissionModel,
      operationPreferences,
      allowedFailures,
      targets,
      canary: options.canary ?? props.canary ?? Canary.oneInstance(),
      removalPolicy: options.removalPolicy ?? props.removalPolicy,
      terminationProtection: options.terminationProtection ?? props.terminationProtection,
      adopt: options.adopt ?? props.adopt,
      administrationRoleArn: permissionModel._selfManaged && this.resolveAdministrationRoleArn(permissionModel._selfManaged, regions),
    });

    const warning = getStrictModeWarning(operationPreferences, allowedFailures);
    if (warning) Annotations.of(construct).addWarningV2('cdk-ordered-stacksets:strictConcurrency', warning);
    for (const message of listUnknownRegionWarnings(regions)) Annotations.of(construct).addWarningV2('cdk-ordered-stacksets:unknownRegion', message);
    return construct;
  }

  /** Adds a service-managed stack set that creates the execution role for the self-managed stack sets of the same and later waves. */
  public addExecutionRole(options: ExecutionRoleOptions = {}): StackSet {
    assertOptionKeys('addExecutionRole', options, {
      name: true, permissionModel: true, targets: true, runOrder: true, barrier: true, managedPolicyArns: true, delegatedAdmin: true,
    });
    const selfManaged = (options.permissionModel ?? this.props.permissionModel)?._selfManaged;
    if (!selfManaged) {
      throw new SynthError('InvalidPermissionModel', 'addExecutionRole() takes the role names from a self-managed permission model. '
        + 'Set permissionModel to PermissionModel.selfManaged() in its options or on the construct.');
    }
    const roleName = selfManaged.executionRoleName ?? DEFAULT_EXECUTION_ROLE_NAME;
    const policyArns = options.managedPolicyArns ?? [iam.ManagedPolicy.fromAwsManagedPolicyName('AdministratorAccess').managedPolicyArn];
    const stackSetOptions: StackSetOptions & Pick<StackSetDeclaration, 'createdExecutionRoleName'> = {
      name: options.name ?? 'stackset-execution-role',
      createdExecutionRoleName: roleName,
      runOrder: options.runOrder,
      barrier: options.barrier ?? this.props.stages?.some(({ regions }) => regions),
      targets: options.targets,
      // IAM roles are global, so one region is enough.
      regions: [Stack.of(this).region],
      permissionModel: PermissionModel.serviceManaged({ delegatedAdmin: options.delegatedAdmin }),
      template: StackSetTemplate.fromString(EXECUTION_ROLE_TEMPLATE_BODY),
      capabilities: [Capability.NAMED_IAM],
      parameters: {
        AdministrationRoleArn: this.resolveAdministrationRoleArn(selfManaged, []),
        ExecutionRoleName: roleName,
        ManagedPolicyArns: policyArns.join(','),
      },
    };
    return this.addStackSet(stackSetOptions);
  }

  /** Returns the wave with `runOrder`. A construct that depends on it is deployed after all instances of the wave have finished. */
  public wave(runOrder: number): Wave {
    const wave = this.deployment.waves.get(runOrder);
    if (wave) return wave;
    const runOrders = [...this.deployment.waves.keys()].sort((a, b) => a - b).join(', ') || 'none';
    throw new SynthError('UnknownWave',
      `No stack set has runOrder ${runOrder} (existing waves: ${runOrders}). Add the stack set before calling wave().`);
  }

  /** Returns the id of `account`, an account name or email address, for use in a parameter value. The id is looked up at deploy time. */
  public accountId(account: string): string {
    return this.deployment.resolveAccountId(account);
  }

  /**
   * Lets `grantee` run `ordered-stacksets plan` for this stack. The grant is read-only and includes no secret.
   * To compare a template from `StackSetTemplate.fromBucket`, also grant read access to its object.
   */
  public grantPlan(grantee: iam.IGrantable): iam.Grant {
    return grantPlanActions(grantee, Stack.of(this), this.deployment.provider.stateTableArn);
  }

  /** Lets `grantee` run `ordered-stacksets approve --stage` for this stack. It can change nothing else. */
  public grantApprove(grantee: iam.IGrantable): iam.Grant {
    return this.deployment.provider.grantApprove(grantee);
  }

  /** Creates an EventBridge rule for the events of all `OrderedStackSets` of the stack. */
  public onEvent(id: string, options: RolloutEventOptions = {}): events.Rule {
    return createEventRule(this, id, options, Object.values(RolloutEventType));
  }

  /** Creates a CloudWatch dashboard with the metrics, the latest failures and the progress of deployments. */
  public addDashboard(options: DashboardOptions = {}): cloudwatch.Dashboard {
    return createDashboard(this, 'Dashboard', options);
  }

  /** The number of failed waves. Each metric covers all `OrderedStackSets` of the stack. */
  public metricFailedWaves(options?: cloudwatch.MetricOptions): cloudwatch.Metric {
    return this.createMetric('FailedWaves', options);
  }

  /** The number of instances that failed after all retries, including those within `allowedFailures`. */
  public metricFailedInstances(options?: cloudwatch.MetricOptions): cloudwatch.Metric {
    return this.createMetric('FailedInstances', options);
  }

  /** The number of accounts that are held back from a wave because of an earlier failure. */
  public metricHeldBackAccounts(options?: cloudwatch.MetricOptions): cloudwatch.Metric {
    return this.createMetric('HeldBackAccounts', { statistic: 'Maximum', ...options });
  }

  /** The number of removals and rollbacks that did not complete. CloudFormation still reports the stack update as complete. */
  public metricFailedRemovals(options?: cloudwatch.MetricOptions): cloudwatch.Metric {
    return this.createMetric('FailedRemovals', options);
  }

  /** The number of failed reconciliations, which apply account changes between deployments. */
  public metricFailedReconciliations(options?: cloudwatch.MetricOptions): cloudwatch.Metric {
    return this.createMetric('FailedReconciliations', options);
  }

  /** The number of instances that the last drift check found drifted or missing. A changed stack set counts as one. */
  public metricDriftedInstances(options?: cloudwatch.MetricOptions): cloudwatch.Metric {
    return this.createMetric('DriftedInstances', { statistic: 'Maximum', ...options });
  }

  private createMetric(metricName: MetricName, options?: cloudwatch.MetricOptions): cloudwatch.Metric {
    return new cloudwatch.Metric({
      namespace: METRIC_NAMESPACE, metricName, dimensionsMap: { StackName: Stack.of(this).stackName }, statistic: 'Sum', ...options,
    });
  }

  /** Returns the ARN of the administration role of `options`, and creates that role if `createAdministrationRole` is set. */
  private resolveAdministrationRoleArn(options: SelfManagedOptions, regions: string[]): string {
    if (options.administrationRole) {
      // The dependency includes the role's policies, which must exist until the stack instances are deleted.
      this.deployment.cleanupResource.node.addDependency(options.administrationRole);
      return options.administrationRole.roleArn;
    }
    if (!options.createAdministrationRole) {
      const stack = Stack.of(this);
      return formatRoleArn(stack, stack.account, DEFAULT_ADMINISTRATION_ROLE_NAME);
    }
    this.createdAdministrationRole ??= new AdministrationRole(this, 'Administration');
    this.createdAdministrationRole.grantAssumeExecutionRole(options.executionRoleName ?? DEFAULT_EXECUTION_ROLE_NAME, regions);
    this.deployment.cleanupResource.node.addDependency(this.createdAdministrationRole);
    return this.createdAdministrationRole.role.roleArn;
  }
}
