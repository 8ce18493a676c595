import {
  CloudFormationClient, DescribeStacksCommand, paginateDescribeChangeSet, paginateListStackResources, ResourceChange,
} from '@aws-sdk/client-cloudformation';
import { NATIVE_STACK_SET_TYPE } from '../../lib/contract/resource-properties';
import { ignoreErrors } from '../model/errors';
import { NativeStackSetResource } from '../model/stack';

/** Returns the native resources of the stack that manage any of `stackSetNames`, and what the running update does to each. */
export async function readNativeResources(client: CloudFormationClient, stackId: string, stackSetNames: string[]): Promise<NativeStackSetResource[]> {
  if (stackSetNames.length === 0) return [];
  const resources = (await listNativeResources(client, stackId)).filter(({ stackSetName }) => stackSetNames.includes(stackSetName));
  const changes = resources.length > 0 ? await readExecutingChangeSet(client, stackId) : [];
  return resources.map((resource) => ({
    ...resource, change: changes ? classifyChange(changes.find(({ LogicalResourceId }) => LogicalResourceId === resource.logicalId)) : 'unknown',
  }));
}

export async function listNativeResources(client: CloudFormationClient, stackId: string): Promise<Omit<NativeStackSetResource, 'change'>[]> {
  return (await Array.fromAsync(paginateListStackResources({ client }, { StackName: stackId })))
    .flatMap((page) => page.StackResourceSummaries ?? [])
    .filter(({ ResourceType }) => ResourceType === NATIVE_STACK_SET_TYPE)
    .map(({ LogicalResourceId, PhysicalResourceId = '' }) => ({ logicalId: LogicalResourceId!, stackSetName: PhysicalResourceId.split(':')[0] }));
}

function classifyChange(change: ResourceChange | undefined): NativeStackSetResource['change'] {
  if (change?.Action !== 'Remove') return 'kept';
  if (!change.PolicyAction) return 'unknown';
  return change.PolicyAction === 'Retain' ? 'retained' : 'deleted';
}

/** Only a change set shows the deletion policy of a resource that was removed from the template. Returns undefined for a direct update. */
async function readExecutingChangeSet(client: CloudFormationClient, stackId: string): Promise<ResourceChange[] | undefined> {
  const [{ ChangeSetId }] = (await client.send(new DescribeStacksCommand({ StackName: stackId }))).Stacks!;
  if (!ChangeSetId) return undefined;
  const paginator = paginateDescribeChangeSet({ client }, { StackName: stackId, ChangeSetName: ChangeSetId });
  const pages = await ignoreErrors(['ChangeSetNotFoundException'], Array.fromAsync(paginator));
  if (pages?.[0].ExecutionStatus !== 'EXECUTE_IN_PROGRESS') return undefined;
  return pages.flatMap(({ Changes = [] }) => Changes.flatMap((change) => change.ResourceChange ?? []));
}
