import { region_info as regionInfo } from 'aws-cdk-lib';
import { isRegionName } from '../../../contract/identifiers';
import { correctRegionName } from '../../../contract/region-spelling';
import { MAX_INSTANCES_PER_SET } from '../../../contract/resource-properties';
import { formatSuggestion } from '../../../contract/suggestion';
import { SynthError } from '../../../contract/synth-error-codes';
import type { StackSetTargets } from '../../../targets';
import { StackSetDeclaration } from '../declarations';
import { filterResolved, formatValue, isFullyResolved } from '../tokens';
import { OptionKeys, validateOptionKeys } from './option-keys';

const TARGET_KEYS: OptionKeys<StackSetTargets> = {
  organizationalUnits: true, accounts: true, excludedOrganizationalUnits: true, excludedAccounts: true, includeNested: true,
};

/** A canary, restriction or parameter override, each of which selects a subset of the instances. */
interface InstanceSelector {
  readonly targets?: StackSetTargets;
  readonly regions?: string[];
}

export function* validateTargetsAndRegions(stackSet: StackSetDeclaration): Iterable<SynthError> {
  const { targets, regions } = stackSet;
  if (!stackSet.allowEmptyTargets && !hasInclusions(targets)) {
    yield new SynthError('MissingTargets',
      'There are no targets. Specify targets.organizationalUnits or targets.accounts, on the stack set or on the construct.');
  }
  yield* validateTargets('targets', targets);

  if (regions.length === 0) {
    yield new SynthError('InvalidRegion', 'There are no regions. List at least one, or omit regions to use the region of the stack.');
  }
  yield* validateRegionNames('regions', regions);
  yield* validateRegionNames('protectedRegions', stackSet.protectedRegions);
  yield* validateRegionNames('operationPreferences.regionOrder', stackSet.operationPreferences?.regionOrder);
  const instanceCount = new Set(filterResolved(targets?.accounts)).size * new Set(regions).size;
  if (instanceCount > MAX_INSTANCES_PER_SET) {
    yield new SynthError('SynthLimitExceeded',
      `The targets and regions make ${instanceCount} instances, and AWS's limit is ${MAX_INSTANCES_PER_SET}. Split the stack set by region.`);
  }

  yield* validateSelector('canary', stackSet.canary._settings ?? {}, regions);
  for (const option of ['restrictions', 'parameterOverrides'] as const) {
    for (const [index, selector] of (stackSet[option] ?? []).entries()) yield* validateSelector(`${option}[${index}]`, selector, regions);
  }
}

export function* validateSelector(optionPath: string, { targets, regions }: InstanceSelector = {}, stackSetRegions: string[]): Iterable<SynthError> {
  if (targets && !hasInclusions(targets)) {
    yield new SynthError('MissingTargets', `The targets of ${optionPath} select nothing. Specify organizationalUnits or accounts.`);
  }
  yield* validateTargets(optionPath, targets);
  if (regions?.length === 0) {
    yield new SynthError('InvalidRegion', `The option ${optionPath} has an empty list of regions. Omit the list to select all regions.`);
  }
  if (!isFullyResolved(stackSetRegions)) return;
  for (const region of filterResolved(regions).filter((name) => !stackSetRegions.includes(name))) {
    yield new SynthError('InvalidRegion', `The option ${optionPath} lists the region "${region}", where the stack set does not deploy. `
      + `Add it to regions, or remove it from ${optionPath}.`);
  }
}

export function* validateRegionNames(optionPath: string, regions: string[] | undefined): Iterable<SynthError> {
  const knownRegions = regionInfo.RegionInfo.regions.map(({ name }) => name);
  for (const region of filterResolved(regions).filter((name) => !knownRegions.includes(name))) {
    const correction = correctRegionName(String(region));
    if (isRegionName(region) && !correction) continue;
    const remediation = correction ? ` Did you mean "${correction}"?`
      : formatSuggestion(String(region), knownRegions) || ' Specify a name such as "eu-west-1".';
    yield new SynthError('InvalidRegion', `The option ${optionPath} has ${formatValue(region)}, which is not a region name.${remediation}`);
  }
}

/** Returns a warning for each of `regions` that is spelled like a region, but that this version of the CDK does not list. */
export function listUnknownRegionWarnings(regions: string[]): string[] {
  return filterResolved(regions)
    .filter((region) => isRegionName(region) && !correctRegionName(region) && !regionInfo.RegionInfo.regions.some(({ name }) => name === region))
    .map((region) => `This version of aws-cdk-lib does not know the region "${region}". Check the name, or update aws-cdk-lib.`);
}

function hasInclusions(targets: StackSetTargets | undefined): boolean {
  return Boolean(targets?.organizationalUnits?.length || targets?.accounts?.length);
}

function* validateTargets(optionPath: string, targets: StackSetTargets = {}): Iterable<SynthError> {
  const subject = `The option ${optionPath}`;
  // Without a type check, a misspelled exclusion would be ignored, and the stack set would deploy to the excluded accounts.
  yield* validateOptionKeys(subject, targets, TARGET_KEYS);
  const accounts = [targets.accounts, targets.excludedAccounts].flatMap(filterResolved);
  const ous = [targets.organizationalUnits, targets.excludedOrganizationalUnits].flatMap(filterResolved);
  for (const entry of [...accounts, ...ous].filter((value) => typeof value !== 'string' || value.trim() === '')) {
    yield new SynthError('InvalidTargets', `${subject} has the entry ${JSON.stringify(entry)}. Specify a name or an id as a non-empty string.`);
  }
  for (const account of accounts.filter((value) => /^(\d{9,11}|\d{13})$/.test(value))) {
    yield new SynthError('InvalidTargets', `${subject} has the account id "${account}". Specify 12 digits, including leading zeros.`);
  }
}
