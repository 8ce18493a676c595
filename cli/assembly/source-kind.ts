import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { CommandError } from '../error-codes';

/** Returns whether `directory` is a cloud assembly or an LZA configuration directory, and throws if it is neither. */
export function detectSourceKind(directory: string, customizationsFile = 'customizations-config.yaml'): 'assembly' | 'config' {
  if (existsSync(join(directory, 'manifest.json'))) return 'assembly';
  if (existsSync(join(directory, customizationsFile))) return 'config';
  if (existsSync(join(directory, 'cdk.json'))) {
    throw new CommandError('InvalidSourceDirectory', `${directory} is a CDK app. Run cdk synth there, and specify ${join(directory, 'cdk.out')}.`);
  }
  const stats = statSync(directory, { throwIfNoEntry: false });
  const reason = !stats ? 'does not exist' : stats.isDirectory() ? `has neither manifest.json nor ${customizationsFile}` : 'is not a directory';
  throw new CommandError('InvalidSourceDirectory',
    `${directory} ${reason}. Specify a cloud assembly such as cdk.out, or an LZA configuration directory.`);
}
