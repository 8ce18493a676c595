import { getLocationKey } from '../instance-location';
import { OPERATION_START_SECONDS } from '../random';
import { StackSetsContext } from './context';
import { History } from './history';
import { InstanceDeployer } from './instance-deployer';
import { InstanceQuota } from './instance-quota';
import {
  findInstance, Instance, InstanceResult, InstanceState, InstanceTask, Operation, OperationStatus, resolveParameterValues, ResultCounts,
  setInstanceState, Target,
} from './model';
import { getMaxRunningCount, getRegionLimits, isParallel, RegionLimits } from './preferences';

// All instances share these objects, because a rehearsal can have a million instances.
const NO_OVERRIDES = {};
const PENDING_RESULT: InstanceResult = { status: 'PENDING' };
const RUNNING_RESULT: InstanceResult = { status: 'RUNNING' };

/** Under managed execution, an operation is QUEUED for this part of `OPERATION_START_SECONDS` even if nothing conflicts with it. */
const CONFLICT_CHECK_SECONDS = 5;
const TOLERANCE_EXCEEDED = 'Cancelled since failure tolerance has exceeded';

/** The tasks of an operation in one region. Tasks before `nextTaskIndex` have started or were cancelled. */
interface RegionQueue {
  readonly region: string;
  readonly tasks: InstanceTask[];
  readonly limits: RegionLimits;
  readonly counts: ResultCounts;
  nextTaskIndex: number;
}

/** Runs one stack set operation with the concurrency and failure tolerance of its preferences. */
export class OperationRunner {
  private regionQueues: RegionQueue[] = [];
  private hasStarted = false;
  private failed = false;

  constructor(
    private readonly context: StackSetsContext,
    private readonly operation: Operation,
    private readonly deployer: InstanceDeployer,
    private readonly quota: InstanceQuota,
    private readonly onEnd: (status: OperationStatus) => void,
  ) {}

  public start(): void {
    const { clock } = this.context;
    const { operation } = this;
    const setRunning = (): void => {
      if (operation.status.current === 'QUEUED') operation.status.set(clock.now, 'RUNNING');
    };
    if (operation.set.managedExecution) clock.schedule(CONFLICT_CHECK_SECONDS, setRunning);
    else setRunning();
    for (const instance of operation.outdatesAll ? operation.set.instances.values() : []) {
      if (isOperable(instance)) setInstanceState(instance, clock.now, { status: 'OUTDATED', detailedStatus: 'PENDING' });
    }
    operation.tasks = operation.selectTargets()
      .map((target) => findInstance(operation.set, target) ?? this.addInstance(target))
      .filter((instance) => operation.kind === 'DeleteInstances' || operation.kind === 'ImportStacks' || isOperable(instance))
      .map((instance) => this.createTask(instance));
    this.regionQueues = this.createRegionQueues();
    clock.schedule(OPERATION_START_SECONDS, () => this.startTasks());
  }

  /** Cancels the pending tasks. The operation ends when the running tasks have ended. */
  public stop(): void {
    this.operation.status.set(this.context.clock.now, 'STOPPING');
    this.cancelPendingTasks(this.regionQueues, 'Cancelled since the operation was stopped');
    this.processQueues();
  }

  private addInstance({ account, region, ouId }: Target): Instance {
    const state = new History<InstanceState>(this.context.clock.now, { status: 'OUTDATED', detailedStatus: 'PENDING' });
    const instance: Instance = {
      account,
      region,
      ouId,
      state,
      overrides: NO_OVERRIDES,
      stack: undefined,
      attemptedStackId: undefined,
      inOperation: false,
    };
    this.operation.set.instances.set(getLocationKey(instance), instance);
    this.operation.set.allInstances.push(instance);
    return instance;
  }

  private createTask(instance: Instance): InstanceTask {
    const { now } = this.context.clock;
    const { overrides } = this.operation;
    instance.inOperation = true;
    if (overrides) instance.overrides = resolveParameterValues(overrides, instance.overrides);
    this.setTaskState(instance, {
      status: getPendingStatus(instance),
      detailedStatus: 'PENDING',
      reason: 'User initiated operation',
    });
    return { instance, result: new History<InstanceResult>(now, PENDING_RESULT) };
  }

  private createRegionQueues(): RegionQueue[] {
    const { preferences = {}, set, tasks } = this.operation;
    const regionOrder = isParallel(preferences) ? [] : preferences.RegionOrder ?? [];
    return [...new Set([...regionOrder, ...tasks.map((task) => task.instance.region)])].flatMap((region) => {
      const regionTasks = tasks.filter((task) => task.instance.region === region);
      const percentageBase = this.context.unknowns.percentagesOfWholeSet
        ? [...set.instances.values()].filter((instance) => instance.region === region)
        : regionTasks;
      const counts = { PENDING: regionTasks.length, RUNNING: 0, SUCCEEDED: 0, FAILED: 0, CANCELLED: 0, SKIPPED: 0 };
      return regionTasks.length === 0
        ? []
        : [{ region, tasks: regionTasks, limits: getRegionLimits(preferences, percentageBase.length), counts, nextTaskIndex: 0 }];
    });
  }

  private startTasks(): void {
    const { operation } = this;
    const accounts = [...new Set(operation.tasks.map((task) => task.instance.account))];
    operation.counts = new Map(this.regionQueues.map((queue) => [queue.region, queue.counts]));
    operation.accounts = {
      total: accounts.length,
      withoutRole: accounts.filter((account) => this.deployer.provisionRole(operation, account)).length,
    };
    const failedDependency = operation.dependencies?.find((other) => other.status.current !== 'SUCCEEDED');
    if (failedDependency && this.context.unknowns.failedDependencyBlocks) {
      this.failed = true;
      operation.reason = `The deployment of StackSet ${failedDependency.set.name}, which this one depends on, did not succeed`;
      this.cancelPendingTasks(this.regionQueues, operation.reason);
    }
    this.hasStarted = true;
    this.processQueues();
  }

  private readonly processQueues = (): void => {
    const { operation } = this;
    if (!this.hasStarted || operation.endTime) return;
    for (const queue of this.regionQueues) {
      this.fillConcurrencySlots(queue);
      if (!isDone(queue) && !isParallel(operation.preferences ?? {})) return;
    }
    if (!this.regionQueues.every(isDone)) return;
    for (const { instance } of operation.tasks) instance.inOperation = false;
    if (operation.status.current === 'STOPPING') this.onEnd('STOPPED');
    else this.onEnd(this.failed ? 'FAILED' : 'SUCCEEDED');
  };

  private fillConcurrencySlots(queue: RegionQueue): void {
    const maxRunningCount = getMaxRunningCount(this.operation.preferences ?? {}, queue.limits, queue.counts.FAILED);
    while (queue.nextTaskIndex < queue.tasks.length && queue.counts.RUNNING < maxRunningCount && this.quota.tryAcquire(this.processQueues)) {
      this.runTask(queue, queue.tasks[queue.nextTaskIndex++]);
    }
  }

  private runTask(queue: RegionQueue, task: InstanceTask): void {
    const { clock, unknowns } = this.context;
    this.setTaskResult(queue, task, RUNNING_RESULT);
    this.setTaskState(task.instance, {
      status: getPendingStatus(task.instance),
      detailedStatus: 'RUNNING',
      reason: 'User initiated operation',
    });
    const change = this.deployer.startChange(this.operation, task.instance);
    clock.schedule(change.seconds, () => {
      this.setTaskResult(queue, task, change.finish());
      if (queue.counts.FAILED > queue.limits.tolerance) {
        this.failed = true;
        this.cancelPendingTasks(
          isParallel(this.operation.preferences ?? {}) && !unknowns.failedRegionHaltsOthers ? [queue] : this.regionQueues, TOLERANCE_EXCEEDED,
        );
      }
      this.quota.release();
      this.processQueues();
    });
  }

  private cancelPendingTasks(regionQueues: RegionQueue[], reason: string): void {
    for (const queue of regionQueues) {
      for (const task of queue.tasks.slice(queue.nextTaskIndex)) {
        const status = getPendingStatus(task.instance);
        this.setTaskResult(queue, task, { status: 'CANCELLED', reason });
        this.setTaskState(task.instance, { status, detailedStatus: isOperable(task.instance) ? 'CANCELLED' : status, reason });
      }
      queue.nextTaskIndex = queue.tasks.length;
    }
  }

  /** A drift detection changes only LastOperationId. */
  private setTaskState(instance: Instance, change: Pick<InstanceState, 'status' | 'detailedStatus' | 'reason'>): void {
    const { id, kind } = this.operation;
    const { status, detailedStatus, reason } = kind === 'DetectDrift' ? instance.state.current : change;
    setInstanceState(instance, this.context.clock.now, { status, detailedStatus, reason, lastOperationId: id });
  }

  private setTaskResult(queue: RegionQueue, task: InstanceTask, result: InstanceResult): void {
    queue.counts[task.result.current.status]--;
    queue.counts[result.status]++;
    task.result.set(this.context.clock.now, result);
  }
}

function isDone(queue: RegionQueue): boolean {
  return queue.counts.PENDING + queue.counts.RUNNING === 0;
}

function isOperable(instance: Instance): boolean {
  return instance.state.current.status !== 'INOPERABLE';
}

function getPendingStatus(instance: Instance): InstanceState['status'] {
  return isOperable(instance) ? 'OUTDATED' : 'INOPERABLE';
}
