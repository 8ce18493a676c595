import {
  CloudFormationClient, DescribeStacksCommand, paginateDescribeStackEvents, Stack, StackEvent, UpdateTerminationProtectionCommand,
} from '@aws-sdk/client-cloudformation';
import { DeploymentHistory, StackPhase } from '../model/stack';

/** Any other status is the phase `failed`. */
const PHASES_BY_STATUS: Record<string, StackPhase> = {
  CREATE_IN_PROGRESS: 'deploying',
  UPDATE_IN_PROGRESS: 'deploying',
  UPDATE_COMPLETE_CLEANUP_IN_PROGRESS: 'cleanup',
  UPDATE_ROLLBACK_IN_PROGRESS: 'rollback',
  UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS: 'rollbackCleanup',
  ROLLBACK_IN_PROGRESS: 'createRollback',
  DELETE_IN_PROGRESS: 'deleting',
  CREATE_COMPLETE: 'stable',
  UPDATE_COMPLETE: 'stable',
  UPDATE_ROLLBACK_COMPLETE: 'stable',
  IMPORT_COMPLETE: 'stable',
  IMPORT_ROLLBACK_COMPLETE: 'stable',
};

export async function readStackPhase(client: CloudFormationClient, stackId: string): Promise<StackPhase> {
  const stack = await describeStack(client, stackId);
  const phase = PHASES_BY_STATUS[stack.StackStatus!] ?? 'failed';
  if (!stack.RootId || (phase !== 'deleting' && phase !== 'stable')) return phase;
  // A nested stack is CREATE_COMPLETE while its root stack can still fail, and DELETE_IN_PROGRESS when the root rolls back.
  const rootPhase = await readStackPhase(client, stack.RootId);
  if (phase === 'stable') return rootPhase === 'stable' || rootPhase === 'failed' ? rootPhase : 'cleanup';
  return rootPhase === 'createRollback' || rootPhase === 'rollbackCleanup' ? 'createRollback' : phase;
}

/** Returns true if the stack or its root stack is deployed in express mode. */
export async function isExpressDeployment(client: CloudFormationClient, stackId: string): Promise<boolean> {
  const { DeploymentConfig, RootId } = await describeStack(client, stackId);
  return DeploymentConfig?.Mode === 'EXPRESS' || (RootId !== undefined && isExpressDeployment(client, RootId));
}

/** Returns the time at which the latest create or update of the stack started. */
export async function readDeploymentStartTime(client: CloudFormationClient, stackId: string): Promise<number> {
  const { LastUpdatedTime, CreationTime } = await describeStack(client, stackId);
  return (LastUpdatedTime ?? CreationTime!).getTime();
}

/** Returns true if the last finished create or update of the stack did not leave it failed. A running update or a delete is ignored. */
export async function didLastDeploymentSucceed(client: CloudFormationClient, stackId: string): Promise<boolean> {
  for await (const event of listStackEvents(client, stackId)) {
    const status = getStackStatus(event);
    const phase = status && PHASES_BY_STATUS[status];
    if (status && phase !== 'deploying' && !status.startsWith('DELETE_')) return phase === 'stable' || phase === 'cleanup';
  }
  return false;
}

export async function readDeploymentHistory(client: CloudFormationClient, { StackId, RootId }: Stack): Promise<DeploymentHistory> {
  const history = { lastStatus: '', isNested: RootId !== undefined };
  for await (const event of listStackEvents(client, StackId!)) {
    const status = getStackStatus(event);
    if (!status || status.startsWith('DELETE_')) continue;
    history.lastStatus ||= status;
    if (status === 'CREATE_COMPLETE' || status === 'UPDATE_COMPLETE') return { ...history, lastSuccessTime: event.Timestamp!.getTime() };
  }
  return history;
}

/** Returns the DELETE_FAILED events of resources since the stack's latest deletion or create rollback began, oldest first. */
export async function listFailedDeletions(client: CloudFormationClient, stackId: string): Promise<StackEvent[]> {
  const failures: StackEvent[] = [];
  for await (const event of listStackEvents(client, stackId)) {
    const status = getStackStatus(event);
    if (status?.endsWith('_IN_PROGRESS')) break;
    if (!status && event.ResourceStatus === 'DELETE_FAILED') failures.unshift(event);
  }
  return failures;
}

/** Turns off the termination protection of the root stack of `stackId`, if the creation of that root stack is being rolled back. */
export async function unprotectRolledBackStack(client: CloudFormationClient, stackId: string): Promise<void> {
  const stack = await describeStack(client, stackId);
  if (stack.RootId) return unprotectRolledBackStack(client, stack.RootId);
  if (stack.StackStatus !== 'ROLLBACK_IN_PROGRESS' || !stack.EnableTerminationProtection) return;
  await client.send(new UpdateTerminationProtectionCommand({ StackName: stackId, EnableTerminationProtection: false }));
}

async function describeStack(client: CloudFormationClient, stackId: string): Promise<Stack> {
  return (await client.send(new DescribeStacksCommand({ StackName: stackId }))).Stacks![0];
}

/** Yields the newest event first. */
async function* listStackEvents(client: CloudFormationClient, stackId: string): AsyncIterable<StackEvent> {
  for await (const page of paginateDescribeStackEvents({ client }, { StackName: stackId })) yield* page.StackEvents ?? [];
}

/** Returns undefined for the event of a resource. */
function getStackStatus({ StackId, PhysicalResourceId, ResourceType, ResourceStatus }: StackEvent): string | undefined {
  return PhysicalResourceId === StackId && ResourceType === 'AWS::CloudFormation::Stack' ? ResourceStatus : undefined;
}
