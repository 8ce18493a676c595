import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { CommandError } from '../error-codes';

/** Throws if `path`, the value of the option `optionName`, is set and is not a file in an existing directory. */
export function validateOutputPath(optionName: string, path: string | undefined): void {
  if (path !== undefined && (isDirectory(path) || !isDirectory(dirname(path)))) {
    throw new CommandError('InvalidArgument', `${optionName} cannot write ${path}. Specify a file in an existing directory.`);
  }
}

function isDirectory(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}
