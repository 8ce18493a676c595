import { IResolvable, Reference, Token, Tokenization } from 'aws-cdk-lib';
import { IConstruct } from 'constructs';

/** Returns the distinct tokens in `value` and, recursively, in its members. It does not resolve a token to search inside it. */
export function findTokens(value: unknown, tokens = new Set<IResolvable>()): Set<IResolvable> {
  if (typeof value === 'string') {
    if (Token.isUnresolved(value)) Tokenization.reverseString(value).tokens.forEach((token) => tokens.add(token));
  } else if (Token.isUnresolved(value)) {
    tokens.add(Tokenization.reverse(value)!);
  } else if (typeof value === 'object' && value !== null) {
    Object.values(value).forEach((member) => findTokens(member, tokens));
  }
  return tokens;
}

/** Returns the constructs that the `Ref` and `Fn::GetAtt` tokens in `value` refer to. */
export function findReferencedConstructs(value: unknown): Set<IConstruct> {
  return new Set([...findTokens(value)].filter(Reference.isReference).map((reference) => reference.target));
}

/** Formats `value` for an error message. A token is described in words, because its encoded form means nothing to the user. */
export function formatValue(value: unknown): string {
  if (Token.isUnresolved(value)) return 'a deploy-time value';
  return typeof value === 'string' ? JSON.stringify(value) : String(value);
}

/** Returns the elements of `list` that are known at synth. */
export function filterResolved(list: string[] = []): string[] {
  return Token.isUnresolved(list) ? [] : list.filter((element) => !Token.isUnresolved(element));
}

export function isFullyResolved(list: string[]): boolean {
  return filterResolved(list).length === list.length;
}
