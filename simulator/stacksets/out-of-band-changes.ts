import type { InstanceLocation } from '../instance-location';
import { UsageError } from '../usage-errors';
import { StackSetsContext } from './context';
import { createResourceDrift } from './drift';
import { History } from './history';
import { findInstance, Instance, InstanceResult, removeInstance, StackSet } from './model';
import { Scheduler } from './scheduler';

/** Changes made outside any deployment, as an operator would make them in the console. Deletions take no simulated time. */
export class OutOfBandChanges {
  constructor(private readonly context: StackSetsContext, private readonly scheduler: Scheduler) {}

  public deleteStackSet(name: string): void {
    const set = this.getIdleStackSet(name);
    for (const instance of set.instances.values()) this.removeInstanceAndStack(set, instance);
    this.context.registry.delete(set);
  }

  public deleteStackInstance(name: string, location: InstanceLocation): void {
    const { clock } = this.context;
    const set = this.getIdleStackSet(name);
    const instance = getInstance(set, location);
    this.removeInstanceAndStack(set, instance);
    const operation = this.scheduler.recordOperation(
      set, { kind: 'DeleteInstances', retainStacks: false, selectTargets: () => [instance] }, 'SUCCEEDED',
    );
    operation.tasks = [{ instance, result: new History<InstanceResult>(clock.now, { status: 'SUCCEEDED' }) }];
    operation.endTime = clock.date;
  }

  public deleteStack(name: string, location: InstanceLocation): void {
    this.removeStack(getInstance(this.getStackSet(name), location));
  }

  public driftStack(name: string, location: InstanceLocation): void {
    const instance = getInstance(this.getStackSet(name), location);
    if (!instance.stack || !this.context.stacks.exists(instance.stack.stackId)) {
      throw new UsageError('StackNotFound', `The instance of '${name}' in ${location.account} and ${location.region} has no stack. Deploy it first.`);
    }
    instance.drift = createResourceDrift(instance.stack);
  }

  public startOperation(name: string): string {
    const set = this.getStackSet(name);
    return this.scheduler.enqueue(set, { kind: 'UpdateSet', selectTargets: () => [...set.instances.values()] }).id;
  }

  public startDriftDetection(name: string): string {
    const set = this.getStackSet(name);
    const preferences = { FailureTolerancePercentage: 100, MaxConcurrentPercentage: 100 };
    return this.scheduler.enqueue(set, { kind: 'DetectDrift', preferences, selectTargets: () => [...set.instances.values()] }).id;
  }

  private removeInstanceAndStack(set: StackSet, instance: Instance): void {
    this.removeStack(instance);
    removeInstance(set, instance, this.context.clock.now);
  }

  private removeStack({ stack }: Instance): void {
    if (stack) this.context.stacks.remove(stack.stackId);
  }

  private getStackSet(name: string): StackSet {
    const sets = this.context.registry.listActive();
    const set = sets.find((candidate) => candidate.name === name);
    if (!set) {
      throw new UsageError('StackSetNotFound', `Stack set '${name}' does not exist. Use one of: [${sets.map((other) => other.name).join(', ')}].`);
    }
    return set;
  }

  private getIdleStackSet(name: string): StackSet {
    const set = this.getStackSet(name);
    if (set.activeOperations.size > 0) {
      throw new UsageError('StackSetOperationInProgress', `Stack set '${name}' has an operation in progress. Call advance() until it ends.`);
    }
    return set;
  }
}

function getInstance(set: StackSet, location: InstanceLocation): Instance {
  const instance = findInstance(set, location);
  if (!instance) {
    throw new UsageError(
      'StackInstanceNotFound',
      `Stack set '${set.name}' has no instance in account ${location.account} and region ${location.region}. Use one that instances() lists.`,
    );
  }
  return instance;
}
