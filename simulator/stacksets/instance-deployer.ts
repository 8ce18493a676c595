import { isDeepStrictEqual } from 'node:util';
import { AccountRegionMap } from '../instance-location';
import { EvaluatedStack, StackRequest } from '../organization/instance-stacks';
import { Attempt, getInstanceSeconds, getSeededUuid, MEDIAN_UNCHANGED_INSTANCE_SECONDS } from '../random';
import { StackFailure } from '../template';
import { StackSetsContext } from './context';
import { checkDrift } from './drift';
import { attachStack } from './import';
import { Definition, getEffectiveParameters, Instance, InstanceResult, InstanceState, Operation, removeInstance, setInstanceState } from './model';

/** A started change to an instance. After `seconds`, the runner calls `finish` to apply it. */
export interface PendingChange {
  readonly seconds: number;
  finish(): InstanceResult;
}

const SUCCEEDED: InstanceResult = { status: 'SUCCEEDED' };

/** Applies an operation to a single instance. */
export class InstanceDeployer {
  /** Keyed by stack set name, so that attempt numbers continue after a stack set is deleted and created again. */
  private readonly attemptCountsBySet = new Map<string, AccountRegionMap<Record<Attempt['action'], number>>>();
  /** Maps `<account>/<role name>` to the id of the stack set whose role stack created the role. StackSets never deletes that stack. */
  private readonly setIdsByRole = new Map<string, string>();

  constructor(private readonly context: StackSetsContext) {}

  public startChange(operation: Operation, instance: Instance): PendingChange {
    const { organization, unknowns } = this.context;
    if (operation.kind === 'DetectDrift') return this.startNoOp(operation, instance, () => this.checkDrift(operation, instance));
    if (operation.retainStacks) return this.startNoOp(operation, instance, () => this.removeRecord(operation, instance));
    if (operation.kind === 'ImportStacks') return this.startNoOp(operation, instance, () => this.finishImport(operation, instance));
    const state = organization.findAccount(instance.account)?.state ?? 'ACTIVE';
    if (state === 'CLOSED' && operation.kind === 'DeleteInstances' && operation.definition.serviceManaged && unknowns.closedAccountDeleteInoperable) {
      const failure = { status: 'FAILED', reason: `Account ${instance.account} is closed` } as const;
      return { seconds: 0, finish: () => this.setFinalState(instance, 'INOPERABLE', 'INOPERABLE', failure) };
    }
    if (state !== 'ACTIVE' && (operation.definition.serviceManaged || unknowns.selfManagedSkipsClosedAccounts)) {
      return { seconds: 0, finish: () => this.skipInactiveAccount(operation, instance) };
    }
    const reason = this.provisionRole(operation, instance.account);
    if (reason) return { seconds: 0, finish: () => this.setFinalState(instance, 'OUTDATED', 'CANCELLED', { status: 'SKIPPED', reason }) };
    return operation.kind === 'DeleteInstances' ? this.startDelete(operation, instance) : this.startDeploy(operation, instance);
  }

  /** Creates the custom execution role of `operation` in `account`, if it is missing. Returns the reason if that fails. */
  public provisionRole({ definition, set, kind }: Operation, account: string): string | undefined {
    const { options, unknowns } = this.context;
    if (definition.roleTemplate === undefined || kind === 'DeleteInstances' || kind === 'DetectDrift') return undefined;
    const reason = options.roleProvisioningFailure?.(account);
    if (reason) return reason;
    const ownerId = this.setIdsByRole.getOrInsert(`${account}/${definition.executionRoleName}`, set.id);
    return ownerId !== set.id && unknowns.executionRoleNameConflicts ? `${definition.executionRoleName} already exists in another stack` : undefined;
  }

  private checkDrift(operation: Operation, instance: Instance): InstanceResult {
    const reason = this.getAccessError(operation, instance);
    return reason ? { status: 'FAILED', reason } : checkDrift(this.context, operation, instance);
  }

  private finishImport(operation: Operation, instance: Instance): InstanceResult {
    const reason = this.getAccessError(operation, instance) ?? catchStackFailure(() => attachStack(this.context, operation, instance));
    return reason
      ? this.setFinalState(instance, 'INOPERABLE', 'FAILED_IMPORT', { status: 'FAILED', reason })
      : this.setFinalState(instance, 'CURRENT', 'SUCCEEDED', SUCCEEDED);
  }

  private skipInactiveAccount(operation: Operation, instance: Instance): InstanceResult {
    const { unknowns } = this.context;
    if (operation.kind === 'DeleteInstances' && !unknowns.skippedDeleteKeepsRecord) return this.removeRecord(operation, instance);
    const result = { ...SUCCEEDED, reason: `Account ${instance.account} is suspended` };
    return this.setFinalState(instance, unknowns.skippedInstanceIsCurrent ? 'CURRENT' : 'OUTDATED', 'SKIPPED_SUSPENDED_ACCOUNT', result);
  }

  private startDelete(operation: Operation, instance: Instance): PendingChange {
    const { stack } = instance;
    if (!stack) return this.startNoOp(operation, instance, () => this.removeRecord(operation, instance));
    return this.startAttempt(operation, instance, () => () => {
      this.context.stacks.delete(stack.stackId);
      return this.removeRecord(operation, instance);
    });
  }

  private startDeploy(operation: Operation, instance: Instance): PendingChange {
    const { stacks, unknowns } = this.context;
    const { definition } = operation;
    const succeed = (reason?: string): InstanceResult =>
      this.setFinalState(instance, 'CURRENT', 'SUCCEEDED', reason ? { ...SUCCEEDED, reason } : SUCCEEDED);
    const request = this.buildStackRequest(operation, instance, definition);
    const previous = instance.stack;
    const checkStackExists = (): void => {
      if (!previous || stacks.exists(previous.stackId)) return;
      throw new StackFailure(unknowns.deletedStackReportedByStatus
        ? `Stack:${previous.stackId} is in DELETE_COMPLETE state and can not be updated.`
        : `Stack [${previous.stackId}] does not exist`);
    };
    const hasAccess = !this.getAccessError(operation, instance);
    if (!previous && hasAccess && unknowns.failedCreateHasStackId) instance.attemptedStackId = request.stackId;
    if (previous && hasAccess && !unknowns.noChangeUpdateTouchesStacks && this.isUnchanged(previous, request)) {
      return this.startNoOp(operation, instance, () => succeed('No updates are to be performed.'), MEDIAN_UNCHANGED_INSTANCE_SECONDS);
    }
    return this.startAttempt(operation, instance, () => {
      checkStackExists();
      const stack = stacks.evaluate(request, definition.template);
      return () => {
        checkStackExists();
        stacks.put(stack);
        instance.stack = stack;
        return succeed();
      };
    });
  }

  private buildStackRequest(operation: Operation, instance: Instance, definition: Definition): StackRequest {
    const { account, region } = instance;
    const { set } = operation;
    const stackName = instance.stack?.stackName ?? `StackSet-${set.name}-${getSeededUuid(this.context.seed, set.id, operation.id, account, region)}`;
    return {
      stackSet: set.name,
      account,
      region,
      stackName,
      stackId: instance.stack?.stackId ?? this.context.stacks.formatStackId(stackName, instance),
      template: definition.templateText,
      parameters: getEffectiveParameters(definition, instance.overrides),
      tags: definition.tags,
    };
  }

  private isUnchanged(stack: EvaluatedStack, request: StackRequest): boolean {
    const { environments, stacks, unknowns } = this.context;
    const reads = [...stack.contents.ssmParameters, ...unknowns.changedSsmReferenceNoticed ? stack.contents.ssmReferences : []];
    return stacks.exists(stack.stackId) && stack.template === request.template
      && isDeepStrictEqual([stack.parameters, stack.tags], [request.parameters, request.tags])
      && reads.every(([name, value]) => environments.getEnvironment(stack).getParameter(name)?.value === value);
  }

  /**
   * Returns the reason why StackSets cannot assume the execution role, or undefined. An account that leaves the organization loses the
   * service-managed role, but auto-deployment (`automatic`) can still delete its stacks.
   */
  private getAccessError({ definition, automatic, set }: Operation, instance: Instance): string | undefined {
    const { organization, environments } = this.context;
    const account = organization.findAccount(instance.account);
    const administrationRole = { account: set.adminLocation.account, roleArn: definition.administrationRoleArn };
    const hasAccess = definition.serviceManaged
      ? automatic || account?.ou
      : account?.state === 'ACTIVE' && environments.canAssumeRole(account.id, definition.executionRoleName, administrationRole);
    if (hasAccess) return undefined;
    const [role, administrator] = definition.serviceManaged
      ? ['stacksets-exec', 'AWSServiceRoleForCloudFormationStackSetsOrgAdmin']
      : [definition.executionRoleName, definition.administrationRoleArn.split('/').at(-1)];
    return `Account ${instance.account} should have '${role}' role with trust relationship to Role '${administrator}'.`;
  }

  /** Takes as long as an attempt unless `medianSeconds` is given, but does not modify the stack and is not recorded as an attempt. */
  private startNoOp(operation: Operation, instance: Instance, finish: () => InstanceResult, medianSeconds?: number): PendingChange {
    return { seconds: this.getAttemptSeconds(this.buildNextAttempt(operation, instance), medianSeconds), finish };
  }

  /** Calls `prepare` now, and the function that it returns when the attempt ends. A StackFailure from either fails the attempt. */
  private startAttempt(operation: Operation, instance: Instance, prepare: () => () => InstanceResult): PendingChange {
    const { clock, options, attempts } = this.context;
    const attempt = this.buildNextAttempt(operation, instance);
    const { stackSet, account, region, action, number } = attempt;
    this.getAttemptCounts(stackSet, instance)[action] = number;
    const start = clock.now;
    const commit = this.getAccessError(operation, instance) ?? options.instanceFailure?.(attempt) ?? catchStackFailure(prepare);
    return {
      seconds: this.getAttemptSeconds(attempt),
      finish: () => {
        const outcome = typeof commit === 'string' ? commit : catchStackFailure(commit);
        if (typeof outcome !== 'string') {
          attempts.push({ stackSet, account, region, action, number, status: 'SUCCEEDED', start, end: clock.now });
          return outcome;
        }
        const failure = { status: 'FAILED', reason: outcome } as const;
        attempts.push({ ...attempt, ...failure, start, end: clock.now });
        return action === 'DELETE'
          ? this.setFinalState(instance, 'INOPERABLE', 'INOPERABLE', failure)
          : this.setFinalState(instance, 'OUTDATED', 'FAILED', failure);
      },
    };
  }

  private buildNextAttempt({ set, kind }: Operation, instance: Instance): Attempt {
    const { account, region, stack } = instance;
    const deployment = stack ? 'UPDATE' : 'CREATE';
    const action = kind === 'DeleteInstances' ? 'DELETE' : deployment;
    return { stackSet: set.name, account, region, action, number: this.getAttemptCounts(set.name, instance)[action] + 1 };
  }

  private getAttemptCounts(stackSet: string, instance: Instance): Record<Attempt['action'], number> {
    return this.attemptCountsBySet
      .getOrInsertComputed(stackSet, () => new AccountRegionMap(() => ({ CREATE: 0, UPDATE: 0, DELETE: 0 })))
      .getOrCreate(instance);
  }

  private getAttemptSeconds(attempt: Attempt, medianSeconds?: number): number {
    return this.context.options.instanceSeconds?.(attempt) ?? getInstanceSeconds(this.context.seed, attempt, medianSeconds);
  }

  private setFinalState(instance: Instance, status: InstanceState['status'], detailedStatus: string, result: InstanceResult): InstanceResult {
    setInstanceState(instance, this.context.clock.now, { status, detailedStatus, reason: result.reason });
    return result;
  }

  private removeRecord(operation: Operation, instance: Instance): InstanceResult {
    removeInstance(operation.set, instance, this.context.clock.now);
    return SUCCEEDED;
  }
}

function catchStackFailure<T>(action: () => T): T | string {
  try {
    return action();
  } catch (error) {
    if (error instanceof StackFailure) return error.message;
    throw error;
  }
}
