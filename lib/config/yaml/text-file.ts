import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { CodedError } from '../../contract/errors';
import { YamlErrorCode } from './error-codes';

const DEFAULT_MAX_BYTES = 5 * 1024 * 1024;

/** Reads a UTF-8 file of at most `maxBytes`. Removes the byte order mark and converts line endings to LF. */
export function readTextFile(path: string, maxBytes: number = DEFAULT_MAX_BYTES, encodingRemediation = 'Save it as UTF-8.'): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats === undefined) {
    throw new CodedError<YamlErrorCode>('FileNotFound', `${path} does not exist. Check the path.`);
  }
  if (!stats.isFile()) {
    const fileType = stats.isDirectory() ? 'a directory' : 'not a regular file';
    throw new CodedError<YamlErrorCode>('FileNotFound', `${path} is ${fileType}. Specify the path of a file.`);
  }
  if (stats.size > maxBytes) {
    throw new CodedError<YamlErrorCode>('FileTooLarge', `${path} is too large: ${stats.size} bytes, and the limit is ${maxBytes}. Split it into smaller files.`);
  }
  const bytes = readFileSync(path);
  // ASCII text encoded as UTF-16 without a byte order mark is valid UTF-8 in which every second byte is NUL.
  if (!isUtf8(bytes) || bytes.includes(0)) {
    throw new CodedError<YamlErrorCode>('InvalidEncoding', `${path} is not UTF-8 text. ${encodingRemediation}`);
  }
  return new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
}
