import { distance } from 'fastest-levenshtein';
import { isAccountId, isOuId, isRootId } from './identifiers';

const MAX_SUGGESTED_PATHS = 3;

/** Returns the element of `candidates` with the smallest edit distance to `value`, if that is at most 2 or a third of its length. */
export function findClosestMatch(value: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(value.length / 3)) + 1;
  for (const candidate of candidates) {
    const candidateDistance = distance(value.toLowerCase(), candidate.toLowerCase());
    if (candidateDistance < bestDistance) {
      best = candidate;
      bestDistance = candidateDistance;
    }
  }
  return best;
}

/** Returns ` Did you mean "x"?` for appending to an error message, or an empty string if no element of `candidates` is close to `value`. */
export function formatSuggestion(value: string, candidates: Iterable<string>): string {
  // An id that is close to `value` belongs to an unrelated account or OU, so it is never suggested.
  const match = findClosestMatch(value, Iterator.from(candidates).filter((text) => !isAccountId(text) && !isOuId(text) && !isRootId(text)));
  return match === undefined ? '' : ` Did you mean "${match}"?`;
}

/** Like `formatSuggestion`, but first suggests the elements of `paths` that end in `path`: `Projects/Prod` for `Prod`. */
export function formatPathSuggestion(path: string, paths: string[]): string {
  const matches = paths.filter((candidate) => candidate.toLowerCase().endsWith(`/${path.toLowerCase()}`)).slice(0, MAX_SUGGESTED_PATHS);
  return matches.length > 0 ? ` Did you mean ${matches.map((match) => `"${match}"`).join(' or ')}?` : formatSuggestion(path, paths);
}
