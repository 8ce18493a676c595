import { describeDriftDetection } from './drift';
import { Operation, OperationStatus, ResultCounts } from './model';

const ACTIONS = {
  CreateInstances: 'CREATE',
  ImportStacks: 'CREATE',
  UpdateInstances: 'UPDATE',
  UpdateSet: 'UPDATE',
  DeleteInstances: 'DELETE',
  DetectDrift: 'DETECT_DRIFT',
};

/** Returns a ListStackSetOperations summary. With a lagging list, `status` is a previous status of `operation`. */
export function summarizeOperation(operation: Operation, status: OperationStatus): object {
  return {
    OperationId: operation.id,
    Action: ACTIONS[operation.kind],
    Status: status,
    StatusReason: operation.reason,
    CreationTimestamp: operation.creationTime,
    EndTimestamp: status === operation.status.current ? operation.endTime : undefined,
    OperationPreferences: operation.preferences ?? {},
    StatusDetails: getStatusDetails(operation),
  };
}

/** Returns the StackSetOperation of a DescribeStackSetOperation response. */
export function describeOperation(operation: Operation): object {
  const { definition, counts } = operation;
  return {
    ...summarizeOperation(operation, operation.status.current),
    StackSetId: operation.set.id,
    StackSetDriftDetectionDetails: operation.kind === 'DetectDrift' ? describeDriftDetection(operation) : undefined,
    RetainStacks: operation.retainStacks,
    DeploymentTargets: operation.deploymentTargets,
    ...!definition.serviceManaged && { AdministrationRoleARN: definition.administrationRoleArn, ExecutionRoleName: definition.executionRoleName },
    RegionalStatusDetails: counts && Object.fromEntries([...counts].map(([region, regional]) => [
      region, {
        Stages: { RegionalStackInstancesDeployment: { ...describeDeploymentStage([regional]), TotalStackInstancesCount: countResults([regional]) } },
      },
    ])),
  };
}

function getStatusDetails(operation: Operation): object {
  const counts = [...operation.counts?.values() ?? []];
  return {
    FailedStackInstancesCount: countResults(counts, 'FAILED'),
    TotalAccountsCount: operation.accounts?.total,
    TotalStackInstancesCount: operation.counts && countResults(counts),
    Stages: {
      RoleProvisioning: describeRoleStage(operation),
      StackInstancesDeployment: operation.counts ? describeDeploymentStage(counts) : { Status: 'NOT_STARTED' },
    },
  };
}

function describeRoleStage({ definition, accounts }: Operation): object {
  if (definition.roleTemplate === undefined) return { Status: 'NOT_APPLICABLE' };
  if (!accounts) return { Status: 'IN_PROGRESS' };
  const succeeded = accounts.total - accounts.withoutRole;
  return {
    Status: getFinalStageStatus(succeeded, accounts.withoutRole),
    SucceededAccountsCount: succeeded,
    FailedAccountsCount: accounts.withoutRole,
    CompletedAccountsCount: accounts.total,
    PendingAccountsCount: 0,
    PercentageCompleted: 100,
  };
}

function describeDeploymentStage(counts: ResultCounts[]): object {
  const pending = countResults(counts, 'PENDING') + countResults(counts, 'RUNNING');
  const completed = countResults(counts) - pending;
  const [succeeded, failed, cancelled] = [countResults(counts, 'SUCCEEDED'), countResults(counts, 'FAILED'), countResults(counts, 'CANCELLED')];
  return {
    Status: pending > 0 ? 'IN_PROGRESS' : getFinalStageStatus(succeeded, failed + cancelled),
    SucceededStackInstancesCount: succeeded,
    FailedStackInstancesCount: failed,
    CancelledStackInstancesCount: cancelled,
    SkippedStackInstancesCount: countResults(counts, 'SKIPPED'),
    PendingStackInstancesCount: pending,
    CompletedStackInstancesCount: completed,
    PercentageCompleted: pending === 0 ? 100 : Math.floor(100 * completed / countResults(counts)),
  };
}

function getFinalStageStatus(succeeded: number, unsuccessful: number): string {
  if (unsuccessful === 0) return 'SUCCEEDED';
  return succeeded > 0 ? 'PARTIAL_SUCCESS' : 'FAILED';
}

function countResults(counts: ResultCounts[], status?: keyof ResultCounts): number {
  return sumNumbers(counts.map((regional) => status ? regional[status] : sumNumbers(Object.values(regional))));
}

function sumNumbers(values: number[]): number {
  return values.reduce((result, value) => result + value, 0);
}
