import { InstanceKey } from '../../model/instance-key';
import { OrganizationIndex } from '../../model/organization';
import { RolloutRecord } from '../../model/records/rollout';
import { PlanSpec, StackSetTargetSpec } from '../../model/specs';
import { mergeStageResults, StackSetResult } from '../../model/stack-set-result';
import { buildDeploymentGraph, PlanWave, RolloutStep } from '../../planner/rollout-graph';
import { createStageResolver, StageResolver } from '../../planner/stages';
import { WaveStatus } from './types';

/**
 * Queries on an unfinished rollout with stages, calendars or per-account ordering. The wave records cannot describe one:
 * a background job runs waves before their records exist, and a record exists from the first stage on.
 */
export class RolloutProgress {
  private readonly steps: RolloutStep<PlanWave>[];
  private readonly getStageIndex: StageResolver;

  constructor(public readonly record: RolloutRecord, spec: PlanSpec, organization: OrganizationIndex) {
    this.steps = buildDeploymentGraph(spec);
    this.getStageIndex = createStageResolver(spec, organization, record.delayedInstances);
  }

  /** Returns false for a wave that passed in an earlier deployment, or that has passed every stage. */
  public isWaveUnfinished(runOrder: number): boolean {
    return !this.record.passedRunOrders.includes(runOrder) && this.listWaveStates(runOrder).at(-1) !== 'passed';
  }

  /** Returns the state of an unfinished wave. */
  public getWaveState(runOrder: number): WaveStatus['state'] {
    const states = this.listWaveStates(runOrder);
    if (this.record.failure) return states.some(Boolean) ? 'incomplete' : 'waiting';
    return states.includes('started') ? 'running' : 'waiting';
  }

  /** Returns a function that tells whether the rollout has started `stackSet` in the stage of an instance. */
  public createStartCheck(stackSet: StackSetTargetSpec, hasActiveRun: boolean): (key: InstanceKey) => boolean {
    const waveStates = this.listWaveStates(stackSet.runOrder);
    const isStarted = this.listStepIds(stackSet.name)
      .map((id, stageIndex) => id in this.record.results || (hasActiveRun && waveStates[stageIndex] !== undefined));
    return (key) => isStarted[this.getStageIndex(stackSet, key)];
  }

  /** Returns the results of the stack sets of the wave `runOrder`, over the stages in which they have ended. */
  public listResults(runOrder: number): StackSetResult[] {
    const step = this.steps.find((candidate) => candidate.kind === 'waveEnd' && candidate.wave.runOrder === runOrder);
    const stackSets = step?.kind === 'waveEnd' ? step.wave.stackSets : [];
    return stackSets.flatMap(({ name }) => mergeStageResults(this.listStepIds(name).flatMap((id) => this.record.results[id] ?? [])) ?? []);
  }

  private listStepIds(name: string): string[] {
    return this.steps.filter((step) => step.kind === 'stackSet' && step.stackSet.name === name).map(({ id }) => id);
  }

  /** Returns the state of the wave `runOrder` in each stage. */
  private listWaveStates(runOrder: number): ('started' | 'passed' | undefined)[] {
    return this.steps.filter((step) => step.kind === 'waveEnd' && step.wave.runOrder === runOrder).map(({ id }) => this.record.stepStates[id]);
  }
}
