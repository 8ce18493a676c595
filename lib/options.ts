import { aws_events as events, aws_sns as sns, Duration, RemovalPolicy } from 'aws-cdk-lib';
import { PermissionModel } from './permission-model';
import { AccountChanges, Canary, OperationPreferences, Ordering } from './rollout';
import { SecretReference } from './secret-reference';
import { RolloutStage } from './stage';
import { ParameterOverride, StackSetTargets, TargetRestriction } from './targets';
import { StackSetTemplate } from './template';

/** A CloudFormation capability, which acknowledges that a template creates IAM resources or runs macros. */
export enum Capability {
  /** Create IAM resources. */
  IAM = 'CAPABILITY_IAM',
  /** Create IAM resources with custom names. */
  NAMED_IAM = 'CAPABILITY_NAMED_IAM',
  /** Run macros and transforms. */
  AUTO_EXPAND = 'CAPABILITY_AUTO_EXPAND',
}

/** How a stack set is rolled out and removed. A value on a stack set overrides the value on the construct. */
export interface LifecycleOptions {
  /**
   * The instances that receive a new or changed template and parameters before all others.
   *
   * @default Canary.oneInstance()
   */
  readonly canary?: Canary;

  /**
   * The concurrency and failure tolerance of every create, update and delete operation.
   *
   * @default - all accounts and regions at once
   */
  readonly operationPreferences?: OperationPreferences;

  /**
   * The number of accounts that may fail in a stack set without failing its wave. Those accounts are held back from the stack sets that follow.
   *
   * @default 0
   */
  readonly allowedFailures?: number;

  /**
   * With `RETAIN`, a stack set that is removed from the app is not deleted, and a removed target keeps its stacks.
   *
   * @default RemovalPolicy.DESTROY
   */
  readonly removalPolicy?: RemovalPolicy;

  /**
   * Whether to reject removing the stack set from the app and destroying the CDK stack. Removing a target needs a `confirmationToken`.
   *
   * It also turns on the termination protection of the CDK stack.
   *
   * @default false
   */
  readonly terminationProtection?: boolean;

  /**
   * Whether to adopt an existing stack set of the same name. Its stacks are updated in place.
   *
   * @default false
   */
  readonly adopt?: boolean;
}

/** Options of scheduled drift checks. */
export interface DriftDetectionOptions {
  /** When to check all stack sets of the construct. A check changes no stack, and any deployment stops it. */
  readonly schedule: events.Schedule;
}

/** The options that apply to all waves of a construct. */
export interface RolloutOptions extends LifecycleOptions {
  /**
   * Whether a wave waits for earlier waves in all accounts, or only in its own account.
   *
   * @default Ordering.PER_WAVE
   */
  readonly ordering?: Ordering;

  /**
   * The stages in which a change reaches the instances. Instances that no stage matches form a last stage named `remaining`.
   *
   * @default - all instances are in one stage
   */
  readonly stages?: RolloutStage[];

  /**
   * The names or ARNs of SSM Change Calendars. While one is closed, no stage that has something to change starts.
   *
   * @default - none
   */
  readonly changeCalendars?: string[];

  /**
   * The name of the role with which alarms in other accounts are read.
   * It must trust the provider's role, and allow `cloudwatch:DescribeAlarms` and `cloudwatch:DescribeAlarmHistory` on `*`.
   *
   * @default - all alarms are in the account of the stack
   */
  readonly alarmRoleName?: string;

  /**
   * The maximum duration of each wave, from one minute to 11 hours. A value of up to 12 hours is accepted, and equals the default.
   *
   * @default - as long as CloudFormation can wait for a wave, which is a little over 11 hours
   */
  readonly timeout?: Duration;

  /**
   * An arbitrary string. Changing it runs every wave again, which repairs drift and retries held-back accounts.
   *
   * @default - waves run when the configuration changes
   */
  readonly revision?: string;

  /**
   * The number of stacks that one deployment may delete without a `confirmationToken`. A deployment that would delete more is rejected
   * before any change. It also limits the stacks that `deleteAfter` deletes in any 24 hours.
   *
   * @default 50
   */
  readonly maxDeletedStacks?: number;

  /**
   * Confirms one change that would otherwise be rejected. `ordered-stacksets plan` and the error message print the token.
   * A token that is left in the code confirms no later change.
   *
   * @default - no change is confirmed
   */
  readonly confirmationToken?: string;

  /**
   * Checks for changes made outside a deployment. The result goes to `metricDriftedInstances`, the `DRIFT_DETECTED` event and `status`.
   *
   * @default - drift is checked only by `ordered-stacksets drift`
   */
  readonly driftDetection?: DriftDetectionOptions;

  /**
   * Receives the events that need a person, formatted for email and for Amazon Q Developer in chat applications.
   * It gets the events of all `OrderedStackSets` of the stack, and must be a standard topic in the stack's region.
   *
   * @default - events go only to EventBridge
   */
  readonly notificationTopic?: sns.ITopic;
}

/** The accounts, regions and permission model of a stack set. A value on a stack set overrides the value on the construct. */
export interface PlacementOptions {
  /**
   * The IAM roles with which StackSets deploys to the target accounts.
   *
   * @default PermissionModel.serviceManaged()
   */
  readonly permissionModel?: PermissionModel;

  /**
   * The accounts to deploy to. Either the construct or the stack set must specify them.
   *
   * @default - none
   */
  readonly targets?: StackSetTargets;

  /**
   * The regions to deploy to.
   *
   * @default - the stack's region
   */
  readonly regions?: string[];
}

/** Options of `OrderedStackSets.addStackSet`. */
export interface StackSetOptions extends PlacementOptions, LifecycleOptions {
  /** The stack set's name in AWS: a letter followed by letters, digits and hyphens, at most 128 characters. */
  readonly name: string;

  /** The template that each instance deploys. */
  readonly template: StackSetTemplate;

  /**
   * The stack set's wave, as any positive integer. A wave starts when every instance of all waves with a lower `runOrder` has succeeded.
   *
   * @default 1
   */
  readonly runOrder?: number;

  /**
   * The names of stack sets, in this or an earlier wave, that must finish first.
   *
   * @default - the stack sets whose SSM parameters and exports the template reads
   */
  readonly dependsOn?: string[];

  /**
   * Whether other accounts depend on this stack set. All its instances are then deployed in the first stage, and with
   * `Ordering.PER_ACCOUNT` they finish before any account starts a later wave. In such rollouts, `output()` requires it.
   *
   * @default false
   */
  readonly barrier?: boolean;

  /**
   * Restricts `targets` in some or all regions. An instance must satisfy every restriction on its region.
   *
   * @default - every targeted account gets every region
   */
  readonly restrictions?: TargetRestriction[];

  /**
   * The template's parameter values.
   *
   * @default - the template's defaults
   */
  readonly parameters?: { [name: string]: string };

  /**
   * Secret values for the template's `NoEcho` parameters.
   *
   * @default - none
   */
  readonly secretParameters?: { [name: string]: SecretReference };

  /**
   * Parameter values for some instances. If several entries set the same parameter, the last entry takes precedence.
   *
   * @default - none
   */
  readonly parameterOverrides?: ParameterOverride[];

  /**
   * The CloudFormation capabilities that the template requires.
   *
   * @default - none
   */
  readonly capabilities?: Capability[];

  /**
   * The stack set's description.
   *
   * @default - none
   */
  readonly description?: string;

  /**
   * Tags for the stack set and its stacks, in addition to those of `Tags.of`.
   *
   * @default - none
   */
  readonly tags?: { [key: string]: string };

  /**
   * SSM parameter names, export names or stack set names for which the order check reports no error.
   *
   * @default - none
   */
  readonly acknowledgeOrder?: string[];

  /**
   * Regions whose instances an adoption must not remove. Adoption fails if the existing stack set has instances in one of them.
   *
   * @default - none
   */
  readonly protectedRegions?: string[];

  /**
   * Whether `targets` may be empty, which leaves the stack set without instances.
   *
   * @default false
   */
  readonly allowEmptyTargets?: boolean;
}

/** Properties of `OrderedStackSets`. */
export interface OrderedStackSetsProps extends PlacementOptions, RolloutOptions {
  /**
   * The stack sets.
   *
   * @default - only the stack sets passed to `addStackSet`
   */
  readonly stackSets?: StackSetOptions[];

  /**
   * The behavior when an account joins, moves within or leaves the organization between deployments.
   *
   * @default AccountChanges.follow()
   */
  readonly accountChanges?: AccountChanges;

  /**
   * The name of the role that reads stack outputs in target accounts, for `StackSet.output`.
   *
   * @default - each call of `output` must specify `roleName`
   */
  readonly outputRoleName?: string;
}
