import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { validateOperationPreferences } from '../../contract/operation-preferences';
import { OperationPreferencesProperties } from '../../contract/resource-properties';
import { formatSuggestion } from '../../contract/suggestion';
import { ConfigValue } from '../reader/config-value';
import { ValidationError } from '../reader/diagnostics';
import { LzaStackSet } from './config';
import { LandingZone } from './landing-zone';
import { readParameters } from './parameters';
import { readTargetsAndRegions, validateRegionName } from './targets';

const STACK_SET_KEYS = [
  'name', 'description', 'template', 'regions', 'deploymentTargets', 'capabilities', 'parameters', 'operationPreferences',
  'dependsOn', 'administrationRoleArn', 'executionRoleName', 'runOrder', 'terminationProtection', 'acknowledgeOrder', 'barrier',
];
const CAPABILITIES = ['CAPABILITY_IAM', 'CAPABILITY_NAMED_IAM', 'CAPABILITY_AUTO_EXPAND'];

/** Reads one entry of `cloudFormationStackSets`, except `name`, `runOrder` and `dependsOn`, whose validation needs all entries. */
export function readStackSetEntry(entry: ConfigValue, landingZone: LandingZone): Omit<LzaStackSet, 'name' | 'runOrder' | 'dependsOn'> {
  entry.rejectUnknownKeys(STACK_SET_KEYS);
  const targetsAndRegions = readTargetsAndRegions(entry, landingZone);
  return {
    ...targetsAndRegions,
    ...readParameters(entry.get('parameters')),
    description: readDescription(entry.get('description')),
    templatePath: readTemplatePath(entry.getRequired('template'), landingZone.directory),
    capabilities: entry.get('capabilities').readDistinctNames(validateCapability),
    operationPreferences: readOperationPreferences(entry.get('operationPreferences'), targetsAndRegions.regions),
    administrationRoleArn: entry.get('administrationRoleArn').readTextParts(),
    executionRoleName: entry.get('executionRoleName').readString(),
    barrier: entry.get('barrier').readBoolean(),
    terminationProtection: entry.get('terminationProtection').readBoolean(),
    acknowledgeOrder: entry.get('acknowledgeOrder').readDistinctNames(),
  };
}

/** Calls `readLiteral` first, because it treats an undefined `{{ token }}` as a warning and `readString` treats it as an error. */
function readDescription(source: ConfigValue): string | undefined {
  return (source.readLiteral() ?? source.readString()) || undefined;
}

function readTemplatePath(source: ConfigValue, directory: string): string {
  const relativePath = source.readString();
  const path = resolve(join(directory, relativePath ?? ''));
  if (relativePath !== undefined && !statSync(path, { throwIfNoEntry: false })?.isFile()) {
    source.addError('FileNotFound', `The template "${relativePath}" is not a file. The path is relative to the configuration directory.`);
  }
  return path;
}

function validateCapability(name: string): ValidationError | undefined {
  const hint = formatSuggestion(name.startsWith('CAPABILITY_') ? name : `CAPABILITY_${name}`, CAPABILITIES) || ` Use ${CAPABILITIES.join(', ')}.`;
  return CAPABILITIES.includes(name) ? undefined : { code: 'InvalidValue', message: `The capability "${name}" is unknown.${hint}` };
}

function readOperationPreferences(source: ConfigValue, regions: string[]): OperationPreferencesProperties | undefined {
  const regionConcurrencyType = readRegionConcurrencyType(source.get('regionConcurrencyType'));
  const regionOrder = source.get('regionOrder').readDistinctNames(validateRegionName).filter((region) => regions.includes(region));
  const isParallel = regionConcurrencyType === 'PARALLEL';
  if (isParallel && regionOrder.length > 0) {
    source.get('regionOrder').addWarning('regionOrder has no effect on PARALLEL regions. Remove it, or use SEQUENTIAL.');
  }
  const preferences = {
    failureToleranceCount: source.get('failureToleranceCount').readInteger(),
    failureTolerancePercentage: source.get('failureTolerancePercentage').readInteger(),
    maxConcurrentCount: source.get('maxConcurrentCount').readInteger(),
    maxConcurrentPercentage: source.get('maxConcurrentPercentage').readInteger(),
    regionConcurrencyType,
    regionOrder: regionOrder.length > 0 && !isParallel ? regionOrder : undefined,
  };
  source.rejectUnknownKeys(Object.keys(preferences));
  for (const { property, message } of validateOperationPreferences(preferences)) {
    (property ? source.get(property) : source).addError('InvalidOperationPreferences', message);
  }
  return source.isPresent ? Object.fromEntries(Object.entries(preferences).filter(([, value]) => value !== undefined)) : undefined;
}

function readRegionConcurrencyType(source: ConfigValue): string | undefined {
  const type = source.readString();
  return type === undefined || type === 'SEQUENTIAL' || type === 'PARALLEL' ? type
    : source.addError('InvalidOperationPreferences', `regionConcurrencyType must be SEQUENTIAL or PARALLEL, not "${type}".`);
}
