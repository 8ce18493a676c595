import { InstanceKey } from '../instance-key';

/** Instance keys by stack set name. */
export type KeysByStackSet = Map<string, Set<InstanceKey>>;

/** An instance whose account has left its stack set's targets through a change in the organization. Its stack is kept and not updated. */
export interface PendingDeletion {
  /** The time at which the provider first found the instance untargeted. */
  readonly since: number;
  /** Set when `deleteAfter` no longer applies, because the deletion would have exceeded `maxDeletedStacks`. */
  readonly requiresApproval?: boolean;
}

/**
 * Which untargeted instances of one construct the provider may delete. Outside a rollback or a destroy, it deletes an instance of a
 * declared stack set only if `approved` contains it.
 */
export interface DeletionState {
  /** Instances that a checked configuration change dropped, that a rollback must remove, or whose pending deletion was approved or expired. */
  readonly approved: KeysByStackSet;
  /** By stack set name and instance key. */
  readonly pending: Map<string, Map<InstanceKey, PendingDeletion>>;
  /** The deletions that `deleteAfter` approved in the last 24 hours. */
  readonly recentExpirations: { readonly time: number; readonly stackCount: number }[];
  /** The id of the last `DeletionApproval` that was applied. An approval applies once. */
  readonly appliedApprovalId?: string;
  /** Whether the revision's deletions were confirmed with a token. If it fails with rollback disabled, its retry needs no new token. */
  readonly isConfirmed?: boolean;
}

/** The result of `ordered-stacksets approve --deletions`: the pending deletions that the operator was shown. */
export interface DeletionApproval {
  readonly id: string;
  readonly instances: KeysByStackSet;
}

/** Returns the union of `groups`, without stack sets that have no keys. */
export function mergeKeys(...groups: Iterable<readonly [string, Iterable<InstanceKey>]>[]): KeysByStackSet {
  const merged: KeysByStackSet = new Map();
  for (const [name, keys] of groups.flatMap((group) => [...group])) {
    for (const key of keys) merged.getOrInsertComputed(name, () => new Set()).add(key);
  }
  return merged;
}
