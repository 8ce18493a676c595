// Prints values as TypeScript. Text from AWS reaches the generated code only through `formatString` and `formatComment`.

import { escapeControlCharacters, escapeDocument } from '../output/terminal';

const MAX_LINE_LENGTH = 120;
const INDENT = '  ';

/** Source code that is printed unchanged. */
export class Expression {
  constructor(public readonly code: string) {}
}

/** A call with one argument, such as `PermissionModel.selfManaged({ ... })`. */
export class Call {
  constructor(public readonly callee: string, public readonly argument: unknown) {}
}

/** An array element with a comment at the end of its line. */
export class Commented {
  constructor(public readonly value: unknown, public readonly comment: string) {}
}

/** Returns a single-quoted string literal without line terminators or control characters. */
export function formatString(text: string): string {
  return `'${escapeDocument(JSON.stringify(text)).slice(1, -1).replace(/\\.|'/g, (match) => ({ '\\"': '"', "'": "\\'" })[match] ?? match)}'`;
}

/** `text` must not start with text from AWS, which could be a compiler directive such as `@ts-nocheck`. */
export function formatComment(text: string): string {
  return `// ${escapeControlCharacters(text)}`;
}

export function indentLines(code: string, depth = 1): string {
  return code.replace(/^(?=.)/gm, INDENT.repeat(depth));
}

/** Prints `value` on one line if it fits in `availableWidth`, and otherwise with one member on each line. Omits undefined properties. */
export function formatValue(value: unknown, availableWidth = MAX_LINE_LENGTH, depth = 0): string {
  if (typeof value === 'string') return formatString(value);
  if (typeof value !== 'object' || value === null) return String(value);
  if (value instanceof Expression) return value.code;
  if (value instanceof Commented) return formatValue(value.value);
  if (value instanceof Call) return `${value.callee}(${formatValue(value.argument, availableWidth - value.callee.length - 2, depth)})`;

  const isArray = Array.isArray(value);
  const members = Object.entries(value).filter(([, member]) => member !== undefined).map(([key, member]) => {
    const prefix = isArray ? '' : `${formatKey(key)}: `;
    const code = prefix + formatValue(member, MAX_LINE_LENGTH - (depth + 1) * INDENT.length - prefix.length - 1, depth + 1);
    return { code, comment: member instanceof Commented ? ` ${formatComment(member.comment)}` : '' };
  });
  const joinedMembers = members.map(({ code }) => code).join(', ');
  const singleLine = isArray ? `[${joinedMembers}]` : `{ ${joinedMembers} }`.replace(/^\{ {2}\}$/, '{}');
  if (singleLine.length <= availableWidth && !singleLine.includes('\n') && members.every(({ comment }) => !comment)) return singleLine;
  const body = members.map(({ code, comment }) => `${indentLines(`${code},${comment}`)}\n`).join('');
  return isArray ? `[\n${body}]` : `{\n${body}}`;
}

function formatKey(key: string): string {
  // In an object literal, only a computed `__proto__` is a property. Any other form sets the prototype.
  if (key === '__proto__') return `[${formatString(key)}]`;
  return /^[A-Za-z_]\w*$/.test(key) ? key : formatString(key);
}
