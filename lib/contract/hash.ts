import { createHash } from 'node:crypto';

/** Returns the SHA-256 digest of `text` in hexadecimal. */
export function computeSha256(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

/**
 * Returns a 16-character hash of the JSON form of `value`, independent of the order of object keys.
 * Logical ids and state records contain these hashes, so the algorithm must not change.
 */
export function computeHash(value: unknown): string {
  return computeSha256(JSON.stringify(value ?? null, sortKeys)).slice(0, 16);
}

function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
