import { computeHash } from './hash';

/**
 * Returns a hash of the parsed template `document` that is also the hash of the copy that DescribeStackSet returns.
 * That copy has `?` in place of each character outside ASCII.
 */
export function computeAsciiTemplateHash(document: unknown): string {
  return computeHash(JSON.parse(JSON.stringify(document).replace(/[?\P{ASCII}]+/gu, '?')));
}
