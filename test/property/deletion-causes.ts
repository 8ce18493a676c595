// The deletion rules as an invariant: every deleted stack has a cause that the rules allow. This module imports nothing from the product.
import assert from 'node:assert';
import { Configuration } from './configuration';
import { computeExpectedInstances, DeployedStacks, Membership } from './model';

const DEFAULT_MAX_DELETED_STACKS = 50;

export interface DeletionContext {
  readonly stage: string;
  /** The configuration that is in effect once the current run has ended. */
  readonly configuration?: Configuration;
  readonly now: number;
}

/** Records the events that permit deleting a stack. Each permission is for a stack id, so it never covers a later stack of the same instance. */
export class DeletionCauses {
  /** The configurations since, and including, the last one that was deployed successfully. */
  private configurations: Configuration[] = [];
  /** Stacks that the running deployment, or one that failed with rollback disabled, drops. They may be deleted only after a success. */
  private tentativelyDroppedIds = new Set<string>();
  private readonly permittedIds = new Set<string>();
  /** The stacks that existed when the running deployment started. */
  private preexistingIds?: Set<string>;
  private readonly firstChangeTimes = new Map<string, number>();
  private unconfirmedBudget = Infinity;
  /** True from a confirmation until the next successful deployment. */
  private hasValidToken = false;

  constructor(
    private readonly scenario: { selfManaged: string[]; followAccounts: boolean; deleteAfterSeconds?: number; maxDeletedStacks?: number },
  ) {}

  recordAccountChange(account: string, time: number): void {
    this.firstChangeTimes.getOrInsert(account, time);
  }

  /** Returns true if the organization has changed `account`, so that its untargeted stacks may be pending deletions. */
  mayBePending(account: string): boolean {
    return this.firstChangeTimes.has(account);
  }

  /** An operator approves the deletion of the stacks that `configuration` does not target in one of `memberships`. */
  recordApproval(stacks: DeployedStacks, configuration: Configuration, memberships: Membership[]): void {
    for (const membership of memberships) {
      const expected = computeExpectedInstances(configuration, membership, this.scenario.selfManaged);
      for (const [key, { stackId }] of stacks) if (!expected.has(key)) this.permittedIds.add(stackId);
    }
  }

  /** `adoptedName` is a stack set that the deployment adopts. With `isLimitChecked`, only its own deletions follow the deployment. */
  startDeployment(stacks: DeployedStacks, configuration: Configuration, adoptedName: string | undefined, isLimitChecked: boolean): void {
    this.preexistingIds = new Set(stacks.values().map(({ stackId }) => stackId));
    this.configurations.push(configuration);
    this.unconfirmedBudget = isLimitChecked ? this.scenario.maxDeletedStacks ?? DEFAULT_MAX_DELETED_STACKS : Infinity;
    for (const { stackSet, stackId } of stacks.values()) if (stackSet === adoptedName) this.tentativelyDroppedIds.add(stackId);
  }

  recordConfirmation(): void {
    this.hasValidToken = true;
  }

  /** Called when the waves can start. Finds the stacks that an earlier configuration targets and the new one does not, in the same membership. */
  recordDroppedStacks(stacks: DeployedStacks, memberships: Membership[]): void {
    for (const membership of memberships) {
      const expectations = this.configurations.map((configuration) => computeExpectedInstances(configuration, membership, this.scenario.selfManaged));
      for (const [key, { stackId }] of stacks) {
        if (!expectations.at(-1)!.has(key) && expectations.some((expected) => expected.has(key))) this.tentativelyDroppedIds.add(stackId);
      }
    }
  }

  finishDeployment(stacks: DeployedStacks, status: string): void {
    if (status.endsWith('ROLLBACK_COMPLETE') || status.endsWith('_FAILED')) {
      // A later job may finish removing what a failed deployment created.
      for (const { stackId } of stacks.values()) if (!this.preexistingIds!.has(stackId)) this.permittedIds.add(stackId);
    } else {
      this.tentativelyDroppedIds.forEach((stackId) => this.permittedIds.add(stackId));
      this.tentativelyDroppedIds = new Set();
      this.configurations = this.configurations.slice(-1);
      this.hasValidToken = false;
    }
    if (status.endsWith('ROLLBACK_COMPLETE') && this.configurations.length <= 2) {
      this.tentativelyDroppedIds = new Set();
      this.configurations.pop();
    }
    this.preexistingIds = undefined;
  }

  checkDeletion(stack: { stackId: string; stackSet: string; account: string }, description: string, context: DeletionContext): void {
    const { stage, configuration, now } = context;
    const { followAccounts, deleteAfterSeconds = Infinity } = this.scenario;
    const isRolledBack = stage === 'rollback' && !this.preexistingIds?.has(stack.stackId);
    const hasExpired = followAccounts && now - (this.firstChangeTimes.get(stack.account) ?? Infinity) >= deleteAfterSeconds;
    if (stage === 'destroy' || isRolledBack || hasExpired || this.permittedIds.has(stack.stackId)) return;
    const isDropped = !configuration?.[stack.stackSet] || (stage === 'cleanup' && this.tentativelyDroppedIds.has(stack.stackId));
    assert(isDropped, `deletion cause: nothing permits the ${description}`);
    if (stage !== 'cleanup') return;
    this.permittedIds.add(stack.stackId);
    assert(this.hasValidToken || --this.unconfirmedBudget >= 0, `deletion limit: the ${description} exceeds maxDeletedStacks without a confirmation`);
  }
}
