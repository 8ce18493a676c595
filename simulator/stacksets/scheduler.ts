import { getLocationKey } from '../instance-location';
import { getSeededUuid } from '../random';
import { ServiceError } from '../service';
import { StackSetsContext } from './context';
import { checkToken, createConflictError, createLimitExceededError, createNotFoundError, createOperationInProgressError } from './errors';
import { History } from './history';
import { InstanceDeployer } from './instance-deployer';
import { InstanceQuota } from './instance-quota';
import { findInstance, Operation, OperationRequest, OperationStatus, StackSet } from './model';
import { OperationRunner } from './operation-runner';

const MAX_QUEUED = 10_000;

/** Accepts or rejects stack set operations, queues them, and starts each when it can run. */
export class Scheduler {
  private readonly deployer: InstanceDeployer;
  private readonly runners = new Map<Operation, OperationRunner>();
  private readonly quotas = new Map<string, InstanceQuota>();
  private readonly setsWithQueuedOperations = new Set<StackSet>();

  constructor(private readonly context: StackSetsContext) {
    this.deployer = new InstanceDeployer(context);
  }

  /** Handles a request to start an operation. Calls `prepare` only if `id` is new and `set` can accept another operation. */
  public acceptOperation(set: StackSet, id: string | undefined, prepare: () => OperationRequest): { OperationId: string } {
    checkToken(id, 'operationId');
    const previous = set.operations.find((operation) => operation.id === id);
    if (previous) {
      if (previous.endTime && previous !== set.operations.at(-1)) {
        throw createConflictError('StaleRequest', `Another operation has been performed on StackSet ${set.name} since ${id}`);
      }
      if (this.context.unknowns.repeatedOperationIdRejected) throw createConflictError('OperationIdAlreadyExists', `Operation ${id} already exists`);
      return { OperationId: previous.id };
    }
    if (set.activeOperations.size > 0 && !set.managedExecution) throw createOperationInProgressError(set);
    if (set.activeOperations.size > MAX_QUEUED) throw createLimitExceededError(`A StackSet can have at most ${MAX_QUEUED} queued operations`);
    return { OperationId: this.enqueue(set, { ...prepare(), id }).id };
  }

  public enqueue(set: StackSet, request: OperationRequest): Operation {
    const operation = this.recordOperation(set, request, 'QUEUED');
    set.activeOperations.add(operation);
    this.setsWithQueuedOperations.add(set);
    this.startQueued(set);
    return operation;
  }

  /** Adds an operation to the set's history without running it. */
  public recordOperation(set: StackSet, request: OperationRequest, status: OperationStatus): Operation {
    const { clock, seed } = this.context;
    const operation: Operation = {
      ...request,
      id: request.id ?? getSeededUuid(seed, 'operation', set.id, set.operations.length),
      set,
      definition: set.definition,
      status: new History(clock.now, status),
      creationTime: clock.date,
      tasks: [],
    };
    set.operations.push(operation);
    return operation;
  }

  public stopOperation(operation: Operation): void {
    const status = operation.status.current;
    if (status !== 'RUNNING' && !(status === 'QUEUED' && this.context.unknowns.queuedOperationStoppable)) {
      throw new ServiceError('InvalidOperationException', `Operation ${operation.id} cannot be stopped while it is ${status}`);
    }
    const runner = this.runners.get(operation);
    if (runner) runner.stop();
    else this.endOperation(operation, 'STOPPED');
  }

  private startQueued(set: StackSet): void {
    for (const operation of set.activeOperations) {
      if (this.runners.has(operation)) continue;
      if (!this.canStart(operation)) return;
      const quota = this.quotas.getOrInsertComputed(getLocationKey(set.adminLocation), () => new InstanceQuota());
      const runner = new OperationRunner(this.context, operation, this.deployer, quota, (status) => this.endOperation(operation, status));
      this.runners.set(operation, runner);
      runner.start();
    }
    this.setsWithQueuedOperations.delete(set);
  }

  private canStart(operation: Operation): boolean {
    const { set } = operation;
    if (operation.dependencies?.some((other) => !other.endTime)) return false;
    const running = [...set.activeOperations].filter((other) => this.runners.has(other));
    if (running.length === 0) return true;
    return set.managedExecution && this.context.unknowns.concurrentManagedExecution
      && [operation, ...running].every((other) => other.kind !== 'UpdateSet')
      && operation.selectTargets().every((target) => !findInstance(set, target)?.inOperation);
  }

  private endOperation(operation: Operation, status: OperationStatus): void {
    const { clock } = this.context;
    operation.status.set(clock.now, status);
    operation.endTime = clock.date;
    operation.set.activeOperations.delete(operation);
    this.runners.delete(operation);
    for (const set of this.setsWithQueuedOperations) this.startQueued(set);
  }
}

export function getOperation(set: StackSet, id: string | undefined): Operation {
  const operation = set.operations.findLast((candidate) => candidate.id === id);
  if (!operation) throw createNotFoundError('Operation', `Operation ${id} not found in StackSet ${set.name}`);
  return operation;
}
