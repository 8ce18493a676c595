import { AssumeRoleCommand, STSClient } from '@aws-sdk/client-sts';
import type { ClientOptions } from './clients';

export interface SessionCredentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
}

/** Assumes `role` for 15 minutes. A session policy limits the credentials to the actions and the resource of `permission`. */
export async function assumeRole(
  options: ClientOptions,
  role: { partition: string; accountId: string; roleName: string },
  permission: { Action: string | string[]; Resource: string },
): Promise<SessionCredentials> {
  // The SDK calls the regional STS endpoint, whose credentials are also valid in opt-in regions.
  const { Credentials: session } = await new STSClient(options).send(new AssumeRoleCommand({
    RoleArn: `arn:${role.partition}:iam::${role.accountId}:role/${role.roleName}`,
    RoleSessionName: 'ordered-stacksets',
    DurationSeconds: 900,
    Policy: JSON.stringify({ Version: '2012-10-17', Statement: [{ Effect: 'Allow', ...permission }] }),
  }));
  return { accessKeyId: session!.AccessKeyId!, secretAccessKey: session!.SecretAccessKey!, sessionToken: session!.SessionToken };
}
