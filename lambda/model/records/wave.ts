import { BackupLocation } from '../../../lib/contract/resource-properties';
import { getRevision, StackSetDefinitionSpec, WaveSpec } from '../specs';
import { StackSetResult } from '../stack-set-result';
import { ActivePlan } from './plan';

/** The definitions and the last results of one wave. */
export interface WaveRecord {
  readonly planId: string;
  readonly runOrder: number;
  readonly revision: string;
  readonly stackSets: StackSetDefinitionSpec[];
  readonly backup: BackupLocation;
  /** The `updatedAt` of the plan under which the wave last passed. */
  succeededPlanTimestamp?: number;
  /** The accounts that failed in this wave within `allowedFailures`. Later waves exclude them. */
  heldBackAccounts: string[];
  /** The value of `heldBackAccounts` before the last deployment. A rollback restores it. */
  readonly previousHeldBackAccounts: string[];
  /** The hash of the resource properties that were just rolled back. A delayed request with them is ignored. */
  readonly rolledBackPropertiesHash?: string;
  results?: StackSetResult[];
}

export function createWaveRecord(spec: WaveSpec, heldBackAccounts: string[]): WaveRecord {
  const { planId, runOrder, stackSets, backup } = spec;
  return { planId, runOrder, revision: getRevision(spec), stackSets, backup, heldBackAccounts, previousHeldBackAccounts: heldBackAccounts };
}

/** Returns those of `waves` that belong to the current revision of `plan`, in ascending `runOrder`. */
export function listPlanWaves(plan: ActivePlan, waves: WaveRecord[]): WaveRecord[] {
  return waves.filter((wave) => wave.planId === plan.id && wave.revision === plan.current.revision).sort((a, b) => a.runOrder - b.runOrder);
}

/** Returns the attributes of a wave resource. Each lists at most 100 account ids, because a response is limited to 4,096 bytes. */
export function getWaveAttributes(heldBackAccounts: string[], skippedAccounts: string[]): Record<string, string> {
  return { HeldBackAccounts: heldBackAccounts.slice(0, 100).join(), SkippedAccounts: skippedAccounts.slice(0, 100).join() };
}

/** Returns the accounts that those of `waves` before `runOrder` hold back, sorted. */
export function listHeldBackAccounts(waves: WaveRecord[], runOrder: number): string[] {
  return [...new Set(waves.filter((wave) => wave.runOrder < runOrder).flatMap((wave) => wave.heldBackAccounts))].sort();
}
