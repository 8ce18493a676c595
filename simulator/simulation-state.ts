import { Clock } from './clock';
import type { TrustedCaller } from './iam/trust-policy';
import type { InstanceLocation } from './instance-location';
import { Alarms } from './organization/alarms';
import { Environments, SsmParameter } from './organization/environments';
import { InstanceStack, InstanceStacks } from './organization/instance-stacks';
import { SimulationOptions } from './organization/options';
import { Organization } from './organization/organization';
import { createOrganizationsService } from './organization/organizations-service';
import { Service } from './service';
import { AutoDeployer } from './stacksets/auto-deployer';
import { StackSetsContext } from './stacksets/context';
import { createDefinitionApi } from './stacksets/definition-api';
import { createInstanceApi } from './stacksets/instance-api';
import { FinishedAttempt, getEffectiveParameters } from './stacksets/model';
import { createNativeStackSet, NativeStackSet } from './stacksets/native-resource';
import { OutOfBandChanges } from './stacksets/out-of-band-changes';
import { createReadApi } from './stacksets/read-api';
import { StackSetRegistry } from './stacksets/registry';
import { Scheduler } from './stacksets/scheduler';
import { ParameterValues } from './template';
import { DEFAULT_UNKNOWNS, Unknowns } from './unknowns';

export interface InstanceSummary extends InstanceLocation {
  readonly stackSet: string;
  readonly stackId?: string;
  /** CURRENT, OUTDATED or INOPERABLE. */
  readonly status: string;
  readonly detailedStatus: string;
  /** The parameters of the deployed stack, or the effective parameters if no stack has been created. */
  readonly parameters: ParameterValues;
}

/** The organization, its stack sets and their stacks. Its services are synchronous; `Gateway` adds latency and faults. */
export class SimulationState {
  public readonly seed: number;
  public readonly partition: string;
  public readonly unknowns: Unknowns;
  public readonly organization: Organization;
  public readonly alarms: Alarms;
  public readonly outOfBand: OutOfBandChanges;
  public readonly stackSetsService: Service;
  public readonly organizationsService: Service;
  /** Sorted by end time. */
  public readonly attempts: FinishedAttempt[] = [];
  public readonly nativeStackSet: NativeStackSet;

  private readonly context: StackSetsContext;

  constructor(clock: Clock, options: SimulationOptions) {
    const seed = this.seed = options.seed ?? 1;
    const partition = this.partition = options.partition ?? 'aws';
    const unknowns = this.unknowns = { ...DEFAULT_UNKNOWNS, ...options.unknowns };
    const organization = this.organization = new Organization(options, seed);
    const environments = new Environments(options);
    this.alarms = new Alarms(clock);
    const stacks = new InstanceStacks(environments, this.alarms, partition, options);
    const registry = new StackSetRegistry(organization);
    this.context = { clock, options, seed, partition, unknowns, organization, environments, stacks, registry, attempts: this.attempts };

    const scheduler = new Scheduler(this.context);
    const autoDeployer = new AutoDeployer(this.context, scheduler);
    organization.onEvent((event) => autoDeployer.handleEvent(event));
    this.outOfBand = new OutOfBandChanges(this.context, scheduler);
    this.stackSetsService = {
      ...createDefinitionApi(this.context, scheduler),
      ...createInstanceApi(this.context, scheduler),
      ...createReadApi(this.context),
    };
    this.organizationsService = createOrganizationsService(organization, partition);
    this.nativeStackSet = createNativeStackSet(clock);
  }

  public listInstances(): InstanceSummary[] {
    return this.context.registry.listActive().flatMap((set) => [...set.instances.values()].map((instance) => ({
      stackSet: set.name,
      account: instance.account,
      region: instance.region,
      stackId: instance.stack?.stackId,
      status: instance.state.current.status,
      detailedStatus: instance.state.current.detailedStatus,
      parameters: instance.stack?.parameters ?? getEffectiveParameters(set.definition, instance.overrides),
    })));
  }

  public listStackSetNames(): string[] {
    return this.context.registry.listActive().map((set) => set.name);
  }

  /** Finds a stack set by name or id. With `callAs` DELEGATED_ADMIN, it searches the management account. */
  public findStackSet(
    name: string, caller: InstanceLocation, callAs?: string,
  ): { arn: string; id: string; tags: Record<string, string> } | undefined {
    const account = callAs === 'DELEGATED_ADMIN' ? this.organization.managementAccount : caller.account;
    const set = this.context.registry.find(name, { account, region: caller.region });
    return set && { arn: set.arn, id: set.id, tags: set.definition.tags };
  }

  /** Returns the stacks that stack sets have deployed, including retained stacks. */
  public listStacks(): InstanceStack[] {
    return this.context.stacks.listStacks();
  }

  /** An instance stack in the caller's account and region, in the shape of the SDK's `Stack`. */
  public describeStack(stackIdOrName: string, caller: InstanceLocation): Record<string, unknown> | undefined {
    return this.context.stacks.describe(stackIdOrName, caller);
  }

  public getParameter(name: string, location: InstanceLocation): SsmParameter | undefined {
    return this.context.environments.getEnvironment(location).getParameter(name);
  }

  public putParameter(name: string, value: string, location: InstanceLocation, secure = false): void {
    this.context.environments.getEnvironment(location).parameters.set(name, { value, secure });
  }

  public deleteParameter(name: string, location: InstanceLocation): void {
    this.context.environments.getEnvironment(location).parameters.delete(name);
  }

  public getExport(name: string, location: InstanceLocation): string | undefined {
    return this.context.environments.getEnvironment(location).getExport(name);
  }

  public putExport(name: string, value: string, location: InstanceLocation): void {
    this.context.environments.getEnvironment(location).exports.set(name, value);
  }

  public deleteExport(name: string, location: InstanceLocation): void {
    this.context.environments.getEnvironment(location).exports.delete(name);
  }

  /** Returns undefined for an account outside the organization. */
  public getOrganizationId(account: string): string | undefined {
    return this.organization.findAccount(account)?.ou && this.organization.id;
  }

  /** Whether the role is a default one, is in `executionRoles`, or was created by a stack. */
  public canAssumeRole(account: string, roleName: string, caller: TrustedCaller): boolean {
    return this.context.environments.canAssumeRole(account, roleName, caller);
  }

  /** Records a role that a parent stack created. */
  public putRole(account: string, roleName: string, stackId: string): void {
    this.context.environments.putRole(account, roleName, stackId);
  }

  public deleteRole(account: string, roleName: string): void {
    this.context.environments.deleteRole(account, roleName);
  }
}
