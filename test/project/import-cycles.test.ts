import { existsSync, globSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { preProcessFile } from 'typescript';
import { DependencyGraph } from '../../lib/contract/dependency-graph';

const PROJECT_ROOT = join(__dirname, '..', '..');

/** Returns the project files that `path` imports, type-only imports included. Exception: lib/private may import the types of a public module. */
function listImportedPaths(path: string, text: string): string[] {
  return preProcessFile(text).importedFiles.filter(({ fileName }) => fileName.startsWith('.')).flatMap(({ fileName, pos }) => {
    const modulePath = posix.join(posix.dirname(path), fileName.replace(/\.js$/, ''));
    const isPublicType = path.startsWith('lib/private/') && posix.dirname(modulePath) === 'lib' && /import type [^;]*$/.test(text.slice(0, pos));
    if (isPublicType) return [];
    const indexPath = posix.join(modulePath, 'index.ts');
    return existsSync(join(PROJECT_ROOT, indexPath)) ? indexPath : `${modulePath}.ts`;
  });
}

function findImportCycles(textsByPath: Record<string, string>): string[][] {
  const graph = new DependencyGraph();
  return Object.entries(textsByPath)
    .flatMap(([path, text]) => listImportedPaths(path, text).map((importedPath) => graph.addDependency(path, importedPath)))
    .filter((cycle) => cycle !== undefined);
}

test('the project has no import cycle', () => {
  const paths = globSync('{bench,cli,examples,integ,lambda,lib,scripts,simulator,test}/**/*.ts', {
    cwd: PROJECT_ROOT, exclude: ['**/node_modules', '**/cdk.out', '**/*.d.ts'],
  }).map((path) => path.replaceAll(sep, posix.sep));
  expect(paths).toContain('lambda/handler.ts');
  expect(findImportCycles(Object.fromEntries(paths.map((path) => [path, readFileSync(join(PROJECT_ROOT, path), 'utf8')])))).toEqual([]);
});

test.each([
  'import { a } from "./a";', 'import type { A } from "./a";', 'export * from "./a";', 'import("./a.js");',
])('a cycle through %s is found', (text) => {
  expect(findImportCycles({ 'cli/a.ts': 'import "./b";', 'cli/b.ts': text })).toEqual([['cli/a.ts', 'cli/b.ts', 'cli/a.ts']]);
});
