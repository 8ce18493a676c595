import { LiveStackSet } from '../../model/definition';
import { OverrideValues } from '../../model/overrides';
import { RawProperties } from '../../model/request';
import { StackSetDefinitionSpec } from '../../model/specs';
import { NativeStackSetResource } from '../../model/stack';
import { InstanceLocation } from '../instance-location';
import { OutstandingRemovals } from '../outstanding-removals';

/** The update from the deployed template to the next one, as CloudFormation would perform it. The command implements this. */
export interface TemplateUpdate {
  /** True if the last deployment failed with rollback disabled, so that the deployed template does not show what was done. */
  readonly isResumed: boolean;
  /** Returns the resources of `resourceType` in the next template. */
  listLogicalIds(resourceType: string): string[];
  /** Returns true if CloudFormation would send a Create or Update request for the resource. */
  isChanged(logicalId: string): boolean;
  /** Returns the properties of that request. A value that is known only at deploy time is a placeholder. */
  getProperties(logicalId: string): RawProperties;
  /** Supplies the results of `Fn::GetAtt` on the resource to later calls of `getProperties`. */
  setAttributes(logicalId: string, attributes: Record<string, string>): void;
  listNativeResources(): NativeStackSetResource[];
}

export interface InstanceChange extends InstanceLocation {
  /**
   * `revisit` is an update that does not change the stack. `detach` deletes the instance and retains its stack.
   * `import` attaches a retained stack and updates it. `unknown` depends on a value that is known only at deploy time.
   */
  readonly action: 'create' | 'import' | 'update' | 'revisit' | 'delete' | 'detach' | 'unknown';
  organizationalUnit?: string;
  /** Absent if the construct has no stages. */
  stage?: string;
  readonly reason: string;
}

/** A stack that an operation would update, or create in a new stack set. */
export interface StackVersions extends InstanceLocation {
  /** True if the stack may have an earlier definition than the stack set. */
  readonly isOutdated: boolean;
  readonly currentOverrides: OverrideValues;
  readonly nextOverrides: OverrideValues;
}

/**
 * A stack set before and after its wave. NoEcho values are in clear text, so this must not be printed.
 * `MASKED_VALUE` is a current value that cannot be read. As a next value, it means the current one.
 */
export interface StackSetVersions {
  /** Absent for a new stack set. */
  readonly current?: LiveStackSet;
  readonly next: StackSetDefinitionSpec;
  /** True if `next.template` is known to be `current.templateBody`. */
  readonly keepsTemplate: boolean;
  readonly autoDeploymentChanged: boolean;
  readonly stacks: StackVersions[];
}

export interface StackSetPreview {
  readonly name: string;
  /** Absent in a removal, and if the wave changes neither the definition nor an instance. */
  readonly versions?: StackSetVersions;
  /** The action on the stack set itself. `retain` leaves it in AWS, unmanaged. */
  readonly action: 'create' | 'adopt' | 'keep' | 'delete' | 'retain';
  /** The parts of its configuration that are known only at deploy time. */
  readonly unknown: string[];
  instances: InstanceChange[];
  /** What its adoption resets or cannot revert, one sentence each. Absent if there is nothing. */
  readonly losses?: string[];
}

export interface WavePreview {
  /** The logical id of the plan resource of its construct. */
  readonly construct: string;
  readonly phase: 'deploy' | 'removal';
  readonly runOrder: number;
  readonly stackSets: StackSetPreview[];
}

export interface CanaryPreview {
  readonly stackSet: string;
  readonly instances: InstanceLocation[];
  readonly bakeSeconds: number;
}

/** One stage, with only the gates that would apply. */
export interface StagePreview {
  /** Absent if the construct has no stages. */
  readonly name?: string;
  readonly approvalTimeoutSeconds?: number;
  readonly calendars: string[];
  readonly canaries: CanaryPreview[];
  readonly bakeSeconds: number;
  readonly alarms: string[];
}

export interface RolloutPreview {
  /** The logical id of the plan resource of its construct. */
  readonly construct: string;
  /** The time for operations and bake times, if each instance takes `ASSUMED_INSTANCE_SECONDS`. */
  readonly estimatedSeconds: number;
  readonly stages: StagePreview[];
}

export interface PreviewDiagnostics {
  /** The reasons for which the deployment would be rejected. */
  readonly errors: string[];
  readonly warnings: string[];
}

/** `pendingDeletions` are those after the deployment. `pendingRemovals` are those that earlier jobs did not finish. */
export interface DeploymentPreview extends PreviewDiagnostics, OutstandingRemovals {
  /** The tokens that `errors` ask for, one for each construct that needs a confirmation. */
  readonly confirmationTokens: string[];
  /** The waves that would run, in order. Empty if there is an error that no token resolves. */
  readonly waves: WavePreview[];
  /** One for each construct that would deploy a wave. */
  readonly rollouts: RolloutPreview[];
}

/** The entry of `StackSetPreview.unknown` for a stack set whose accounts or regions are known only at deploy time. */
export const UNKNOWN_TARGETS = 'targets';

export function listStackSetPreviews({ waves }: Pick<DeploymentPreview, 'waves'>): StackSetPreview[] {
  return waves.flatMap((wave) => wave.stackSets);
}

/** Returns true if the deployment would delete the stack set or one of its stacks, or if that cannot be ruled out. */
export function mayDeleteStacks({ action, unknown, instances }: StackSetPreview): boolean {
  const hasInstancesAtRisk = unknown.includes(UNKNOWN_TARGETS) && instances.length > 0;
  return action === 'delete' || hasInstancesAtRisk || instances.some((change) => change.action === 'delete');
}
