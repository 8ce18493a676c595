import { InstanceKey } from '../instance-key';
import { WaveDefinitions } from '../specs';
import { StackSetResult } from '../stack-set-result';
import { PlanRecord } from './plan';

/** A condition on which a rollout waits: an approval or a calendar before a stage, or the bake time after it. */
export type GateKind = 'approval' | 'calendar' | 'bake';

export interface GateWait {
  readonly gate: GateKind;
  /** The end of the bake time, or the time at which the rollout fails if the gate has not passed. */
  readonly until: number;
}

export interface StageProgress {
  readonly name: string;
  /** Whether the stage has anything to change. Determined only if an approval or a closed calendar depends on it. */
  hasWork?: boolean;
  approval?: StageApproval;
  /** The time at which the gates before the stage passed. Its alarms are watched from then on. */
  startedAt?: number;
  /** True from the first change until the end of the bake time. A retry of a failed deployment inherits it. */
  needsBake?: boolean;
  wait?: GateWait;
}

/** The result of `ordered-stacksets approve --stage`. */
export interface StageApproval {
  readonly rolloutId: string;
  /** The ARN of the command's caller, or what an invocation of the function stated. */
  readonly approver: string;
  readonly approvedAt: number;
}

/**
 * The progress of one deployment of a construct through its rollout graph.
 * The jobs of its wave and gate resources execute the graph in turn, and only the job that holds the lock writes this record.
 */
export interface RolloutRecord {
  readonly id: string;
  readonly planId: string;
  /** See `JobRecord.deploymentKey`. */
  readonly deploymentKey: string;
  /** The waves that had already passed under the same plan, and do not run again. */
  readonly passedRunOrders: number[];
  /** Accounts that are new or were held back. Creating their missing instances with an unchanged definition passes no gate. */
  readonly catchUpAccounts: string[];
  /** The definitions of waves whose resources CloudFormation may not have reached yet. */
  lookahead: WaveDefinitions[];
  /** By stage index. */
  readonly stages: StageProgress[];
  /** By step id. A step that ended without passing is `started`. */
  readonly stepStates: Record<string, 'started' | 'passed'>;
  /** By the id of a `stackSet` step. */
  readonly results: Record<string, StackSetResult>;
  /** With per-account ordering, by the id of a running `stackSet` step: the accounts that may start later waves. */
  readonly finishedAccounts: Record<string, string[]>;
  /** See `AccountOrder.isSerial`. */
  isSerial?: boolean;
  /** The stage index of each instance whose account moved to a later stage during a gate. */
  readonly delayedInstances: Map<InstanceKey, number>;
  /** True if a gate has waited since the organization was last read. */
  mayOrganizationHaveChanged?: boolean;
  /** The distinct failure reasons in `results`, whose total size is limited. */
  failureReasons?: string[];
  failure?: string;
  /** Set when a resource has reported `failure`. A further request starts a new rollout. */
  isFailureReported?: boolean;
}

/** Identifies one deployment of `plan`. `startTime` is that of the stack operation, because a retry or a new deploy-time value keeps the plan. */
export function getDeploymentKey(plan: PlanRecord, startTime: number): string {
  return `${plan.updatedAt}/${startTime}`;
}
