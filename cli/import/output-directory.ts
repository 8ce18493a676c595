import { accessSync, constants, lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CommandError } from '../error-codes';
import { truncateList } from '../output/format';

const MAX_LISTED_PATHS = 5;

/** Throws if one of `relativePaths` exists in `directory` or cannot be written. Otherwise creates their parent directories. */
export function prepareOutputDirectory(directory: string, relativePaths: string[]): void {
  const paths = relativePaths.map((path) => join(directory, path));
  const existingPaths = convertFileErrors(directory, () => paths.filter((path) => lstatSync(path, { throwIfNoEntry: false })));
  if (existingPaths.length > 0) {
    throw new CommandError('OutputFileExists',
      `The import would overwrite ${truncateList(existingPaths, MAX_LISTED_PATHS)}, so it wrote nothing. Specify another --output-directory.`);
  }
  convertFileErrors(directory, () => new Set(paths.map((path) => dirname(path))).forEach((parent) => {
    mkdirSync(parent, { recursive: true });
    accessSync(parent, constants.W_OK);
  }));
}

/** Checks the paths again, because reading the stack sets can take hours. */
export function writeNewFiles(directory: string, contentsByPath: Map<string, string>): void {
  prepareOutputDirectory(directory, [...contentsByPath.keys()]);
  convertFileErrors(directory, () => contentsByPath.forEach((content, path) => writeFileSync(join(directory, path), content, { flag: 'wx' })));
}

function convertFileErrors<T>(directory: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw new CommandError('InvalidArgument',
      `--output-directory cannot write to ${directory} (${(error as Error).message}). Specify a writable directory.`);
  }
}
