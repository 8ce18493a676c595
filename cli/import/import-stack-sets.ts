import { join } from 'node:path';
import { Clients } from '../../lambda/api';
import { AwsEnvironment } from '../aws/session';
import { assignTemplatePaths, buildConfiguration } from './configuration';
import { CONSTRUCT_PATH, generateConstruct } from './construct-source';
import { discoverStackSets } from './discover';
import { prepareOutputDirectory, writeNewFiles } from './output-directory';
import { ProgressListener, readInstances } from './read-instances';
import { SkippedStackSet } from './types';

export interface ImportRequest {
  readonly environment: AwsEnvironment;
  /** Empty for all stack sets. */
  readonly names: string[];
  readonly outputDirectory: string;
  readonly onProgress: ProgressListener;
}

/** The output of `import --json`. */
export interface ImportReport extends AwsEnvironment {
  readonly imported: { readonly name: string; readonly runOrder: number; readonly instanceCount: number; readonly todos: string[] }[];
  readonly skipped: SkippedStackSet[];
  /** The construct, followed by the templates. Empty if no stack set was imported. */
  readonly files: string[];
}

/** Reads existing stack sets, and writes their templates and a construct that adopts them. It makes only read calls to AWS. */
export async function importStackSets(clients: Clients, request: ImportRequest): Promise<ImportReport> {
  const { environment, names, outputDirectory, onProgress } = request;
  const { organization, stackSets, skipped: ownedStackSets } = await discoverStackSets(clients, environment, names);
  const templatePathsByName = assignTemplatePaths(stackSets);
  if (stackSets.length > 0) prepareOutputDirectory(outputDirectory, [CONSTRUCT_PATH, ...templatePathsByName.values()]);

  const { imported, skipped } = buildConfiguration(await readInstances(clients, stackSets, onProgress), organization, templatePathsByName);
  const contentsByPath = new Map(imported.length === 0 ? [] : [
    [CONSTRUCT_PATH, generateConstruct(imported, organization, environment)],
    ...imported.map(({ templatePath, live }) => [templatePath, live.templateBody] as const),
  ]);
  writeNewFiles(outputDirectory, contentsByPath);
  return {
    ...environment,
    imported: imported.map(({ name, runOrder, overridesByKey, todos }) => (
      { name, runOrder, instanceCount: overridesByKey.size, todos: todos.map(({ message }) => message) }
    )),
    skipped: [...ownedStackSets, ...skipped],
    files: Array.from(contentsByPath.keys(), (path) => join(outputDirectory, path)),
  };
}
