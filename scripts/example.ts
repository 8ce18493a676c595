// Rehearses examples/stages, and then a change to it that an alarm stops in the sandbox. The arguments are passed to `rehearse`.

import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { ExitCode } from '../cli/exit-code';
import { synthesizeApp } from './synth';

const APP_DIRECTORY = join('examples', 'stages');

const assemblies = ['80', '8'].map((thresholdPercent) => {
  const outputDirectory = join(APP_DIRECTORY, 'cdk.out', `threshold-${thresholdPercent}`);
  synthesizeApp(APP_DIRECTORY, outputDirectory, { ...process.env, THRESHOLD_PERCENT: thresholdPercent });
  return outputDirectory;
});
const options = ['--organization', join('examples', 'baseline', 'organization.yaml'), '--fire-alarm', 'sandbox', ...process.argv.slice(2)];
const { status } = spawnSync(process.execPath, [join('dist-tools', 'cli.js'), 'rehearse', ...assemblies, ...options], { stdio: 'inherit' });
// The second deployment is expected to fail.
process.exitCode = status === ExitCode.FAILED ? ExitCode.OK : ExitCode.ERROR;
