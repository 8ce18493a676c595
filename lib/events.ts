import { aws_events as events } from 'aws-cdk-lib';

/** The `detail-type` of an event that the provider sends to the default EventBridge bus. */
export enum RolloutEventType {
  /** CloudFormation has started to deploy the construct. */
  DEPLOYMENT_STARTED = 'DEPLOYMENT_STARTED',
  /** All waves and stages of the construct have passed. */
  DEPLOYMENT_SUCCEEDED = 'DEPLOYMENT_SUCCEEDED',
  /** The deployment was rejected, has failed, or is being rolled back. */
  DEPLOYMENT_FAILED = 'DEPLOYMENT_FAILED',
  /** A stage has passed its waves and its bake time. */
  STAGE_SUCCEEDED = 'STAGE_SUCCEEDED',
  /** A stage waits for `ordered-stacksets approve --stage`. */
  APPROVAL_REQUIRED = 'APPROVAL_REQUIRED',
  /** Accounts have left the targets, and their stacks wait for `ordered-stacksets approve --deletions`. */
  DELETION_PENDING = 'DELETION_PENDING',
  /** A removal or a rollback did not complete. */
  REMOVAL_FAILED = 'REMOVAL_FAILED',
  /** Between deployments, an account that lacked stacks has received all of them. */
  ACCOUNT_PROVISIONED = 'ACCOUNT_PROVISIONED',
  /** An account change could not be applied. */
  RECONCILIATION_FAILED = 'RECONCILIATION_FAILED',
  /** A drift check has found drift, or could not check something. */
  DRIFT_DETECTED = 'DRIFT_DETECTED',
}

/** Options of `OrderedStackSets.onEvent`. */
export interface RolloutEventOptions {
  /**
   * The events that the rule matches.
   *
   * @default - all types
   */
  readonly types?: RolloutEventType[];

  /**
   * The target of the rule.
   *
   * @default - none; call `addTarget` on the rule
   */
  readonly target?: events.IRuleTarget;
}

/** Options of `OrderedStackSets.addDashboard`. */
export interface DashboardOptions {
  /**
   * The name of the dashboard.
   *
   * @default - a name that CloudFormation generates
   */
  readonly dashboardName?: string;
}
