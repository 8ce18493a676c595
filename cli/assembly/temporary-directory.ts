import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

let parentDirectory: string | undefined;

/** Creates a directory that is removed when the process exits. */
export function createTemporaryDirectory(): string {
  if (!parentDirectory) {
    parentDirectory = mkdtempSync(join(tmpdir(), 'ordered-stacksets-'));
    process.once('exit', () => rmSync(parentDirectory!, { recursive: true, force: true }));
  }
  return mkdtempSync(join(parentDirectory, 'assembly-'));
}
