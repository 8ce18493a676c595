import { getAccountId, getRegion, InstanceKey } from './instance-key';
import { isNameConflict } from './inventory';

/** The stack id of each detached instance of one stack set. */
export type RetainedStackIds = Map<InstanceKey, string>;

/** The prefix of the failure reason of an instance whose retained stack is not imported. */
export const IMPORT_FAILED_REASON = 'AWS could not import the retained stack:';

const UUID_PATTERN = '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}';

export function isImportFailure(reason: string): boolean {
  return reason.startsWith(IMPORT_FAILED_REASON);
}

/**
 * Returns the stack that `reason` names as the owner of a conflicting name, if the stack set `stackSetName` created it at `key`.
 * StackSets names each stack `StackSet-<stack set name>-<uuid>`. AWS gives the stack id for a resource, but only the stack name for an export.
 */
export function findConflictingStack(reason: string, stackSetName: string, key: InstanceKey): { readonly stackId?: string } | undefined {
  if (!isNameConflict(reason)) return undefined;
  const stackNamePattern = `StackSet-${RegExp.escape(stackSetName)}-${UUID_PATTERN}`;
  const stackIdPattern = `arn:[a-z-]+:cloudformation:${getRegion(key)}:${getAccountId(key)}:stack/${stackNamePattern}/${UUID_PATTERN}`;
  const stackId = new RegExp(stackIdPattern).exec(reason)?.[0];
  return stackId || new RegExp(`by stack ${stackNamePattern}(?!-)`).test(reason) ? { stackId } : undefined;
}
