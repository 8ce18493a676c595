import * as cfn from '@aws-sdk/client-cloudformation';
import { createInstanceKey, getAccountId, getRegion, InstanceKey } from '../model/instance-key';
import { DriftFinding } from '../model/records/drift';
import { PAGE_SIZE, StackSetReader } from './stack-set-reader';

/** A detection changes no resource, so the user's limits do not apply, and a failed check must not cancel the others. */
const DETECTION_PREFERENCES: cfn.StackSetOperationPreferences = {
  MaxConcurrentPercentage: 100, FailureTolerancePercentage: 100, ConcurrencyMode: 'SOFT_FAILURE_TOLERANCE', RegionConcurrencyType: 'PARALLEL',
};

/** The drift detection calls of the StackSets API, for one stack set. All listings are eventually consistent. */
export class DriftDetector extends StackSetReader {
  public async startDetection(operationId: string): Promise<void> {
    const input = { ...this.stackSetInput, OperationId: operationId, OperationPreferences: DETECTION_PREFERENCES };
    await this.client.send(new cfn.DetectStackSetDriftCommand(input));
  }

  /** Returns the instances in which the detection `operationId` found drift. */
  public async listDriftedKeys(operationId: string): Promise<InstanceKey[]> {
    const pages = await Array.fromAsync(cfn.paginateListStackInstances({ client: this.client, pageSize: PAGE_SIZE }, {
      ...this.stackSetInput, Filters: [{ Name: 'DRIFT_STATUS', Values: 'DRIFTED' }, { Name: 'LAST_OPERATION_ID', Values: operationId }],
    }));
    return pages.flatMap(({ Summaries = [] }) => Summaries.map((summary) => createInstanceKey(summary.Account!, summary.Region!)));
  }

  /** Returns the reason of each instance that the detection `operationId` failed to check. The reasons are not redacted. */
  public async listFailures(operationId: string): Promise<Map<InstanceKey, string>> {
    const results = await this.listOperationResults(operationId, 'FAILED');
    return new Map(results.map((result) => [createInstanceKey(result.Account!, result.Region!), result.StatusReason || 'AWS gave no reason']));
  }

  /** Returns the stack ids of at least `keys`, from one call for each or a listing of all `instanceCount` instances, whichever is fewer. */
  public async readStackIds(keys: InstanceKey[], instanceCount: number): Promise<Map<InstanceKey, string | undefined>> {
    if (keys.length <= instanceCount / PAGE_SIZE) {
      return new Map(await Array.fromAsync(keys, async (key) => [key, (await this.describeInstance(key))?.stackId] as const));
    }
    const pages = await Array.fromAsync(this.listInstancePages());
    return new Map(pages.flatMap(({ instances, stackIds }) => instances.map(([key], index) => [key, stackIds[index]] as const)));
  }

  /** Omits the expected and actual values, which can be secrets. The SDK has no paginator for this call. */
  public async listResourceDrifts(operationId: string, key: InstanceKey): Promise<Omit<DriftFinding, 'keys'>[]> {
    const summaries: cfn.StackInstanceResourceDriftsSummary[] = [];
    let nextToken: string | undefined;
    do {
      const page = await this.client.send(new cfn.ListStackInstanceResourceDriftsCommand({
        ...this.stackSetInput,
        OperationId: operationId,
        StackInstanceAccount: getAccountId(key),
        StackInstanceRegion: getRegion(key),
        StackInstanceResourceDriftStatuses: ['MODIFIED', 'DELETED'],
        NextToken: nextToken,
      }));
      summaries.push(...page.Summaries ?? []);
      nextToken = page.NextToken;
    } while (nextToken);
    return summaries.map(({ StackResourceDriftStatus, LogicalResourceId, ResourceType, PropertyDifferences }) => ({
      kind: StackResourceDriftStatus === 'DELETED' ? 'resourceDeleted' : 'resourceModified',
      resource: LogicalResourceId,
      resourceType: ResourceType,
      properties: PropertyDifferences?.map(({ PropertyPath }) => PropertyPath!).sort(),
    }));
  }
}
