import { statSync } from 'node:fs';
import { CodedError } from '../../contract/errors';
import { ROOT_OU } from '../../contract/identifiers';
import { ConfigErrorCode } from '../error-codes';
import { ConfigValue } from '../reader/config-value';
import { Diagnostics } from '../reader/diagnostics';
import { SsmLookup, TextPart } from '../reader/text-part';
import { checkAccountOu, readAccounts, readOrganizationalUnits } from './accounts';
import { LzaOrganization } from './config';
import { LzaReadContext, readConfigFile } from './config-file';
import { Replacements } from './replacements';

/** The content of the accounts, organization, global and replacements files of the LZA configuration in `directory`. */
export interface LandingZone extends LzaOrganization {
  readonly directory: string;
  readonly context: LzaReadContext;
  readonly ignoredOuPaths: string[];
  /** `undefined` if global-config.yaml does not list them, or if the list contains a deploy-time value. */
  readonly enabledRegions?: string[];
}

export function readLandingZone(directory: string, lookUpSsmParameter?: SsmLookup): LandingZone {
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) {
    throw new CodedError<ConfigErrorCode>('ConfigurationNotFound',
      `${directory} is not a directory. Specify the directory that contains customizations-config.yaml.`);
  }
  const diagnostics = new Diagnostics(directory);
  const accountsFile = readConfigFile(directory, 'accounts-config.yaml', { diagnostics });
  const accountEntries = accountsFile && readAccounts(accountsFile);
  const accounts = accountEntries?.map(({ account }) => account);
  const replacementValues = readReplacementValues(readConfigFile(directory, 'replacements-config.yaml', { diagnostics }));
  const context = { diagnostics, lookUpSsmParameter, replacements: new Replacements(replacementValues, accounts) };

  const organizationFile = readConfigFile(directory, 'organization-config.yaml', context);
  const ous = organizationFile && readOrganizationalUnits(organizationFile);
  if (ous) {
    accountEntries?.forEach((entry) => checkAccountOu(entry, ous));
  }
  const globalFile = readConfigFile(directory, 'global-config.yaml', context);
  // `homeRegion` and `enabledRegions` are used only for validation, so they never cause an SSM lookup.
  const homeRegion = globalFile?.get('homeRegion').readLiteral();
  return {
    directory,
    context,
    accounts,
    organizationalUnits: addAncestorPaths(ous?.paths ?? accounts?.map((account) => account.organizationalUnit) ?? []),
    ignoredOuPaths: ous?.ignoredPaths ?? [],
    homeRegion,
    enabledRegions: globalFile && readEnabledRegions(globalFile.get('enabledRegions'), homeRegion),
    ssmPaths: [...replacementValues.values()].flatMap((value) => typeof value === 'object' && 'ssmPath' in value ? [value.ssmPath] : []),
  };
}

function readReplacementValues(file: ConfigValue | undefined): Map<string, TextPart> {
  const valuesByKey = new Map<string, TextPart>();
  for (const entry of file?.getSection('globalReplacements').readItems() ?? []) {
    const key = entry.getRequired('key').readString();
    const ssmPath = entry.get('path').readString();
    const value = ssmPath === undefined ? readStringOrJoinedList(entry.getRequired('value')) : { ssmPath };
    if (key !== undefined && value !== undefined) {
      valuesByKey.set(key, value);
    }
  }
  return valuesByKey;
}

function readStringOrJoinedList(value: ConfigValue): string | undefined {
  return value.isList ? value.readNames().map(({ name }) => name).join(',') : value.readString();
}

function readEnabledRegions(list: ConfigValue, homeRegion: string | undefined): string[] | undefined {
  const isLiteralList = list.isList && list.readItems().every((item) => item.readLiteral() !== undefined);
  return isLiteralList ? [...list.readDistinctNames(), ...homeRegion ? [homeRegion] : []] : undefined;
}

/** Returns `ouPaths` and their ancestors, except `Root`: `['Work/Dev']` becomes `['Work', 'Work/Dev']`. */
function addAncestorPaths(ouPaths: string[]): string[] {
  const allPaths = ouPaths.flatMap((path) => path.split('/').map((_, depth, names) => names.slice(0, depth + 1).join('/')));
  return [...new Set(allPaths)].filter((path) => path !== ROOT_OU);
}
