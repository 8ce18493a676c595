import { STS } from '@aws-sdk/client-sts';
import { SimulatedOrganization } from '../../../simulator';
import { createOrganization, MANAGEMENT } from './probe';

export const EPOCH_MS = Date.UTC(2027, 0, 1);

/** Gives each test a new organization, which has the role `Reader` in every account, and the client configuration for its endpoint. */
export function useEndpoint() {
  const fixture = {} as { org: SimulatedOrganization; config: any };
  beforeEach(async () => {
    fixture.org = createOrganization({ executionRoles: ['Reader'] });
    fixture.config = { endpoint: await fixture.org.endpoint(), region: 'us-east-1', credentials: { accessKeyId: 'dummy', secretAccessKey: 'dummy' } };
  });
  afterEach(() => fixture.org.close());
  return fixture;
}

/** Returns `config` with the credentials of a session in `account` that is limited to `Action` on `Resource`. */
export async function createSessionConfig(config: any, Action: string, Resource: string, account = MANAGEMENT) {
  const { Credentials: keys } = await new STS(config).assumeRole({
    RoleArn: `arn:aws:iam::${account}:role/Reader`,
    RoleSessionName: 'test',
    Policy: JSON.stringify({ Statement: [{ Effect: 'Allow', Action, Resource }] }),
  });
  return { ...config, credentials: { accessKeyId: keys!.AccessKeyId, secretAccessKey: keys!.SecretAccessKey } };
}

export function formatAlarmArn(name: string, account = MANAGEMENT, region = 'us-east-1') {
  return `arn:aws:cloudwatch:${region}:${account}:alarm:${name}`;
}
