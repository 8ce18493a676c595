/**
 * Replaces a value that only AWS can supply, such as the attribute of a resource or the result of a macro.
 * It is a substring, so that it stays recognizable after `Fn::Sub`, and after it has passed through an export or a parameter.
 */
export const ASSUMED_VALUE = 'assumed-value';

/** What the simulator does not model, and assumes to succeed. docs/testing.md describes each kind. */
export type AssumptionKind = 'code' | 'condition' | 'function' | 'macro' | 'resourceType' | 'rule';

export type AssumptionListener = (kind: AssumptionKind, name: string) => void;

/** Returns true if `value`, or any value nested in it, is derived from `ASSUMED_VALUE`. */
export function isAssumed(value: unknown): boolean {
  if (typeof value === 'string') return value.includes(ASSUMED_VALUE);
  return typeof value === 'object' && value !== null && Object.values(value).some(isAssumed);
}
