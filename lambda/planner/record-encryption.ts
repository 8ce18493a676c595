// Converts the records of the release without encryption. Each function may run again on its own result.

import { computeHash } from '../../lib/contract/hash';
import { Cipher } from '../model/cipher';
import { computeSecretsHash, DefinitionHashes } from '../model/definition';
import { InstanceKey } from '../model/instance-key';
import { filterInstanceKeys, updateInstances } from '../model/inventory';
import { OrganizationIndex } from '../model/organization';
import { getOverriddenNames, getOverridesId } from '../model/overrides';
import { StackSetRecord } from '../model/records/stack-set';
import { WaveRecord } from '../model/records/wave';
import { listSecretValues, mapSecretValues } from '../model/secret-values';
import { StackSetDefinitionSpec } from '../model/specs';
import { resolveOverrides } from './desired-state';

export interface DeployedDefinition {
  readonly spec: StackSetDefinitionSpec;
  readonly organization: OrganizationIndex;
}

export function encryptWaveRecord(wave: WaveRecord, cipher: Cipher): WaveRecord {
  return {
    ...wave,
    stackSets: wave.stackSets.map((spec) => mapSecretValues(spec, (value) => cipher.encrypt(value))),
    rolledBackPropertiesHash: wave.rolledBackPropertiesHash && cipher.encrypt(wave.rolledBackPropertiesHash),
  };
}

/**
 * Encrypts the values in `record`, and replaces each hash of NoEcho values by the hash of their ciphertexts, so that the next run
 * finds no change. `deployed` is absent for a stack set that is being removed. A hash of other values than those of `deployed`
 * already counts as a change, so it is encrypted or dropped.
 */
export function encryptStackSetRecord(
  record: StackSetRecord, deployed: DeployedDefinition | undefined, cipher: Cipher, stackId: string,
): StackSetRecord {
  const { appliedDefinition, activeBatch, redactedValues, secretDigests } = record;
  const encryptedSpec = deployed && mapSecretValues(deployed.spec, (value) => cipher.encrypt(value));
  const hasSecretValues = !deployed || listSecretValues(deployed.spec).length > 0 || Boolean(redactedValues?.length);
  const currentHashes = [deployed?.spec, encryptedSpec].map((spec) => spec && computeHash(spec.parameters));
  const convertHashes = ({ parameters, secrets, ...hashes }: DefinitionHashes): DefinitionHashes => ({
    ...hashes,
    parameters: currentHashes.includes(parameters) ? currentHashes[1]! : hasSecretValues ? cipher.encrypt(parameters) : parameters,
    secrets: secrets === computeSecretsHash(stackId, {}) ? secrets : cipher.encrypt(secrets),
  });

  const inventory = new Map(record.inventory);
  const convertedIds = deployed ? mapOverridesIds([...inventory.keys()], deployed, cipher) : new Map<string, string>();
  const convertId = (id: string): string | undefined => {
    const hashesSecret = hasSecretValues && getOverriddenNames(id).some((name) => deployed?.spec.noEcho?.includes(name) !== false);
    // The values of an adoption backup were read from AWS, which masks NoEcho values.
    const isFromBackup = id in (record.undoLog?.adoptionBackup?.instances.valuesByOverridesId ?? {});
    return convertedIds.get(id) ?? (hashesSecret && !isFromBackup ? undefined : id);
  };
  const keysWithOverrides = filterInstanceKeys(inventory, ({ overridesId }) => overridesId);
  for (const [id, keys] of Map.groupBy(keysWithOverrides, (key) => inventory.get(key)!.overridesId!)) {
    updateInstances(inventory, keys, { overridesId: convertId(id) });
  }

  return {
    ...record,
    inventory,
    partialListing: undefined,
    appliedDefinition: appliedDefinition && { ...appliedDefinition, requestHashes: convertHashes(appliedDefinition.requestHashes) },
    activeBatch: activeBatch && {
      ...activeBatch,
      definitionHashes: activeBatch.definitionHashes && convertHashes(activeBatch.definitionHashes),
      operations: activeBatch.operations.map(({ action, ...operation }) => {
        if (!('overridesId' in action) || !action.overridesId) return { ...operation, action };
        // An action without an id would record that the overrides are unchanged, so an unmatched id keeps its names.
        return { ...operation, action: { ...action, overridesId: convertId(action.overridesId) ?? `${action.overridesId.split('#')[0]}#` } };
      }),
    },
    redactedValues: redactedValues && [...new Set(redactedValues.map((value) => cipher.encrypt(value)))],
    secretDigests: undefined,
    encryptedDigests: secretDigests?.length ? cipher.encrypt(JSON.stringify(secretDigests)) : record.encryptedDigests,
  };
}

/** Maps each overrides id that `deployed` gives to `keys` to the id of the same values encrypted, and that id to itself. */
function mapOverridesIds(keys: InstanceKey[], { spec, organization }: DeployedDefinition, cipher: Cipher): Map<string, string> {
  const valueGroups = [
    ...Object.values(resolveOverrides(keys, spec.overrides, organization).valuesByOverridesId),
    ...spec.overrides.map(({ parameters }) => parameters),
  ];
  return new Map(valueGroups.flatMap((parameters) => {
    const encryptedId = getOverridesId(mapSecretValues({ ...spec, parameters, overrides: [] }, (value) => cipher.encrypt(value)).parameters);
    return [[getOverridesId(parameters), encryptedId], [encryptedId, encryptedId]];
  }));
}
