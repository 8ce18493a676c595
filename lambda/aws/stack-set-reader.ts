import * as cfn from '@aws-sdk/client-cloudformation';
import { StackSetCallOptions } from '../../lib/contract/resource-properties';
import { LiveStackSet } from '../model/definition';
import { ignoreErrors } from '../model/errors';
import { createInstanceKey, getAccountId, getRegion, InstanceKey } from '../model/instance-key';
import { FailureCause, getFailureCause, Instance } from '../model/inventory';
import { OverrideValues } from '../model/overrides';
import { findConflictingStack } from '../model/retained-stack';

export const STACK_SET_NOT_FOUND = 'StackSetNotFoundException';
export const PAGE_SIZE = 100;

const STATES_BY_STATUS: Record<string, Instance['state']> = {
  RUNNING: 'running',
  FAILED: 'failed',
  CANCELLED: 'cancelled',
  INOPERABLE: 'inoperable',
  FAILED_IMPORT: 'inoperable',
  SKIPPED_SUSPENDED_ACCOUNT: 'skipped',
};

export interface InstancePage {
  readonly instances: [InstanceKey, Instance][];
  /** The stack id of each entry of `instances`, by index. */
  readonly stackIds: (string | undefined)[];
  readonly nextToken?: string;
}

/** Returns the id of each stack set, by name. */
export async function listStackSetIds(client: cfn.CloudFormationClient, callAs: StackSetCallOptions['callAs']): Promise<Map<string, string>> {
  const pages = await Array.fromAsync(cfn.paginateListStackSets({ client, pageSize: PAGE_SIZE }, { Status: 'ACTIVE', CallAs: callAs }));
  return new Map(pages.flatMap(({ Summaries = [] }) => Summaries.map((summary) => [summary.StackSetName!, summary.StackSetId!])));
}

export function isOperationActive(status: string | undefined): boolean {
  return status === 'QUEUED' || status === 'RUNNING' || status === 'STOPPING';
}

/** The read calls of the StackSets API, for one stack set. */
export class StackSetReader {
  protected readonly stackSetInput: { readonly StackSetName: string; readonly CallAs: cfn.CallAs };

  constructor(protected readonly client: cfn.CloudFormationClient, { name, callAs }: Pick<StackSetCallOptions, 'name' | 'callAs'>) {
    this.stackSetInput = { StackSetName: name, CallAs: callAs };
  }

  /** Returns undefined if the stack set does not exist. */
  public async describeStackSet(): Promise<LiveStackSet | undefined> {
    const stackSet = (await ignoreErrors([STACK_SET_NOT_FOUND], this.client.send(new cfn.DescribeStackSetCommand(this.stackSetInput))))?.StackSet;
    if (!stackSet || stackSet.Status === 'DELETED') return undefined;
    const { Enabled, RetainStacksOnAccountRemoval = false, DependsOn = [] } = stackSet.AutoDeployment ?? {};
    return {
      id: stackSet.StackSetId!,
      arn: stackSet.StackSetARN!,
      permissionModel: stackSet.PermissionModel ?? 'SELF_MANAGED',
      templateBody: stackSet.TemplateBody ?? '',
      parameters: convertParameters(stackSet.Parameters),
      capabilities: stackSet.Capabilities ?? [],
      description: stackSet.Description || undefined,
      tags: Object.fromEntries((stackSet.Tags ?? []).map((tag) => [tag.Key, tag.Value])),
      administrationRoleArn: stackSet.AdministrationRoleARN,
      executionRoleName: stackSet.ExecutionRoleName,
      autoDeployment: Enabled ? { retainStacks: RetainStacksOnAccountRemoval, dependsOn: DependsOn } : undefined,
      managedExecution: stackSet.ManagedExecution?.Active ?? false,
    };
  }

  /** The listing is eventually consistent, and does not include parameter overrides. */
  public async *listInstancePages(filter: { status?: string } = {}, startingToken?: string): AsyncIterable<InstancePage> {
    const pages = cfn.paginateListStackInstances({ client: this.client, pageSize: PAGE_SIZE, startingToken }, {
      ...this.stackSetInput,
      Filters: filter.status ? [{ Name: 'DETAILED_STATUS', Values: filter.status }] : undefined,
    });
    for await (const { Summaries = [], NextToken } of pages) {
      yield {
        instances: Summaries.map((summary) => [getInstanceKey(summary), convertInstance(summary, this.stackSetInput.StackSetName)]),
        stackIds: Summaries.map((summary) => summary.StackId),
        nextToken: NextToken,
      };
    }
  }

  /** `reason` is not redacted. */
  public async describeInstance(key: InstanceKey): Promise<{ stackId?: string; reason?: string; overrides: OverrideValues } | undefined> {
    const command = new cfn.DescribeStackInstanceCommand({
      ...this.stackSetInput, StackInstanceAccount: getAccountId(key), StackInstanceRegion: getRegion(key),
    });
    const instance = (await ignoreErrors(['StackInstanceNotFoundException'], this.client.send(command)))?.StackInstance;
    return instance && { stackId: instance.StackId, reason: instance.StatusReason, overrides: convertParameters(instance.ParameterOverrides) };
  }

  public async listAutoDeploymentTargets(): Promise<{ ouId: string; regions: string[] }[]> {
    // The SDK has no paginator for this action.
    const targets: cfn.StackSetAutoDeploymentTargetSummary[] = [];
    let nextToken: string | undefined;
    do {
      const page = await this.client.send(new cfn.ListStackSetAutoDeploymentTargetsCommand({ ...this.stackSetInput, NextToken: nextToken }));
      targets.push(...page.Summaries ?? []);
      nextToken = page.NextToken;
    } while (nextToken);
    return targets.map(({ OrganizationalUnitId, Regions = [] }) => ({ ouId: OrganizationalUnitId!, regions: Regions }));
  }

  /** Eventually consistent. */
  public async listOperations(): Promise<cfn.StackSetOperationSummary[]> {
    const paginator = cfn.paginateListStackSetOperations({ client: this.client, pageSize: PAGE_SIZE }, { ...this.stackSetInput });
    return (await Array.fromAsync(paginator)).flatMap((page) => page.Summaries ?? []);
  }

  /** Returns undefined if the operation or the stack set does not exist. */
  public async describeOperation(operationId: string): Promise<cfn.StackSetOperation | undefined> {
    const command = new cfn.DescribeStackSetOperationCommand({ ...this.stackSetInput, OperationId: operationId });
    return (await ignoreErrors(['OperationNotFoundException', STACK_SET_NOT_FOUND], this.client.send(command)))?.StackSetOperation;
  }

  /** Returns the instances in which the operation has succeeded so far. Eventually consistent. */
  public async listSucceededInstances(operationId: string): Promise<InstanceKey[]> {
    return (await this.listOperationResults(operationId, 'SUCCEEDED')).map((result) => createInstanceKey(result.Account!, result.Region!));
  }

  protected async listOperationResults(operationId: string, status: string): Promise<cfn.StackSetOperationResultSummary[]> {
    const pages = await Array.fromAsync(cfn.paginateListStackSetOperationResults({ client: this.client, pageSize: PAGE_SIZE }, {
      ...this.stackSetInput, OperationId: operationId, Filters: [{ Name: 'OPERATION_RESULT_STATUS', Values: status }],
    }));
    return pages.flatMap(({ Summaries = [] }) => Summaries);
  }
}

function getInstanceKey(summary: cfn.StackInstanceSummary): InstanceKey {
  return createInstanceKey(summary.Account!, summary.Region!);
}

function convertInstance(summary: cfn.StackInstanceSummary, stackSetName: string): Instance {
  const detailedState = STATES_BY_STATUS[summary.StackInstanceStatus?.DetailedStatus ?? ''];
  const state = detailedState ?? (summary.Status === 'CURRENT' ? 'current' : STATES_BY_STATUS[summary.Status!] ?? 'outdated');
  const reason = ['failed', 'inoperable', 'cancelled'].includes(state) ? summary.StatusReason || 'AWS gave no reason' : undefined;
  return {
    state,
    hasStack: Boolean(summary.StackId) || state === 'current',
    ouId: summary.OrganizationalUnitId || undefined,
    operationId: summary.LastOperationId,
    reason,
    failureCause: reason ? classifyFailure(summary, stackSetName, state, reason) : undefined,
  };
}

function classifyFailure(
  summary: cfn.StackInstanceSummary, stackSetName: string, state: Instance['state'], reason: string,
): FailureCause | undefined {
  if (summary.StackInstanceStatus?.DetailedStatus === 'FAILED_IMPORT') {
    // An instance whose stack was not found has no StackId, so the reason is the only source of it.
    return getFailureCause('failed', reason, summary.StackId ?? /arn:[\w:-]+:stack\/[\w/-]+/.exec(reason)?.[0]) ?? 'importFailed';
  }
  if (state === 'failed' && findConflictingStack(reason, stackSetName, getInstanceKey(summary))) return 'retainedStackConflict';
  return getFailureCause(state, reason, summary.StackId);
}

function convertParameters(parameters: cfn.Parameter[] = []): Record<string, string> {
  return Object.fromEntries(parameters.map((parameter) => [parameter.ParameterKey, parameter.ParameterValue ?? '']));
}
