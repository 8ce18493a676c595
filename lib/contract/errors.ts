/** Prefixes `message` with `code`, by which the error reference in docs/ is keyed. A released code never changes. */
export function formatErrorMessage(code: string, message: string): string {
  return `[${code}] ${message}`;
}

/** An error with a stable code. Each layer narrows `Code` to the list in its own `error-codes.ts`. */
export class CodedError<Code extends string = string> extends Error {
  constructor(public readonly code: Code, public readonly detail: string, options?: ErrorOptions) {
    super(formatErrorMessage(code, detail), options);
  }
}
