import { InstanceKey } from '../instance-key';
import { JobRecord } from './job';

/** The state of a run: one execution of the control loop on one stack set, which can span many Lambda invocations. */
export interface RunState {
  /** The result of `getRunId`. */
  readonly runId: string;
  /** The control loop plans nothing before `until`. */
  wait?: { readonly reason: 'retryBackoff' | 'externalOperation' | 'canaryBake'; readonly until: number };
  /** The terminal error that ends the run. */
  error?: { readonly message: string; readonly accessDenied?: boolean };
  readonly observation: ObservationState;
  readonly instances: InstanceResults;
  readonly stallDetection: StallDetectionState;
  readonly apply: ApplyState;
  readonly targeting: TargetingState;
  readonly imports: ImportState;
  readonly retention: RetentionState;
}

/** Owned by controller/observe.ts. */
export interface ObservationState {
  externalOperationsChecked?: boolean;
  inventoryRefreshed?: boolean;
  /** True if `inventoryRefreshed` relies on one operation list, which `validateInventory` repeats. */
  needsOperationsRecheck?: boolean;
  /** True if an external operation ended so recently that a listing may not show its result. */
  listingMayLag?: boolean;
  /** The id of another caller's operation that the run waits for. */
  blockingOperationId?: string;
  /** The latest drift detections. Absent if another external operation has run since the inventory was listed. */
  driftOperationIds?: string[];
}

/** Owned by controller/retry-policy.ts. */
export interface InstanceResults {
  readonly failedAttemptCounts: Map<InstanceKey, number>;
  /** The failure reason of each instance that has no retries left. */
  readonly failures: Map<InstanceKey, string>;
  /** Accounts that were found to be closed, suspended or no longer in the organization. */
  readonly skippedAccounts: string[];
  readonly detachedKeys: Set<InstanceKey>;
  removedCount?: number;
  /** Accounts for which the active batch has emitted `account-finished`. */
  reportedAccounts: string[];
}

/** Owned by controller/stall-detection.ts. */
export interface StallDetectionState {
  /** The smallest amount of remaining work that the run has seen. */
  minRemainingCount?: number;
  /** The number of iterations since `minRemainingCount` last decreased. */
  stalledIterationCount: number;
  /** The last status reason or rejection of an operation, to report if the run stalls. */
  lastOperationReason?: string;
}

/** Owned by controller/apply.ts. */
export interface ApplyState {
  createAttemptCount?: number;
  /** The result of `listChangedKeys` before the run's first operation. */
  changedKeys?: Set<InstanceKey>;
  /** The instances among which the canary is selected. Empty if the run needs no canary, or the canary has passed. */
  canaryCandidates?: Set<InstanceKey>;
  /** The instances that were last selected as the canary. */
  canaryKeys?: Set<InstanceKey>;
  /** Whether an account waited for an earlier wave in the last iteration. */
  hadWaitingAccounts?: boolean;
  /** Whether an UpdateStackSet operation of this run has ended. */
  stackSetUpdated?: boolean;
  /** Whether an operation of this run that changes the custom execution role has ended. */
  executionRoleUpdated?: boolean;
}

/** Owned by controller/operations.ts. Service-managed stack sets only. */
export interface TargetingState {
  /** Set when the recorded OU of an instance no longer reaches it. Later operations target the root. */
  targetRootOu?: boolean;
  /** Set when AWS reports that the root is not a target of the stack set. */
  rootTargetMissing?: boolean;
}

/** Owned by controller/import.ts. */
export interface ImportState {
  /** Instances whose create conflicted with a retained stack, whose id is not yet recorded. */
  conflictKeys?: Set<InstanceKey>;
  /** Instances whose recorded stack id is to be removed, because the stack was imported or does not exist. */
  obsoleteKeys?: Set<InstanceKey>;
  /** The number of attempts to detach each unconfirmed import. */
  detachAttemptCounts?: Map<InstanceKey, number>;
  /** Set when AWS rejected an import of several stacks without naming one. Later imports have one stack each. */
  importsIndividually?: boolean;
}

/** Owned by controller/retained-stacks.ts. */
export interface RetentionState {
  /** Instances whose stack ids the run has recorded. */
  recordedKeys?: Set<InstanceKey>;
  /** The page at which the listing of stack ids continues. */
  nextToken?: string;
  isListed?: boolean;
}

export function createRunState(runId: string): RunState {
  return {
    runId,
    observation: {},
    instances: { failedAttemptCounts: new Map(), failures: new Map(), skippedAccounts: [], detachedKeys: new Set(), reportedAccounts: [] },
    stallDetection: { stalledIterationCount: 0 },
    apply: {},
    targeting: {},
    imports: {},
    retention: {},
  };
}

/** The runs of a rollout pass from one job to the next, so they are identified by the rollout. */
export function getRunId({ id, rolloutId = id }: Pick<JobRecord, 'id' | 'rolloutId'>, runKey: string): string {
  return `${rolloutId}/${runKey}`;
}

export function isRunOfJob({ runId }: RunState, job: Pick<JobRecord, 'id' | 'rolloutId'>): boolean {
  return runId.startsWith(getRunId(job, ''));
}
