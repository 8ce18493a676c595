import { ResourceRequest } from '../request';
import { StackPhase } from '../stack';

/** What started a reconciliation: the commands `reconcile` (`manual`) or `approve`, or else the schedule or an Organizations event. */
export type ReconciliationTrigger = 'manual' | 'approval' | 'schedule';

/** What started a job. */
export type JobInput =
  | { readonly kind: 'request'; readonly request: ResourceRequest }
  | { readonly kind: 'reconcile'; readonly trigger: ReconciliationTrigger }
  | { readonly kind: 'encryptRecords' }
  | { readonly kind: 'detectDrift'; readonly planId?: string }
  | { readonly kind: 'pruneAfterCreate'; readonly planId: string; readonly revision: string };

export interface JobResult {
  /** Absent on success. */
  readonly failure?: string;
  /** The `Data` of the custom resource response. */
  readonly attributes?: Record<string, string>;
}

/** `superseded`: a newer job needs the lock, or the stack has left the phase in which the job started. */
export type CancellationReason = 'failure' | 'timeout' | 'superseded' | 'crash';

/** Determines which jobs conflict, and which metric counts a failure. */
export type JobCategory = 'deploy' | 'rollback' | 'destroy' | 'prune' | 'reconcile';

/** A job is one execution of the state machine. It runs one workflow over many Lambda invocations. */
export interface JobRecord {
  readonly id: string;
  readonly input: JobInput;
  readonly startedAt: number;
  /** The time of the last write of this record. */
  heartbeatAt: number;
  /** The phase of the stack when the job started. */
  phase?: StackPhase;
  /** Identifies the stack operation that sent the request. Wave and gate resources only. */
  deploymentKey?: string;
  /** The id of the rollout that the job executes. */
  rolloutId?: string;
  /** Set when the job of a later resource takes over the rollout. This job then ends without stopping its operations. */
  isHandedOver?: boolean;
  timeoutMs?: number;
  holdsLock?: boolean;
  cancellationReason?: CancellationReason;
  crashCount?: number;
  /** The value of `RateLimiter.usesSharedRateLimit`, kept for the next invocation. */
  usesSharedRateLimit?: boolean;
  /** The results of `JobContext.memoizeResult`, by key, in stored form. */
  readonly memoizedResults: Record<string, unknown>;
  /** The distinct failure reasons in `memoizedResults`, whose total size is limited. */
  failureReasons?: string[];
  /** The URL to signal when the job ends. Absent if the wait handle has already been used. */
  waitHandle?: string;
  /** In express mode CloudFormation may not wait for a wait condition, so the job must finish before it responds. */
  isExpressMode?: boolean;
  responseSent?: boolean;
  /** Set before `JobContext.respond` sends the response, which can arrive although sending it seems to fail. */
  canHandOver?: boolean;
  /** Set when `JobContext.respond` has completed the resource, and the job continues in the background. */
  isInBackground?: boolean;
  result?: JobResult;
  finished?: boolean;
}

/** A job that holds the lock or waits for it. */
export interface JobQueueEntry {
  readonly jobId: string;
  readonly category: JobCategory;
  readonly lockKey?: string;
  readonly deploymentKey?: string;
}

/** Longer than the timeout of the Lambda function. A job without a heartbeat for this long was stopped in Step Functions. */
export const HEARTBEAT_TIMEOUT_MS = 15 * 60_000;

/** Removes the presigned URL, the parameter values and their hashes from `input`. */
export function withoutSecrets(input: JobInput): JobInput {
  if (input.kind !== 'request') return input;
  const { ResourceProperties: { planId, runOrder, stage }, propertiesHash: _hash, oldPropertyHashes: _oldHashes, ...request } = input.request;
  return { ...input, request: { ...request, ResponseURL: '', ResourceProperties: { planId, runOrder, stage } } };
}
