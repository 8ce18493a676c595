import { BackupLocation, CanarySettings } from '../../lib/contract/resource-properties';
import { ReconciliationTrigger } from '../model/records/job';
import { AccountOrder } from './account-order';

/** The purpose of a run that creates and updates instances. */
export type ApplyMode = DeployMode | ReconcileMode | RollbackMode;

interface ModeBase {
  /** If true, a rotated secret or an overwritten template object is not a change of the definition. */
  readonly ignoresReferenceChanges?: boolean;
  /** If true, the run leaves the instances of `listUnreachedKeys` outdated instead of sending them an update that changes nothing. */
  readonly skipsUnreachedInstances?: boolean;
}

/** Continues past failed accounts, and has no canary. */
export interface RollbackMode extends ModeBase {
  readonly kind: 'rollback';
}

/** Fails when more than `allowedFailures` accounts fail, and keeps an undo log. */
export interface DeployMode extends ModeBase {
  readonly kind: 'deploy';
  readonly revision: string;
  readonly adopt: boolean;
  readonly backup: BackupLocation;
  readonly allowedFailures: number;
  readonly canary?: CanarySettings;
  /** See `RolloutRecord.catchUpAccounts`. */
  readonly catchUpAccounts: string[];
  /** Absent if the construct has no stages. */
  readonly stage?: {
    readonly name: string;
    readonly isLast: boolean;
    /** True if the stack set has instances in the stage, and all their accounts have failed in earlier steps. */
    readonly isHeldBack: boolean;
  };
  /** True if the rollout passed no approval or closed calendar because it found nothing to change. The run then must change nothing. */
  readonly hasSkippedGates: boolean;
  /** Given with `Ordering.PER_ACCOUNT`. */
  readonly accountOrder?: AccountOrder;
  /** If true, the run only determines `StackSetResult.hasChanges`. */
  readonly isDryRun?: boolean;
}

/**
 * Continues past failed accounts, except that `allowedFailures` applies to the canary, which has no bake time.
 *
 * With the trigger `manual`, it updates every instance, which is the only way to detect a stack that was deleted in its account.
 * With any other, it leaves a rotated secret or an overwritten template object to the next deployment.
 */
export interface ReconcileMode extends ModeBase {
  readonly kind: 'reconcile';
  readonly trigger: ReconciliationTrigger;
  readonly allowedFailures: number;
  readonly canary?: CanarySettings;
}
