import { CloudFormationClient } from '@aws-sdk/client-cloudformation';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { OrganizationsClient } from '@aws-sdk/client-organizations';
import type { Stack } from 'aws-cdk-lib';
import pLimit from 'p-limit';
import { readAssembly } from '../../cli/assembly/assembly';
import type { StackReport } from '../../cli/plan/report-schema';
import { previewStacks, type StackPreview } from '../../cli/plan/stack-preview';
import { listStackSetPreviews } from '../../lambda/api';
import { createClients } from '../../lambda/aws/clients';
import type { SimulatedOrganization } from '../../simulator';
import { getAccountIndex, MANAGEMENT_ACCOUNT_ID } from '../support/fixtures';
import { synthesizeAssembly } from './command';

type InstanceChange = ReturnType<typeof listStackSetPreviews>[number]['instances'][number] & { stackSet: string };

/** Returns clients that stay within AWS's rate limits in simulated time, and append the name of each command to `operations`. */
export async function createThrottledClients(org: SimulatedOrganization, operations: string[] = []): Promise<ReturnType<typeof createClients>> {
  const options = { endpoint: await org.endpoint(), region: 'us-east-1', credentials: { accessKeyId: 'dummy', secretAccessKey: 'dummy' } };
  const runSerially = pLimit(1);
  const throttleClient = <Client extends { middlewareStack: any }>(client: Client): Client => {
    client.middlewareStack.add((next: (args: unknown) => unknown, context: { commandName: string }) => (args: unknown) => runSerially(async () => {
      operations.push(context.commandName);
      await org.advance(0.5);
      return next(args);
    }), { step: 'initialize' });
    return client;
  };
  return {
    ...createClients(options),
    cloudFormation: throttleClient(new CloudFormationClient(options)),
    organizations: throttleClient(new OrganizationsClient(options)),
    dynamoDb: throttleClient(new DynamoDBClient(options)),
  };
}

/** Returns the result of `plan` for `stack`, and asserts that only read calls were made. */
export async function previewAndExpectReadOnly(
  org: SimulatedOrganization, stack: Stack, parameters = {}, operations: string[] = [],
): Promise<StackPreview> {
  const [synthesized] = readAssembly(synthesizeAssembly(stack));
  const clients = await createThrottledClients(org, operations);
  const [result] = await previewStacks(clients, synthesized, { account: MANAGEMENT_ACCOUNT_ID, region: 'us-east-1' }, parameters);
  expect(operations.filter((operation) => !/^(Describe|Get|List|Query)/.test(operation))).toEqual([]);
  return result!;
}

export function listChanges(result: StackPreview): InstanceChange[] {
  return listStackSetPreviews(result).flatMap(({ name, instances }) => instances.map((change) => ({ stackSet: name, ...change })));
}

/** Returns the sorted changes, each as `<action> <stack set> <account index>: <reason>`. */
export function describeChanges(result: StackPreview): string[] {
  return listChanges(result).map(({ action, stackSet, account, reason }) => `${action} ${stackSet} ${getAccountIndex(account!)}: ${reason}`).sort();
}

/** Returns the sorted changes, each as `<action> <stack set> <account index>`. */
export function listActions(result: StackPreview): string[] {
  return describeChanges(result).map((line) => line.split(':')[0]);
}

/** Like `listActions`, for a stack in the output of `plan --json`. */
export function listReportedActions({ waves }: StackReport): string[] {
  return waves.flatMap((wave) => wave.stackSets).flatMap(({ name, instances }) => instances.flatMap(({ action, accounts, regions }) => (
    accounts.flatMap((account) => regions.map(() => `${action} ${name} ${getAccountIndex(account)}`))
  ))).sort();
}
