import type { Stack } from '@aws-sdk/client-cloudformation';
import { StackContext } from '../../controller/job-context';
import { OrganizationIndex } from '../../model/organization';
import { awaitAllOrThrow } from '../../model/promises';
import { ActivePlan, isActivePlan, listRunOrders, PlanRecord } from '../../model/records/plan';
import { getDeploymentKey, RolloutRecord } from '../../model/records/rollout';
import { StateSnapshot } from '../../model/records/state-snapshot';
import { listHeldBackAccounts, listPlanWaves, WaveRecord } from '../../model/records/wave';
import { isDeletingOrRollingBack, isStackInProgress, isStackSucceeding } from '../../model/stack';
import { getRunResultFields, hasPassed, listFailedAccounts } from '../../model/stack-set-result';
import { resolveInstanceActions } from '../../planner/removal-plan';
import { listEmptyStageWarnings } from '../../planner/stages';
import { describePendingDeletions, describePendingRemovals, listPendingKeys, planStoredRemovals, StoredRemoval } from '../outstanding-removals';
import { createStackSetView } from '../provider';
import { getElapsedSeconds, JobHistory } from './job-history';
import { RolloutProgress } from './rollout-progress';
import { describeFailures, readStackSetStatus, sumCounts } from './stack-set-status';
import { listPendingStages, listStageStatuses } from './stage-status';
import { FailedInstance, HeldBackAccount, StackStatus, StageStatus, WaveStatus } from './types';

/** Combines the state records and the instance listings of one stack into its status. */
export class StatusReader {
  private readonly failuresByInstance = new Map<string, FailedInstance>();
  private readonly heldBackByAccountId = new Map<string, HeldBackAccount>();
  private readonly inProgress: boolean;
  /** By plan id: the rollout of the running deployment, or of one that failed with rollback disabled. */
  private readonly progressByPlanId = new Map<string, RolloutProgress>();

  constructor(
    private readonly context: StackContext,
    private readonly stack: Stack,
    private readonly snapshot: StateSnapshot,
    private readonly jobs: JobHistory,
    private readonly now: number,
  ) {
    this.inProgress = isStackInProgress(stack.StackStatus!) || jobs.activeJobs.length > 0;
  }

  public async readStatus(): Promise<StackStatus> {
    const { stack, snapshot, inProgress } = this;
    const status = stack.StackStatus!;
    const plans = snapshot.plans.filter(({ id }) => snapshot.organizations.has(id)).sort((a, b) => a.createdAt - b.createdAt);
    const activePlans = isDeletingOrRollingBack(status) ? [] : plans.filter(isActivePlan);

    const gatedPlans = activePlans.filter(hasGates);
    activePlans.filter(usesBackgroundJobs).forEach((plan) => this.openProgress(plan));
    // The failure of a background job is in no job record until a later resource has reported it.
    const lastFailure = this.jobs.lastFailure ?? this.progressByPlanId.values().find(({ record }) => record.failure)?.record.failure;

    const waves: WaveStatus[] = [];
    for (const plan of activePlans) {
      for (const runOrder of listRunOrders(plan)) waves.push(await this.readWaveStatus(plan, runOrder));
    }
    // After a rollback, AWS no longer shows the failures that caused it.
    if (lastFailure) plans.forEach((plan) => this.addStoredFailures(plan));
    const storedRemovals = planStoredRemovals(snapshot, activePlans);
    storedRemovals.forEach((stored) => this.addRemovalFailures(stored));
    const pendingRemovals = describePendingRemovals(storedRemovals);
    const pendingDeletions = activePlans.flatMap(
      (plan) => describePendingDeletions(plan, listPendingKeys(plan, storedRemovals), this.getOrganization(plan)),
    );

    const failures = [...this.failuresByInstance.values()];
    const hasConverged = pendingRemovals.length === 0 && waves.every(({ state }) => state === 'complete');
    return {
      stack: stack.StackName!,
      status,
      inProgress,
      healthy: isStackSucceeding(status) && !lastFailure && failures.length === 0 && pendingDeletions.length === 0 && (inProgress || hasConverged),
      lastFailure,
      stages: gatedPlans.flatMap((plan) => this.listStages(plan)),
      warnings: gatedPlans.flatMap((plan) => listEmptyStageWarnings(plan.current.spec, this.getOrganization(plan))),
      waves,
      failures,
      heldBack: [...this.heldBackByAccountId.values()],
      pendingRemovals,
      pendingDeletions,
    };
  }

  private getOrganization({ id }: PlanRecord): OrganizationIndex {
    return this.snapshot.organizations.get(id)!;
  }

  private findRollout({ id }: PlanRecord): RolloutRecord | undefined {
    return this.snapshot.rollouts.find(({ planId }) => planId === id);
  }

  private openProgress(plan: ActivePlan): void {
    const { StackStatus: status, LastUpdatedTime, CreationTime } = this.stack;
    const rollout = this.findRollout(plan);
    const isOfStackOperation = /^(CREATE|UPDATE)_(IN_PROGRESS|FAILED)$/.test(status!)
      && rollout?.deploymentKey === getDeploymentKey(plan, (LastUpdatedTime ?? CreationTime!).getTime());
    if (!rollout || !(isOfStackOperation || this.jobs.activeJobs.some(({ id }) => id === rollout.deploymentKey))) return;
    this.progressByPlanId.set(plan.id, new RolloutProgress(rollout, plan.current.spec, this.getOrganization(plan)));
  }

  private listStages(plan: ActivePlan): StageStatus[] {
    const rollout = this.findRollout(plan);
    if (this.progressByPlanId.has(plan.id)) return listStageStatuses(rollout!, this.inProgress);
    const isRolloutPending = plan.status !== 'succeeded' && !this.stack.StackStatus!.includes('ROLLBACK');
    if (isRolloutPending || !rollout) return listPendingStages(plan.current.spec);
    return plan.current.spec.stages ? listStageStatuses(rollout, false) : [];
  }

  private async readWaveStatus(plan: ActivePlan, runOrder: number): Promise<WaveStatus> {
    const { jobs, snapshot } = this;
    const organization = this.getOrganization(plan);
    const storedWaves = listPlanWaves(plan, snapshot.waves);
    const wave = storedWaves.find((candidate) => candidate.runOrder === runOrder);
    const progress = this.progressByPlanId.get(plan.id);
    const unfinishedProgress = progress?.isWaveUnfinished(runOrder) ? progress : undefined;
    const rolloutResults = progress?.listResults(runOrder) ?? [];
    const results = rolloutResults.length > 0 || unfinishedProgress ? rolloutResults : wave?.results;
    // A background job can run several waves, and one wave takes a job in each stage.
    const job = usesBackgroundJobs(plan) ? undefined : wave && jobs.findWaveJob(plan.id, runOrder);
    const isJobActive = job !== undefined && jobs.activeJobs.includes(job);
    const earlierResults = listRunOrders(plan).filter((other) => other < runOrder).flatMap((other) => progress?.listResults(other) ?? []);
    const heldBackAccounts = new Set([
      ...listHeldBackAccounts(storedWaves.filter(hasWavePassed), runOrder), ...listFailedAccounts(earlierResults.filter(hasPassed)),
    ]);
    const isReached = wave !== undefined || progress !== undefined;

    const reports = await awaitAllOrThrow(plan.current.spec.stackSets.filter((spec) => spec.runOrder === runOrder).map((targetSpec) => {
      const hasName = ({ name }: { name: string }): boolean => name === targetSpec.name;
      const storedRecord = snapshot.stackSets.find(hasName);
      const hasActiveRun = jobs.hasActiveRun(storedRecord);
      return readStackSetStatus({
        now: this.now,
        view: createStackSetView(this.context, snapshot, targetSpec, organization),
        targetSpec,
        storedRecord,
        runResult: hasActiveRun ? getRunResultFields(storedRecord!.run) : results?.find(hasName),
        hasActiveRun,
        hasStarted: unfinishedProgress?.createStartCheck(targetSpec, hasActiveRun) ?? (() => isReached && (hasActiveRun || !isJobActive)),
        // A running job needs the StackSets rate limit, and keeps the inventory current between its batches.
        listsInstances: !this.inProgress || storedRecord?.activeBatch !== undefined,
        heldBackAccounts,
      });
    }));
    reports.forEach(({ failures }) => this.addFailures(failures));
    rolloutResults.forEach(({ name, failures }) => this.addFailures(describeFailures(name, failures, organization)));
    if (wave && !isJobActive && hasWavePassed(wave)) this.addHeldBackAccounts(wave, organization);

    const stackSets = reports.map(({ status }) => status);
    const counts = sumCounts(stackSets);
    const isRunning = isJobActive || stackSets.some(({ seconds }) => seconds !== undefined);
    const state = unfinishedProgress?.getWaveState(runOrder)
      ?? (!isReached ? 'waiting' : isRunning ? 'running' : counts.done === counts.total ? 'complete' : 'incomplete');
    // After a rollback, the newest job is the one that failed, so its duration does not describe the wave.
    const seconds = job && !plan.rolledBackRevision ? getElapsedSeconds(job.startedAt, isJobActive ? this.now : job.heartbeatAt) : undefined;
    return { construct: plan.id, runOrder, state, ...counts, seconds, stackSets };
  }

  private addHeldBackAccounts({ runOrder, heldBackAccounts, results = [] }: WaveRecord, organization: OrganizationIndex): void {
    const failuresByAccount = Map.groupBy(
      results.flatMap(({ name, failures }) => describeFailures(name, failures, organization)), ({ account }) => account,
    );
    for (const account of heldBackAccounts) {
      const failure = failuresByAccount.get(account)?.[0];
      const reason = failure ? `${failure.stackSet} failed in ${failure.region}: ${failure.reason}` : 'It failed in an earlier run.';
      this.heldBackByAccountId.getOrInsert(account, { account, accountName: organization.getAccount(account)?.name || undefined, runOrder, reason });
    }
  }

  private addStoredFailures(plan: PlanRecord): void {
    const revisions = [plan.current?.revision, plan.rolledBackRevision];
    const waves = this.snapshot.waves.filter(({ planId, revision }) => planId === plan.id && revisions.includes(revision));
    // A wave that failed in a background job may have no record.
    const rollout = this.findRollout(plan);
    const rolloutResults = rollout?.failure ? Object.values(rollout.results) : [];
    for (const { name, failures } of [...rolloutResults, ...waves.flatMap(({ results = [] }) => results)]) {
      this.addFailures(describeFailures(name, failures, this.getOrganization(plan)));
    }
  }

  private addFailures(failures: FailedInstance[]): void {
    for (const failure of failures) this.failuresByInstance.set([failure.stackSet, failure.account, failure.region].join(), failure);
  }

  private addRemovalFailures({ removal, organization }: StoredRemoval): void {
    const { name, run } = removal.record;
    const actionsByKey = resolveInstanceActions(removal);
    this.addFailures(describeFailures(name, run.instances.failures.entries().filter(([key]) => actionsByKey.has(key)), organization));
  }
}

function hasGates({ current: { spec } }: ActivePlan): boolean {
  return (spec.stages ?? spec.changeCalendars) !== undefined;
}

function usesBackgroundJobs(plan: ActivePlan): boolean {
  return hasGates(plan) || plan.current.spec.isPerAccount === true;
}

/** The failed accounts of a wave that did not pass are not held back: no later wave runs at all. */
function hasWavePassed({ results = [], rolledBackPropertiesHash }: WaveRecord): boolean {
  return rolledBackPropertiesHash !== undefined || results.every(hasPassed);
}
