import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tryRunProgram, PROJECT_ROOT } from './programs';

/** Writes a tsconfig.json with `include` and `options` to `directory`, runs tsc, and returns its output, which is empty on success. */
export async function getCompilerErrors(directory: string, include: string[], options: object): Promise<string> {
  const compilerOptions = {
    strict: true, target: 'es2022', module: 'node16', skipLibCheck: true, types: ['node'], typeRoots: [join(PROJECT_ROOT, 'node_modules', '@types')], ...options,
  };
  writeFileSync(join(directory, 'tsconfig.json'), JSON.stringify({ compilerOptions, include }));
  return (await tryRunProgram(['tsc', '--project', directory], directory)).output;
}
