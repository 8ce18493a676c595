// Installs the dependencies of a fresh clone. It skips the `dependencies` script, because the scripts that run from source do not need jsii's output.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// npm writes this file last, so an interrupted install is repeated.
if (!existsSync('node_modules/.package-lock.json')) {
  console.log('Installing dependencies...');
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error', { stdio: ['ignore', 'ignore', 'inherit'] });
}
