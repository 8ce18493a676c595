import { AccountOrder } from '../../controller/account-order';
import { getAccountIds } from '../../model/instance-key';
import { hasPassed, StackSetResult, succeededWithoutFailures } from '../../model/stack-set-result';
import { PlanWave, StackSetStep } from '../../planner/rollout-graph';
import { Rollout } from './rollout';

const CHECK_INTERVAL_MS = 1000;
const IDLE_DELAY_MS = 30_000;

/** Tracks which accounts each running step of a rollout has finished, with `Ordering.PER_ACCOUNT`. */
export class AccountProgress {
  /** By step id: the accounts of the step's stage that it has not reported as finished. */
  private readonly unfinishedAccounts = new Map<string, Set<string>>();
  /** The number of steps that are running and not waiting for an account. */
  private workingStepCount = 0;

  constructor(private readonly rollout: Rollout) {}

  /** Runs `step` with `run`, again whenever an earlier step has ended with failed accounts, which `run` must then hold back. */
  public async runStep(
    step: StackSetStep<PlanWave>, run: (order: AccountOrder, earlierResults: StackSetResult[]) => Promise<StackSetResult>,
  ): Promise<StackSetResult> {
    const { job, record } = this.rollout;
    this.workingStepCount++;
    try {
      for (;;) {
        const earlierResults = step.accountDependsOn.flatMap((id) => record.results[id] ?? []);
        const order = this.createOrder(step, earlierResults);
        // The results of earlier steps that did not pass are omitted, so that the run still drains its operations.
        const result = await run(order, earlierResults.filter(hasPassed));
        if (result.passed || result.errorMessage || job.record.cancellationReason || !order.isStale) return result;
      }
    } finally {
      this.workingStepCount--;
    }
  }

  private createOrder(step: StackSetStep<PlanWave>, knownResults: StackSetResult[]): AccountOrder {
    const { record, steps } = this.rollout;
    // An account is most likely to wait for the latest wave.
    const earlierSteps = steps.filter((other): other is StackSetStep<PlanWave> => (
      other.kind === 'stackSet' && step.accountDependsOn.includes(other.id) && !record.passedRunOrders.includes(other.wave.runOrder)
    )).reverse();
    const isStale = (): boolean => earlierSteps.some(({ id }) => {
      const result = record.results[id];
      return result && !succeededWithoutFailures(result) && !knownResults.includes(result);
    });
    const isWaiting = (accountId: string): boolean => earlierSteps.some((earlier) => {
      const result = record.results[earlier.id];
      if (result) return !succeededWithoutFailures(result) && !(result.passed && knownResults.includes(result));
      return record.isSerial === true || this.getUnfinishedAccounts(earlier).has(accountId);
    });
    return {
      hasDependents: steps.some((other) => other.kind === 'stackSet' && other.accountDependsOn.includes(step.id)),
      get isStale() {
        return isStale();
      },
      get isSerial() {
        return record.isSerial === true;
      },
      set isSerial(value) {
        record.isSerial = value;
      },
      isWaiting,
      reportFinished: (accountIds) => {
        const unfinishedAccounts = this.getUnfinishedAccounts(step);
        const finishedIds = [...accountIds].filter((accountId) => unfinishedAccounts.delete(accountId));
        if (finishedIds.length > 0) record.finishedAccounts[step.id] = [...record.finishedAccounts[step.id] ?? [], ...finishedIds].sort();
      },
      waitForAccounts: (accountIds) => this.waitUntil(() => isStale() || !accountIds.every(isWaiting)),
    };
  }

  private getUnfinishedAccounts({ id, stackSet, stageIndex }: StackSetStep<PlanWave>): Set<string> {
    const { rollout } = this;
    return this.unfinishedAccounts.getOrInsertComputed(id, () => (
      getAccountIds(rollout.listStageKeys(stackSet, stageIndex)).difference(new Set(rollout.record.finishedAccounts[id]))
    ));
  }

  private async waitUntil(condition: () => boolean): Promise<void> {
    const { job } = this.rollout;
    this.workingStepCount--;
    try {
      for (let idleCheckCount = 0; !condition() && !job.record.cancellationReason;) {
        idleCheckCount = this.workingStepCount === 0 ? idleCheckCount + 1 : 0;
        // Every other step waits too, or has left its wait to the state machine.
        await job.sleepOrRequeue(idleCheckCount > 2 ? IDLE_DELAY_MS : CHECK_INTERVAL_MS);
      }
    } finally {
      this.workingStepCount++;
    }
  }
}
