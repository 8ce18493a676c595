import { readLzaOrganization } from '../../lib/config/lza/load';
import { includeDependencies, readAssembly, SynthesizedStack } from '../assembly/assembly';
import { DEFAULT_CONFIG_NAME, synthesizeConfigDirectory } from '../assembly/config-directory';
import { validateParameterNames } from '../assembly/parameters';
import { detectSourceKind } from '../assembly/source-kind';
import { hasStackSets, usesDelegatedAdmin } from '../assembly/stack-sets';
import { CommandError } from '../error-codes';
import { RehearseOptions } from '../options';
import { GENERATED_MANAGEMENT_ACCOUNT_ID } from './generated-organization';
import { mergeLzaOrganizations } from './lza-organization';
import { OrganizationFile, readOrganizationFile } from './organization-file';

const DEFAULT_REGION = 'us-east-1';

/** The stacks and the organization that the steps' directories and the options define. */
export interface Sources {
  readonly stacksByDirectory: Map<string, SynthesizedStack[]>;
  /** Undefined if neither `--organization` nor an accounts-config.yaml lists the accounts. */
  readonly organization?: OrganizationFile;
  readonly managementAccountId: string;
  /** The region of a stack that has no `env`. */
  readonly defaultRegion: string;
}

/** Synthesizes the configuration directories last, because the cloud assemblies can determine their account and region. */
export async function readSources(directories: string[], options: RehearseOptions): Promise<Sources> {
  const { customizationsFile, adopt, stack: stackName = DEFAULT_CONFIG_NAME } = options;
  const { config: configDirectories = [], assembly: assemblyDirectories = [] } = Object.groupBy(
    directories, (directory) => detectSourceKind(directory, customizationsFile),
  );
  const stacksByDirectory = new Map(assemblyDirectories.map((directory) => [directory, readAssembly(directory, options.stack)]));
  const configs = configDirectories.map((directory) => readLzaOrganization(directory));
  if (adopt && configs.length === 0) {
    throw new CommandError('ConflictingOptions', '--adopt applies to a configuration directory, and no step is one. Set adopt in the app.');
  }

  const organization = options.organization ? readOrganizationFile(options.organization) : mergeLzaOrganizations(configs);
  if (organization && options.accounts) {
    throw new CommandError('ConflictingOptions',
      '--accounts sets the size of a generated organization, but accounts-config.yaml lists the accounts. Remove --accounts.');
  }
  const parentStacks = [...stacksByDirectory.values()].flat().filter(hasStackSets);
  const managementAccountId = organization?.accounts[0].id
    ?? parentStacks.find((stack) => stack.account && !usesDelegatedAdmin(stack))?.account ?? GENERATED_MANAGEMENT_ACCOUNT_ID;
  const defaultRegion = options.region ?? configs.find((config) => config.homeRegion)?.homeRegion
    ?? parentStacks.find((stack) => stack.region)?.region ?? DEFAULT_REGION;

  for (const directory of configDirectories) {
    stacksByDirectory.set(directory, await synthesizeConfigDirectory(directory, {
      stackName,
      customizationsFile,
      adopt,
      account: managementAccountId,
      region: defaultRegion,
      readParameter: async (name) => options.ssm?.[name] ?? throwMissingSsmValue(directory, name),
    }));
  }
  validateParameterNames(options.parameter ?? {}, includeDependencies([...stacksByDirectory.values()].flat()));
  return { stacksByDirectory, organization, managementAccountId, defaultRegion };
}

function throwMissingSsmValue(directory: string, name: string): never {
  throw new CommandError('MissingSsmValue', `Synthesizing ${directory} requires the SSM parameter ${name}. Specify its value: --ssm ${name}=VALUE`);
}
