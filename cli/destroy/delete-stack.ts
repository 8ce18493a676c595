import { setTimeout as sleep } from 'node:timers/promises';
import { DeleteStackCommand, paginateListStackResources, Stack } from '@aws-sdk/client-cloudformation';
import { Clients, isProviderResourceType, isStackInProgress } from '../../lambda/api';
import { requireStack } from '../aws/stack';

const POLL_INTERVAL_MS = 5000;

/** Deletes `stack`, whose custom resources have lost their provider, and returns its final description. */
export async function deleteStack(clients: Clients, stack: Stack): Promise<Stack> {
  // CloudFormation accepts RetainResources only in DELETE_FAILED.
  const failedStack = stack.StackStatus === 'ROLLBACK_FAILED' ? await deleteAndWait(clients, stack.StackId!) : stack;
  if (failedStack.StackStatus !== 'DELETE_FAILED') return failedStack;
  const pages = await Array.fromAsync(paginateListStackResources({ client: clients.cloudFormation }, { StackName: stack.StackId }));
  const retainedIds = pages.flatMap((page) => page.StackResourceSummaries ?? [])
    .filter(({ ResourceType, ResourceStatus }) => ResourceStatus === 'DELETE_FAILED' && isProviderResourceType(ResourceType))
    .map(({ LogicalResourceId }) => LogicalResourceId!);
  return deleteAndWait(clients, stack.StackId!, retainedIds);
}

/** The SDK's waiter throws at DELETE_FAILED, which is an expected result here. */
async function deleteAndWait(clients: Clients, stackId: string, retainedIds?: string[]): Promise<Stack> {
  await clients.cloudFormation.send(new DeleteStackCommand({ StackName: stackId, RetainResources: retainedIds }));
  for (;;) {
    const stack = await requireStack(clients, stackId);
    if (!isStackInProgress(stack.StackStatus!)) return stack;
    await sleep(POLL_INTERVAL_MS);
  }
}
