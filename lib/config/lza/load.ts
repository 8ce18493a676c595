import { CodedError } from '../../contract/errors';
import { isStackSetName } from '../../contract/identifiers';
import { ConfigErrorCode } from '../error-codes';
import { ConfigValue } from '../reader/config-value';
import { SsmLookup } from '../reader/text-part';
import { LzaConfig, LzaOrganization, LzaStackSet } from './config';
import { readConfigFile } from './config-file';
import { LandingZone, readLandingZone } from './landing-zone';
import { readRunOrders } from './run-order';
import { readStackSetEntry } from './stack-set-entry';

const CUSTOMIZATIONS_FILE = 'customizations-config.yaml';

/** Reads the stack sets of the LZA configuration in `directory`. Throws one error that lists all errors in the files. */
export function loadLzaConfig(directory: string, lookUpSsmParameter?: SsmLookup, fileName = CUSTOMIZATIONS_FILE): LzaConfig {
  const landingZone = readLandingZone(directory, lookUpSsmParameter);
  const { diagnostics } = landingZone.context;
  const file = readConfigFile(directory, fileName, landingZone.context);
  if (!file) {
    throw new CodedError<ConfigErrorCode>('ConfigurationNotFound', `${directory} has no ${fileName}. Specify the LZA configuration directory.`);
  }
  const stackSets = readStackSets(readStackSetEntries(file), landingZone);
  diagnostics.throwIfErrors();
  return { stackSets, homeRegion: landingZone.homeRegion, warnings: [...diagnostics.warnings] };
}

/** Reads the accounts and OUs of the LZA configuration in `directory`. */
export function readLzaOrganization(directory: string): LzaOrganization {
  const { context, accounts, organizationalUnits, homeRegion, ssmPaths } = readLandingZone(directory);
  context.diagnostics.throwIfErrors();
  return { accounts, organizationalUnits, homeRegion, ssmPaths };
}

/** An empty result deletes every stack set, so an empty file and a misspelled or misplaced key are errors. */
function readStackSetEntries(file: ConfigValue): ConfigValue[] {
  if (!file.isPresent) {
    file.addError('EmptyConfiguration', 'The file is empty. To deploy no stack sets, write "customizations: { cloudFormationStackSets: [] }".');
  }
  const list = file.getSection('customizations').getSection('cloudFormationStackSets');
  const topLevelList = file.get('cloudFormationStackSets');
  const entries = list.readItems();
  if (entries.length === 0 && topLevelList.readItems().length > 0) {
    topLevelList.addError('MisplacedKey', 'cloudFormationStackSets is at the top level, where LZA ignores it. Indent it under "customizations".');
  }
  if (!list.isPresent && !topLevelList.isPresent) {
    list.addWarning('There is no customizations.cloudFormationStackSets, so no stack set is deployed.');
  }
  return entries;
}

function readStackSets(entries: ConfigValue[], landingZone: LandingZone): LzaStackSet[] {
  const seenNames = new Set<string>();
  const namedEntries = entries.map((entry) => {
    const source = entry.getRequired('name');
    const name = source.readString();
    if (name === undefined) {
      return { name: '', entry };
    }
    if (!isStackSetName(name)) {
      source.addError('InvalidValue', `The name "${name}" must start with a letter and have at most 128 letters, digits and hyphens.`);
    } else if (seenNames.has(name)) {
      source.addError('DuplicateEntry', `Two stack sets are named "${name}". Rename one of them.`);
    }
    seenNames.add(name);
    return { name, entry };
  });
  const runOrders = readRunOrders(namedEntries);
  return namedEntries.map(({ name, entry }, index) => ({ name, ...readStackSetEntry(entry, landingZone), ...runOrders[index] }));
}
