import { randomUUID } from 'node:crypto';
import * as cfn from '@aws-sdk/client-cloudformation';

const POLL_SECONDS = 5;
const OPERATION_TIMEOUT_SECONDS = 3600;

/** Costs nothing. With the value `fail`, the stack starts and then fails, because the export does not exist. */
const TEMPLATE = JSON.stringify({
  Parameters: { Value: { Type: 'String', Default: 'first' } },
  Conditions: { Fails: { 'Fn::Equals': [{ Ref: 'Value' }, 'fail'] } },
  Resources: { Handle: { Type: 'AWS::CloudFormation::WaitConditionHandle', Metadata: { Value: { Ref: 'Value' } } } },
  Outputs: { Broken: { Condition: 'Fails', Value: { 'Fn::ImportValue': 'ordered-stacksets-probe-missing' } } },
});

export interface ProbeEnvironment {
  /** Has the credentials of the management account. */
  readonly cloudFormation: cfn.CloudFormation;
  readonly region: string;
  readonly managementAccountId: string;
  readonly partition: string;
  readonly rootId: string;
  /** Two member accounts. */
  readonly accountIds: [string, string];
  sleep(seconds: number): Promise<unknown>;
  /** Deletes the stack of `instance` inside its account, and waits until it is deleted. */
  deleteMemberStack(instance: cfn.StackInstance): Promise<void>;
}

/** One service-managed stack set that a probe has created. */
export class ProbeStackSet {
  public readonly input: { readonly StackSetName: string };
  private readonly client: cfn.CloudFormation;

  constructor(private readonly environment: ProbeEnvironment, name: string) {
    this.input = { StackSetName: name };
    this.client = environment.cloudFormation;
  }

  /** Returns the input that targets `accountIds` as the provider does: through the root, with an account filter. */
  public buildTargets(...accountIds: string[]): cfn.CreateStackInstancesInput {
    const { rootId, region } = this.environment;
    const DeploymentTargets = { OrganizationalUnitIds: [rootId], Accounts: accountIds, AccountFilterType: 'INTERSECTION' as const };
    return { ...this.input, Regions: [region], DeploymentTargets };
  }

  public async describeOperation(OperationId: string | undefined): Promise<cfn.StackSetOperation> {
    return (await this.client.describeStackSetOperation({ ...this.input, OperationId })).StackSetOperation!;
  }

  public async waitForOperation(response: { OperationId?: string } | Promise<{ OperationId?: string }>): Promise<cfn.StackSetOperation> {
    const { OperationId } = await response;
    for (let seconds = 0; seconds < OPERATION_TIMEOUT_SECONDS; seconds += POLL_SECONDS) {
      const operation = await this.describeOperation(OperationId);
      if (['SUCCEEDED', 'FAILED', 'STOPPED'].includes(operation.Status!)) return operation;
      await this.environment.sleep(POLL_SECONDS);
    }
    throw new Error(`The operation ${OperationId} of ${this.input.StackSetName} did not end within ${OPERATION_TIMEOUT_SECONDS} seconds.`);
  }

  /** Throws unless every instance is created, because a probe would misread the failure as an answer. */
  public async createInstances(...accountIds: string[]): Promise<void> {
    await this.waitForOperation(this.client.createStackInstances(this.buildTargets(...accountIds)));
    for (const accountId of accountIds) {
      const { Status, StatusReason } = await this.describeInstance(accountId);
      if (Status !== 'CURRENT') throw new Error(`The instance in ${accountId} is ${Status}: ${StatusReason}`);
    }
  }

  public updateValue(value: string, input: Partial<cfn.UpdateStackSetInput> = {}): Promise<cfn.StackSetOperation> {
    const request = { ...this.input, UsePreviousTemplate: true, Parameters: buildParameters(value), ...input };
    return this.waitForOperation(this.client.updateStackSet(request));
  }

  public async describeStackSet(): Promise<cfn.StackSet> {
    return (await this.client.describeStackSet(this.input)).StackSet!;
  }

  public async describeInstance(accountId: string): Promise<cfn.StackInstance> {
    const input = { ...this.input, StackInstanceAccount: accountId, StackInstanceRegion: this.environment.region };
    return (await this.client.describeStackInstance(input)).StackInstance!;
  }

  /** Deletes the instances in the whole organization, in case AWS ignored an account filter, and then the stack set. */
  public async deleteStackSet(): Promise<void> {
    const { rootId, region, accountIds, sleep } = this.environment;
    // Both listings are eventually consistent.
    await sleep(2 * POLL_SECONDS);
    for (const operation of (await this.client.listStackSetOperations(this.input)).Summaries ?? []) await this.waitForOperation(operation);
    await sleep(2 * POLL_SECONDS);
    const { Summaries: instances = [] } = await this.client.listStackInstances(this.input);
    if (instances.length > 0) {
      const { Summaries: targets = [] } = await this.client.listStackSetAutoDeploymentTargets(this.input);
      // AWS may reject a delete for an OU that is not a target, and a create registers the root again.
      if (targets.length === 0) await this.waitForOperation(this.client.createStackInstances(this.buildTargets(accountIds[0])));
      await this.waitForOperation(this.client.deleteStackInstances({
        ...this.input,
        Regions: [region],
        DeploymentTargets: { OrganizationalUnitIds: [rootId] },
        RetainStacks: false,
        OperationPreferences: { MaxConcurrentPercentage: 100, FailureTolerancePercentage: 100 },
      }));
    }
    await this.client.deleteStackSet(this.input);
  }
}

/** Creates the stack sets of one probe, and remembers them for deletion. */
export class ProbeSession {
  public readonly stackSets: ProbeStackSet[] = [];

  constructor(public readonly environment: ProbeEnvironment) {}

  public async createStackSet(input: Partial<cfn.CreateStackSetInput> = {}): Promise<ProbeStackSet> {
    const stackSet = new ProbeStackSet(this.environment, `ordered-stacksets-probe-${randomUUID().slice(0, 8)}`);
    await this.environment.cloudFormation.createStackSet({
      ...stackSet.input,
      TemplateBody: TEMPLATE,
      PermissionModel: 'SERVICE_MANAGED',
      AutoDeployment: { Enabled: false },
      ManagedExecution: { Active: true },
      ...input,
    });
    this.stackSets.push(stackSet);
    return stackSet;
  }
}

export function buildParameters(value: string): cfn.Parameter[] {
  return [{ ParameterKey: 'Value', ParameterValue: value }];
}
