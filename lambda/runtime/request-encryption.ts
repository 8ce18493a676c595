import type { CloudFormationCustomResourceEvent } from 'aws-lambda';
import { computeHash } from '../../lib/contract/hash';
import { RESOURCE_TYPES } from '../../lib/contract/resource-properties';
import { Encryption, Encryptor } from '../controller/encryption';
import { getPropertiesRevision, RawProperties, ResourceRequest } from '../model/request';
import { findParameterHolders } from '../model/request-schema';
import { listSecretValues, mapSecretValues } from '../model/secret-values';

const TYPES_WITH_PARAMETERS: string[] = [RESOURCE_TYPES.wave, RESOURCE_TYPES.gate, RESOURCE_TYPES.templateCheck];

/**
 * Returns the request to store for `event`, with its NoEcho values encrypted. They stay so until they are sent to AWS.
 * The property `inputs` repeats deploy-time values of earlier waves, so it is kept only as part of `propertiesHash`.
 */
export async function buildStoredRequest(encryption: Encryption, event: CloudFormationCustomResourceEvent): Promise<ResourceRequest> {
  const { ResourceType: type, ResourceProperties: properties } = event;
  const hasParameters = TYPES_WITH_PARAMETERS.includes(type);
  const { inputs: _inputs, ...storedProperties }: RawProperties = properties;
  // A Delete needs no parameter value, so that a stack can be deleted without its key.
  if (event.RequestType === 'Delete') {
    return { ...event, ResourceProperties: hasParameters ? { ...storedProperties, stackSets: [] } : storedProperties };
  }

  const mayHoldSecrets = (candidate: RawProperties): boolean => type === RESOURCE_TYPES.output
    || ((candidate.inputs ?? []) as unknown[]).length > 0
    || (hasParameters && findParameterHolders(candidate)?.flatMap(listSecretValues).length !== 0);
  const oldProperties = event.RequestType === 'Update' ? event.OldResourceProperties : undefined;
  const encrypt: Encryptor = [properties, oldProperties ?? properties].some(mayHoldSecrets) ? await encryption.createEncryptor() : (value) => value;
  const hashProperties = (hashed: RawProperties): string => (mayHoldSecrets(hashed) ? encrypt(computeHash(hashed)) : computeHash(hashed));

  // Malformed stack sets are dropped, and the job reports the missing property.
  if (hasParameters) storedProperties.stackSets = findParameterHolders(properties)?.map((holder) => mapSecretValues(holder, encrypt));
  return {
    ...event,
    ResourceProperties: storedProperties,
    propertiesHash: hashProperties(properties),
    oldPropertyHashes: oldProperties && { revision: getPropertiesRevision(oldProperties), propertiesHash: hashProperties(oldProperties) },
  };
}
