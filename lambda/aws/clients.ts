import type { AgentOptions } from 'node:https';
import { CloudFormationClient, CloudFormationClientConfig } from '@aws-sdk/client-cloudformation';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { OrganizationsClient } from '@aws-sdk/client-organizations';
import { SFNClient } from '@aws-sdk/client-sfn';
import { RateLimit, RateLimiter } from './rate-limiter';

export interface ClientOptions {
  readonly region?: string;
  readonly profile?: string;
  readonly endpoint?: string;
  readonly maxAttempts?: number;
  readonly credentials?: CloudFormationClientConfig['credentials'];
}

export interface Clients {
  /** The configuration for S3, STS, SSM and Secrets Manager clients. Few deployments need them, so they are imported on first use. */
  readonly options: ClientOptions;
  readonly cloudFormation: CloudFormationClient;
  readonly stackSetRateLimiter: RateLimiter;
  readonly organizations: OrganizationsClient;
  readonly dynamoDb: DynamoDBClient;
  readonly stepFunctions: SFNClient;
}

export function createClients(overrides: ClientOptions = {}, agent?: AgentOptions): Clients {
  const requestHandler = { connectionTimeout: 5000, socketTimeout: 30_000, httpAgent: agent, httpsAgent: agent };
  const options = { maxAttempts: 6, requestHandler, ...overrides };
  const stackSetRateLimiter = new RateLimiter(getStackSetRateLimit, { mayShareRateLimit: true });
  return {
    options,
    cloudFormation: stackSetRateLimiter.attachToClient(new CloudFormationClient(options)),
    stackSetRateLimiter,
    organizations: new RateLimiter(getOrganizationsRateLimit).attachToClient(new OrganizationsClient(options)),
    dynamoDb: new DynamoDBClient(options),
    stepFunctions: new SFNClient(options),
  };
}

function getStackSetRateLimit(apiAction: string): RateLimit | undefined {
  return /StackSet|StackInstance/.test(apiAction) ? { callsPerSecond: 2, burstSize: 1 } : undefined;
}

function getOrganizationsRateLimit(apiAction: string): RateLimit {
  if (apiAction === 'ListRoots' || apiAction === 'DescribeOrganization') return { callsPerSecond: 1, burstSize: 1 };
  return apiAction === 'ListAccounts' ? { callsPerSecond: 8, burstSize: 10 } : { callsPerSecond: 5, burstSize: 7 };
}
