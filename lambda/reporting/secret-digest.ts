// The release without encryption stored digests of the values of secret parameters. They serve until each instance has a newer value.

import { computeHash } from '../../lib/contract/hash';
import { SecretDigest } from '../model/records/stack-set';

/** The checksum reveals 6 bits of a secret, and avoids computing the hash at 63 of 64 positions of a text. */
const CHECKSUM_MODULUS = 64;

/** Returns the substrings of `text` that match one of `digests`. */
export function findSecrets(text: string, digests: SecretDigest[], salt: string): string[] {
  const prefixSums = digests.length > 0 ? computePrefixSums(text) : [];
  return digests.flatMap(({ length, checksum, hash }) => {
    for (let start = 0, end = length; end <= text.length; start++, end++) {
      if ((prefixSums[end] - prefixSums[start]) % CHECKSUM_MODULUS !== checksum) continue;
      const candidate = text.slice(start, end);
      if (computeHash([salt, candidate]) === hash) return [candidate];
    }
    return [];
  });
}

/** Element `i` of the result is the sum of the first `i` character codes of `text`. */
function computePrefixSums(text: string): number[] {
  const sums = [0];
  for (let index = 0; index < text.length; index++) sums.push(sums[index] + text.charCodeAt(index));
  return sums;
}
