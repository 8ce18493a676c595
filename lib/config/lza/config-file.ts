import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { ConfigErrorCode } from '../error-codes';
import { ConfigValue, ReadContext } from '../reader/config-value';
import { YamlError } from '../yaml/source-location';
import { readTextFile } from '../yaml/text-file';
import { parseYaml, YamlNode } from '../yaml/tree';
import { Replacements } from './replacements';

export interface LzaReadContext extends ReadContext {
  readonly replacements?: Replacements;
}

/** Reads `fileName` in `directory` and resolves its `!include` tags. Returns `undefined` if the file does not exist. */
export function readConfigFile(directory: string, fileName: string, context: LzaReadContext): ConfigValue | undefined {
  if (!existsSync(join(directory, fileName))) {
    return undefined;
  }
  try {
    return new ConfigValue(new IncludeReader(resolve(directory), context).readFile(resolve(directory, fileName), []), fileName, context);
  } catch (error) {
    // Reading on without this file would report false errors, such as undefined replacements.
    throw context.diagnostics.createError((error as Error).message);
  }
}

class IncludeReader {
  private readonly nodesByPath = new Map<string, YamlNode>();

  constructor(private readonly directory: string, private readonly context: LzaReadContext) {}

  /** `includeChain` holds the paths of the files whose `!include` tags lead to `path`, outermost first. */
  public readFile(path: string, includeChain: string[]): YamlNode {
    const file = relative(this.directory, path);
    const text = readTextFile(path);
    return parseYaml(this.context.replacements?.insertMarkers(text, file) ?? text, {
      file,
      resolveTag: (node) => node.tag === '!include' ? this.resolveInclude(node, dirname(path), [...includeChain, path]) : node,
    });
  }

  private resolveInclude(node: YamlNode, baseDirectory: string, includeChain: string[]): YamlNode {
    const relativePath = new ConfigValue({ ...node, tag: undefined }, '!include', this.context).readString();
    if (!relativePath) {
      throw new YamlError<ConfigErrorCode>(node, 'InvalidInclude', '!include needs the path of a file.');
    }
    const path = resolve(baseDirectory, relativePath);
    if (!existsSync(path)) {
      throw new YamlError(node, 'FileNotFound', `The included file "${relativePath}" does not exist. The path is relative to the including file.`);
    }
    const realPath = realpathSync(path);
    if (includeChain.some((includingPath) => realpathSync(includingPath) === realPath)) {
      const cycle = [...includeChain, path].map((file) => relative(this.directory, file)).join(' -> ');
      throw new YamlError<ConfigErrorCode>(node, 'InvalidInclude', `Files include each other: ${cycle}. Remove one !include.`);
    }
    const includedNode = this.nodesByPath.get(path) ?? this.readFile(path, includeChain);
    this.nodesByPath.set(path, includedNode);
    return includedNode;
  }
}
