import { globSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as library from '../lib';
import { PROJECT_ROOT, createTemporaryDirectory } from './support/programs';
import { getCompilerErrors } from './support/typescript';

const PAGES = ['README.md', ...globSync('docs/**/*.md', { cwd: PROJECT_ROOT })];
const IMPORT_STATEMENT = /^import [^;]+;/gm;

/** The names that an example may use without importing or defining them. */
const GLOBAL_DECLARATIONS = `
  import * as cdk from 'aws-cdk-lib';
  import * as library from 'cdk-ordered-stacksets';
  declare global {
    ${Object.keys(library).map((name) => `export import ${name} = library.${name};`).join('\n')}
    ${['App', 'CfnOutput', 'CfnParameter', 'Duration', 'RemovalPolicy', 'Stack', 'Tags'].map((name) => `export import ${name} = cdk.${name};`).join('\n')}
    ${['cloudwatch', 'iam', 'lambda', 's3'].map((name) => `export import ${name} = cdk.aws_${name};`).join('\n')}
    const app: cdk.App, stack: cdk.Stack;
    const baseline: library.OrderedStackSets, sets: library.OrderedStackSets;
    const hubTemplate: library.StackSetTemplate, spokeTemplate: library.StackSetTemplate;
  }
`;

/** Converts each TypeScript block of `text` to a module named after `page` and its line. `this` is a stack, as in a stack's constructor. */
function extractModules(page: string, text: string): [string, string][] {
  return [...text.matchAll(/^```ts\n(.*?)^```$/gms)].map(({ 1: code, index }) => [
    `${page.replaceAll('/', '-')}-${text.slice(0, index).split('\n').length}.ts`,
    `${code.match(IMPORT_STATEMENT)?.join(' ') ?? ''} export async function example(this: Stack) {\n${code.replace(IMPORT_STATEMENT, '')}}`,
  ]);
}

function compileModules(modules: [string, string][], directory: string): Promise<string> {
  for (const [file, code] of [...modules, ['globals.d.ts', GLOBAL_DECLARATIONS]]) writeFileSync(join(directory, file), code);
  symlinkSync(join(PROJECT_ROOT, 'node_modules'), join(directory, 'node_modules'));
  const paths = { 'cdk-ordered-stacksets': [join(PROJECT_ROOT, 'dist-lib', 'index.d.ts')], 'cdk-ordered-stacksets/testing': [join(PROJECT_ROOT, 'dist-tools', 'testing.d.ts')] };
  return getCompilerErrors(directory, ['*.ts'], { noEmit: true, paths, types: ['node', 'jest'] });
}

const manualDirectory = createTemporaryDirectory();
const invalidExampleDirectory = createTemporaryDirectory();

test('the TypeScript examples of the README and the manual compile', async () => {
  expect(await compileModules(PAGES.flatMap((page) => extractModules(page, readFileSync(join(PROJECT_ROOT, page), 'utf8'))), manualDirectory)).toBe('');
});

test('an example with an unknown option does not compile', async () => {
  const page = '```ts\nnew OrderedStackSets(this, "Sets", { colour: "red" });\n```';
  expect(await compileModules(extractModules('page.md', page), invalidExampleDirectory)).toMatch(/page\.md-1\.ts.*'colour' does not exist/);
});
