import { DescribeStackEventsCommand, Stack } from '@aws-sdk/client-cloudformation';
import { Clients } from '../../aws/clients';
import { listFailedDeletions } from '../../aws/parent-stack';
import { awaitAllOrThrow } from '../../model/promises';
import { hasFailedDestroy, isDeletingOrRollingBack, isStackInProgress, isStackSucceeding } from '../../model/stack';
import { getDeletedProviderRemediation } from '../../reporting/remediation';
import { loadSnapshot } from '../../store/plan-store';
import { JOB_QUEUE_ID } from '../../store/schema/record-kinds';
import { readDriftResults } from '../drift';
import { findProvider } from '../provider';
import { JobHistory } from './job-history';
import { StatusReader } from './status-reader';
import { StackStatus } from './types';

/**
 * Returns the progress and health of the stack sets of `stack`. Returns undefined if the stack has no construct, and is not gaining or
 * losing one.
 */
export async function getStatus(clients: Clients, stack: Stack, now = Date.now()): Promise<StackStatus | undefined> {
  const provider = await findProvider(clients, stack.StackId!);
  if (!provider) return getStatusWithoutProvider(clients, stack);
  const { store } = provider;
  const [snapshot, jobs, queue = []] = await awaitAllOrThrow([loadSnapshot(store), store.listRecords('job'), store.getRecord('jobQueue', JOB_QUEUE_ID)]);
  const status = await new StatusReader(provider, stack, snapshot, new JobHistory(jobs, queue), now).readStatus();
  const drift = await readDriftResults(provider, snapshot);
  return drift.length > 0 ? { ...status, drift } : status;
}

/** The provider does not exist yet, or was deleted with the stack or by the rollback of its first deployment. */
async function getStatusWithoutProvider({ cloudFormation }: Clients, stack: Stack): Promise<StackStatus | undefined> {
  const status = stack.StackStatus!;
  const inProgress = isStackInProgress(status);
  if (!inProgress && !isDeletingOrRollingBack(status)) return undefined;
  const healthy = isStackSucceeding(status);
  const events = healthy ? [] : (await cloudFormation.send(new DescribeStackEventsCommand({ StackName: stack.StackId }))).StackEvents ?? [];
  const [failedDeletion] = hasFailedDestroy(status) ? await listFailedDeletions(cloudFormation, stack.StackId!) : [];
  const lastFailure = (failedDeletion ?? events.findLast((event) => event.ResourceStatus?.endsWith('_FAILED')))?.ResourceStatusReason;
  const remediation = hasFailedDestroy(status) ? getDeletedProviderRemediation(stack.StackName!) : undefined;
  const emptyLists = { stages: [], warnings: [], waves: [], failures: [], heldBack: [], pendingRemovals: [], pendingDeletions: [] };
  return { stack: stack.StackName!, status, inProgress, healthy, lastFailure, remediation, ...emptyLists };
}
