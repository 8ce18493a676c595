import { GateKind } from '../../model/records/rollout';
import { StackSetDrift } from '../drift';
import { InstanceLocation } from '../instance-location';
import { OutstandingRemovals } from '../outstanding-removals';

/** The number of desired instances, in total and in each state. */
export interface InstanceCounts {
  readonly total: number;
  readonly done: number;
  readonly running: number;
  readonly failed: number;
  readonly heldBack: number;
}

export interface FailedInstance extends InstanceLocation {
  readonly stackSet: string;
  readonly reason: string;
}

export interface StackSetStatus extends InstanceCounts {
  readonly name: string;
  /** The duration of its active operations so far. */
  readonly seconds?: number;
  /** The end of its canary's bake time in ISO 8601, while that runs. */
  readonly canaryBakeUntil?: string;
  /** An error of the stack set as a whole, or the external operation that it waits for. */
  readonly errorMessage?: string;
  readonly regions: (InstanceCounts & { readonly region: string })[];
}

export interface WaveStatus extends InstanceCounts {
  /** The logical id of the plan resource of its construct. */
  readonly construct: string;
  readonly runOrder: number;
  readonly state: 'waiting' | 'running' | 'complete' | 'incomplete';
  /** The duration of its last job. Job records expire after a week. Absent with stages, calendars or per-account ordering. */
  readonly seconds?: number;
  readonly stackSets: StackSetStatus[];
}

/** Times are in ISO 8601. */
export interface StageStatus {
  /** The logical id of the plan resource of its construct. */
  readonly construct: string;
  /** `all` if the construct has calendars but no stages. */
  readonly name: string;
  readonly state: 'pending' | 'running' | 'waiting' | 'passed' | 'failed';
  /** `until` is the end of a bake time, or the time at which the rollout fails if another gate has not passed. */
  readonly wait?: { readonly gate: GateKind; readonly until: string };
  readonly approval?: { readonly approver: string; readonly approvedAt: string };
}

export interface HeldBackAccount extends Omit<InstanceLocation, 'region'> {
  /** The wave in which the account failed. */
  readonly runOrder: number;
  readonly reason: string;
}

export interface StackStatus extends OutstandingRemovals {
  readonly stack: string;
  /** The status of the CloudFormation stack. */
  readonly status: string;
  /** Whether a stack operation or a job of the provider is running. */
  readonly inProgress: boolean;
  /** True if nothing has failed, no deletion is pending and, unless `inProgress`, no instance is missing or awaits removal. */
  readonly healthy: boolean;
  /** The message of the last deployment, removal or reconciliation, if it failed. */
  readonly lastFailure?: string;
  /** Given if a destroy has failed and the provider no longer exists. The lists are then empty. */
  readonly remediation?: string;
  /** The stages of the running rollout, or else of the last one. */
  readonly stages: StageStatus[];
  readonly warnings: string[];
  readonly waves: WaveStatus[];
  readonly failures: FailedInstance[];
  readonly heldBack: HeldBackAccount[];
  /** The last drift check of each stack set. Absent if none has run. */
  readonly drift?: StackSetDrift[];
}
