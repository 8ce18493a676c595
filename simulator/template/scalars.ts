import { isDeepStrictEqual } from 'node:util';

/** Whether a template value in a position that requires a boolean is true. The value may be a boolean or a string. */
export function isTrue(value: unknown): boolean {
  return String(value).toLowerCase() === 'true';
}

/** Returns a copy of `value` in which every number and boolean is a string. */
export function stringifyScalars(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value), (_key, child) => typeof child === 'object' ? child : String(child));
}

/** Compares resource properties by their string values, so that `60` in a JSON template equals `60` in a YAML template. */
export function arePropertiesEqual(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(stringifyScalars(a), stringifyScalars(b));
}
