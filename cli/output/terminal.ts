import { styleText } from 'node:util';

export type TextStyle = 'heading' | 'success' | 'warning' | 'error' | 'dim';

/** `style` applies to the whole line, so `text` needs no escape sequences and all its control characters can be escaped. */
export type Line = string | { readonly text: string; readonly style?: TextStyle };

const TEXT_FORMATS: Record<TextStyle, Parameters<typeof styleText>[0]> = {
  heading: 'bold',
  success: 'green',
  warning: 'yellow',
  error: ['bold', 'red'],
  dim: 'dim',
};

/** Characters that a terminal interprets, that change the text direction, or that break a line. */
const CONTROL_CHARACTERS = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** Joins the lines of `text` with spaces, and replaces each remaining control character with its `\uXXXX` escape. */
export function escapeControlCharacters(text: string): string {
  return escapeLine(text.replace(/\s*\n\s*/g, ' '));
}

/** Escapes the control characters of serialized JSON or YAML, except newlines. A parser decodes the escapes in double-quoted strings. */
export function escapeDocument(document: string): string {
  return document.split('\n').map(escapeLine).join('\n');
}

export function printLines(lines: Line[], stream: NodeJS.WriteStream = process.stdout): void {
  stream.write(lines.map((line) => {
    const { text, style } = typeof line === 'string' ? { text: line, style: undefined } : line;
    const escapedText = escapeControlCharacters(text);
    return `${style ? styleText(TEXT_FORMATS[style], escapedText, { stream }) : escapedText}\n`;
  }).join(''));
}

export function printJson(value: unknown, { oneLine = false } = {}): void {
  process.stdout.write(`${escapeDocument(JSON.stringify(value, undefined, oneLine ? undefined : 2))}\n`);
}

export function printError(message: string): void {
  printLines(`error: ${message}`.split('\n'), process.stderr);
}

function escapeLine(line: string): string {
  return line.replace(CONTROL_CHARACTERS, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
