import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT, runProgram, createTemporaryDirectory } from './support/programs';

const outdir = createTemporaryDirectory();

// Building the bindings would need each language's own toolchain and registry.
beforeAll(() => runProgram(['jsii-pacmak', '--code-only', '--no-npmignore', '--outdir', outdir, '--targets', 'python,java,dotnet,go'], PROJECT_ROOT, {
  // jsii-pacmak runs `npm pack`, whose `prepack` script would compile the library again.
  npm_config_ignore_scripts: 'true',
}));

test.each([
  ['python', /cdk_ordered_stacksets\/__init__\.py$/, 'def add_stack_set('],
  ['java', /\/OrderedStackSets\.java$/, ' addStackSet('],
  ['dotnet', /\/OrderedStackSets\.cs$/, ' AddStackSet('],
  ['go', /\/OrderedStackSets\.go$/, ' AddStackSet('],
])('jsii-pacmak generates the %s binding', (language, pathPattern, expectedMethod) => {
  const file = readdirSync(join(outdir, language), { recursive: true, encoding: 'utf8' }).find((name) => pathPattern.test(name));
  expect(readFileSync(join(outdir, language, file!), 'utf8')).toContain(expectedMethod);
});
