import { CodedError } from '../../contract/errors';
import { YamlErrorCode } from './error-codes';

export interface SourceLocation {
  /** `undefined` if the text did not come from a file. */
  readonly file?: string;
  /** The first line is 1. */
  readonly line: number;
}

/** An error at `location` in a YAML or JSON document. Its message has the form `file:line: [Code] Sentence.` */
export class YamlError<Code extends string = YamlErrorCode> extends CodedError<Code> {
  constructor(location: SourceLocation, code: NoInfer<Code>, detail: string) {
    super(code, detail);
    this.message = formatWithLocation(location, this.message);
  }
}

export function formatWithLocation({ file, line }: SourceLocation, message: string): string {
  return `${file === undefined ? 'line ' : `${file}:`}${line}: ${message}`;
}

/** Returns the number of the line of `text` that contains the character at `offset`. */
export function getLineNumber(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}
