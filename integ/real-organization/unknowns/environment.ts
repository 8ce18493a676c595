import { setTimeout } from 'node:timers/promises';
import { CloudFormation, waitUntilStackDeleteComplete } from '@aws-sdk/client-cloudformation';
import { Organizations } from '@aws-sdk/client-organizations';
import { STS } from '@aws-sdk/client-sts';
import { ProbeEnvironment } from './session';

const STACK_DELETE_TIMEOUT_SECONDS = 600;

export interface EnvironmentOptions {
  readonly accountIds: string[];
  /** The role in the first member account with which a stack is deleted. */
  readonly memberRoleName: string;
  readonly clientConfig: { region?: string; endpoint?: string; credentials?: { accessKeyId: string; secretAccessKey: string } };
}

/** Reads the organization. Throws, before any change, unless the caller is its management account and `accountIds` are two active members. */
export async function createEnvironment({ accountIds, memberRoleName, clientConfig }: EnvironmentOptions): Promise<ProbeEnvironment> {
  const config = { ...clientConfig, maxAttempts: 10 };
  const [organizations, sts, cloudFormation] = [new Organizations(config), new STS(config), new CloudFormation(config)];
  const managementAccountId = (await organizations.describeOrganization({})).Organization!.MasterAccountId!;
  const caller = await sts.getCallerIdentity({});
  if (caller.Account !== managementAccountId) {
    throw new Error(`The credentials are for account ${caller.Account}. Use those of the management account, ${managementAccountId}.`);
  }
  if (accountIds.length !== 2 || new Set([...accountIds, managementAccountId]).size !== 3) {
    throw new Error(`The accounts are [${accountIds.join(', ')}]. Specify two different member accounts.`);
  }
  for (const AccountId of accountIds) {
    const { State } = (await organizations.describeAccount({ AccountId })).Account!;
    if (State !== 'ACTIVE') throw new Error(`Account ${AccountId} is ${State}. Specify an active account.`);
  }

  const partition = caller.Arn!.split(':')[1];
  return {
    cloudFormation,
    region: await cloudFormation.config.region(),
    managementAccountId,
    partition,
    rootId: (await organizations.listRoots({})).Roots![0].Id!,
    accountIds: [accountIds[0], accountIds[1]],
    sleep: (seconds) => setTimeout(seconds * 1000),
    async deleteMemberStack({ Account, StackId: StackName }) {
      const RoleArn = `arn:${partition}:iam::${Account}:role/${memberRoleName}`;
      const { AccessKeyId, SecretAccessKey, SessionToken } = (await sts.assumeRole({ RoleArn, RoleSessionName: 'ordered-stacksets-probe' })).Credentials!;
      const credentials = { accessKeyId: AccessKeyId!, secretAccessKey: SecretAccessKey!, sessionToken: SessionToken };
      const client = new CloudFormation({ ...config, credentials });
      await client.deleteStack({ StackName });
      await waitUntilStackDeleteComplete({ client, maxWaitTime: STACK_DELETE_TIMEOUT_SECONDS }, { StackName });
    },
  };
}
