/** Connects one run to the runs of earlier and later waves, with `Ordering.PER_ACCOUNT`. */
export interface AccountOrder {
  /** True if an earlier run has failures that this run's desired state does not reflect. The run then ends, and is started again. */
  readonly isStale: boolean;
  readonly hasDependents: boolean;
  /** True once AWS has been seen to run one operation at a time. Later runs then wait for whole waves. */
  isSerial: boolean;
  /** Returns true while an earlier wave has unfinished instances in the account. */
  isWaiting(accountId: string): boolean;
  /** Lets later waves start in `accountIds`. */
  reportFinished(accountIds: Iterable<string>): void;
  /** Returns when one of `accountIds` no longer waits, the job is cancelled, or `isStale` is true. */
  waitForAccounts(accountIds: string[]): Promise<void>;
}
