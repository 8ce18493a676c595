import { ConfigValue } from '../reader/config-value';
import { TextPart } from '../reader/text-part';
import { LzaSecret, LzaStackSet } from './config';

const SECRET_REFERENCE_PATTERN = /\{\{resolve:(secretsmanager|ssm-secure):/;
/** The number of colon-separated fields in `arn:partition:secretsmanager:region:account:secret:name`. */
const SECRET_ARN_FIELD_COUNT = 7;

export function readParameters(list: ConfigValue): Pick<LzaStackSet, 'parameters' | 'secretParameters'> {
  const parameters = new Map<string, TextPart[]>();
  const secrets = new Map<string, LzaSecret | undefined>();
  for (const entry of list.readItems()) {
    entry.rejectUnknownKeys(['name', 'value']);
    const name = entry.getRequired('name').readString();
    const source = entry.getRequired('value');
    const parts = source.readTextParts();
    if (name === undefined || parts === undefined) {
      continue;
    }
    if (parameters.has(name) || secrets.has(name)) {
      entry.addError('DuplicateEntry', `The parameter "${name}" is specified twice. Remove one of the entries.`);
    } else if (parts.some((part) => typeof part === 'string' && SECRET_REFERENCE_PATTERN.test(part))) {
      secrets.set(name, readSecretReference(name, source));
    } else {
      parameters.set(name, parts);
    }
  }
  return {
    parameters: Object.fromEntries(parameters),
    secretParameters: Object.fromEntries([...secrets].flatMap(([name, secret]) => secret ? [[name, secret]] : [])),
  };
}

/** CloudFormation does not resolve secure dynamic references in custom resources, so the provider needs the fields to fetch the secret. */
function readSecretReference(parameterName: string, source: ConfigValue): LzaSecret | undefined {
  const text = source.readString();
  if (text === undefined) {
    return undefined;
  }
  const [, secureString, version] = /^\{\{resolve:ssm-secure:([^{}]+?)(?::(\d+))?\}\}$/.exec(text) ?? [];
  if (secureString) {
    return { secureString, version: version ? Number(version) : undefined };
  }
  const fields = /^\{\{resolve:secretsmanager:([^{}]+)\}\}$/.exec(text)?.[1].split(':');
  if (!fields) {
    return source.addError('InvalidSecretReference',
      `A reference to a secret must be the whole value of the parameter "${parameterName}". Concatenate it with other text inside the template.`);
  }
  const secretId = fields.splice(0, fields[0] === 'arn' ? SECRET_ARN_FIELD_COUNT : 1).join(':');
  const [, jsonField, versionStage, versionId] = fields.map((field) => field || undefined);
  return { secretId, jsonField, versionStage, versionId };
}
