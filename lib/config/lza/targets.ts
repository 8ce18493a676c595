import { isRegionName, ROOT_OU } from '../../contract/identifiers';
import { correctRegionName } from '../../contract/region-spelling';
import { Targets } from '../../contract/resource-properties';
import { formatSuggestion } from '../../contract/suggestion';
import { ConfigValue } from '../reader/config-value';
import { ValidationError } from '../reader/diagnostics';
import { createUndeclaredAccountError, validateOuPath } from './accounts';
import { LzaAccount, LzaStackSet } from './config';
import { LandingZone } from './landing-zone';

/** Returns the accounts and regions to which LZA deploys the stack set `entry`, minus `excludedRegions`. */
export function readTargetsAndRegions(entry: ConfigValue, landingZone: LandingZone): Pick<LzaStackSet, 'targets' | 'regions' | 'excludedRegions'> {
  const source = entry.getRequired('deploymentTargets');
  source.rejectUnknownKeys(['organizationalUnits', 'accounts', 'excludedAccounts', 'excludedRegions']);
  if (source.isPresent && !source.get('organizationalUnits').isPresent && !source.get('accounts').isPresent) {
    source.addError('MissingValue', 'deploymentTargets needs organizationalUnits or accounts.');
  }
  const targets = landingZone.accounts
    ? resolveTargetAccounts(source, landingZone.accounts, landingZone.organizationalUnits)
    : readTargetSelectors(source, landingZone.ignoredOuPaths);

  const regionList = entry.getRequired('regions');
  if (regionList.isList && regionList.readItems().length === 0) {
    regionList.addError('MissingValue', 'regions is empty. List at least one region.');
  }
  const listedRegions = regionList.readDistinctNames((region) =>
    validateRegionName(region) ?? validateRegionEnabled(region, landingZone.enabledRegions));
  const excludedRegions = source.get('excludedRegions').readDistinctNames(validateRegionName);
  const regions = listedRegions.filter((region) => !excludedRegions.includes(region));
  return regions.length > 0 ? { targets, regions, excludedRegions } : { targets: { accounts: [] }, regions: listedRegions, excludedRegions };
}

/** Resolves `deploymentTargets` at synthesis against `accounts`, the content of accounts-config.yaml. An OU excludes its nested OUs. */
function resolveTargetAccounts(source: ConfigValue, accounts: LzaAccount[], declaredOuPaths: string[]): Targets {
  const declaredNames = new Set(accounts.map(({ name }) => name));
  const readAccountNames = (key: string): string[] =>
    source.get(key).readDistinctNames((name) => declaredNames.has(name) ? undefined : createUndeclaredAccountError(name, accounts));
  const ouPaths = source.get('organizationalUnits').readDistinctNames((path) => validateOuPath(path, declaredOuPaths));
  const [includedNames, excludedNames] = [readAccountNames('accounts'), readAccountNames('excludedAccounts')];
  return {
    accounts: accounts
      .filter(({ name, organizationalUnit }) => ouPaths.includes(ROOT_OU) || ouPaths.includes(organizationalUnit) || includedNames.includes(name))
      .filter(({ name }) => !excludedNames.includes(name))
      .map(({ id, email }) => id ?? email)
      .sort(),
  };
}

/** Without accounts-config.yaml, converts `deploymentTargets` to selectors that the provider resolves with AWS Organizations. */
function readTargetSelectors(source: ConfigValue, ignoredOuPaths: string[]): Targets {
  const ouPaths = source.get('organizationalUnits').readDistinctNames();
  const targetsRoot = ouPaths.includes(ROOT_OU);
  return {
    organizationalUnits: targetsRoot ? [ROOT_OU] : ouPaths,
    includeNested: targetsRoot,
    accounts: source.get('accounts').readDistinctNames(),
    excludedAccounts: source.get('excludedAccounts').readDistinctNames(),
    excludedOrganizationalUnits: ignoredOuPaths,
  };
}

export function validateRegionName(region: string): ValidationError | undefined {
  const correction = correctRegionName(region);
  if (correction) return { code: 'InvalidValue', message: `"${region}" is not a region name. Did you mean "${correction}"?` };
  return isRegionName(region) ? undefined : { code: 'InvalidValue', message: `"${region}" is not a region name such as us-east-1.` };
}

function validateRegionEnabled(region: string, enabledRegions: string[] | undefined): ValidationError | undefined {
  return !enabledRegions || enabledRegions.includes(region) ? undefined : {
    code: 'RegionNotEnabled',
    message: `The region "${region}" is not among the enabledRegions of global-config.yaml.${formatSuggestion(region, enabledRegions)}`,
  };
}
