import { createInterface } from 'node:readline';
import { AssumeRoleCommandInput, GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { defaultProvider } from '@aws-sdk/credential-provider-node';
import { fromTemporaryCredentials } from '@aws-sdk/credential-providers';
import { Clients, createClients } from '../../lambda/api';
import { CommandError } from '../error-codes';
import { AwsOptions } from '../options';
import { escapeControlCharacters } from '../output/terminal';

export interface AwsEnvironment {
  readonly account: string;
  readonly region: string;
}

/** The clients of one profile share a provider, because an MFA code can be used only once. */
const credentialsByProfile = new Map<string | undefined, ReturnType<typeof defaultProvider>>();

/** Reads the region, profile and proxy from the same environment variables as the CDK CLI. The SDK reads the shared configuration files. */
export function createCommandClients(options: AwsOptions): Clients {
  const { env } = process;
  const { endpointUrl: endpoint } = options;
  if (endpoint !== undefined && !/^https?:\/\/./.test(endpoint)) {
    throw new CommandError('InvalidArgument', `--endpoint-url is ${endpoint}. Give a URL that starts with https:// or http://.`);
  }
  // As in the AWS CLI, --profile takes precedence over keys in the environment. With both, the SDK would print a warning.
  if (options.profile) delete env.AWS_ACCESS_KEY_ID;
  const profile = options.profile || env.AWS_PROFILE || (env.AWS_ACCESS_KEY_ID ? undefined : env.AWS_DEFAULT_PROFILE);
  const region = options.region || env.AWS_REGION || env.AMAZON_REGION || env.AWS_DEFAULT_REGION || env.AMAZON_DEFAULT_REGION || undefined;
  const agent = { proxyEnv: env };
  const credentials = credentialsByProfile.getOrInsertComputed(profile, () => defaultProvider({
    profile, mfaCodeProvider: promptForMfaCode, clientConfig: { endpoint, requestHandler: { httpAgent: agent, httpsAgent: agent } },
  }));
  const clients = createClients({ profile, region, endpoint, credentials }, agent);
  return options.roleArn ? withRole(clients, { RoleArn: options.roleArn }) : clients;
}

/** Returns clients that assume a role with the credentials of `clients`, and assume it again before the session expires. */
export function withRole({ options }: Clients, params: Omit<AssumeRoleCommandInput, 'RoleSessionName'>): Clients {
  const provider = fromTemporaryCredentials({
    params: { RoleSessionName: 'ordered-stacksets', ...params }, masterCredentials: options.credentials, clientConfig: options,
  });
  // A client caches its credentials, so sharing its provider saves an AssumeRole call for each further client.
  return createClients({ ...options, credentials: new STSClient({ ...options, credentials: provider }).config.credentials });
}

/** Prompts on standard error, so that standard output has only the command's result. */
async function promptForMfaCode(serialNumber: string): Promise<string> {
  process.stderr.write(`MFA code for ${escapeControlCharacters(serialNumber)}: `);
  using lines = createInterface({ input: process.stdin });
  for await (const line of lines) return line.trim();
  throw new CommandError('InvalidCredentials',
    `The profile needs an MFA code for ${serialNumber}, but standard input has none. Run the command in a terminal.`);
}

export async function readCallerEnvironment({ options, cloudFormation }: Clients): Promise<AwsEnvironment> {
  const region = await cloudFormation.config.region();
  const { Account } = await new STSClient(options).send(new GetCallerIdentityCommand({}));
  return { account: Account!, region };
}
