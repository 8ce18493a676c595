import { findClosestMatch, formatSuggestion } from '../../contract/suggestion';
import { ConfigErrorCode } from '../error-codes';
import { YamlEntry, YamlNode } from '../yaml/tree';
import { Diagnostics, ValidationError } from './diagnostics';
import { MarkerExpander, ReplacementToken, SsmLookup, TextPart, UnresolvedToken } from './text-part';

export interface ReadContext {
  readonly diagnostics: Diagnostics;
  readonly replacements?: MarkerExpander;
  readonly lookUpSsmParameter?: SsmLookup;
}

/**
 * A value in a configuration file. If the value is invalid, a `read` method records an error with the file and line in
 * `context.diagnostics` and returns the result for an absent value, so that the caller continues and finds further errors.
 */
export class ConfigValue {
  /** @param label Names the value in error messages: a key such as `runOrder`, or a phrase such as `an entry of regions`. */
  constructor(private readonly node: YamlNode, private readonly label: string, private readonly context: ReadContext) {}

  public get isPresent(): boolean {
    return this.node.value !== null;
  }

  public get isList(): boolean {
    return Array.isArray(this.node.value);
  }

  /** `label` at the start of a sentence. A phrase is capitalized, and a key keeps its spelling. */
  private get subject(): string {
    return this.label.includes(' ') ? this.label[0].toUpperCase() + this.label.slice(1) : this.label;
  }

  public addError(code: ConfigErrorCode, message: string): undefined {
    return this.context.diagnostics.addError(this.node, code, message);
  }

  public addWarning(message: string): void {
    this.context.diagnostics.addWarning(this.node, message);
  }

  /** Returns the value of `key`. If this mapping lacks `key`, the result is absent and has the location of the mapping. */
  public get(key: string): ConfigValue {
    return new ConfigValue(this.readEntries().get(key)?.node ?? { ...this.node, tag: undefined, value: null }, key, this.context);
  }

  public getRequired(key: string): ConfigValue {
    const value = this.get(key);
    if (!value.isPresent && (this.node.value instanceof Map || !this.isPresent)) {
      value.addError('MissingValue', `${this.subject} needs a value for "${key}".`);
    }
    return value;
  }

  /** Returns the value of `key` in a mapping whose other keys only LZA reads. Another key is an error only if it is a misspelling of `key`. */
  public getSection(key: string): ConfigValue {
    const entries = this.readEntries();
    for (const [otherKey, entry] of entries.has(key) ? [] : entries) {
      if (findClosestMatch(otherKey, [key]) && Math.abs(otherKey.length - key.length) <= 2) {
        this.context.diagnostics.addError(entry, 'UnknownKey', `The key "${otherKey}" is unknown.${formatSuggestion(otherKey, [key])}`);
      }
    }
    return this.get(key);
  }

  public rejectUnknownKeys(allowedKeys: string[]): void {
    for (const [key, entry] of this.readEntries()) {
      if (!allowedKeys.includes(key)) {
        const hint = formatSuggestion(key, allowedKeys) || ` The valid keys are: ${allowedKeys.join(', ')}.`;
        this.context.diagnostics.addError(entry, 'UnknownKey', `The key "${key}" is unknown in ${this.label}.${hint}`);
      }
    }
  }

  public readItems(): ConfigValue[] {
    const { value } = this.node;
    if (!Array.isArray(value)) {
      return this.addTypeError('a list') ?? [];
    }
    return value.map((item) => new ConfigValue(item, `an entry of ${this.label}`, this.context));
  }

  /** Reads a list of names. An entry that contains a `{{ token }}` is split at commas, because the token can be a StringList. */
  public readNames(): { readonly name: string; readonly source: ConfigValue }[] {
    return this.readItems().flatMap((source) => {
      const text = source.isPresent ? source.readString() : source.addError('MissingValue', `${this.subject} has an empty entry. Remove it.`);
      if (text === undefined) {
        return [];
      }
      const hasToken = this.context.replacements?.hasMarker(String(source.node.value));
      return (hasToken ? text.split(',').map((name) => name.trim()).filter(Boolean) : [text]).map((name) => ({ name, source }));
    });
  }

  /** Reads a list of names without duplicates. If `validate` returns an error for a name, records the error and omits the name. */
  public readDistinctNames(validate?: (name: string) => ValidationError | undefined): string[] {
    const validNames = this.readNames().flatMap(({ name, source }) => {
      const error = validate?.(name);
      return error === undefined ? [name] : source.addError(error.code, error.message) ?? [];
    });
    return [...new Set(validNames)];
  }

  /** Reads a string that must be known at synthesis. Looks up the SSM parameters that it refers to. */
  public readString(): string | undefined {
    const segments = this.readTokens()?.map((token) => this.resolveAtSynth(token));
    return segments?.includes(undefined) ? undefined : segments?.join('');
  }

  /** Reads a string without any lookup. Returns `undefined` if the string contains a deploy-time value. */
  public readLiteral(): string | undefined {
    const parts = this.readTextParts();
    return parts?.every((part) => typeof part === 'string') ? parts.join('') : undefined;
  }

  /** Reads a string that can contain deploy-time values. Adjacent literals are concatenated. */
  public readTextParts(): TextPart[] | undefined {
    return this.readTokens()?.reduce<TextPart[]>((parts, token) => {
      const part = typeof token === 'object' && 'error' in token ? this.resolveOrWarn(token) : token;
      const lastPart = parts.at(-1);
      return typeof part === 'string' && typeof lastPart === 'string' ? parts.with(-1, lastPart + part) : [...parts, part];
    }, []);
  }

  public readInteger(min?: number): number | undefined {
    const text = this.readString();
    if (text === undefined) {
      return undefined;
    }
    const value = /^[-+]?\d+(\.0+)?$/.test(text) ? Number(text) : NaN;
    return Number.isSafeInteger(value) && value >= (min ?? -Infinity) ? value
      : this.addError('InvalidValue', `${this.subject} must be an integer${min === undefined ? '' : ` of ${min} or more`}, not "${text}".`);
  }

  public readBoolean(): boolean | undefined {
    const text = this.readString();
    if (text === undefined) {
      return undefined;
    }
    return /^(true|yes|on|false|no|off)$/i.test(text) ? /^(true|yes|on)$/i.test(text)
      : this.addError('InvalidValue', `${this.subject} must be true or false, not "${text}".`);
  }

  private readEntries(): Map<string, YamlEntry> {
    const { value } = this.node;
    return value instanceof Map ? value : this.addTypeError('a mapping of keys to values') ?? new Map();
  }

  private readTokens(): ReplacementToken[] | undefined {
    const { value, tag } = this.node;
    if (tag?.startsWith('!')) {
      return this.addError('UnsupportedTag', `${this.subject} has the tag ${tag}, but only !include is supported. If the value is a string, quote it.`);
    }
    if (typeof value !== 'string') {
      return this.addTypeError(this.isList ? 'a string (separate the items with commas, as in a,b)' : 'a string (put JSON in quotes)');
    }
    return this.context.replacements?.expandMarkers(value) ?? [value];
  }

  private resolveAtSynth(token: ReplacementToken): string | undefined {
    if (typeof token === 'string') {
      return token;
    }
    if ('error' in token) {
      return this.addError(token.error.code, token.error.message);
    }
    if ('account' in token) {
      return this.addError('ValueRequiredAtSynth',
        `${this.subject} needs the id of account "${token.account}" at synthesis. Add it to accountIds in accounts-config.yaml.`);
    }
    return this.context.lookUpSsmParameter?.(token.ssmPath) ?? this.addError('ValueRequiredAtSynth',
      `${this.subject} needs the SSM parameter ${token.ssmPath} at synthesis. `
      + 'Give the stack an account and a region so that the CDK CLI can look it up, or give the replacement a value in replacements-config.yaml.');
  }

  private resolveOrWarn({ error, fallbackText }: UnresolvedToken): string {
    if (fallbackText === undefined) {
      return this.addError(error.code, error.message) ?? '';
    }
    this.addWarning(`${error.message} The value contains the literal text ${fallbackText}.`);
    return fallbackText;
  }

  /** Records that this value is not of `expectedType`, unless it is absent. */
  private addTypeError(expectedType: string): undefined {
    const actualType = this.isList ? 'a list' : this.node.value instanceof Map ? 'a mapping' : 'a scalar';
    return this.isPresent ? this.addError('InvalidValueType', `${this.subject} must be ${expectedType}, not ${actualType}.`) : undefined;
  }
}
