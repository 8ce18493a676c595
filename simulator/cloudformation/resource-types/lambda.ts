import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Roles } from '../../iam/roles';
import type { Sessions } from '../../iam/sessions';
import type { Functions } from '../../lambda/functions';
import { readZipEntry } from '../../lambda/zip';
import { formatArn } from '../../partitions';
import type { S3 } from '../../services/s3';
import type { ParentStack } from '../parent-stack';
import { getPhysicalName, type ResourceChange, type ResourceType } from '../resource-type';

/** Identifies this library's provider function. The simulator runs only functions that have this environment variable. */
const PROVIDER_VARIABLE = 'LEDGER_TABLE';

export function createFunctionType(functions: Functions, s3: S3, roles: Roles, sessions: Sessions): ResourceType {
  function readSource({ stack, properties: { Code } }: ResourceChange, file: string): string {
    if (Code.ZipFile) return Code.ZipFile;
    const { directory, body } = s3.readFunctionCode(Code, stack);
    return (directory ? readFileSync(join(directory, file)) : readZipEntry(body, file)).toString();
  }

  function buildRuntimeEnvironment({ stack, properties }: ResourceChange, name: string): Record<string, string> {
    const roleArn = properties.Role;
    const credentials = sessions.createCredentials({
      source: 'provider',
      account: stack.account,
      roleArn,
      getPolicySets: () => [roles.getPolicies(roleArn)],
    });
    return {
      AWS_REGION: stack.region,
      AWS_DEFAULT_REGION: stack.region,
      AWS_ACCESS_KEY_ID: credentials.AccessKeyId,
      AWS_SECRET_ACCESS_KEY: credentials.SecretAccessKey,
      AWS_SESSION_TOKEN: credentials.SessionToken,
      AWS_ENDPOINT_URL: 'https://127.0.0.1',
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_LAMBDA_FUNCTION_NAME: name,
      AWS_LAMBDA_FUNCTION_MEMORY_SIZE: String(properties.MemorySize ?? 128),
      AWS_LAMBDA_LOG_GROUP_NAME: properties.LoggingConfig?.LogGroup ?? `/aws/lambda/${name}`,
      AWS_LAMBDA_LOG_STREAM_NAME: '[$LATEST]simulated',
    };
  }

  return {
    put(change) {
      const { stack, properties: { Environment, Handler, Timeout = 3 } } = change;
      const name = getPhysicalName(change, 'FunctionName');
      const Arn = formatFunctionArn(stack, name);
      if (Environment?.Variables?.[PROVIDER_VARIABLE]) {
        const [file, handlerName] = Handler.split('.');
        const environment = { ...Environment.Variables, ...buildRuntimeEnvironment(change, name) };
        functions.put({ name, arn: Arn, source: readSource(change, `${file}.js`), handlerName, timeoutSeconds: Number(Timeout), environment });
      }
      return { physicalId: name, attributes: { Arn } };
    },
    delete: ({ physicalId }, stack) => functions.remove(formatFunctionArn(stack, physicalId)),
  };
}

function formatFunctionArn(stack: ParentStack, name: string): string {
  return formatArn('lambda', stack, `function:${name}`);
}
