import { type CloudContext } from '../context';
import type { Listeners } from '../event-log';
import { getLocationKey, getRegionalKey, type InstanceLocation } from '../instance-location';
import { ServiceError } from '../service';
import type { SimulationState } from '../simulation-state';
import { type ParameterValues, StackFailure, type StackOutput } from '../template';
import { createValidationError } from '../validation';
import { Deployment } from './deployment';
import { ParentStack, type Resource, type StackDefinition } from './parent-stack';
import { Provisioner } from './provisioner';
import { getFailureReason, type ResourceTypes } from './resource-type';
import { rollBackUpdate } from './rollback';
import { createStackDefinition } from './stack-evaluator';

const UPDATABLE_STATUSES = ['REVIEW_IN_PROGRESS', 'CREATE_COMPLETE', 'CREATE_FAILED', 'UPDATE_COMPLETE', 'UPDATE_FAILED', 'UPDATE_ROLLBACK_COMPLETE'];

export interface DeployOptions extends Listeners {
  /** With `false`, a failure leaves the stack in CREATE_FAILED or UPDATE_FAILED. Default: true. */
  readonly rollback?: boolean;
  /** Cancels the deployment this many seconds after it starts, and rolls it back. */
  readonly cancelAfterSeconds?: number;
  /** Values of the stack's parameters. An omitted parameter keeps the value that a previous deployment provided. */
  readonly parameters?: ParameterValues;
  /** Deploys without a change set, as `cdk deploy --method direct` does. Default: false. */
  readonly direct?: boolean;
  /** Deploys in express mode, in which `rollback` defaults to false. Default: false. */
  readonly express?: boolean;
}

/** CloudFormation for stacks that are deployed directly. Each operation's promise settles when the operation has ended. */
export class ParentStacks {
  private readonly stacks = new Set<ParentStack>();
  private readonly deployments = new Map<ParentStack, { deployment: Deployment; completion: Promise<void> }>();

  constructor(private readonly context: CloudContext, private readonly simulation: SimulationState, private readonly types: ResourceTypes) {}

  public get date(): Date {
    return this.context.clock.date;
  }

  /** Includes the deleted stacks. */
  public listAll(): ParentStack[] {
    return [...this.stacks];
  }

  /** Returns the stacks that have not been deleted. */
  public listActive(): ParentStack[] {
    return [...this.stacks].filter(({ status }) => status !== 'DELETE_COMPLETE');
  }

  /** Finds a stack in `location`. A deleted stack matches only by id. */
  public find(nameOrId: string, location: InstanceLocation): ParentStack | undefined {
    const key = getRegionalKey(location, nameOrId);
    return this.listActive().find((stack) => getRegionalKey(stack, stack.name) === key)
      ?? [...this.stacks].find((stack) => getRegionalKey(stack, stack.id) === key);
  }

  /** Returns the stack called `name`, or a new empty stack that is not yet registered. */
  public findOrCreate(name: string, location: InstanceLocation): ParentStack {
    return this.find(name, location) ?? new ParentStack(this.context, name, location);
  }

  public get(nameOrId: string, location: InstanceLocation): ParentStack {
    const stack = this.find(nameOrId, location);
    if (!stack) throw createValidationError(`Stack with id ${nameOrId} does not exist`);
    return stack;
  }

  /** Adds `stack` to the stacks that `find` and `listActive` return. */
  public register(stack: ParentStack): void {
    this.stacks.add(stack);
  }

  /** Parses and validates a template for `stack`. Throws if CloudFormation would reject the request. */
  public createDefinition(stack: ParentStack, templateText: string, parameters: ParameterValues = {}): StackDefinition {
    if (!UPDATABLE_STATUSES.includes(stack.status) && !stack.pendingCleanup) throw createInvalidStateError(stack, 'updated');
    return createStackDefinition(this.simulation, stack, templateText, parameters);
  }

  public deploy(stack: ParentStack, definition: StackDefinition, options: DeployOptions): Promise<void> {
    if (stack.isUpToDate(definition)) return Promise.resolve();
    this.register(stack);
    const removals = [...stack.resources.values()].filter(({ logicalId }) => !(logicalId in definition.template.Resources));
    stack.changeSet = options.direct ? undefined : { id: stack.createChangeSetId('deploy'), removals };
    stack.deploymentMode = options.express ? 'EXPRESS' : 'STANDARD';
    const deployment = new Deployment({
      simulation: this.simulation,
      stack,
      provisioner: this.createProvisioner(stack),
      definition,
      rollback: options.rollback ?? !options.express,
      publishOutputs: (outputs) => this.publishOutputs(stack, outputs),
    });
    if (options.cancelAfterSeconds !== undefined) {
      this.context.clock.schedule(options.cancelAfterSeconds, () => deployment.cancel({ rollback: true }));
    }
    const { listeners } = this.context.eventLog;
    const listener = { ...options };
    listeners.add(listener);
    const completion = deployment.run().finally(() => listeners.delete(listener));
    this.deployments.set(stack, { deployment, completion });
    return completion;
  }

  public createNested(parent: ParentStack, logicalId: string): ParentStack {
    const stack = new ParentStack(this.context, parent.generatePhysicalName(logicalId), parent, parent);
    parent.nestedStacks.push(stack);
    return stack;
  }

  /** Settles when the nested stack has been created, has failed, or waits for the cleanup phase of its parent. */
  public deployNested(stack: ParentStack, definition: StackDefinition, cancelled: Promise<void>): Promise<void> {
    const { rollback } = this.deployments.get(stack.parent!)!.deployment;
    const completion = this.deploy(stack, definition, { rollback, direct: true });
    const { deployment } = this.deployments.get(stack)!;
    void cancelled.then(() => deployment.cancel({ rollback }));
    return completion;
  }

  /** Does nothing if the failed update of its parent did not change the nested stack. */
  public async rollBackNested(stack: ParentStack): Promise<void> {
    if (stack.status.endsWith('_COMPLETE')) return;
    await rollBackUpdate(stack, this.createProvisioner(stack), this.simulation.unknowns.rollbackInReverseOrder, 'Initiated by parent stack');
  }

  public continueRollback(stack: ParentStack): Promise<void> {
    if (!['UPDATE_ROLLBACK_FAILED', 'UPDATE_FAILED'].includes(stack.status) || !stack.lastStableState) {
      throw createInvalidStateError(stack, 'rolled back');
    }
    return rollBackUpdate(stack, this.createProvisioner(stack), this.simulation.unknowns.rollbackInReverseOrder, 'User Initiated');
  }

  public updateTerminationProtection(stack: ParentStack, enabled: boolean): void {
    if (['DELETE_IN_PROGRESS', 'DELETE_COMPLETE'].includes(stack.status)) throw createInvalidStateError(stack, 'updated');
    stack.terminationProtection = enabled;
  }

  /** `retainedIds` are the logical ids of resources that have failed to delete, and that now only leave the stack. */
  public async delete(stack: ParentStack, retainedIds: string[] = []): Promise<void> {
    if (stack.terminationProtection) throw createValidationError(`Stack [${stack.name}] cannot be deleted while TerminationProtection is enabled`);
    const hasFailedToDelete = (resource?: Resource): boolean => stack.status === 'DELETE_FAILED' && stack.failedDeletions.has(resource!);
    if (!retainedIds.every((logicalId) => hasFailedToDelete(stack.resources.get(logicalId)))) {
      throw createValidationError(`The resources to retain must be in DELETE_FAILED state, and so must the stack [${stack.name}]`);
    }
    if (stack.status === 'CREATE_IN_PROGRESS') {
      const { deployment, completion } = this.deployments.get(stack)!;
      deployment.cancel({ rollback: false });
      await completion;
    }
    if (stack.status === 'DELETE_COMPLETE') return;
    if (stack.definition && stack.status.endsWith('_IN_PROGRESS') && !stack.pendingCleanup) throw createInvalidStateError(stack, 'deleted');
    try {
      this.publishOutputs(stack, stack.outputs.filter(({ ExportName }) => !ExportName));
    } catch (error) {
      stack.setStatus(stack.status, `Delete canceled. ${getFailureReason(error)}`);
      return;
    }
    stack.setStatus('DELETE_IN_PROGRESS');
    stack.setStatus(await this.createProvisioner(stack).deleteAll(false, retainedIds) ? 'DELETE_COMPLETE' : 'DELETE_FAILED');
  }

  private publishOutputs(stack: ParentStack, outputs: StackOutput[]): void {
    const currentExports = getExports(stack.outputs);
    const newExports = getExports(outputs);
    const otherStacks = this.listActive().filter((other) => other !== stack && getLocationKey(other) === getLocationKey(stack));
    for (const other of otherStacks) {
      const importedName = [...currentExports.keys()].find((name) => other.imports.has(name) && currentExports.get(name) !== newExports.get(name));
      if (importedName) {
        throw new StackFailure(
          `Cannot ${newExports.has(importedName) ? 'update' : 'delete'} export ${importedName} as it is in use by ${other.name}.`,
        );
      }
      const duplicateName = [...getExports(other.outputs).keys()].find((name) => newExports.has(name));
      if (duplicateName) throw new StackFailure(`Export with name ${duplicateName} is already exported by stack ${other.name}.`);
    }
    currentExports.forEach((_value, name) => this.simulation.deleteExport(name, stack));
    newExports.forEach((value, name) => this.simulation.putExport(name, value, stack));
    stack.outputs = outputs;
  }

  private createProvisioner(stack: ParentStack): Provisioner {
    return new Provisioner(this.context, this.types, stack);
  }
}

function getExports(outputs: StackOutput[]): Map<string, string> {
  return new Map(outputs.flatMap(({ ExportName, OutputValue }) => ExportName ? [[ExportName, OutputValue]] : []));
}

function createInvalidStateError(stack: ParentStack, verb: string): ServiceError {
  return createValidationError(`Stack:${stack.id} is in ${stack.status} state and can not be ${verb}.`);
}
