import { Duration } from 'aws-cdk-lib';
import { CanarySettings } from './contract/resource-properties';
import { assertOptionKeys } from './private/model/validation/option-keys';
import { StackSetTargets } from './targets';

/** How failures affect concurrency. */
export enum ConcurrencyMode {
  /** Limits the number of concurrent accounts to the failure tolerance plus one. */
  STRICT_FAILURE_TOLERANCE = 'STRICT_FAILURE_TOLERANCE',
  /** Uses the requested concurrency, regardless of the failure tolerance. */
  SOFT_FAILURE_TOLERANCE = 'SOFT_FAILURE_TOLERANCE',
}

/** Whether regions deploy sequentially or in parallel. */
export enum RegionConcurrencyType {
  /** One region at a time. */
  SEQUENTIAL = 'SEQUENTIAL',
  /** All regions at once. */
  PARALLEL = 'PARALLEL',
}

/**
 * The concurrency and failure tolerance of every create, update and delete operation.
 *
 * These settings do not let a wave succeed with a failed instance. Use `allowedFailures` for that.
 */
export interface OperationPreferences {
  /**
   * The maximum number of accounts in progress at once, in each region.
   *
   * @default - `maxConcurrentPercentage` applies
   */
  readonly maxConcurrentCount?: number;

  /**
   * The maximum percentage of an operation's accounts in progress at once, in each region.
   *
   * @default 100
   */
  readonly maxConcurrentPercentage?: number;

  /**
   * The number of accounts that may fail in a region before AWS stops the operation.
   *
   * @default - the stack set's `allowedFailures`
   */
  readonly failureToleranceCount?: number;

  /**
   * The percentage of accounts that may fail in a region before AWS stops the operation.
   *
   * @default - `failureToleranceCount` applies
   */
  readonly failureTolerancePercentage?: number;

  /**
   * How failures affect concurrency.
   *
   * @default ConcurrencyMode.SOFT_FAILURE_TOLERANCE
   */
  readonly concurrencyMode?: ConcurrencyMode;

  /**
   * Whether regions deploy sequentially or in parallel.
   *
   * @default - sequential if `regionOrder` is given, else parallel
   */
  readonly regionConcurrencyType?: RegionConcurrencyType;

  /**
   * The regions to deploy first, one at a time. The others follow in the order of `regions`.
   *
   * @default - the order of `regions`
   */
  readonly regionOrder?: string[];
}

/** Options of `Canary.targets`. */
export interface CanaryOptions {
  /**
   * The time to wait after the canary has succeeded, before the remaining instances start. It counts toward the wave's `timeout`.
   *
   * @default - no wait
   */
  readonly bakeTime?: Duration;
}

/** The instances that receive a new or changed template and parameters before all others. */
export class Canary {
  /** Deploys one instance first, so that a faulty template affects only one account. */
  public static oneInstance(): Canary {
    return new Canary({ bakeSeconds: 0 });
  }

  /** Deploys all instances without a canary. */
  public static none(): Canary {
    return new Canary(undefined);
  }

  /** Deploys to the accounts in `targets` first, in all regions. A stack set that targets none of them deploys one instance first. */
  public static targets(targets: StackSetTargets, options: CanaryOptions = {}): Canary {
    assertOptionKeys('Canary.targets', options, { bakeTime: true });
    return new Canary({ targets, bakeSeconds: options.bakeTime?.toSeconds() ?? 0 });
  }

  /** @internal */
  public readonly _settings?: CanarySettings;

  private constructor(settings: CanarySettings | undefined) {
    this._settings = settings;
  }
}

/** Options of `AccountChanges.follow`. */
export interface FollowAccountsOptions {
  /**
   * Whether an account that moves out of a stack set's targets keeps its stacks, which the stack set then no longer manages.
   *
   * @default false
   */
  readonly retainStacksOnAccountRemoval?: boolean;

  /**
   * The time after which the stacks of an account that has left the targets are deleted without an approval.
   * It does not apply to an account with a stack of a termination-protected stack set, or above `maxDeletedStacks` in 24 hours.
   *
   * @default - the stacks stay until `ordered-stacksets approve --deletions` is run
   */
  readonly deleteAfter?: Duration;
}

const ACCOUNT_OPTION_KEYS = { retainStacksOnAccountRemoval: true, deleteAfter: true };

/** The behavior when an account joins, moves within or leaves the organization between deployments. */
export class AccountChanges {
  /** Creates the account's newly targeted stacks in wave order. Its untargeted stacks stay, as pending deletions. */
  public static follow(options: FollowAccountsOptions = {}): AccountChanges {
    assertOptionKeys('AccountChanges.follow', options, ACCOUNT_OPTION_KEYS);
    return new AccountChanges(true, options);
  }

  /** Changes nothing until the next deployment, or until `ordered-stacksets reconcile` is run. */
  public static ignore(options: FollowAccountsOptions = {}): AccountChanges {
    assertOptionKeys('AccountChanges.ignore', options, ACCOUNT_OPTION_KEYS);
    return new AccountChanges(false, options);
  }

  /** @internal */
  public readonly _follow: boolean;
  /** @internal */
  public readonly _retainStacks: boolean;
  /** @internal */
  public readonly _deleteAfterSeconds?: number;

  private constructor(follow: boolean, options: FollowAccountsOptions) {
    this._follow = follow;
    this._retainStacks = options.retainStacksOnAccountRemoval ?? false;
    this._deleteAfterSeconds = options.deleteAfter?.toSeconds({ integral: false });
  }
}

/** What an instance waits for before it starts. */
export enum Ordering {
  /** Every instance of all earlier waves. */
  PER_WAVE = 'PER_WAVE',
  /** The instances of all earlier waves in its own account, and every earlier stack set with `barrier: true`. */
  PER_ACCOUNT = 'PER_ACCOUNT',
}
