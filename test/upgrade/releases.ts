// Builds other releases of this package at test time, so that the upgrade tests run their real constructs and Lambda code.
import assert from 'node:assert';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import * as currentLibrary from '../../lib';
import { HANDLER_OPTIONS } from '../../scripts/bundle';
import type { Run } from '../../simulator';

const PROJECT_ROOT = join(__dirname, '..', '..');
const RELEASED_COMMIT = '8bc054a222f07f9fe2d239e1535e9a398d50fcd1';
const INVOCATION_EVENT = 'released-handler-invoked';

/** The handler's build options in scripts/bundle.ts at RELEASED_COMMIT. The footer logs each invocation, for `listReleasedInvocations`. */
const RELEASED_HANDLER_OPTIONS: BuildOptions = {
  entryPoints: ['lambda/handler.ts'],
  bundle: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  minify: true,
  alias: { '@aws-sdk/credential-provider-node': './lambda/aws/environment-credentials.ts' },
  footer: {
    js: `module.exports = (({ handler }) => ({ handler(event, context) {
      console.log(JSON.stringify({ event: '${INVOCATION_EVENT}', jobId: event.jobId }));
      return handler(event, context);
    } }))(module.exports);`,
  },
};

export interface Release {
  readonly library: typeof currentLibrary;
  /** The directory of the bundled Lambda code. */
  readonly handlerDirectory: string;
}

/** The working tree. */
export const currentRelease: Release = { library: currentLibrary, handlerDirectory: join(PROJECT_ROOT, 'assets', 'handler') };

/** Registers hooks that fill the returned object before the tests of the file, and delete the build after them. */
function registerBuild(buildRelease: (outputDirectory: string) => Promise<Release>): Release {
  const release = {} as Release;
  // Under the project root, so that the build resolves its imports in the project's node_modules.
  const cacheDirectory = join(PROJECT_ROOT, '.cache');
  let outputDirectory: string;
  beforeAll(async () => {
    mkdirSync(cacheDirectory, { recursive: true });
    outputDirectory = mkdtempSync(join(cacheDirectory, 'release-'));
    Object.assign(release, await buildRelease(outputDirectory));
  });
  afterAll(() => rmSync(outputDirectory, { recursive: true }));
  return release;
}

async function bundleRelease(
  sourceDirectory: string, outputDirectory: string, handlerOptions: BuildOptions, plugins: Plugin[] = [],
): Promise<Release> {
  const handlerDirectory = join(outputDirectory, 'assets', 'handler');
  const libraryFile = join(outputDirectory, 'dist-lib', 'index.js');
  // Each module of lib/ keeps the `__dirname` that it has in a package at `outputDirectory`, and so finds `handlerDirectory`.
  const dirnamePlugin: Plugin = {
    name: 'dirname',
    setup: (bundler) => bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const directory = join(path.replace(sourceDirectory, outputDirectory), '..');
      return { contents: readFileSync(path, 'utf8').replaceAll('__dirname', JSON.stringify(directory)), loader: 'ts' };
    }),
  };
  await Promise.all([
    build({ ...handlerOptions, absWorkingDir: sourceDirectory, outfile: join(handlerDirectory, 'index.js'), plugins }),
    build({
      absWorkingDir: sourceDirectory,
      entryPoints: ['lib/index.ts'],
      outfile: libraryFile,
      bundle: true,
      platform: 'node',
      external: ['aws-cdk-lib', 'constructs'],
      plugins: [...plugins, dirnamePlugin],
    }),
  ]);
  return { library: jest.requireActual(libraryFile), handlerDirectory };
}

/** Returns the release at RELEASED_COMMIT, built from the git history. */
export function useReleasedVersion(): Release {
  return registerBuild((outputDirectory) => {
    const archive = spawnSync('git', ['archive', RELEASED_COMMIT, 'lib', 'lambda', 'tsconfig.json'], { cwd: PROJECT_ROOT, maxBuffer: Infinity });
    assert.equal(
      archive.status, 0,
      `The upgrade tests build commit ${RELEASED_COMMIT}, which git cannot read. Run them in a full clone (git fetch --unshallow). `
      + `${archive.error ?? archive.stderr}`,
    );
    execFileSync('tar', ['-x', '-C', outputDirectory], { input: archive.stdout });
    return bundleRelease(outputDirectory, outputDirectory, RELEASED_HANDLER_OPTIONS);
  });
}

/** Returns the working tree, built with `SCHEMA_VERSION` set to `schemaVersion`. */
export function useFutureVersion(schemaVersion: number): Release {
  const declaration = /SCHEMA_VERSION = \d+/;
  const plugin: Plugin = {
    name: 'schema-version',
    setup: (bundler) => bundler.onLoad({ filter: /lib.contract.resource-properties\.ts$/ }, ({ path }) => {
      const source = readFileSync(path, 'utf8');
      assert.match(source, declaration);
      return { contents: source.replace(declaration, `SCHEMA_VERSION = ${schemaVersion}`), loader: 'ts' };
    }),
  };
  const handlerOptions = { ...HANDLER_OPTIONS, banner: { js: `// Schema version ${schemaVersion}` } };
  return registerBuild((outputDirectory) => bundleRelease(PROJECT_ROOT, outputDirectory, handlerOptions, [plugin]));
}

/** Returns the invocations of the released Lambda code during `run`. `time` is in simulated seconds. */
export function listReleasedInvocations(run: Run): { jobId?: string; time: number }[] {
  return run.logs.filter(({ message }) => message.includes(INVOCATION_EVENT))
    .map(({ message, time }) => ({ jobId: JSON.parse(message).jobId, time }));
}

/** Returns the times at which CloudFormation replaced the provider's code during `run`. */
export function listCodeUpdateTimes(run: Run): number[] {
  return run.events.filter(({ resourceType, status }) => resourceType === 'AWS::Lambda::Function' && status === 'UPDATE_COMPLETE')
    .map(({ time }) => time);
}
