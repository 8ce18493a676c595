import type { CreateStackSetOutput, DeploymentTargets, Parameter, StackSetOperation } from '@aws-sdk/client-cloudformation';
import { Clock } from '../../../simulator/clock';
import { SimulationOptions } from '../../../simulator/organization/options';
import { SimulationState } from '../../../simulator/simulation-state';

export const [MANAGEMENT, A, B, C, D] = [0, 1, 2, 3, 4].map((n) => `10000000000${n}`);
export const [EAST, WEST] = ['us-east-1', 'eu-west-1'];
export const MAX_CONCURRENCY = { MaxConcurrentPercentage: 100, ConcurrencyMode: 'SOFT_FAILURE_TOLERANCE', RegionConcurrencyType: 'PARALLEL' };
export const SERVICE_MANAGED = { PermissionModel: 'SERVICE_MANAGED', AutoDeployment: { Enabled: false } };

export function createTopicTemplate(properties = {}, rest = {}): string {
  return JSON.stringify({
    Parameters: { Size: { Type: 'String', Default: '1' } },
    Resources: { Topic: { Type: 'AWS::SNS::Topic', Properties: properties } },
    ...rest,
  });
}

export function createSizeParameters(value: string): Parameter[] {
  return [{ ParameterKey: 'Size', ParameterValue: value }];
}

/** A and B are in Workloads/Prod, C in Workloads, D in Sandbox. An instance takes 10 seconds. */
export class StackSetsFixture {
  public readonly clock = new Clock();
  public readonly simulation: SimulationState;

  constructor(options: Partial<SimulationOptions> = {}) {
    const ouPaths = ['Root', 'Workloads/Prod', 'Workloads/Prod', 'Workloads', 'Sandbox'];
    this.simulation = new SimulationState(this.clock, {
      accounts: [MANAGEMENT, A, B, C, D].map((id, index) => ({ id, name: `account-${index}`, organizationalUnit: ouPaths[index] })),
      instanceSeconds: () => 10,
      readTemplateUrl: (url) => createTopicTemplate({ DisplayName: url }),
      ...options,
    });
  }

  public callApi(operation: string, input: object = {}, account = MANAGEMENT): any {
    return this.simulation.stackSetsService[operation]({ StackSetName: 'set', ...input }, { account, region: EAST });
  }

  public createSet(input: object = {}): CreateStackSetOutput {
    return this.callApi('CreateStackSet', { TemplateBody: createTopicTemplate(), ...input });
  }

  /** Runs an operation to its end, and describes it. */
  public async runOperation(operation: string, input: Record<string, unknown>): Promise<StackSetOperation> {
    const { OperationId } = this.callApi(operation, input);
    await this.runUntilIdle();
    return this.callApi('DescribeStackSetOperation', { StackSetName: input.StackSetName ?? 'set', OperationId }).StackSetOperation;
  }

  /** Creates a self-managed set with an instance in account A. */
  public deploySet(StackSetName: string, TemplateBody: string, input: object = {}): Promise<StackSetOperation> {
    this.createSet({ StackSetName, TemplateBody, ...input });
    return this.runOperation('CreateStackInstances', { StackSetName, Accounts: [A], Regions: [EAST] });
  }

  public targetOus(paths: string[], filter: object = {}): { DeploymentTargets: DeploymentTargets; Regions: string[] } {
    return {
      DeploymentTargets: { OrganizationalUnitIds: paths.map((path) => this.simulation.organization.getOuByPath(path).id), ...filter },
      Regions: [EAST],
    };
  }

  public runUntilIdle(): Promise<void> {
    return this.clock.runUntil(() => false);
  }

  public listAccountIds(): string[] {
    return this.simulation.listInstances().map((instance) => instance.account).sort();
  }

  public listStatuses(): string[] {
    return this.simulation.listInstances().map((instance) => `${instance.status}/${instance.detailedStatus}`);
  }

  public getLastReason(): string | undefined {
    return this.simulation.attempts.at(-1)!.reason;
  }
}

export function errorWithCode(code: string): Error {
  return expect.objectContaining({ code });
}
