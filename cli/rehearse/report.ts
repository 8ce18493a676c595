// `rehearse --json` prints a RehearsalReport, so the field names in this file are public.
import { FinishedAttempt } from '../../simulator';

export type RehearsalPhase = 'deploy' | 'rollback' | 'removal';

/** `start` and `end` are simulated seconds since the start of the run. */
export interface TimeSpan {
  readonly start: number;
  readonly end: number;
}

export interface AttemptReport extends TimeSpan, Pick<FinishedAttempt, 'account' | 'region' | 'action' | 'status' | 'reason'> {
  readonly accountName: string;
}

export interface StackSetReport extends TimeSpan {
  readonly name: string;
  readonly attempts: AttemptReport[];
}

export interface WaveReport extends TimeSpan {
  readonly phase: RehearsalPhase;
  /** Undefined for native stack sets. */
  readonly runOrder?: number;
  /** Present in the phase `deploy`, if the construct has stages. */
  readonly stage?: string;
  readonly stackSets: StackSetReport[];
}

export interface GateReport extends TimeSpan {
  readonly gate: 'approval' | 'calendar' | 'bake';
  readonly passed: boolean;
}

export interface StageReport {
  readonly name: string;
  status: 'NOT_STARTED' | 'PASSED' | 'FAILED';
  /** The gates at which the rollout waited. */
  readonly gates: GateReport[];
  /** The alarm that stopped the rollout, and the time at which the provider read it. */
  alarm?: { readonly arn: string; readonly time: number };
}

/** One deployment or deletion of one stack. */
export interface RunReport {
  /** The 1-based step number. */
  readonly step: number;
  readonly source: string;
  readonly stack: string;
  /** The final stack status, or `NO_CHANGES` or `NOT_STARTED` if CloudFormation started no stack operation. */
  readonly status: string;
  readonly succeeded: boolean;
  readonly reason?: string;
  /** The simulated time until the stack reached `status`. */
  readonly seconds: number;
  /** The waves that have at least one attempt, ordered by start time. */
  readonly waves: WaveReport[];
  /** Absent if no stack operation ran. */
  readonly stages?: StageReport[];
  /** The number of stack instances in the organization after the run. */
  readonly instances: number;
}

export interface RehearsalReport {
  readonly simulated: true;
  readonly succeeded: boolean;
  readonly organization: { readonly origin: string; readonly accounts: number };
  readonly assumptions: string[];
  /** The warnings from synthesis, each prefixed with its construct path. */
  readonly warnings: string[];
  readonly runs: RunReport[];
}

/** Returns the shortest span that contains all of `spans`. */
export function mergeTimeSpans(spans: TimeSpan[]): TimeSpan {
  return spans.reduce((a, b) => ({ start: Math.min(a.start, b.start), end: Math.max(a.end, b.end) }), { start: Infinity, end: 0 });
}

/** The last wave can end after `seconds`, because a provider job can continue after the stack operation. */
export function getTotalSeconds({ seconds, waves }: RunReport): number {
  return Math.max(seconds, mergeTimeSpans(waves).end);
}

export function listFailedAttempts(attempts: AttemptReport[]): AttemptReport[] {
  return attempts.filter(({ status }) => status === 'FAILED');
}
