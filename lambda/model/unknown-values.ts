// A preview evaluates a template before it is deployed. Each value that is known only at deploy time becomes a placeholder:
// a string that starts with a private-use character, so that it can also be part of a longer string.

const PLACEHOLDER_PREFIX = '\uE000';

/** Returns a placeholder. Two placeholders with the same `identity` have the same value at deploy time. */
export function createUnknown(identity: string): string {
  return `${PLACEHOLDER_PREFIX}${identity}`;
}

export function hasUnknown(value: unknown): boolean {
  return JSON.stringify(value ?? null).includes(PLACEHOLDER_PREFIX);
}

/**
 * Returns a copy of `value` in which each placeholder is replaced by the result of `replace`, unless that is undefined.
 * `replace` also receives the value at the same path in `counterpart`.
 */
export function replaceUnknowns<T>(value: T, counterpart: any, replace: (placeholder: string, counterpartValue: unknown) => unknown): T {
  if (typeof value === 'string') return hasUnknown(value) ? (replace(value, counterpart) ?? value) as T : value;
  if (Array.isArray(value)) return value.map((item, index) => replaceUnknowns(item, counterpart?.[index], replace)) as T;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, replaceUnknowns(member, counterpart?.[key], replace)])) as T;
}
