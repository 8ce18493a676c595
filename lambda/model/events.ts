import { computeHash } from '../../lib/contract/hash';
import { CancellationReason, JobCategory } from './records/job';
import { GateKind } from './records/rollout';
import { StackPhase } from './stack';

interface AccountFields {
  readonly account: string;
  readonly accountName?: string;
}

interface StageFields {
  readonly plan: string;
  readonly stage: string;
}

export interface WaveFields {
  readonly plan: string;
  /** Absent if the construct has no stages. */
  readonly stage?: string;
  readonly runOrder: number;
}

/** What an operator needs to know to act. */
export interface ProblemFields {
  readonly stackSets: string[];
  /** Account ids. */
  readonly accounts: string[];
  readonly reason: string;
  readonly remediation: string;
}

/** AWS's `RegionalStatusDetails` of an operation. */
type RegionalStatus = object[] | object | undefined;

/** An event of one stack set. Its text is redacted. */
export type StackSetEvent =
  | { readonly type: 'operation-started'; readonly operation: string; readonly action: string; readonly accounts?: number; readonly regions?: string[] }
  | { readonly type: 'operation-rejected'; readonly action: string; readonly reason: string }
  | {
    readonly type: 'progress';
    readonly operation: string;
    readonly status: string;
    readonly total: number;
    readonly succeeded: number;
    readonly regions: RegionalStatus;
  }
  | {
    readonly type: 'operation-ended';
    readonly operation: string;
    readonly status: string;
    readonly reason?: string;
    readonly succeeded?: number;
    readonly cancelled?: number;
    readonly failed: number;
    readonly regions: RegionalStatus;
  }
  | { readonly type: 'account-finished'; readonly action: string; readonly regions: string[] } & AccountFields
  | { readonly type: 'instance-retrying' | 'instance-failed'; readonly region: string; readonly attempt: number; readonly reason: string } & AccountFields
  | { readonly type: 'instances-detached'; readonly regions: string[] } & AccountFields
  | { readonly type: 'instances-stalled'; readonly count: number; readonly reason: string }
  | { readonly type: 'canary-passed'; readonly instances: number; readonly bakeSeconds: number }
  | { readonly type: 'waiting'; readonly operation?: string }
  | { readonly type: 'call-failed'; readonly reason: string }
  | { readonly type: 'notice'; readonly message: string }
  | { readonly type: 'stack-set-not-owned'; readonly owner?: string }
  | { readonly type: 'stack-set-retained' | 'stack-set-deleted' };

/** An event of one job. */
export type JobEvent =
  | StackSetEvent & { readonly stackSet: string }
  | { readonly type: 'request'; readonly requestType: string; readonly resource: string }
  | { readonly type: 'notice' | 'refused'; readonly message: string }
  | { readonly type: 'wave-started'; readonly stackSets: string[] } & WaveFields
  | { readonly type: 'wave-passed'; readonly heldBack: string[]; readonly skipped: string[] } & WaveFields
  | { readonly type: 'stage-started'; readonly alarms: string[] } & StageFields
  | { readonly type: 'stage-passed' } & StageFields
  | { readonly type: 'gate-waiting'; readonly gate: GateKind; readonly until: string } & StageFields
  | { readonly type: 'gate-passed'; readonly gate: GateKind; readonly approver?: string } & StageFields
  | { readonly type: 'alarm-fired'; readonly alarm: string; readonly reason?: string } & StageFields
  | { readonly type: 'instances-failed'; readonly stackSets: string[]; readonly count: number }
  | { readonly type: 'deletion-pending'; readonly stackSet: string; readonly instances: number; readonly accounts: string[] }
  | { readonly type: 'deployment-started' | 'deployment-passed'; readonly plan: string; readonly stackSets: string[] }
  | { readonly type: 'rollback-started' | 'reconciliation-passed' }
  | { readonly type: 'account-provisioned'; readonly plan: string; readonly stackSets: string[] } & AccountFields
  | { readonly type: 'deletions-need-approval'; readonly plan: string } & ProblemFields
  | {
    readonly type: 'workflow-failed';
    readonly code: 'WaveFailed' | 'RemovalFailed' | 'RollbackFailed' | 'ReconciliationFailed';
    /** The same for failures of the same instances with the same root causes. */
    readonly causeHash: string;
  } & Partial<WaveFields> & ProblemFields
  | { readonly type: 'notification-failed'; readonly cause: string; readonly reason: string }
  | { readonly type: 'drift-checked'; readonly plan: string; readonly count: number } & ProblemFields
  | { readonly type: 'assets-published'; readonly bucket: string; readonly copied: number }
  | { readonly type: 'asset-bucket-kept'; readonly bucket: string; readonly stackSets: string[] }
  | { readonly type: 'asset-bucket-deleted'; readonly bucket: string }
  | { readonly type: 'job-cancelled'; readonly reason: CancellationReason }
  | {
    readonly type: 'job-finished' | 'job-failed';
    readonly resource?: string;
    readonly category?: JobCategory;
    readonly cancellationReason?: CancellationReason;
    readonly seconds: number;
    readonly failure?: string;
    /** Absent if the job has already completed its resource. */
    readonly phase?: StackPhase;
  } & Partial<WaveFields>
  | { readonly type: 'response-failed'; readonly status?: number; readonly attempt: number }
  | { readonly type: 'check-failed'; readonly reason: string };

/** Everything that the provider reports. An event contains no parameter value and no presigned URL. `job` is the job id. */
export type ProviderEvent = JobEvent & { readonly job: string };

/** A destination of events, such as the log. `idempotencyKey` is the same each time a job replays the same event. */
export type EventSink = (event: ProviderEvent, idempotencyKey: string) => void;

/** Returns a function that passes each event to all `sinks`. */
export function createEventEmitter(sinks: EventSink[]): (event: ProviderEvent) => void {
  return (event) => {
    // `seconds` is the only field that depends on the time of the replay.
    const idempotencyKey = computeHash({ ...event, seconds: undefined });
    for (const sink of sinks) sink(event, idempotencyKey);
  };
}
