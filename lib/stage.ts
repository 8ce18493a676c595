import { Duration } from 'aws-cdk-lib';
import * as cloudwatch from 'aws-cdk-lib/aws-cloudwatch';
import { StackSetTargets } from './targets';

/**
 * A group of instances that receives a change before the next group does.
 *
 * An instance belongs to the first stage whose `targets` and `regions` match it. A stage runs all waves, and then bakes.
 */
export interface RolloutStage {
  /** The name in logs and in `ordered-stacksets approve --stage`: up to 64 letters, digits, hyphens and underscores. */
  readonly name: string;

  /**
   * The accounts of the stage.
   *
   * @default - all accounts
   */
  readonly targets?: StackSetTargets;

  /**
   * The regions of the stage.
   *
   * @default - all regions
   */
  readonly regions?: string[];

  /**
   * How long to wait after the stage has changed an instance, up to 24 hours.
   *
   * @default - no wait
   */
  readonly bakeTime?: Duration;

  /**
   * Alarms that fail the deployment if they fire between the start of the stage and the end of the rollout.
   *
   * @default - none
   */
  readonly alarms?: cloudwatch.IAlarm[];

  /**
   * Whether the stage waits for `ordered-stacksets approve --stage` before it changes an instance.
   *
   * @default false
   */
  readonly requireApproval?: boolean;

  /**
   * How long to wait for the approval before the deployment fails, from one minute to 24 hours.
   *
   * @default Duration.hours(12)
   */
  readonly approvalTimeout?: Duration;
}
