import { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { GetParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { SecretSource } from '../../lib/contract/resource-properties';
import { TerminalError } from '../model/errors';
import { parseArn } from '../model/stack';
import { ClientOptions } from './clients';

export async function readSecret(options: ClientOptions, { service, id, jsonField, versionStage, versionId }: SecretSource): Promise<string> {
  const regionalOptions = id.startsWith('arn:') ? { ...options, region: parseArn(id).region } : options;
  if (service === 'ssm') {
    const command = new GetParameterCommand({ Name: versionId ? `${id}:${versionId}` : id, WithDecryption: true });
    return (await new SSMClient(regionalOptions).send(command)).Parameter!.Value!;
  }
  const command = new GetSecretValueCommand({ SecretId: id, VersionStage: versionStage, VersionId: versionId });
  const { SecretString: secretText } = await new SecretsManagerClient(regionalOptions).send(command);
  const value = jsonField ? getJsonField(secretText, jsonField) : secretText;
  if (value !== undefined) return String(value);
  throw new TerminalError('SecretValueMissing', jsonField
    ? `The secret ${id} has no JSON field "${jsonField}". Correct jsonField, or add that field to the secret.`
    : `The secret ${id} has no text value. Store it as text.`);
}

function getJsonField(json: string | undefined, field: string): unknown {
  try {
    return JSON.parse(json ?? '')[field];
  } catch {
    // The message of the SyntaxError would quote the secret.
    return undefined;
  }
}
