import { MASKED_VALUE } from '../model/definition';

/** Masking a shorter value would make most texts unreadable, and the masked positions would reveal it. */
const MIN_SECRET_LENGTH = 3;
/** A longer value is matched in overlapping parts of this length, so that it is also found where AWS has truncated it. */
const PART_LENGTH = 24;

const NAMED_ENTITIES: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', '\'': 'apos' };
const BACKSLASH_ESCAPES: Record<string, string> = { '\n': 'n', '\r': 'r', '\t': 't', '\b': 'b', '\f': 'f' };

/** Returns the patterns that find `secret` in a text: whole, by list item and in base64, each in any letter case and escaping. */
export function buildSecretPatterns(secret: string): RegExp[] {
  // AWS may quote a single item of a list parameter.
  const values = [secret, ...secret.split(',').map((item) => item.trim())].filter((value) => value.length >= MIN_SECRET_LENGTH);
  const forms = values.length > 0 ? [...values, Buffer.from(secret).toString('base64').replace(/=+$/, '')] : [];
  return Array.from(new Set(forms.flatMap(splitIntoParts)), (part) => (
    // A run of backslashes is one token, because alternatives for each of them would make the match backtrack exponentially.
    new RegExp(part.replaceAll(/\\+|[^a-z\d]/giu, buildTokenPattern), 'gi')
  ));
}

/** Replaces each match of `patterns` in `text` with the mask. Overlapping matches become one mask. */
export function maskMatches(text: string, patterns: RegExp[]): string {
  const matches = patterns.flatMap((pattern) => [...text.matchAll(pattern)]).sort((a, b) => a.index - b.index);
  let masked = '';
  let end = 0;
  for (const { index, 0: { length } } of matches) {
    if (index > end || end === 0) masked += text.slice(end, index) + MASKED_VALUE;
    end = Math.max(end, index + length);
  }
  return masked + text.slice(end);
}

function splitIntoParts(value: string): string[] {
  const characters = [...value];
  const lastStart = Math.max(0, characters.length - PART_LENGTH);
  const step = PART_LENGTH / 2;
  return Array.from({ length: Math.ceil(lastStart / step) + 1 }, (_, index) => Math.min(index * step, lastStart))
    .map((start) => characters.slice(start, start + PART_LENGTH).join(''));
}

/**
 * Returns a pattern for `token`, which is a run of backslashes or one character other than an ASCII letter or digit.
 * For `"`, the pattern matches `"`, `\"`, `\\\"`, `\u0022`, `\x22`, `%22`, `%2522`, `&quot;`, `&amp;quot;`, `&#34;` and `&#x22;`.
 */
function buildTokenPattern(token: string): string {
  const [character] = token;
  const codePoint = character.codePointAt(0)!;
  const formatHex = (value: number, width: number): string => value.toString(16).padStart(width, '0');
  const entities = [`#0*${codePoint}`, `#x0*${formatHex(codePoint, 1)}`, NAMED_ENTITIES[character]].filter(Boolean);
  const encodings = [
    Array.from(Buffer.from(character), (byte) => `%(?:25)?${formatHex(byte, 2)}`).join(''),
    `&(?:amp;)?(?:${entities.join('|')});`,
  ];
  if (character === '\\') return `(?:${[...encodings, '\\\\'].join('|')}){1,${token.length * 8}}`;

  const backslashes = '\\\\{1,8}';
  return `(?:${[
    // A text can be escaped for JSON and then encoded, which puts backslashes before an encoding.
    ...[...encodings, RegExp.escape(character)].map((form) => `\\\\{0,7}${form}`),
    character.split('').map((codeUnit) => `${backslashes}u${formatHex(codeUnit.charCodeAt(0), 4)}`).join(''),
    `${backslashes}x${formatHex(codePoint, 2)}`,
    ...character in BACKSLASH_ESCAPES ? [backslashes + BACKSLASH_ESCAPES[character]] : [],
    ...character === ' ' ? ['\\+'] : /\s/.test(character) ? [' '] : [],
    // CloudFormation replaces a character outside ASCII with a question mark.
    ...codePoint > 0x7f ? ['\\?{1,4}'] : [],
  ].join('|')})`;
}
