import { createInstanceKey, InstanceKey } from '../../model/instance-key';
import { getTargetSpec, isActivePlan } from '../../model/records/plan';
import { PlanSpec, StackSetTargetSpec } from '../../model/specs';
import { selectCanaryKeys } from '../../planner/canary';
import { buildDeploymentGraph } from '../../planner/rollout-graph';
import { createStageResolver, listStages, StageResolver } from '../../planner/stages';
import { getInstanceLocation } from '../instance-location';
import { estimateGraphSeconds, estimateOperationSeconds } from './duration-estimate';
import { PlanPreview } from './plan-preview';
import { PreviewContext } from './preview-context';
import {
  CanaryPreview, InstanceChange, listStackSetPreviews, RolloutPreview, StackSetPreview, StagePreview, UNKNOWN_TARGETS, WavePreview,
} from './types';

/**
 * Returns the stages in which the construct of `plan` would run `waves`, or undefined if it would deploy no wave.
 * Sets `stage` in the instance changes of `waves`, and removes those that their stage would skip.
 */
export function previewRollout(context: PreviewContext, plan: PlanPreview, waves: WavePreview[]): RolloutPreview | undefined {
  const { record } = plan;
  const listStackSets = (phase: WavePreview['phase']): StackSetPreview[] => (
    listStackSetPreviews({ waves: waves.filter((wave) => wave.construct === record.id && wave.phase === phase) })
  );
  if (!isActivePlan(record) || listStackSets('deploy').length === 0) return undefined;
  return new RolloutPreviewBuilder(context, plan, record.current.spec, listStackSets('deploy'), listStackSets('removal')).buildPreview();
}

function getInstanceKey({ account, region }: InstanceChange): InstanceKey {
  return createInstanceKey(account, region);
}

class RolloutPreviewBuilder {
  private readonly getStageIndex: StageResolver;
  private readonly canaryKeysByName = new Map<string, Set<InstanceKey>>();

  constructor(
    private readonly context: PreviewContext,
    private readonly plan: PlanPreview,
    private readonly spec: PlanSpec,
    private readonly deployedStackSets: StackSetPreview[],
    private readonly removedStackSets: StackSetPreview[],
  ) {
    this.getStageIndex = createStageResolver(spec, plan.organization);
  }

  public buildPreview(): RolloutPreview {
    const { spec, plan } = this;
    for (const { name, instances } of spec.stages ? [...this.deployedStackSets, ...this.removedStackSets] : []) {
      const targetSpec = getTargetSpec(plan.record, name) ?? {};
      for (const change of instances) change.stage = spec.stages![this.getStageIndex(targetSpec, getInstanceKey(change))].name;
    }
    const stages = listStages(spec).map((_, stageIndex) => this.buildStage(stageIndex));
    const steps = buildDeploymentGraph(spec);
    const secondsByStepId = new Map(steps.map((step) => {
      const stage = stages[step.stageIndex];
      if (step.kind === 'stackSet') return [step.id, this.estimateStackSetSeconds(step.stackSet, stage)];
      return [step.id, step.kind === 'bakeGate' ? stage.bakeSeconds : 0];
    }));
    return { construct: plan.record.id, estimatedSeconds: estimateGraphSeconds(steps, secondsByStepId), stages };
  }

  private buildStage(stageIndex: number): StagePreview {
    const { context: { snapshot, update }, spec, plan } = this;
    const { approvalTimeoutSeconds, bakeSeconds, alarmArns } = listStages(spec)[stageIndex];
    const name = spec.stages?.[stageIndex].name;
    const hasChanges = this.deployedStackSets.some((stackSet) => (
      stackSet.unknown.includes(UNKNOWN_TARGETS) || this.listChangedKeys(stackSet.name, stageIndex).length > 0
    ));
    const hasWork = hasChanges
      || this.removedStackSets.some(({ instances }) => instances.some(({ action, stage }) => action === 'delete' && stage === name));
    const isUnbaked = update.isResumed
      && snapshot.rollouts.some(({ planId, stages }) => planId === plan.record.id && stages.some((stage) => stage.name === name && stage.needsBake));
    if (approvalTimeoutSeconds !== undefined && !hasWork) this.removeUnreachedInstances(name);
    return {
      name,
      approvalTimeoutSeconds: hasWork ? approvalTimeoutSeconds : undefined,
      calendars: hasWork ? spec.changeCalendars ?? [] : [],
      canaries: this.deployedStackSets.flatMap((stackSet) => this.selectCanary(stackSet.name, stageIndex) ?? []),
      bakeSeconds: hasChanges || isUnbaked ? bakeSeconds : 0,
      alarms: alarmArns,
    };
  }

  private listChangedKeys(name: string, stageIndex: number): InstanceKey[] {
    const targetSpec = getTargetSpec(this.plan.record, name)!;
    return this.context.workByStackSet.get(name)?.changedKeys.filter((key) => this.getStageIndex(targetSpec, key) === stageIndex) ?? [];
  }

  /** A stage that skips its approval sends no operation to the instances that AWS has only marked as outdated. */
  private removeUnreachedInstances(stageName: string | undefined): void {
    for (const stackSet of this.deployedStackSets) {
      const unreachedKeys = this.context.workByStackSet.get(stackSet.name)?.unreachedKeys;
      stackSet.instances = stackSet.instances.filter((change) => change.stage !== stageName || !unreachedKeys?.has(getInstanceKey(change)));
    }
  }

  /** Returns the canary of the stack set `name`, if `stageIndex` is the first stage that changes it. */
  private selectCanary(name: string, stageIndex: number): CanaryPreview | undefined {
    const { spec, plan: { organization } } = this;
    const work = this.context.workByStackSet.get(name);
    const candidateKeys = this.listChangedKeys(name, stageIndex);
    if (!work?.canary || candidateKeys.length === 0 || this.canaryKeysByName.has(name)) return undefined;
    const { targets, bakeSeconds } = work.canary;
    const keys = selectCanaryKeys(candidateKeys, work.inventory, targets && organization.selectAccountIds(targets));
    this.canaryKeysByName.set(name, new Set(keys));
    const protectsOthers = candidateKeys.length > keys.length || stageIndex < listStages(spec).length - 1;
    const instances = keys.map((key) => getInstanceLocation(key, organization));
    return { stackSet: name, bakeSeconds: protectsOthers ? bakeSeconds : 0, instances };
  }

  private estimateStackSetSeconds({ name, preferences }: StackSetTargetSpec, stage: StagePreview): number {
    const changes = this.deployedStackSets.find((stackSet) => stackSet.name === name)?.instances ?? [];
    const keys = changes.filter((change) => change.stage === stage.name).map(getInstanceKey);
    const operations = Map.groupBy(keys, (key) => this.canaryKeysByName.get(name)?.has(key) === true).values();
    const canaryBakeSeconds = stage.canaries.find(({ stackSet }) => stackSet === name)?.bakeSeconds ?? 0;
    return operations.reduce((seconds, operationKeys) => seconds + estimateOperationSeconds(operationKeys, preferences), canaryBakeSeconds);
  }
}
