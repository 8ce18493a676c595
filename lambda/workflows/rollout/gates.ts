import { CalendarReading } from '../../aws/change-calendars';
import { readOrganizationForPlans } from '../../aws/organizations';
import { readCalendars } from '../../controller/gate-checks';
import { formatProviderError } from '../../model/errors';
import { InstanceKey } from '../../model/instance-key';
import { OrganizationIndex } from '../../model/organization';
import { awaitAllOrThrow } from '../../model/promises';
import { getPreviousSpec, getTargetSpec } from '../../model/records/plan';
import { getDeletionState } from '../../model/records/plan-deletions';
import { GateKind, GateWait } from '../../model/records/rollout';
import { StackSetRecord } from '../../model/records/stack-set';
import { StackSetTargetSpec } from '../../model/specs';
import { getStackName } from '../../model/stack';
import { getDesiredInstanceKeys } from '../../planner/desired-state';
import { createStageResolver } from '../../planner/stages';
import { MEMO_KEYS, RUN_KEYS } from '../../store/schema/memo-keys';
import { getStageApprovalId } from '../../store/schema/record-kinds';
import { rollOutStackSet } from '../steps/roll-out';
import { Rollout } from './rollout';

/** The interval at which an approval or a calendar is read. A shorter wait would be spent inside the Lambda function. */
const POLL_INTERVAL_MS = 20_000;
/** The part of its job's time that a wave keeps for its own work after a calendar has opened. */
const MAX_RESERVED_WORK_MS = 3600_000;

/** `waiting` means that the gate must be evaluated again at `resumeAt`. */
export type GateResult = 'passed' | 'failed' | { readonly waiting: GateKind; readonly resumeAt: number };

/**
 * Evaluates the approval and then the calendars of the stage `stageIndex`. A stage that has nothing to change waits for neither.
 * `jobEndTime` is the latest time at which the job must end. It is absent if a later resource will do the stage's work.
 */
export async function evaluateEntryGate(rollout: Rollout, stageIndex: number, jobEndTime: number | undefined): Promise<GateResult> {
  const { job, record, spec } = rollout;
  const progress = record.stages[stageIndex];
  const hasWork = async (): Promise<boolean> => progress.hasWork ??= await hasStageWork(rollout, stageIndex);
  if (!progress.wait) await delayMovedInstances(rollout, stageIndex);

  if (rollout.stages[stageIndex].approvalTimeoutSeconds !== undefined && !progress.approval && await hasWork()) {
    const result = await evaluateApproval(rollout, stageIndex);
    if (result !== 'passed') return result;
  }
  const calendar = progress.hasWork === false ? undefined : await readCalendars(job, spec.changeCalendars ?? []);
  if (calendar?.isOpen === false && await hasWork()) return waitForCalendar(rollout, stageIndex, calendar, jobEndTime);
  finishWait(rollout, stageIndex);
  await delayMovedInstances(rollout, stageIndex);
  return 'passed';
}

/** Evaluates the bake time of the stage `stageIndex`, which applies only if the stage changed an instance. */
export function evaluateBakeGate(rollout: Rollout, stageIndex: number): GateResult {
  const progress = rollout.record.stages[stageIndex];
  const { bakeSeconds } = rollout.stages[stageIndex];
  if (progress.needsBake && bakeSeconds > 0) {
    const { until } = startWait(rollout, stageIndex, 'bake', Date.now() + bakeSeconds * 1000);
    if (Date.now() < until) return { waiting: 'bake', resumeAt: until };
  }
  return 'passed';
}

async function evaluateApproval(rollout: Rollout, stageIndex: number): Promise<GateResult> {
  const { job, record } = rollout;
  const { name, approvalTimeoutSeconds } = rollout.stages[stageIndex];
  const { until } = startWait(rollout, stageIndex, 'approval', Date.now() + approvalTimeoutSeconds! * 1000);
  const approval = await job.store.getRecord('stageApproval', getStageApprovalId(record.planId, name));
  if (approval?.rolloutId === record.id) {
    record.stages[stageIndex].approval = approval;
    finishWait(rollout, stageIndex);
    return 'passed';
  }
  if (Date.now() < until) return { waiting: 'approval', resumeAt: Date.now() + POLL_INTERVAL_MS };
  rollout.recordFailure(formatProviderError('ApprovalTimedOut', `Stage ${name} was not approved by ${formatTime(until)}, and was not started. `
    + `Deploy again, and then run \`ordered-stacksets approve ${getStackName(job.stackId)} --stage ${name}\`.`));
  return 'failed';
}

function waitForCalendar(rollout: Rollout, stageIndex: number, { nextTransitionAt }: CalendarReading, jobEndTime: number | undefined): GateResult {
  const { job, spec } = rollout;
  const waiting = { waiting: 'calendar', resumeAt: Date.now() + POLL_INTERVAL_MS } as const;
  if (jobEndTime === undefined) return waiting;
  const reservedMs = Math.min(spec.timeoutSeconds * 1000, MAX_RESERVED_WORK_MS, (jobEndTime - job.record.startedAt) / 2);
  const { until } = startWait(rollout, stageIndex, 'calendar', jobEndTime - reservedMs);
  if (Math.max(Date.now(), nextTransitionAt ?? 0) < until) return waiting;
  const state = nextTransitionAt === undefined ? 'is closed' : `is closed until ${formatTime(nextTransitionAt)}`;
  const subject = spec.stages ? `stage ${spec.stages[stageIndex].name}` : 'the rollout';
  rollout.recordFailure(formatProviderError('CalendarClosed', `The change calendar ${spec.changeCalendars!.join(' or ')} ${state}, `
    + `and ${subject} can wait only until ${formatTime(until)}. Deploy again when it is open.`));
  return 'failed';
}

/** Returns the wait for `gate`, after starting it with the end time `until` if it has not started. */
function startWait(rollout: Rollout, stageIndex: number, gate: GateKind, until: number): GateWait {
  const progress = rollout.record.stages[stageIndex];
  if (progress.wait?.gate === gate) return progress.wait;
  rollout.record.mayOrganizationHaveChanged = true;
  rollout.job.emit({ type: 'gate-waiting', ...rollout.describeStage(stageIndex), gate, until: formatTime(until) });
  return progress.wait = { gate, until };
}

export function finishWait(rollout: Rollout, stageIndex: number): void {
  const progress = rollout.record.stages[stageIndex];
  const gate = progress.wait?.gate;
  const approver = gate === 'approval' ? progress.approval?.approver : undefined;
  if (gate) rollout.job.emit({ type: 'gate-passed', ...rollout.describeStage(stageIndex), gate, approver });
  progress.wait = undefined;
}

/** Returns true if the deployment changes or deletes an instance of the stage `stageIndex`, or if that cannot be known yet. */
async function hasStageWork(rollout: Rollout, stageIndex: number): Promise<boolean> {
  const { job, record, spec, state: { plan } } = rollout;
  const isInStage = (name: string, key: InstanceKey): boolean => rollout.getStageIndex(getTargetSpec(plan, name) ?? {}, key) === stageIndex;
  const { approved } = getDeletionState(plan);
  const isDropped = ({ name }: StackSetRecord): boolean => getPreviousSpec(plan, name)?.retain === false
    && !getTargetSpec(plan, name) && !spec.siblingStackSetNames.includes(name);
  const listDeletedKeys = (stackSet: StackSetRecord): InstanceKey[] => [
    ...isDropped(stackSet) ? stackSet.inventory.keys() : approved.get(stackSet.name) ?? [],
  ];
  if ((await job.store.listRecords('stackSet')).some((stackSet) => listDeletedKeys(stackSet).some((key) => isInStage(stackSet.name, key)))) return true;

  const stackSets = spec.stackSets.filter((stackSet) => (
    !record.passedRunOrders.includes(stackSet.runOrder) && rollout.listStageKeys(stackSet, stageIndex).length > 0
  ));
  const findChanges = async (stackSet: StackSetTargetSpec): Promise<boolean> => {
    const definition = rollout.findDefinition(stackSet);
    if (!definition) return true;
    const run = rollout.buildRun(stackSet, definition, stageIndex, Object.values(record.results));
    const result = await rollOutStackSet(job, { ...run, runKey: RUN_KEYS.findChanges(stageIndex), mode: { ...run.mode, isDryRun: true } });
    return result.hasChanges === true || !result.passed;
  };
  const hasChanges = await awaitAllOrThrow(stackSets.map((stackSet) => (
    job.memoizeResult(MEMO_KEYS.hasChanges(stageIndex, stackSet.name), () => findChanges(stackSet))
  )));
  return hasChanges.includes(true);
}

/**
 * After a wait, reads the organization again, and delays the instances whose accounts have moved to a later stage.
 * An instance never moves to an earlier stage, whose waves may have passed without it.
 */
async function delayMovedInstances(rollout: Rollout, stageIndex: number): Promise<void> {
  const { job, record, spec, state: { plan, organization } } = rollout;
  if (!record.mayOrganizationHaveChanged || !rollout.stages.slice(stageIndex).some(({ targets }) => targets)) return;
  const snapshot = await readOrganizationForPlans(job.clients.organizations, [spec], organization.snapshot.accounts.map(({ id }) => id));
  const getCurrentIndex = createStageResolver(spec, new OrganizationIndex(snapshot, plan.current.resolvedSelectors));
  for (const stackSet of spec.stackSets) {
    for (const key of getDesiredInstanceKeys(stackSet, organization)) {
      const [assignedIndex, currentIndex] = [rollout.getStageIndex(stackSet, key), getCurrentIndex(stackSet, key)];
      if (assignedIndex >= stageIndex && currentIndex > assignedIndex) record.delayedInstances.set(key, currentIndex);
    }
  }
  record.mayOrganizationHaveChanged = false;
}

function formatTime(time: number): string {
  return new Date(time).toISOString();
}
