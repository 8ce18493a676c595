import { DefinitionHashes } from './definition';
import { InstanceKey } from './instance-key';

/** The known state of one stack instance. Instances with equal state share one object, so it is never mutated. */
export interface Instance {
  /** `outdated`: no operation is going to update it. `skipped`: AWS considers its account suspended. */
  readonly state: 'current' | 'outdated' | 'running' | 'failed' | 'cancelled' | 'inoperable' | 'skipped';
  /** False only if the instance is known to have no stack. A failed create whose history is unknown counts as having one. */
  readonly hasStack: boolean;
  /** True if `operationId` failed to create the stack, so a listed StackId is that of a deleted stack. See planner/failed-creates.ts. */
  readonly createFailed?: boolean;
  /** The OU or root through which the instance was targeted. Service-managed stack sets only. */
  readonly ouId?: string;
  /** The result of `getOverridesId` for its parameter overrides. Absent if they are unknown. */
  readonly overridesId?: string;
  /** What the stack runs since an UpdateStackSet did not target it. A `current` instance runs the stack set's definition instead. */
  readonly definition?: InstanceDefinition;
  /** The last operation that reached the instance. */
  readonly operationId?: string;
  /** AWS's status reason, redacted and truncated. For display only: decisions use `failureCause`. */
  readonly reason?: string;
  readonly failureCause?: FailureCause;
}

/**
 * The failures that the provider acts on. `stackNotFound` means that the stack was deleted inside its account,
 * which AWS reports only when an update, an import or a drift detection reaches the instance. `retainedStackConflict` means that a
 * resource or export name is taken by a stack that this stack set created earlier in the same account and region.
 * `importFailed` is any other failed import.
 */
export type FailureCause = 'transient' | 'stackNotFound' | 'retainedStackConflict' | 'importFailed';

export interface InstanceDefinition {
  /** Absent if the provider did not send the definition. */
  readonly hashes?: DefinitionHashes;
  /** The parameters of its template, which the instance can override. */
  readonly parameterNames: string[];
}

/** The instances of one stack set. */
export type Inventory = Map<InstanceKey, Instance>;

/** The prefix of the failure reason of a desired instance that AWS no longer updates. */
export const INOPERABLE_REASON = 'An earlier delete failed and left the instance inoperable:';

const TRANSIENT_REASON_PATTERN = new RegExp([
  // A new IAM role is not usable until it has propagated.
  'role with trust relationship', 'is not authorized', 'AccountGate check failed', 'security token .* invalid',
  'Rate exceeded', 'Throttl', 'Too ?Many ?Requests', 'Internal ?(Failure|Error|Server)', 'Service ?Unavailable',
].join('|'), 'i');

/** Captures the id or name of a stack that a failure reason reports as deleted. */
const DELETED_STACK_PATTERN = /Stack(?: with id |[ :]+)\[?([^\s\]]+)\]? (?:does not exist|is in DELETE_COMPLETE state)/g;

export function mentionsDeletedStack(reason: string): boolean {
  return reason.search(DELETED_STACK_PATTERN) >= 0;
}

/** `stackId` is the instance's own stack. A reason can also report another stack as deleted, such as a nested one. */
export function getFailureCause(state: Instance['state'], reason: string, stackId: string | undefined): FailureCause | undefined {
  const isOwnStack = ([, idOrName]: RegExpMatchArray): boolean => idOrName === stackId || idOrName === stackId?.split('/')[1];
  if (state === 'failed' && reason.matchAll(DELETED_STACK_PATTERN).some(isOwnStack)) return 'stackNotFound';
  return TRANSIENT_REASON_PATTERN.test(reason) && !/explicit deny|service control policy/i.test(reason) ? 'transient' : undefined;
}

/** Returns the keys of the instances in `inventory` that satisfy `predicate`. */
export function filterInstanceKeys(inventory: Inventory, predicate: (instance: Instance, key: InstanceKey) => unknown): InstanceKey[] {
  return [...inventory.keys()].filter((key) => predicate(inventory.get(key)!, key));
}

/** Applies `changes` to those of `keys` that are in `inventory`. Instances that shared an object still do afterwards. */
export function updateInstances(inventory: Inventory, keys: InstanceKey[], changes: Partial<Instance>): void {
  const updatedByOriginal = new Map<Instance, Instance>();
  for (const key of keys) {
    const instance = inventory.get(key);
    if (instance) inventory.set(key, updatedByOriginal.getOrInsertComputed(instance, () => ({ ...instance, ...changes })));
  }
}

/** Returns true if `reason` says that the stack defines a resource or an export whose name is taken. */
export function isNameConflict(reason: string): boolean {
  return /already (exists|exported)/i.test(reason);
}
