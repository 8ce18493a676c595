import { formatProviderError } from '../../model/errors';
import { awaitAllOrThrow } from '../../model/promises';
import { JobRecord, JobResult } from '../../model/records/job';
import { StackSetDefinitionSpec } from '../../model/specs';
import { createNotStartedResult, hasPassed, StackSetResult } from '../../model/stack-set-result';
import { GateStep, PlanWave, RolloutStep, StackSetStep, WaveEndStep } from '../../planner/rollout-graph';
import { deleteProtectionOverrides } from '../../store/plan-store';
import { buildFailureMessage, reportFailedInstances } from '../steps/failure-reporting';
import { rollOutStackSet } from '../steps/roll-out';
import { GraphHandlers, limitFailureReasons, runGraph, StepDecision } from '../steps/run-graph';
import { AccountProgress } from './account-progress';
import { AlarmMonitor } from './alarm-monitor';
import { evaluateBakeGate, evaluateEntryGate, finishWait } from './gates';
import { Rollout } from './rollout';
import { listExcludedAccounts, storeWaveResults } from './wave-results';

/** What the job's resource waits for. */
export interface RolloutTarget {
  /** The resource completes when this step has passed. */
  readonly stepId: string;
  /** If true, the resource also completes if a gate still waits when its time is up. The next resource continues the wait. */
  readonly canDefer: boolean;
  /** The longest duration for which CloudFormation waits for the job. */
  readonly maxDurationMs: number;
  /** Stores what the resource has achieved, and returns its result. */
  readonly buildResult: () => Promise<JobResult>;
}

/** A gate resource completes this long before its job would time out. */
const DEFERRAL_MARGIN_MS = 2 * 60_000;
/** The time that a background job allows for the job of a later resource to take over. */
const BACKGROUND_TIMEOUT_MS = 3600_000;

/**
 * Executes the rollout graph for one job, until its `target` has passed.
 *
 * If the definitions of the following steps are known, it then completes its resource and continues in the background. The resources
 * of steps that have passed by then complete at once, and the job of the first other one takes over, with the running operations.
 * So CloudFormation's time for each resource overlaps with the work. A background job never waits at a gate.
 */
export class RolloutDriver implements GraphHandlers<PlanWave> {
  public readonly alarmMonitor: AlarmMonitor;
  private readonly accountProgress: AccountProgress;
  private result?: JobResult;

  constructor(private readonly rollout: Rollout, private readonly target: RolloutTarget) {
    this.alarmMonitor = new AlarmMonitor(rollout);
    this.accountProgress = new AccountProgress(rollout);
  }

  public async run(): Promise<JobResult> {
    const { rollout, rollout: { job, record } } = this;
    // A failed rollout still runs, to drain the operations of a job that did not finish doing so.
    if (record.failure) job.cancel('failure');
    try {
      await this.alarmMonitor.checkAlarmsIfDue();
      await runGraph(rollout.steps, this);
      await this.recordWaveFailure();
      if (job.record.isInBackground) return {};
      if (!record.failure) return this.result ?? await this.buildUnreachedResult();
      record.isFailureReported = true;
      await storeWaveResults(rollout, Infinity);
      return { failure: record.failure };
    } finally {
      await rollout.saveRecord();
    }
  }

  public async runStackSet(step: StackSetStep<PlanWave>, earlierResults: StackSetResult[]): Promise<StackSetResult | undefined> {
    const { rollout, rollout: { job, record } } = this;
    const { id, stageIndex, stackSet, wave } = step;
    const emptyResult = { ...createNotStartedResult(stackSet.name, 0), passed: true };
    if (record.passedRunOrders.includes(wave.runOrder)) return emptyResult;
    if (record.results[id]) return record.results[id];
    const definition = rollout.findDefinition(stackSet);
    if (!definition) return undefined;

    await this.startWave(step);
    // The last stage runs every stack set, to create one that has no instance and to verify all stages.
    const hasInstances = stageIndex === rollout.stages.length - 1 || rollout.listStageKeys(stackSet, stageIndex).length > 0;
    const result = hasInstances ? await this.applyDefinition(step, definition, earlierResults) : emptyResult;
    delete record.finishedAccounts[id];
    if (result.hasChanges) record.stages[stageIndex].needsBake = true;
    if (!result.passed) job.cancel('failure');
    return record.results[id] = limitFailureReasons(record, result);
  }

  public async finishWave(step: WaveEndStep<PlanWave>, results: StackSetResult[]): Promise<StepDecision> {
    const { rollout, rollout: { job, record, state: { organization } } } = this;
    const { runOrder } = step.wave;
    if (rollout.hasPassed(step) || record.passedRunOrders.includes(runOrder)) return this.markPassed(step);
    if (!results.every(hasPassed)) return 'stop';
    reportFailedInstances(job, results);
    await this.alarmMonitor.checkAlarms();
    if (record.failure) return 'stop';

    const { heldBack, skipped } = listExcludedAccounts(rollout, runOrder);
    const formatAccounts = (accountIds: string[]): string[] => accountIds.map((accountId) => organization.formatAccount(accountId));
    job.emit({ type: 'wave-passed', ...this.describeWave(step), heldBack: formatAccounts(heldBack), skipped: formatAccounts(skipped) });
    return this.markPassed(step);
  }

  public async passGate(step: GateStep): Promise<StepDecision> {
    const { rollout, rollout: { job, record, spec } } = this;
    const { kind, stageIndex } = step;
    const progress = record.stages[stageIndex];
    if (rollout.hasPassed(step)) return this.markPassed(step);
    if (await this.waitForGate(step) === 'stop') return 'stop';

    if (kind === 'entryGate') progress.startedAt ??= Date.now();
    await this.alarmMonitor.checkAlarms();
    if (record.failure) return 'stop';
    if (kind === 'bakeGate') progress.needsBake = false;
    finishWait(rollout, stageIndex);
    const fields = rollout.describeStage(stageIndex);
    if (spec.stages && kind === 'entryGate') job.emit({ type: 'stage-started', ...fields, alarms: spec.stages[stageIndex].alarmArns });
    if (spec.stages && kind === 'bakeGate') job.emit({ type: 'stage-passed', ...fields });
    return this.markPassed(step);
  }

  private applyDefinition(
    step: StackSetStep<PlanWave>, definition: StackSetDefinitionSpec, earlierResults: StackSetResult[],
  ): Promise<StackSetResult> {
    const { rollout, rollout: { job } } = this;
    const { stackSet, stageIndex } = step;
    if (!rollout.spec.isPerAccount) return rollOutStackSet(job, rollout.buildRun(stackSet, definition, stageIndex, earlierResults));
    return this.accountProgress.runStep(step, (accountOrder, accountResults) => {
      const run = rollout.buildRun(stackSet, definition, stageIndex, [...new Set([...earlierResults, ...accountResults])]);
      return rollOutStackSet(job, { ...run, mode: { ...run.mode, accountOrder } });
    });
  }

  private async waitForGate({ kind, stageIndex }: GateStep): Promise<StepDecision> {
    const { rollout, rollout: { job, spec }, target: { canDefer, maxDurationMs } } = this;
    const isWorkDeferred = canDefer || job.record.isInBackground;
    const jobEndTime = job.record.startedAt + maxDurationMs;
    for (;;) {
      if (job.record.cancellationReason && rollout.record.stages[stageIndex].wait) return rollout.recordFailure(this.formatInterruption(stageIndex));
      const result = kind === 'bakeGate'
        ? evaluateBakeGate(rollout, stageIndex)
        : await evaluateEntryGate(rollout, stageIndex, isWorkDeferred ? undefined : jobEndTime);
      if (typeof result === 'string') return result === 'passed' ? 'continue' : 'stop';
      if (job.record.isInBackground) return 'stop';
      if (canDefer && (result.waiting === 'calendar' || Date.now() > jobEndTime - DEFERRAL_MARGIN_MS)) {
        this.result = {};
        return 'stop';
      }
      // The wave's `timeout` counts from the end of the wait.
      if (!canDefer) job.record.timeoutMs = Math.min(maxDurationMs, result.resumeAt - job.record.startedAt + spec.timeoutSeconds * 1000);
      await job.sleepOrRequeue(result.resumeAt - Date.now());
    }
  }

  /** Records that `step` has passed, and completes the job's resource if that is its target. */
  private async markPassed(step: RolloutStep<PlanWave>): Promise<StepDecision> {
    const { rollout, rollout: { job, record, steps } } = this;
    record.stepStates[step.id] = 'passed';
    if (step.id !== this.target.stepId || job.record.isInBackground || record.failure) return 'continue';
    this.result = await this.target.buildResult();
    const nextStep = steps.slice(steps.indexOf(step)).find((candidate) => candidate.kind === 'stackSet');
    if (this.result.failure || !nextStep || !rollout.findDefinition(nextStep.stackSet)) return 'stop';
    await rollout.saveRecord();
    job.record.timeoutMs = job.ageMs + BACKGROUND_TIMEOUT_MS;
    await job.respond(this.result);
    return 'continue';
  }

  private async startWave(step: StackSetStep<PlanWave>): Promise<void> {
    const { job, record, steps } = this.rollout;
    const { id } = steps.find((candidate) => candidate.kind === 'waveEnd' && candidate.dependsOn.includes(step.id))!;
    if (record.stepStates[id]) return;
    record.stepStates[id] = 'started';
    const stackSets = step.wave.stackSets.map(({ name }) => name);
    job.emit({ type: 'wave-started', ...this.describeWave(step), stackSets });
    // The saved record lets the resources of the steps that have passed complete, and keeps `status` current.
    await awaitAllOrThrow([deleteProtectionOverrides(job.store, stackSets), this.rollout.saveRecord()]);
  }

  private describeWave({ stageIndex, wave }: StackSetStep<PlanWave> | WaveEndStep<PlanWave>): { plan: string; stage?: string; runOrder: number } {
    return { plan: this.rollout.record.planId, stage: this.rollout.spec.stages?.[stageIndex].name, runOrder: wave.runOrder };
  }

  /** Fails the rollout if a step did not pass. With per-account ordering several waves can be unfinished, and one of them has the cause. */
  private async recordWaveFailure(): Promise<void> {
    const { rollout, rollout: { job, record, state: { organization } } } = this;
    const waveEnds = rollout.steps.filter((step): step is WaveEndStep<PlanWave> => step.kind === 'waveEnd' && !rollout.hasPassed(step));
    const listResults = ({ dependsOn }: WaveEndStep<PlanWave>): StackSetResult[] => dependsOn.flatMap((id) => record.results[id] ?? []);
    const results = waveEnds.flatMap(listResults);
    if (record.failure || results.every(hasPassed)) return;
    reportFailedInstances(job, results);
    const isCause = ({ passed, failures, errorMessage }: StackSetResult): boolean => !passed && (failures.size > 0 || errorMessage !== undefined);
    const wave = this.describeWave(waveEnds.find((step) => listResults(step).some(isCause)) ?? waveEnds[0]);
    const { stage, runOrder } = wave;
    const subject = stage ? `Wave ${runOrder} of stage ${stage}` : `Wave ${runOrder}`;
    const timeoutRemediation = getTimeoutRemediation(job.record);
    rollout.recordFailure(await buildFailureMessage(job, { code: 'WaveFailed', subject, wave, results, organization, timeoutRemediation }));
  }

  private formatInterruption(stageIndex: number): string {
    const { job, record } = this.rollout;
    const { name, wait } = record.stages[stageIndex];
    const cause = job.record.cancellationReason === 'timeout'
      ? `CloudFormation cannot wait longer. ${getTimeoutRemediation(job.record)}`
      : 'The deployment has ended.';
    return formatProviderError('GateInterrupted', `The wait for the ${wait!.gate} of stage ${name} was interrupted. ${cause}`);
  }

  private async buildUnreachedResult(): Promise<JobResult> {
    const message = `The state table lacks a wave of plan ${this.rollout.record.planId}. Change the \`revision\` property and deploy again.`;
    return { failure: formatProviderError('StateRecordMissing', message) };
  }
}

function getTimeoutRemediation({ isExpressMode, waitHandle }: JobRecord): string {
  if (isExpressMode) return 'A wave has under an hour in express mode. Deploy again without --express.';
  return waitHandle
    ? 'Raise the concurrency in operationPreferences, or `timeout` if it is under 11 hours.'
    : 'A wave has under an hour when only a deploy-time value changed. Change `revision` too.';
}
