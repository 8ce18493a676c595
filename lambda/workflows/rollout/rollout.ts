import { BackupLocation } from '../../../lib/contract/resource-properties';
import { DeployMode } from '../../controller/apply-mode';
import { JobContext } from '../../controller/job-context';
import { getAccountIds, InstanceKey } from '../../model/instance-key';
import { isNameConflict } from '../../model/inventory';
import { OrganizationIndex } from '../../model/organization';
import { ActivePlan, PlanRecord } from '../../model/records/plan';
import { RolloutRecord } from '../../model/records/rollout';
import { listHeldBackAccounts, WaveRecord } from '../../model/records/wave';
import { isImportFailure } from '../../model/retained-stack';
import { PlanSpec, StackSetDefinitionSpec, StackSetTargetSpec, StageSpec } from '../../model/specs';
import { listFailedAccounts, StackSetResult } from '../../model/stack-set-result';
import { getDesiredInstanceKeys } from '../../planner/desired-state';
import { buildDeploymentGraph, PlanWave, RolloutStep } from '../../planner/rollout-graph';
import { createStageResolver, listStages, StageResolver } from '../../planner/stages';
import { RUN_KEYS } from '../../store/schema/memo-keys';
import { ForwardRun } from '../steps/roll-out';

/** The stored state from which a rollout is opened. */
export interface RolloutState {
  readonly plan: ActivePlan;
  /** The plans of all constructs in the stack. */
  readonly plans: PlanRecord[];
  readonly organization: OrganizationIndex;
  /** The records of the waves whose resources have reached the plan's current revision. */
  readonly waves: WaveRecord[];
}

/** One rollout during one invocation: its graph, its progress and the queries on them. */
export class Rollout {
  public readonly spec: PlanSpec;
  public readonly stages: StageSpec[];
  public readonly steps: RolloutStep<PlanWave>[];
  public readonly getStageIndex: StageResolver;

  constructor(
    public readonly job: JobContext,
    public readonly state: RolloutState,
    public readonly record: RolloutRecord,
    private readonly backup: BackupLocation,
  ) {
    this.spec = state.plan.current.spec;
    this.stages = listStages(this.spec);
    this.steps = buildDeploymentGraph(this.spec);
    this.getStageIndex = createStageResolver(this.spec, state.organization, record.delayedInstances);
  }

  public hasPassed({ id }: { id: string }): boolean {
    return this.record.stepStates[id] === 'passed';
  }

  /** Returns undefined if neither the resource of the wave nor an earlier one has sent the definition in this rollout. */
  public findDefinition({ name }: StackSetTargetSpec): StackSetDefinitionSpec | undefined {
    return [...this.state.waves, ...this.record.lookahead].flatMap(({ stackSets }) => stackSets).find((stackSet) => stackSet.name === name);
  }

  /** Returns the desired instances of `stackSet` that belong to the stage `stageIndex`. */
  public listStageKeys(stackSet: StackSetTargetSpec, stageIndex: number): InstanceKey[] {
    return getDesiredInstanceKeys(stackSet, this.state.organization).filter((key) => this.getStageIndex(stackSet, key) === stageIndex);
  }

  /** Returns the results that the stack set `name` has so far, in stage order. */
  public listResults(name: string): StackSetResult[] {
    return this.steps.flatMap((step) => (step.kind === 'stackSet' && step.stackSet.name === name && this.record.results[step.id]) || []);
  }

  /** Returns the run of `definitionSpec` in the stage `stageIndex`. It covers the earlier stages too, whose instances have converged. */
  public buildRun(
    targetSpec: StackSetTargetSpec, definitionSpec: StackSetDefinitionSpec, stageIndex: number, earlierResults: StackSetResult[],
  ): ForwardRun & { mode: DeployMode } {
    const { state: { plan, plans, organization, waves }, record, spec } = this;
    const ownResults = earlierResults.filter(({ name }) => name === targetSpec.name);
    const hasSkippedGates = record.stages[stageIndex].hasWork === false;
    const mode: DeployMode = {
      kind: 'deploy',
      revision: plan.current.revision,
      adopt: targetSpec.adopt,
      backup: this.backup,
      allowedFailures: Math.max(0, definitionSpec.allowedFailures - listFailedAccounts(ownResults).length),
      // A stage passes without a succeeded instance if all its instances are blocked or skipped. The change then still needs a canary.
      canary: ownResults.some(({ hasChanges, succeededCount }) => hasChanges && succeededCount > 0) ? undefined : definitionSpec.canary,
      catchUpAccounts: record.catchUpAccounts,
      ignoresReferenceChanges: ownResults.some(({ succeededCount }) => succeededCount > 0),
      skipsUnreachedInstances: hasSkippedGates,
      stage: spec.stages && {
        name: spec.stages[stageIndex].name,
        isLast: stageIndex === spec.stages.length - 1,
        isHeldBack: this.isHeldBack(targetSpec, stageIndex, earlierResults),
      },
      hasSkippedGates,
    };
    return {
      runKey: RUN_KEYS.deploy(stageIndex),
      targetSpec,
      definitionSpec,
      organization,
      plans,
      mode,
      earlierResults,
      isDeferred: spec.stages && ((key) => this.getStageIndex(targetSpec, key) > stageIndex),
      heldBackAccounts: listHeldBackAccounts(waves.filter(({ runOrder }) => record.passedRunOrders.includes(runOrder)), targetSpec.runOrder),
    };
  }

  /** An account that a pending deletion or a retained stack blocks does not count: it must hold back no other account. */
  private isHeldBack(stackSet: StackSetTargetSpec, stageIndex: number, earlierResults: StackSetResult[]): boolean {
    const failures = earlierResults.flatMap((result) => [...result.failures]);
    const failedAccounts = getAccountIds(failures.filter(([, reason]) => !isImportFailure(reason) && !isNameConflict(reason)).map(([key]) => key));
    if (failedAccounts.size === 0) return false;
    const accountIds = getAccountIds(this.listStageKeys(stackSet, stageIndex));
    return accountIds.size > 0 && accountIds.isSubsetOf(failedAccounts);
  }

  /** Returns the fields that identify the stage `stageIndex` in an event. */
  public describeStage(stageIndex: number): { plan: string; stage: string } {
    return { plan: this.record.planId, stage: this.stages[stageIndex].name };
  }

  /** Ends the rollout with `message`, unless it has already failed. Running operations are stopped and drained. */
  public recordFailure(message: string): 'stop' {
    this.record.failure ??= message;
    this.job.cancel('failure');
    return 'stop';
  }

  public saveRecord(): Promise<void> {
    return this.job.store.putRecord('rollout', this.record.planId, this.record);
  }
}
