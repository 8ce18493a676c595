import { formatSuggestion } from '../../contract/suggestion';
import { ConfigErrorCode } from '../error-codes';
import { MarkerExpander, ReplacementToken, TextPart } from '../reader/text-part';
import { getLineNumber, YamlError } from '../yaml/source-location';
import { createUndeclaredAccountError } from './accounts';
import { LzaAccount } from './config';

const TOKEN_PATTERN = /\{\{\{([^{}\n]+)\}\}\}|\{\{([^{}\n]+)\}\}/g;
const ACCOUNT_TOKEN_PATTERN = /\{\{\s*(account\s+[^{}\n]+?)\s*\}\}/;
const DYNAMIC_REFERENCE_PATTERN = /\{\{(resolve:[^{}\n]+)\}\}/g;
/** An index into `Replacements.tokens` between two private use characters, which YAML parses as part of a plain scalar. */
const MARKER_PATTERN = /\uE000(\d+)\uE001/;

/**
 * Implements LZA's `{{ token }}` replacement. An unquoted token is not a YAML scalar, so `insertMarkers` replaces each token with a
 * marker before parsing, and `expandMarkers` substitutes the values after parsing. A value is therefore never parsed as YAML.
 */
export class Replacements implements MarkerExpander {
  private readonly tokens: string[] = [];

  /** @param accounts `undefined` if there is no accounts-config.yaml. */
  constructor(private readonly valuesByKey: Map<string, TextPart>, private readonly accounts: LzaAccount[] | undefined) {}

  public insertMarkers(text: string, file: string): string {
    const markedText = text.replace(TOKEN_PATTERN, (_, tripleBraceToken: string | undefined, doubleBraceToken: string, offset: number) => {
      const token = (tripleBraceToken ?? doubleBraceToken).trim();
      if (/^#(if|unless|each|with)\b/.test(token)) {
        throw new YamlError<ConfigErrorCode>({ file, line: getLineNumber(text, offset) }, 'UnsupportedHandlebarsBlock',
          `The Handlebars block {{${token}}} is not supported. Replace the block with its output.`);
      }
      const isComment = token.startsWith('!');
      return isComment ? '' : this.createMarker(token);
    });
    // In `{{resolve:ssm:/{{ Prefix }}/name}}`, the first pass matches only the inner token.
    return markedText.replace(DYNAMIC_REFERENCE_PATTERN, (_, token: string) => this.createMarker(token));
  }

  public hasMarker(text: string): boolean {
    return MARKER_PATTERN.test(text);
  }

  public expandMarkers(text: string): ReplacementToken[] {
    // `split` returns literal text at even indexes and the captured token index at odd indexes.
    return text.split(MARKER_PATTERN)
      .flatMap((segment, index) => index % 2 === 0 ? segment : this.resolveToken(this.tokens[Number(segment)]))
      .filter((part) => part !== '');
  }

  private createMarker(token: string): string {
    return `\uE000${this.tokens.push(token) - 1}\uE001`;
  }

  private resolveToken(token: string): ReplacementToken | ReplacementToken[] {
    if (token.startsWith('resolve:')) {
      return this.expandMarkers(`{{${token}}}`);
    }
    const accountName = /^account\s+(["']?)(.+)\1$/.exec(token)?.[2];
    if (accountName !== undefined) {
      return this.resolveAccountId(accountName);
    }
    const value = this.valuesByKey.get(token);
    if (typeof value === 'string') {
      // Only account lookups are resolved within a value. Other braces are text, such as the `{{ InstanceId }}` of an SSM document.
      return value.split(ACCOUNT_TOKEN_PATTERN).flatMap((segment, index) => index % 2 === 0 ? segment : this.resolveToken(segment));
    }
    return value ?? {
      error: {
        code: 'UndefinedReplacement',
        message: `{{ ${token} }} is not defined in replacements-config.yaml.${formatSuggestion(token, this.valuesByKey.keys())}`,
      },
      fallbackText: `{{${token.replace(/\s/g, '')}}}`,
    };
  }

  private resolveAccountId(name: string): ReplacementToken {
    if (!this.accounts) {
      return { account: name };
    }
    const account = this.accounts.find((candidate) => candidate.name === name);
    return account ? account.id ?? { account: account.email } : { error: createUndeclaredAccountError(name, this.accounts) };
  }
}
