import { CommandError } from '../error-codes';
import { listMissingContext, readAssembly, SynthesizedStack } from './assembly';
import { createTemporaryDirectory } from './temporary-directory';

/** The default stack name and construct id for a configuration directory. */
export const DEFAULT_CONFIG_NAME = 'Customizations';

export interface ConfigStackOptions {
  readonly stackName: string;
  readonly constructId?: string;
  readonly account: string;
  readonly region: string;
  readonly customizationsFile?: string;
  readonly adopt?: boolean;
  /** Returns the value of the SSM parameter `name`, for an LZA replacement that must be resolved during synthesis. */
  readonly readParameter: (name: string) => Promise<string>;
}

/** Synthesizes an app with one `LzaStackSets` for `configDirectory`. Like the cdk CLI, it repeats synthesis until no context value is missing. */
export async function synthesizeConfigDirectory(configDirectory: string, options: ConfigStackOptions): Promise<SynthesizedStack[]> {
  const { stackName, constructId = DEFAULT_CONFIG_NAME, account, region, customizationsFile, adopt, readParameter } = options;
  try {
    require.resolve('aws-cdk-lib');
  } catch {
    throw new CommandError('CdkNotInstalled', `Synthesizing ${configDirectory} requires the CDK. Run: npm install aws-cdk-lib constructs`);
  }
  const { synthesizeApp } = await import('./config-app.js');
  const context: Record<string, string> = {};
  while (true) {
    const outdir = createTemporaryDirectory();
    synthesizeApp({ outdir, context }, stackName, { account, region }, constructId, { configDirectory, customizationsFile, adopt });
    const missingContext = listMissingContext(outdir).filter(({ key }) => !(key in context));
    if (missingContext.length === 0) return readAssembly(outdir);
    for (const { key, parameterName } of missingContext) context[key] = await readParameter(parameterName!);
  }
}
