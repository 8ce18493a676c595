import { ValidationError } from './diagnostics';

/** Literal text, or a value that is resolved at deploy time: an SSM parameter, or the id of the account with the name or email `account`. */
export type TextPart = string | { readonly ssmPath: string } | { readonly account: string };

/** Returns the value of the SSM parameter `path` at synthesis, or `undefined` if it is not available. */
export type SsmLookup = (path: string) => string | undefined;

/** A `{{ token }}` that has no value. */
export interface UnresolvedToken {
  readonly error: ValidationError;
  /** The text that LZA substitutes after logging a warning. `undefined` if LZA fails on this token. */
  readonly fallbackText?: string;
}

export type ReplacementToken = TextPart | UnresolvedToken;

/** Expands the markers that were substituted for `{{ token }}` expressions before a file was parsed. */
export interface MarkerExpander {
  hasMarker(text: string): boolean;
  expandMarkers(text: string): ReplacementToken[];
}
