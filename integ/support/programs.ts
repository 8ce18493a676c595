import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';

export const PROJECT_ROOT = join(__dirname, '..', '..');

const PROGRAM_DIRECTORIES = ['integ/node_modules/.bin', 'node_modules/.bin'].map((directory) => join(PROJECT_ROOT, directory));

export interface ProgramResult {
  readonly succeeded: boolean;
  readonly stdout: string;
  /** Standard output followed by standard error. */
  readonly output: string;
}

/** Returns the tests' environment, which has dummy credentials, without the developer's AWS variables and configuration files. */
export function buildEnvironment(extraEnv: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !/^AWS_(ENDPOINT_URL_|(DEFAULT_)?PROFILE|SESSION_TOKEN)/.test(name));
  return {
    ...Object.fromEntries(inherited),
    PATH: [...PROGRAM_DIRECTORIES, process.env.PATH].join(delimiter),
    AWS_REGION: 'us-east-1',
    AWS_CONFIG_FILE: '/dev/null',
    AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
    CDK_DISABLE_VERSION_CHECK: 'true',
    ...extraEnv,
  };
}

export function tryRunProgram(command: string[], cwd: string, extraEnv?: NodeJS.ProcessEnv): Promise<ProgramResult> {
  return new Promise((resolve) => {
    execFile(command[0], command.slice(1), { cwd, env: buildEnvironment(extraEnv), maxBuffer: Infinity }, (error, stdout, stderr) => {
      resolve({ succeeded: !error, stdout, output: stdout + (error?.message ?? stderr) });
    });
  });
}

/** Throws an error with the program's output if the program fails. */
export async function runProgram(command: string[], cwd: string, extraEnv?: NodeJS.ProcessEnv): Promise<ProgramResult> {
  const result = await tryRunProgram(command, cwd, extraEnv);
  if (!result.succeeded) throw new Error(result.output);
  return result;
}

/** Creates a directory outside the checkout, which is removed after the tests of the enclosing `describe` block or file. */
export function createTemporaryDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'ordered-stacksets-'));
  afterAll(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}
