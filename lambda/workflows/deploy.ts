// The workflows of the wave and gate resources. Each waits for one step of the construct's rollout graph.
//
// If a step fails, the job stops and drains the running operations, and responds FAILED. CloudFormation then sends no later
// request, and rolls back: see workflows/rollback.ts.

import { computeHash } from '../../lib/contract/hash';
import { MAX_GATE_RESOURCE_SECONDS, MAX_TIMEOUT_SECONDS } from '../../lib/contract/resource-properties';
import { isExpressDeployment, readDeploymentStartTime } from '../aws/parent-stack';
import { JobContext, Workflow } from '../controller/job-context';
import { TerminalError } from '../model/errors';
import { awaitAllOrThrow } from '../model/promises';
import { JobResult } from '../model/records/job';
import { ActivePlan, isActivePlan } from '../model/records/plan';
import { getDeploymentKey } from '../model/records/rollout';
import { createWaveRecord, getWaveAttributes, listPlanWaves, WaveRecord } from '../model/records/wave';
import { ResourceRequest } from '../model/request';
import { parseGateProperties, parseWaveProperties } from '../model/request-schema';
import { GateSpec, getRevision, WaveSpec } from '../model/specs';
import { getWaveTimeoutMs } from '../model/wait-handle';
import { buildDeploymentGraph } from '../planner/rollout-graph';
import { listStages } from '../planner/stages';
import { loadOrganizationIndex } from '../store/plan-store';
import { MEMO_KEYS } from '../store/schema/memo-keys';
import { getWaveRecordId } from '../store/schema/record-kinds';
import { createRolloutRecord } from './rollout/create-rollout';
import { finishRollout } from './rollout/finish-rollout';
import { Rollout } from './rollout/rollout';
import { RolloutDriver } from './rollout/rollout-driver';
import { listExcludedAccounts, storeWaveResults } from './rollout/wave-results';

/** Creates and updates the instances of one wave in one stage. */
export function deployWave(request: ResourceRequest): Workflow {
  return new StepWorkflow(parseWaveProperties(request.ResourceProperties));
}

/** Waits for the approval or the bake time of one stage. */
export function passGate(request: ResourceRequest): Workflow {
  return new StepWorkflow(parseGateProperties(request.ResourceProperties));
}

class StepWorkflow implements Workflow {
  public readonly category = 'deploy';
  public readonly lockKey: string;
  /** Absent for a gate resource. */
  private readonly wave?: WaveSpec;
  private driver?: RolloutDriver;

  constructor(private readonly spec: WaveSpec | GateSpec) {
    this.lockKey = spec.planId;
    this.wave = 'runOrder' in spec ? spec : undefined;
  }

  /** Completes the resource if the job of an earlier one has already passed its step. That job keeps the lock and continues. */
  public async runWithoutLock(job: JobContext): Promise<JobResult | undefined> {
    const [plan, record, startTime] = await awaitAllOrThrow([
      this.loadPlan(job), job.store.getRecord('rollout', this.spec.planId), readDeploymentStartTime(job.clients.cloudFormation, job.stackId),
    ]);
    job.record.deploymentKey ??= getDeploymentKey(plan, startTime);
    const { stepId, isLast } = this.findTarget(plan);
    if (record?.deploymentKey !== job.record.deploymentKey || record.failure || record.stepStates[stepId] !== 'passed' || isLast) return undefined;
    const rollout = await this.openRollout(job);
    if (this.wave) await storeWaveResults(rollout, this.wave.runOrder, this.wave.runOrder);
    return this.buildAttributes(rollout);
  }

  public async run(job: JobContext): Promise<JobResult> {
    const rollout = await this.openRollout(job);
    const { stepId, isLast } = this.findTarget(rollout.state.plan);
    this.driver = new RolloutDriver(rollout, {
      stepId,
      canDefer: !this.wave && !isLast,
      maxDurationMs: this.getTimeoutMs(job, this.wave ? MAX_TIMEOUT_SECONDS : MAX_GATE_RESOURCE_SECONDS + GATE_MARGIN_SECONDS),
      buildResult: async () => {
        await storeWaveResults(rollout, Infinity);
        if (isLast) await finishRollout(rollout);
        return this.buildAttributes(rollout);
      },
    });
    return this.driver.run();
  }

  public async monitor(): Promise<void> {
    await this.driver?.alarmMonitor.checkAlarmsIfDue();
  }

  private async loadPlan({ store }: JobContext): Promise<ActivePlan> {
    const { spec, spec: { planId } } = this;
    const plan = await store.getRecord('plan', planId);
    if (isActivePlan(plan) && plan.current.revision === getRevision(spec)) return plan;
    throw new TerminalError('StateRecordMissing', `The resource expects revision ${getRevision(spec)} of plan ${planId}, `
      + `but the state table has ${plan?.current?.revision ?? 'no active revision'}. Change the \`revision\` property and deploy again.`);
  }

  /** Returns the step that the resource waits for. The construct's last resource waits for the last step. */
  private findTarget({ current: { spec: planSpec } }: ActivePlan): { stepId: string; isLast: boolean } {
    const { spec } = this;
    const steps = buildDeploymentGraph(planSpec);
    const stageSteps = steps.filter(({ stageIndex }) => stageIndex === spec.stageIndex);
    const isLastStage = spec.stageIndex === steps.at(-1)!.stageIndex;
    if ('gate' in spec) {
      const isBake = spec.gate === 'bake';
      return { stepId: stageSteps.at(isBake ? -1 : 0)!.id, isLast: isLastStage && isBake && spec.remainingResourceCount === 0 };
    }
    const step = stageSteps.find((candidate) => candidate.kind === 'waveEnd' && candidate.wave.runOrder === spec.runOrder)!;
    const isLast = step === steps.at(-2) && listStages(planSpec)[spec.stageIndex].bakeSeconds === 0;
    return { stepId: (isLast ? steps.at(-1)! : step).id, isLast };
  }

  /** Continues the rollout of the job's deployment, or starts it. Stores the definitions that the request carries. */
  private async openRollout(job: JobContext): Promise<Rollout> {
    const { spec, wave } = this;
    const { store } = job;
    const [plan, plans, storedWaves, stored, usedWaitHandle] = await awaitAllOrThrow([
      this.loadPlan(job),
      store.listRecords('plan'),
      store.listRecords('wave'),
      store.getRecord('rollout', spec.planId),
      store.getRecord('usedWaitHandle', computeHash(spec.waitHandle)),
    ]);
    const organization = await loadOrganizationIndex(store, plan);
    const isContinued = stored !== undefined && (
      stored.id === job.record.rolloutId || (stored.deploymentKey === job.record.deploymentKey && !stored.isFailureReported)
    );
    if (!isContinued && usedWaitHandle) assertBakeTimesFit(plan);
    const record = isContinued ? stored : await createRolloutRecord(
      job, { plan, organization, storedWaves, firstRunOrder: wave?.runOrder ?? 0, replaced: stored },
    );
    job.record.rolloutId = record.id;
    if (spec.lookahead.length > 0) record.lookahead = spec.lookahead;

    // In the first stage, the record of a later wave can hold the deploy-time values of an earlier deployment.
    const isDelivered = ({ runOrder }: WaveRecord): boolean => spec.stageIndex > 0 || (wave ? runOrder <= wave.runOrder : 'gate' in spec && spec.gate === 'bake');
    const waves = listPlanWaves(plan, storedWaves).filter(isDelivered);
    await job.memoizeResult(MEMO_KEYS.requestStored, async () => {
      job.record.waitHandle = usedWaitHandle ? undefined : spec.waitHandle;
      job.record.isExpressMode = await isExpressDeployment(job.clients.cloudFormation, job.stackId);
      job.record.timeoutMs = this.getTimeoutMs(job, wave ? spec.timeoutSeconds : MAX_GATE_RESOURCE_SECONDS + GATE_MARGIN_SECONDS);
      if (wave?.stageIndex !== 0) return [];
      const replaced = storedWaves.find((candidate) => getWaveRecordId(candidate) === getWaveRecordId(wave));
      const waveRecord = createWaveRecord(wave, replaced?.heldBackAccounts ?? []);
      await store.putRecord('wave', getWaveRecordId(wave), waveRecord);
      waves.splice(0, Infinity, ...waves.filter(({ runOrder }) => runOrder < wave.runOrder), waveRecord);
      return waveRecord.previousHeldBackAccounts;
    });
    return new Rollout(job, { plan, plans, organization, waves }, record, spec.backup);
  }

  private getTimeoutMs({ record }: JobContext, requestedSeconds: number): number {
    return getWaveTimeoutMs(record.isExpressMode ? undefined : record.waitHandle, requestedSeconds * 1000, record.startedAt);
  }

  private buildAttributes(rollout: Rollout): JobResult {
    if (!this.wave) return {};
    const { heldBack, skipped } = listExcludedAccounts(rollout, this.wave.runOrder);
    return { attributes: getWaveAttributes(heldBack, skipped) };
  }
}

/** A gate resource may wait this much longer than its share of the gate, so that the last one also sees the end of the gate. */
const GATE_MARGIN_SECONDS = 10 * 60;

/** If only a deploy-time value has changed, CloudFormation creates no new wait handles, and each resource has under an hour. */
function assertBakeTimesFit({ status, current: { spec } }: ActivePlan): void {
  const stage = spec.stages?.find(({ bakeSeconds }) => (bakeSeconds + GATE_MARGIN_SECONDS) * 1000 > getWaveTimeoutMs(undefined, Infinity, 0));
  if (!stage || status !== 'succeeded') return;
  throw new TerminalError('BakeNeedsRevision', `Only a deploy-time value has changed, so CloudFormation cannot wait for the bake time of stage ${stage.name}. `
    + 'Nothing was changed. Change `revision` too, for example by including that value in it.');
}
