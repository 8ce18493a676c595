import { CodedError, formatErrorMessage } from '../../contract/errors';
import { ConfigErrorCode } from '../error-codes';
import { formatWithLocation, SourceLocation } from '../yaml/source-location';

/** An error that has no source location yet. */
export interface ValidationError {
  readonly code: ConfigErrorCode;
  readonly message: string;
}

/** Collects the errors and warnings of the configuration in `directory`, so that one run reports all of them. */
export class Diagnostics {
  public readonly warnings = new Set<string>();
  private readonly errors = new Set<string>();

  constructor(private readonly directory: string) {}

  /** Returns `undefined`, so that a reader can record an error and return "no value" in one expression. */
  public addError(location: SourceLocation, code: ConfigErrorCode, message: string): undefined {
    this.errors.add(formatWithLocation(location, formatErrorMessage(code, message)));
    return undefined;
  }

  public addWarning(location: SourceLocation, message: string): void {
    this.warnings.add(formatWithLocation(location, message));
  }

  public throwIfErrors(): void {
    if (this.errors.size > 0) {
      throw this.createError();
    }
  }

  /** Returns one error that lists the recorded errors, followed by `fatalMessages`, which describe why reading cannot continue. */
  public createError(...fatalMessages: string[]): Error {
    const errorList = [...this.errors, ...fatalMessages].map((message) => `\n  - ${message}`).join('');
    return new CodedError<ConfigErrorCode>('InvalidConfiguration', `Cannot load the LZA configuration in ${this.directory}:${errorList}`);
  }
}
