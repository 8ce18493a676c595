// Operates the alarms, approvals and calendar of one deployment, and asserts that no instance changes before its gates have passed.
// This module imports nothing from the product. The provider's log only triggers actions; every assertion uses the simulator's state.
import assert from 'node:assert';
import type { Attempt, SimulatedOrganization } from '../../simulator';
import { getAccountId } from '../support/fixtures';
import { computeExpectedInstances, getDeployedStacks, getInstanceKey, type Membership } from './model';
import type { RunState } from './run-state';
import { CALENDAR_NAME, listStageIndexes } from './stages';

export interface GateEvents {
  /** If absent, no stage is approved. */
  readonly approvalDelaySeconds?: number;
  /** The alarm fires after `bakeFraction` of the bake time has passed since the first change in a stage whose index is at least `stageIndex`. */
  readonly alarm?: { readonly stageIndex: number; readonly bakeFraction: number; readonly recovers: boolean };
  /** The calendar closes before the deployment, or at its first change. */
  readonly closure?: { readonly isInitial: boolean; readonly seconds: number };
  /** An account moves when the first gate starts to wait. */
  readonly move?: { readonly account: number; readonly ouPath: string };
}

export class Gates {
  /** Whether an alarm has fired or an approval was withheld. */
  mustFail = false;
  private isRunning = true;
  private readonly approvedNames = new Set<string>();
  /** When the last change of each stage started, by stage index. */
  private readonly lastChangeTimes = new Map<number, number>();
  /** The index of the stage in which the rollout must stop, because of an alarm or a failure. */
  private stopIndex = Infinity;
  private closure?: { readonly until: number; readonly firstStageIndex: number };
  /** The membership after `events.move`, and the index of the first stage that had not started by then. */
  private completedMove?: { readonly membership: Membership; readonly firstStageIndex: number };

  constructor(
    private readonly org: SimulatedOrganization,
    private readonly state: RunState,
    private readonly events: GateEvents,
    private readonly moveAccount: (move: NonNullable<GateEvents['move']>) => void,
  ) {
    for (const { name } of state.rollout.stages) org.setAlarmState(name, 'OK');
    if (state.rollout.hasCalendar) org.setCalendarState(CALENDAR_NAME, 'OPEN');
    if (events.closure?.isInitial) this.closeCalendar(0);
  }

  /** Cancels the scheduled actions. */
  close(): void {
    this.isRunning = false;
  }

  handleLogMessage(message: string): void {
    if (!message.includes('"event":"gate-waiting"')) return;
    const { gate, stage } = JSON.parse(message);
    const { approvalDelaySeconds, move } = this.events;
    const firstStageIndex = this.state.rollout.stages.findIndex(({ name }) => name === stage) + (gate === 'bake' ? 1 : 0);
    this.schedule(0, () => {
      if (!move || this.completedMove || gate === 'calendar') return;
      this.moveAccount(move);
      this.completedMove = { membership: this.state.currentMembership, firstStageIndex };
    });
    if (gate !== 'approval') return;
    if (approvalDelaySeconds === undefined) {
      this.mustFail = true;
      return;
    }
    this.schedule(approvalDelaySeconds, () => {
      this.approvedNames.add(stage);
      void this.org.approve('Baseline', { stage });
    });
  }

  /** Called at the start of each attempt. `failsPermanently` is true if the attempt will fail, and so will every retry. */
  checkAttempt(attempt: Attempt, failsPermanently: boolean): void {
    const { org, state, state: { rollout } } = this;
    if (attempt.action === 'DELETE' || state.externallyModifiedSets.has(attempt.stackSet) || state.blockedAccounts.has(attempt.account)) return;
    const indexes = this.listPossibleIndexes(attempt);
    const stageIndex = Math.min(...indexes);
    const description = `${attempt.action} of ${getInstanceKey(attempt)} in stage ${stageIndex} at ${Math.round(org.now)} s (${state.stage})`;
    const isChecked = state.stage === 'waves' || (state.stage === 'rollback' && state.isConverged && state.memberships.length === 1);
    assert(!isChecked || stageIndex <= this.stopIndex, `gates: ${description} after stage ${this.stopIndex} had failed`);
    if (state.stage !== 'waves' || !this.isChange(attempt)) return;

    const isApproved = (index: number) => !rollout.stages[index]?.requireApproval || this.approvedNames.has(rollout.stages[index].name);
    assert(indexes.some(isApproved), `gates: ${description} without an approval`);
    for (const [index, time] of this.lastChangeTimes) {
      const isBaking = index < stageIndex && org.now < time + rollout.stages[index].bakeSeconds;
      assert(!isBaking, `gates: ${description} during the bake time of stage ${index}`);
    }
    const isClosed = this.closure && stageIndex >= this.closure.firstStageIndex && org.now < this.closure.until;
    assert(!isClosed, `gates: ${description} while the calendar is closed`);

    if (indexes.some((index) => index !== stageIndex)) return;
    this.lastChangeTimes.set(stageIndex, org.now);
    if (failsPermanently && !state.attemptedConfiguration![attempt.stackSet].allowedFailures) this.stopIndex = stageIndex;
    if (!this.closure) this.closeCalendar(stageIndex + 1);
    this.fireAlarm(stageIndex);
  }

  /** Returns the stages in which the provider may deploy `instance`, depending on when it has read the organization. */
  private listPossibleIndexes(instance: Attempt): number[] {
    const { completedMove, state: { rollout, memberships } } = this;
    const indexes = listStageIndexes(rollout, instance, memberships);
    if (
      !completedMove || instance.account !== getAccountId(this.events.move!.account) || completedMove.membership !== memberships.at(-1)
    ) return indexes;
    // An account that moves during a gate gets no change before its new stage, unless its previous stage had started.
    return indexes.map((index) => (index >= completedMove.firstStageIndex ? Math.max(index, indexes.at(-1)!) : index));
  }

  /** Returns false if the instance already runs the attempted definition, or if the deployed configuration gives it the same one. */
  private isChange(attempt: Attempt): boolean {
    const { deployedConfiguration, attemptedConfiguration, memberships, selfManagedSets } = this.state;
    const key = getInstanceKey(attempt);
    const listDefinitions = (configuration) => memberships
      .flatMap((membership) => computeExpectedInstances(configuration, membership, selfManagedSets).get(key)?.definition ?? []);
    const existingDefinitions = [getDeployedStacks(this.org).get(key)?.definition, ...listDefinitions(deployedConfiguration)];
    const attemptedDefinitions = listDefinitions(attemptedConfiguration);
    const isNewAccount = new Set(memberships.map((membership) => JSON.stringify(membership[attempt.account]))).size > 1;
    if (isNewAccount && attempt.action === 'CREATE') return false;
    return attemptedDefinitions.length > 0 && !attemptedDefinitions.some((definition) => existingDefinitions.includes(definition));
  }

  private closeCalendar(firstStageIndex: number): void {
    const { org, events: { closure } } = this;
    if (!closure || !this.state.rollout.hasCalendar) return;
    org.setCalendarState(CALENDAR_NAME, 'CLOSED', { forSeconds: closure.seconds });
    this.closure = { until: org.now + closure.seconds, firstStageIndex };
  }

  /** Fires the alarm of the first stage that has one, before the stage `stageIndex` can have finished its bake time. */
  private fireAlarm(stageIndex: number): void {
    const { org, events: { alarm }, state: { rollout: { stages } } } = this;
    const name = stages.slice(0, stageIndex + 1).find(({ hasAlarm }) => hasAlarm)?.name;
    if (!alarm || !name || stageIndex < alarm.stageIndex || this.mustFail) return;
    this.mustFail = true;
    this.stopIndex = stageIndex;
    const delaySeconds = alarm.bakeFraction * (stages[stageIndex]?.bakeSeconds ?? 0);
    this.schedule(delaySeconds, () => org.setAlarmState(name, 'ALARM'));
    if (alarm.recovers) this.schedule(delaySeconds + 1, () => org.setAlarmState(name, 'OK'));
  }

  private schedule(delaySeconds: number, action: () => void): void {
    this.org.at(delaySeconds, () => this.isRunning && action());
  }
}
