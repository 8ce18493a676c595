import { createHash } from 'node:crypto';

/** One attempt to create, update or delete the stack of an instance. */
export interface Attempt {
  readonly stackSet: string;
  readonly account: string;
  readonly region: string;
  readonly action: 'CREATE' | 'UPDATE' | 'DELETE';
  /** Counts from 1, per instance and action. */
  readonly number: number;
}

export const OPERATION_START_SECONDS = 15;
const MEDIAN_INSTANCE_SECONDS = 45;
export const MEDIAN_UNCHANGED_INSTANCE_SECONDS = 10;
const INSTANCE_SIGMA = 0.4;

/* eslint-disable no-bitwise */
/** Returns a number in [0, 1) that depends only on `seed` and `keys`, and not on the order of calls. Changing a key changes every run. */
export function getSeededRandom(seed: number, ...keys: Array<string | number>): number {
  // FNV-1a, then MurmurHash3's finalizer to spread keys that differ only at their end.
  const text = `${seed}|${keys.join('|')}`;
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
}
/* eslint-enable no-bitwise */

/** Returns an id in UUID format that depends only on `seed` and `keys`. */
export function getSeededUuid(seed: number, ...keys: Array<string | number>): string {
  const hex = createHash('sha256').update([seed, ...keys].join('|')).digest('hex');
  return [hex.slice(0, 8), hex.slice(8, 12), hex.slice(12, 16), hex.slice(16, 20), hex.slice(20, 32)].join('-');
}

/** Returns the duration of `attempt`, sampled from a log-normal distribution by the Box-Muller transform. */
export function getInstanceSeconds(seed: number, attempt: Attempt, medianSeconds = MEDIAN_INSTANCE_SECONDS): number {
  const keys = [attempt.stackSet, attempt.account, attempt.region, attempt.action, attempt.number];
  const radius = Math.sqrt(-2 * Math.log(1 - getSeededRandom(seed, 'radius', ...keys)));
  const normal = radius * Math.cos(2 * Math.PI * getSeededRandom(seed, 'angle', ...keys));
  return medianSeconds * Math.exp(INSTANCE_SIGMA * normal);
}
