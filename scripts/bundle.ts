import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BuildOptions, buildSync } from 'esbuild';

const PROJECT_DIRECTORY = join(__dirname, '..');

const COMMON_OPTIONS: BuildOptions = {
  absWorkingDir: PROJECT_DIRECTORY,
  bundle: true,
  platform: 'node',
  target: 'node26',
  // The SDK's ES modules can be tree-shaken; its CommonJS build cannot.
  mainFields: ['module', 'main'],
};

export const HANDLER_OPTIONS: BuildOptions = {
  ...COMMON_OPTIONS,
  entryPoints: ['lambda/handler.ts'],
  minify: true,
  alias: { '@aws-sdk/credential-provider-node': './lambda/aws/environment-credentials.ts' },
};

/** Writes `path` only if its content changed, and then atomically, because a concurrent synth may be reading it. */
function writeIfChanged(path: string, contents: Uint8Array, mode = 0o644): void {
  if (existsSync(path) && readFileSync(path).equals(contents)) return;
  mkdirSync(dirname(path), { recursive: true });
  const temporaryPath = join(PROJECT_DIRECTORY, 'assets', `.staged-${process.pid}`);
  writeFileSync(temporaryPath, contents, { mode });
  renameSync(temporaryPath, path);
}

function writeBundle(outfile: string, options: BuildOptions): void {
  const { outputFiles } = buildSync({ ...COMMON_OPTIONS, ...options, outfile, write: false });
  for (const { path, contents, text } of outputFiles!) writeIfChanged(path, contents, text.startsWith('#!') ? 0o755 : 0o644);
}

export function bundleHandler(): void {
  writeBundle('assets/handler/index.js', HANDLER_OPTIONS);
}

export function bundleTools(): void {
  const external = ['aws-cdk-lib', 'constructs'];
  writeBundle('dist-tools/testing.js', { entryPoints: ['simulator/testing.ts'], external });
  // A separate bundle, so that `--help` loads neither the SDK nor the simulator. lib/ resolves assets/ two directories above the bundle.
  writeBundle('dist-tools/commands/index.js', { entryPoints: ['cli/commands/index.ts'], external });
  // The CDK's diff library reads the resource specification from the parent directory of the bundle.
  const specificationPath = join(dirname(require.resolve('@aws-cdk/aws-service-spec')), '..', 'db.json.gz');
  writeIfChanged(join(PROJECT_DIRECTORY, 'dist-tools', 'db.json.gz'), readFileSync(specificationPath));
  writeBundle('dist-tools/cli.js', { entryPoints: ['cli/main.ts'], external: ['./commands/index.js'], supported: { 'dynamic-import': false } });
}

if (require.main === module) {
  bundleHandler();
  bundleTools();
}
