import type { Stack } from 'aws-cdk-lib';
import { type AssemblyStack, loadStack, publishAssets, type StackArtifact } from './assembly';
import { Cloud } from './cloud';
import type { ParentStack } from './cloudformation/parent-stack';
import type { DeployOptions } from './cloudformation/parent-stacks';
import { Endpoint, type EndpointOptions } from './endpoint';
import type { Faults } from './faults';
import type { InstanceLocation } from './instance-location';
import type { SimulatedOrganizationOptions } from './options';
import { ALARM_STATES, type AlarmState, resolveAlarm } from './organization/alarms';
import type { InstanceStack } from './organization/instance-stacks';
import type { AccountOptions } from './organization/options';
import type { AccountState } from './organization/organization';
import { getHomeRegion } from './partitions';
import { beginRun, type Run } from './run';
import { CALENDAR_STATES, type CalendarState } from './services/change-calendars';
import type { InstanceSummary } from './simulation-state';
import { UsageError } from './usage-errors';

/** A deployment that progresses only while simulated time advances. */
export interface StartedDeployment {
  /** Advances time until the deployment ends, and returns the run since `startDeploy`. */
  finish(): Promise<Run>;
}

export interface ApprovalOptions {
  /** Approves the pending deletions. */
  readonly deletions?: boolean;
  /** Approves the stage of this name for the running deployment. */
  readonly stage?: string;
}

/** An AWS organization in memory, on virtual time, to which synthesized stacks can be deployed. */
export class SimulatedOrganization {
  private readonly cloud: Cloud;
  /** The account and region of a stack that has no `env`. */
  private readonly defaultLocation: InstanceLocation;
  private lastStack?: ParentStack;
  private openEndpoint?: Endpoint;

  constructor(options: SimulatedOrganizationOptions) {
    this.cloud = new Cloud(options);
    this.defaultLocation = { account: this.cloud.simulation.organization.managementAccount, region: getHomeRegion(this.cloud.simulation.partition) };
  }

  /** Seconds since the simulation began. */
  public get now(): number {
    return this.cloud.clock.now;
  }

  public get faults(): Faults {
    return this.cloud.faults.settings;
  }

  public set faults(faults: Faults) {
    this.cloud.faults.settings = faults;
  }

  /** Creates or updates a stack. A failed deployment resolves with its status; the promise rejects if the deployment cannot start. */
  public async deploy(stack: Stack | AssemblyStack, options: DeployOptions = {}): Promise<Run> {
    const finishRun = beginRun(this.cloud);
    return finishRun(await this.cloud.runUntilSettled(this.deployArtifact(loadStack(stack, this.defaultLocation), options)));
  }

  /** Starts a deployment, which progresses during `advance` or `finish`. */
  public startDeploy(stack: Stack | AssemblyStack, options: DeployOptions = {}): StartedDeployment {
    const finishRun = beginRun(this.cloud);
    const completion = this.deployArtifact(loadStack(stack, this.defaultLocation), options).then(finishRun);
    completion.catch((error) => this.cloud.abort(error));
    return { finish: () => this.cloud.runUntilSettled(completion) };
  }

  /** Deletes a stack. As with the cdk CLI, deleting a stack that does not exist succeeds. */
  public async destroy(stack: Stack | AssemblyStack | string): Promise<Run> {
    const finishRun = beginRun(this.cloud);
    const deployed = this.lastStack = this.findStack(stack);
    if (!deployed) return { ...finishRun(), status: 'DELETE_COMPLETE' };
    await this.cloud.runUntilSettled(this.cloud.stacks.delete(deployed));
    return finishRun(deployed);
  }

  /** Turns the termination protection of a stack on or off. As with the cdk CLI, the next deployment sets it again. */
  public updateTerminationProtection(stack: Stack | AssemblyStack | string, enabled: boolean): void {
    this.cloud.stacks.updateTerminationProtection(this.getStack(stack), enabled);
  }

  /** Rolls back a stack that is in UPDATE_ROLLBACK_FAILED or UPDATE_FAILED. */
  public async continueRollback(stack: Stack | AssemblyStack | string): Promise<Run> {
    const finishRun = beginRun(this.cloud);
    const deployed = this.lastStack = this.getStack(stack);
    await this.cloud.runUntilSettled(this.cloud.stacks.continueRollback(deployed));
    return finishRun(deployed);
  }

  public async advance(seconds: number): Promise<Run> {
    const finishRun = beginRun(this.cloud);
    await this.cloud.advance(validateSeconds(seconds));
    return finishRun(this.lastStack);
  }

  /** Schedules `action` to run after `secondsFromNow` of simulated time, for example during a deployment. */
  public at(secondsFromNow: number, action: () => void): void {
    this.cloud.clock.schedule(validateSeconds(secondsFromNow), action);
  }

  /** Submits an approval to the provider of the stack, as `ordered-stacksets approve` does. It takes effect as simulated time advances. */
  public async approve(stackName: string, options: ApprovalOptions): Promise<void> {
    if ((options?.deletions === true) === Boolean(options?.stage)) {
      throw new UsageError('InvalidApproval', 'The options must approve one thing. Use { deletions: true } or { stage: NAME }.');
    }
    const functionArn = this.getStack(stackName).listHierarchy().flatMap(({ resources }) => [...resources.values()])
      .map(({ attributes }) => String(attributes?.Arn)).find((arn) => this.cloud.functions.wasDeployed(arn));
    if (!functionArn) throw new UsageError('InvalidApproval', `Stack '${stackName}' has no ordered stack sets. Use the stack that has the construct.`);
    const event = options.stage ? { approveStage: options.stage, approver: 'SimulatedOrganization' } : { approveDeletions: true };
    this.cloud.functions.invokeAsync(functionArn, event);
  }

  /** Returns the `Fn::GetAtt` attributes of a resource. */
  public resourceAttributes(stackName: string, logicalId: string): Record<string, unknown> {
    const { resources } = this.getStack(stackName);
    const resource = resources.get(logicalId);
    if (!resource) {
      throw new UsageError(
        'ResourceNotFound', `Stack '${stackName}' has no resource '${logicalId}'. Use one of: ${[...resources.keys()].join(', ')}.`,
      );
    }
    return { ...resource.attributes };
  }

  /** Starts an AWS API server on 127.0.0.1 and returns its URL. Any credentials authenticate as the management account's administrator. */
  public async endpoint({ timeScale }: EndpointOptions = {}): Promise<string> {
    this.openEndpoint ??= new Endpoint(this.cloud);
    if (timeScale !== undefined) this.openEndpoint.setTimeScale(timeScale);
    return this.openEndpoint.getUrl();
  }

  public async close(): Promise<void> {
    await this.openEndpoint?.close();
    this.openEndpoint = undefined;
  }

  public instances(): InstanceSummary[] {
    return this.cloud.simulation.listInstances();
  }

  /** Returns the stacks that stack sets have deployed, including retained stacks. */
  public stacks(): InstanceStack[] {
    return this.cloud.simulation.listStacks();
  }

  public stackSetNames(): string[] {
    return this.cloud.simulation.listStackSetNames();
  }

  public organizationalUnitId(path: string): string {
    return this.cloud.simulation.organization.getOuByPath(path).id;
  }

  public addAccount(account: AccountOptions): void {
    this.cloud.simulation.organization.addAccount(account);
  }

  public moveAccount(id: string, path: string): void {
    this.cloud.simulation.organization.moveAccount(id, path);
  }

  public closeAccount(id: string): void {
    this.cloud.simulation.organization.closeAccount(id);
  }

  /** Reinstates a closed account, as AWS Support can for 90 days. */
  public reopenAccount(id: string): void {
    this.cloud.simulation.organization.reopenAccount(id);
  }

  /** Sets the account's state to SUSPENDED, or to ACTIVE if `suspended` is false. */
  public suspendAccount(id: string, suspended = true): void {
    this.cloud.simulation.organization.suspendAccount(id, suspended);
  }

  /** Sets any of the account states of AWS Organizations, including the transitional ones. */
  public setAccountState(id: string, state: AccountState): void {
    this.cloud.simulation.organization.setAccountState(id, state);
  }

  /** Removes the account from the organization. */
  public removeAccount(id: string): void {
    this.cloud.simulation.organization.removeAccount(id);
  }

  public addOrganizationalUnit(path: string): void {
    this.cloud.simulation.organization.addOu(path);
  }

  public renameOrganizationalUnit(path: string, name: string): void {
    this.cloud.simulation.organization.renameOu(path, name);
  }

  public deleteOrganizationalUnit(path: string): void {
    this.cloud.simulation.organization.deleteOu(path);
  }

  /** Deletes a stack set with its instances and their stacks, out of band. */
  public deleteStackSet(name: string): void {
    this.cloud.simulation.outOfBand.deleteStackSet(name);
  }

  /** Deletes an instance and its stack, out of band. */
  public deleteStackInstance(stackSet: string, account: string, region: string): void {
    this.cloud.simulation.outOfBand.deleteStackInstance(stackSet, { account, region });
  }

  /** Deletes an instance's stack directly in its account. The instance's status remains CURRENT. */
  public deleteStack(stackSet: string, account: string, region: string): void {
    this.cloud.simulation.outOfBand.deleteStack(stackSet, { account, region });
  }

  /** Modifies the first property of the first resource of an instance's stack, out of band. Only a drift detection shows it. */
  public driftStack(stackSet: string, account: string, region: string): void {
    this.cloud.simulation.outOfBand.driftStack(stackSet, { account, region });
  }

  /** Starts an out-of-band update of every instance, and returns the operation id. */
  public startForeignOperation(stackSet: string): string {
    return this.cloud.simulation.outOfBand.startOperation(stackSet);
  }

  /** Starts a drift detection, which becomes the last operation of every instance, and returns the operation id. */
  public startDriftDetection(stackSet: string): string {
    return this.cloud.simulation.outOfBand.startDriftDetection(stackSet);
  }

  /** Here and in the methods below, `account` and `region` default to those of a stack that has no `env`. */
  public putParameter(name: string, value: string, { secure, ...location }: Partial<InstanceLocation> & { secure?: boolean } = {}): void {
    this.cloud.simulation.putParameter(name, value, { ...this.defaultLocation, ...location }, secure);
  }

  public getParameter(name: string, location: Partial<InstanceLocation> = {}): string | undefined {
    return this.cloud.simulation.getParameter(name, { ...this.defaultLocation, ...location })?.value;
  }

  /** Returns the secret's complete ARN. */
  public putSecret(name: string, value: string, location: Partial<InstanceLocation> = {}): string {
    return this.cloud.secrets.put(name, value, { ...this.defaultLocation, ...location });
  }

  /** Creates the bucket if it is missing. */
  public putObject(bucket: string, key: string, body: string | Buffer, location: Partial<InstanceLocation> = {}): void {
    this.cloud.s3.ensureBucket(bucket, { ...this.defaultLocation, ...location }).objects.set(key, { body: Buffer.from(body) });
  }

  public deleteObject(bucket: string, key: string): void {
    this.cloud.s3.buckets.get(bucket)?.objects.delete(key);
  }

  /** Sets the state of a CloudWatch alarm. A missing alarm is created as a metric alarm. */
  public setAlarmState(nameOrArn: string, state: AlarmState, location: Partial<InstanceLocation> = {}): void {
    const alarm = resolveAlarm(nameOrArn, { ...this.defaultLocation, ...location });
    this.cloud.simulation.alarms.setState(alarm.name, validateState(state, ALARM_STATES), alarm.location);
  }

  public deleteAlarm(nameOrArn: string, location: Partial<InstanceLocation> = {}): void {
    const { name, location: alarmLocation } = resolveAlarm(nameOrArn, { ...this.defaultLocation, ...location });
    if (this.cloud.simulation.alarms.delete(name, alarmLocation)) return;
    const { account, region } = alarmLocation;
    throw new UsageError('AlarmNotFound', `Account ${account} has no alarm '${name}' in ${region}. Correct the name, account or region.`);
  }

  /** Sets the state of an SSM change calendar, which is created if it is missing. After `forSeconds`, the calendar has the opposite state. */
  public setCalendarState(nameOrArn: string, state: CalendarState, options: Partial<InstanceLocation> & { forSeconds?: number } = {}): void {
    const { forSeconds, ...location } = options;
    if (forSeconds !== undefined) validateSeconds(forSeconds);
    this.cloud.calendars.setState(nameOrArn, validateState(state, CALENDAR_STATES), { ...this.defaultLocation, ...location }, forSeconds);
  }

  private async deployArtifact(artifact: StackArtifact, options: DeployOptions): Promise<ParentStack> {
    const { stacks, s3 } = this.cloud;
    publishAssets(artifact, s3);
    const previous = stacks.find(artifact.name, artifact);
    // The cdk CLI deletes a stack whose creation was rolled back, and creates it anew.
    if (previous && ['ROLLBACK_COMPLETE', 'ROLLBACK_FAILED'].includes(previous.status)) await stacks.delete(previous);
    const stack = this.lastStack = stacks.findOrCreate(artifact.name, artifact);
    const definition = stacks.createDefinition(stack, artifact.templateText, options.parameters);
    stacks.updateTerminationProtection(stack, artifact.terminationProtection);
    await stacks.deploy(stack, definition, options);
    return stack;
  }

  private findStack(stack: Stack | AssemblyStack | string): ParentStack | undefined {
    if (typeof stack !== 'string') {
      const artifact = loadStack(stack, this.defaultLocation);
      return this.cloud.stacks.find(artifact.name, artifact);
    }
    const matchingStacks = this.cloud.stacks.listActive().filter(({ name, id }) => name === stack || id === stack);
    if (matchingStacks.length > 1) {
      throw new UsageError(
        'AmbiguousStackName', `Several stacks are named '${stack}'. Use one of these ids: ${matchingStacks.map(({ id }) => id).join(', ')}.`,
      );
    }
    return matchingStacks[0];
  }

  private getStack(stack: Stack | AssemblyStack | string): ParentStack {
    const found = this.findStack(stack);
    if (!found) {
      throw new UsageError('StackNotFound', `Stack '${typeof stack === 'string' ? stack : stack.stackName}' does not exist. Deploy it first.`);
    }
    return found;
  }
}

function validateState<State extends string>(state: State, validStates: readonly State[]): State {
  if (!validStates.includes(state)) throw new UsageError('InvalidState', `The state '${state}' is not valid. Use one of: ${validStates.join(', ')}.`);
  return state;
}

function validateSeconds(seconds: number): number {
  if (!Number.isFinite(seconds) || seconds < 0) {
    throw new UsageError('InvalidDuration', `The duration ${seconds} is not valid. Use a finite number of seconds, 0 or more.`);
  }
  return seconds;
}
