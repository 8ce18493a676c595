import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { buildSync } from 'esbuild';
import pLimit from 'p-limit';
import type calls from './measurements/calls';
import type commands from './measurements/commands';
import type importCommand from './measurements/import';
import type load from './measurements/load';
import type planner from './measurements/planner';
import type record from './measurements/record';
import type rehearsal from './measurements/rehearsal';
import type replay from './measurements/replay';
import type rollout from './measurements/rollout';
import type synth from './measurements/synth';
import type usage from './measurements/usage';

/** The modules of measurements/, by file name. Only their types are imported, because loading a module runs its measurement. */
interface Measurements {
  calls: typeof calls;
  commands: typeof commands;
  import: typeof importCommand;
  load: typeof load;
  planner: typeof planner;
  record: typeof record;
  rehearsal: typeof rehearsal;
  replay: typeof replay;
  rollout: typeof rollout;
  synth: typeof synth;
  usage: typeof usage;
}

interface ProcessOptions {
  readonly env?: NodeJS.ProcessEnv;
  readonly nodeFlags?: string[];
}

export const PROJECT_DIRECTORY = join(__dirname, '..');
const HANDLER_PATH = join('assets', 'handler', 'index.js');
const COMMAND_PATH = join('dist-tools', 'cli.js');

const SUBPROCESS_ENVIRONMENT = {
  AWS_ACCESS_KEY_ID: 'dummy',
  AWS_SECRET_ACCESS_KEY: 'dummy',
  AWS_REGION: 'us-east-1',
  AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
  AWS_EC2_METADATA_DISABLED: 'true',
  CDK_VALIDATION: 'false',
};

/** Runs each measurement in a separate process. The measurement is bundled first, because code runs more slowly under tsx. */
export class SubprocessRunner implements Disposable {
  /** The path of a copy of the handler bundle, so that a concurrent build does not affect the results. */
  public readonly handlerPath: string;
  public readonly commandPath = join(PROJECT_DIRECTORY, COMMAND_PATH);
  private readonly workingDirectory: string;
  private readonly bundledNames = new Set<string>();
  private readonly limitConcurrency = pLimit(availableParallelism());

  constructor() {
    mkdirSync(join(PROJECT_DIRECTORY, '.cache'), { recursive: true });
    this.workingDirectory = mkdtempSync(join(PROJECT_DIRECTORY, '.cache', 'bench-'));
    this.handlerPath = join(this.workingDirectory, HANDLER_PATH);
    cpSync(join(PROJECT_DIRECTORY, HANDLER_PATH), this.handlerPath);
  }

  public runMeasurement<Name extends keyof Measurements>(
    name: Name, input: Parameters<Measurements[Name]>[0], { env, nodeFlags = [] }: ProcessOptions = {},
  ): Promise<Awaited<ReturnType<Measurements[Name]>>> {
    const args = [...nodeFlags, this.bundleMeasurement(name), JSON.stringify(input)];
    return this.limitConcurrency(async () => {
      const options = { env: { ...SUBPROCESS_ENVIRONMENT, TMPDIR: this.workingDirectory, ...env } };
      return JSON.parse((await promisify(execFile)(process.execPath, args, options)).stdout);
    });
  }

  public [Symbol.dispose](): void {
    this.limitConcurrency.clearQueue();
    // After an error, running subprocesses can still create files in the directory.
    rmSync(this.workingDirectory, { recursive: true, maxRetries: 3 });
  }

  private bundleMeasurement(name: string): string {
    // The construct resolves `assets/` two directories above its own code.
    const outfile = join(this.workingDirectory, 'dist', 'measurements', `${name}.js`);
    if (this.bundledNames.has(name)) return outfile;
    const { bundledDependencies, peerDependencies } = JSON.parse(readFileSync(join(PROJECT_DIRECTORY, 'package.json'), 'utf8'));
    buildSync({
      entryPoints: [join(__dirname, 'measurements', `${name}.ts`)],
      outfile,
      bundle: true,
      platform: 'node',
      mainFields: ['module', 'main'],
      external: [...bundledDependencies, ...Object.keys(peerDependencies)],
    });
    this.bundledNames.add(name);
    return outfile;
  }
}
