import { EventType, FAILSAFE_SCHEMA, loadAll, State, Type, YAMLException } from 'js-yaml';
import { resolvePlainScalar } from './plain-scalar';
import { YamlError } from './source-location';

/** A value with a YAML tag: `!Ref Topic` has the `tag` `!Ref` and the `value` `Topic`. */
export class Tagged {
  constructor(public readonly tag: string, public readonly value: unknown) {}
}

/** The tag that YAML gives an unquoted scalar. */
export const PLAIN_TAG = '?';

/** An unquoted scalar that a template reads as a boolean or a number. A configuration file and a mapping key use its text. */
class PlainScalar extends Tagged {
  constructor(text: string) {
    super(PLAIN_TAG, text);
  }

  /** js-yaml calls `toString` on a mapping key only if the key has this property. */
  public get [Symbol.toStringTag](): string {
    return 'PlainScalar';
  }

  public toString(): string {
    return this.value as string;
  }
}

/** A key or a value, and the line on which it starts. */
export interface ParsedToken {
  readonly value: unknown;
  readonly line: number;
  /** True if a colon follows the token. */
  readonly isKey?: boolean;
}

export interface YamlDocument {
  readonly root: ParsedToken;
  /** For each parsed sequence its items, and for each parsed mapping its keys and values, in source order. */
  readonly tokensByCollection: Map<unknown, ParsedToken[]>;
  /** False if the document has no merge key and no alias of a collection or of a tagged value. */
  readonly hasAliasOrMergeKey: boolean;
}

const NULL_LITERALS = new Set(['~', 'null', 'Null', 'NULL']);
const COLON_PATTERN = /\s*:/y;

/** The maximum number of nested mappings and sequences. It is the default of js-yaml, and keeps recursive traversals within the call stack. */
export const MAX_DEPTH = 100;
export const MAX_DEPTH_MESSAGE = `Lists and mappings are nested more than ${MAX_DEPTH} levels deep. Reduce the nesting.`;

/** Keeps the text of every scalar except `null`, and accepts any tag. */
const SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [
    new Type('tag:yaml.org,2002:null', { kind: 'scalar', resolve: (text) => !text || NULL_LITERALS.has(text), construct: () => null }),
    new Type('plain', { kind: 'scalar', resolve: (text) => resolvePlainScalar(text) !== text, construct: (text) => new PlainScalar(text) }),
  ],
  explicit: (['scalar', 'sequence', 'mapping'] as const).map((kind) =>
    new Type('', { kind, multi: true, construct: (value, tag) => new Tagged(tag!, value instanceof PlainScalar ? value.value : value ?? '') })),
});

/**
 * Parses `text` as one YAML document and records the line of each key and value. `file` appears in error messages.
 *
 * Requires js-yaml 4, which like CloudFormation and LZA accepts any indentation inside brackets and quotes. Version 5 does not.
 */
export function loadDocument(text: string, file: string | undefined): YamlDocument {
  const roots: ParsedToken[] = [];
  const tokensByCollection = new Map<unknown, ParsedToken[]>();
  const openNodes = [{ line: 1, position: 0, children: roots }];
  let hasAliasOrMergeKey = false;

  const handleParserEvent = (event: EventType, { line, position, input, kind, result }: State): void => {
    if (event === 'open') {
      openNodes.push({ line: line + 1, position, children: [] });
      return;
    }
    const node = openNodes.pop()!;
    COLON_PATTERN.lastIndex = position;
    openNodes.at(-1)!.children.push({ value: result, line: node.line, isKey: COLON_PATTERN.test(input) });
    // js-yaml sets `result` without `kind` only for an alias.
    const isAlias = !kind && typeof result === 'object' && result !== null;
    hasAliasOrMergeKey ||= isAlias || result === '<<';
    const value = result instanceof Tagged ? result.value : result;
    if (value instanceof Tagged) {
      throw new YamlError({ file, line: node.line }, 'InvalidYaml', `${value.tag} cannot follow ${result.tag}. Write one of them in its long form.`);
    }
    if (typeof value !== 'object' || value === null || tokensByCollection.has(value)) return;
    // An alias of a collection that is not yet closed is inside that collection, so it would create a circular structure.
    if (isAlias) {
      throw new YamlError({ file, line: node.line }, 'InvalidYaml', formatMissingAnchor(input.slice(node.position, position).trim().slice(1)));
    }
    tokensByCollection.set(value, node.children);
  };

  try {
    // `json: true` accepts duplicate keys. `parseYaml` rejects them later, and `parseYamlValues` keeps the last.
    loadAll(text, null, { schema: SCHEMA, json: true, listener: handleParserEvent });
  } catch (error) {
    throw error instanceof YAMLException ? convertYamlError(error, text.split('\n'), file) : error;
  }
  if (roots.length > 1) {
    const line = text.split('\n', roots[1].line).findLastIndex((content) => /^(---|\.\.\.)/.test(content)) + 1;
    throw new YamlError({ file, line }, 'InvalidYaml', 'A second YAML document starts here. Keep one document in each file.');
  }
  return { root: roots[0] ?? { value: null, line: 1 }, tokensByCollection, hasAliasOrMergeKey };
}

function convertYamlError({ reason, mark }: YAMLException, lines: string[], file: string | undefined): YamlError {
  const location = { file, line: mark.line + 1 };
  if (reason.includes('maxDepth')) return new YamlError(location, 'NestingLimitExceeded', MAX_DEPTH_MESSAGE);
  const aliasName = /^unidentified alias "(.*)"/.exec(reason)?.[1];
  if (aliasName !== undefined) return new YamlError(location, 'InvalidYaml', formatMissingAnchor(aliasName));
  // js-yaml can report an invalid character on the line after the one that contains it.
  for (const line of [location.line, location.line - 1]) {
    const message = detectInvalidCharacters(lines[line - 1] ?? '');
    if (message) return new YamlError({ file, line }, 'InvalidYaml', message);
  }
  return new YamlError(location, 'InvalidYaml', `${reason[0].toUpperCase()}${reason.slice(1)}.`);
}

function formatMissingAnchor(aliasName: string): string {
  return `The alias *${aliasName} needs a complete anchor &${aliasName} above it in the same file.`;
}

/** Returns an error message if `line` has characters that are typical of pasted text. The js-yaml message does not name them. */
function detectInvalidCharacters(line: string): string | undefined {
  if (line.includes('\u00A0')) return 'The line has a no-break space (U+00A0). Replace it with a space.';
  if (/^ *\t/.test(line)) return 'Tabs are not allowed as indentation. Use spaces.';
  return /^\s*(```|\/[/*])/.test(line) ? `"${line.trim()}" is neither YAML nor JSON. Remove the line.` : undefined;
}
