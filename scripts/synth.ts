import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** Runs the app in the cdk.json of `directory` as `cdk synth` does, so that a clone does not need the CDK CLI. */
export function synthesizeApp(directory: string, outdir: string, env: NodeJS.ProcessEnv = process.env): void {
  const { app, context = {} } = JSON.parse(readFileSync(join(directory, 'cdk.json'), 'utf8'));
  execSync(app, { cwd: directory, stdio: 'inherit', env: { ...env, CDK_OUTDIR: resolve(outdir), CDK_CONTEXT_JSON: JSON.stringify(context) } });
}

if (require.main === module) synthesizeApp(process.argv[2], join(process.argv[2], 'cdk.out'));
