import { paginateListStackResources } from '@aws-sdk/client-cloudformation';
import { StackSetCallOptions } from '../../lib/contract/resource-properties';
import { Clients } from '../aws/clients';
import { Encryption } from '../controller/encryption';
import { ProviderContext, StackContext } from '../controller/job-context';
import { StackSetView } from '../controller/stack-set-view';
import { OrganizationIndex } from '../model/organization';
import { createStackSetRecord } from '../model/records/stack-set';
import { StateSnapshot } from '../model/records/state-snapshot';
import { loadSnapshot } from '../store/plan-store';
import { StateStore } from '../store/state-store';

const PROVIDER_LOGICAL_ID_PREFIX = 'OrderedStackSetsProvider';
const STATUSES_WITHOUT_RESOURCE = ['CREATE_IN_PROGRESS', 'CREATE_FAILED', 'DELETE_COMPLETE'];

/** Returns the provider of the stack `stackId`, or undefined if its table or its state machine does not exist. */
export async function findProvider(clients: Clients, stackId: string): Promise<ProviderContext | undefined> {
  const resources = (await Array.fromAsync(paginateListStackResources({ client: clients.cloudFormation }, { StackName: stackId })))
    .flatMap((page) => page.StackResourceSummaries ?? [])
    .filter(({ LogicalResourceId }) => LogicalResourceId!.startsWith(PROVIDER_LOGICAL_ID_PREFIX))
    .filter(({ ResourceStatus }) => !STATUSES_WITHOUT_RESOURCE.includes(ResourceStatus!));
  const [tableName, stateMachineArn, keyArn] = ['AWS::DynamoDB::Table', 'AWS::StepFunctions::StateMachine', 'AWS::SecretsManager::Secret']
    .map((type) => resources.find(({ ResourceType }) => ResourceType === type)?.PhysicalResourceId);
  if (!tableName || !stateMachineArn) return undefined;
  const access = { clients, stackId, store: new StateStore(clients.dynamoDb, tableName) };
  return { ...access, stateMachineArn, encryption: new Encryption(keyArn ? { ...access, keyArn } : undefined) };
}

export function readSnapshot({ store }: ProviderContext): Promise<StateSnapshot> {
  return loadSnapshot(store);
}

/** Returns a view of the stack set `callOptions` that starts from its record in `snapshot`, and leaves that record unchanged. */
export function createStackSetView(
  stack: StackContext, snapshot: StateSnapshot, callOptions: StackSetCallOptions, organization: OrganizationIndex,
): StackSetView {
  const emptyRecord = createStackSetRecord(callOptions.name, 'read-only');
  const stored = snapshot.stackSets.find(({ name }) => name === callOptions.name) ?? emptyRecord;
  const record = { ...stored, inventory: new Map(stored.inventory), partialListing: undefined, run: emptyRecord.run };
  return new StackSetView(stack, callOptions, organization, record);
}
