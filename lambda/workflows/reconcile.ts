import { readOrganizationForPlans } from '../aws/organizations';
import { readStackPhase } from '../aws/parent-stack';
import { JobContext, Workflow } from '../controller/job-context';
import { commitPlanUndoLogs } from '../controller/undo-log';
import { formatProviderError, TerminalError } from '../model/errors';
import { Organization, OrganizationIndex } from '../model/organization';
import { JobResult, ReconciliationTrigger } from '../model/records/job';
import { ActivePlan, getNextRetry, getTargetSpec, isActivePlan, listRunOrders } from '../model/records/plan';
import { getDeletionState, withDeletionState } from '../model/records/plan-deletions';
import { listAccountsWithInstances } from '../model/records/stack-set';
import { StateSnapshot } from '../model/records/state-snapshot';
import { listPlanWaves } from '../model/records/wave';
import { StackPhase } from '../model/stack';
import { hasPassed, listFailedAccounts, StackSetResult, succeededWithoutFailures } from '../model/stack-set-result';
import { computeMembershipHash } from '../planner/desired-state';
import { applyApproval, applyExpirations, hasUnappliedApproval, syncDeletionState } from '../planner/pending-deletions';
import { findProtectedStackSets, planRemovals } from '../planner/removal-plan';
import { loadOperatorInput, loadSnapshot } from '../store/plan-store';
import { MEMO_KEYS, PlanReconciliation, RUN_KEYS } from '../store/schema/memo-keys';
import { getOrganizationRecordId, getWaveRecordId } from '../store/schema/record-kinds';
import { executeRemovalPlan } from './steps/execute-removal';
import { buildFailureMessage, reportFailedInstances, reportPendingDeletions } from './steps/failure-reporting';
import { FoundRemovals } from './steps/find-removals';
import { listUnprovisionedAccounts, reportProvisionedAccounts } from './steps/provisioned-accounts';
import { rollOutStackSet } from './steps/roll-out';
import { runWaves } from './steps/run-waves';

/** The inputs that all constructs of one reconciliation share. */
interface Reconciliation {
  readonly trigger: ReconciliationTrigger;
  readonly snapshot: Organization;
  readonly queriedAccountIds: string[];
}

/**
 * Applies the last successful configuration to the organization as it is now. `phase` is that of the stack when the job started.
 *
 * The approved removals run first, and an account in which one fails gets no new stacks, because they could conflict with the old ones.
 */
export function reconcileStack(trigger: ReconciliationTrigger, phase: StackPhase): Workflow {
  async function run(job: JobContext): Promise<JobResult> {
    const { store, clients, stackId } = job;
    // The phase can change while the job waits for the lock.
    const isStable = phase === 'stable' && await job.memoizeResult(MEMO_KEYS.stackPhase, () => readStackPhase(clients.cloudFormation, stackId)) === 'stable';
    if (!isStable && trigger === 'schedule') return {};
    if (!isStable) {
      return { failure: formatProviderError('StackNotStable', 'The stack is being deployed, or its last deployment failed. Finish or roll back that first.') };
    }

    const activePlans = (await store.listRecords('plan')).filter(isActivePlan).sort((a, b) => a.createdAt - b.createdAt);
    const duePlanIds = await job.memoizeResult(MEMO_KEYS.duePlanIds, async () => {
      const { deletionApproval } = await loadOperatorInput(store);
      const isDue = (plan: ActivePlan): boolean => trigger === 'manual' || plan.current.spec.followAccounts || hasUnappliedApproval(plan, deletionApproval);
      return activePlans.filter(isDue).map(({ id }) => id);
    });
    const duePlans = activePlans.filter(({ id }) => duePlanIds.includes(id));
    const queriedAccountIds = await job.memoizeResult(MEMO_KEYS.queriedAccountIds, async () => listAccountsWithInstances(await store.listRecords('stackSet')));
    const snapshot = await job.memoizeResult(MEMO_KEYS.organization, async () => {
      await commitPlanUndoLogs(job, duePlans);
      return readOrganizationForPlans(clients.organizations, activePlans.map((plan) => plan.current.spec), queriedAccountIds);
    });
    const reconciliation = { trigger, snapshot, queriedAccountIds };
    for (const { id } of duePlans) await job.memoizeResult(MEMO_KEYS.deletionsRecorded(id), () => updateDeletionState(job, reconciliation, id));

    const results: StackSetResult[] = [];
    for (const plan of duePlans.toReversed()) {
      results.push(
        ...await job.memoizeResult(MEMO_KEYS.planRemovalResults(plan.id), () => removeUntargetedInstances(job, reconciliation, plan.id, results)),
      );
    }
    let firstFailure: string | undefined;
    for (const plan of duePlans) {
      const reconciled = await job.memoizeResult(MEMO_KEYS.planReconciliation(plan.id), () => reconcileWaves(job, reconciliation, plan.id, results));
      results.push(...reconciled.results);
      firstFailure ??= reconciled.failure;
    }
    if (!firstFailure) job.emit({ type: 'reconciliation-passed' });
    return { failure: firstFailure };
  }
  return { category: 'reconcile', run };
}

interface ConstructRemovals extends FoundRemovals {
  readonly plan: ActivePlan;
  readonly state: StateSnapshot;
}

async function readConstructRemovals(
  { store }: JobContext, { snapshot, queriedAccountIds }: Reconciliation, planId: string,
): Promise<ConstructRemovals> {
  const state = await loadSnapshot(store);
  const activePlans = state.plans.filter(isActivePlan)
    .map((plan) => ({ plan, organizations: [new OrganizationIndex(snapshot, plan.current.resolvedSelectors)] }));
  const { plan, organizations: [organization] } = activePlans.find((active) => active.plan.id === planId)!;
  const removals = planRemovals(state.stackSets, {
    plans: state.plans,
    planId,
    activePlans,
    organization,
    queriedAccountIds,
    previousOrganization: state.organizations.get(planId),
    isAfterDeployment: false,
  });
  return { plan, state, removals, organization };
}

/** Records the construct's pending deletions, and approves those that an operator has approved or whose `deleteAfter` has expired. */
async function updateDeletionState(job: JobContext, reconciliation: Reconciliation, planId: string): Promise<void> {
  const { plan, state: { operatorInput: { deletionApproval } }, removals, organization } = await readConstructRemovals(job, reconciliation, planId);
  const now = Date.now();
  let deletions = syncDeletionState(getDeletionState(plan), removals, now);
  if (hasUnappliedApproval(plan, deletionApproval)) deletions = applyApproval(deletions, deletionApproval);
  const updatedPlan = withDeletionState(plan, applyExpirations(deletions, plan.current.spec, now));
  await job.store.putRecord('plan', planId, updatedPlan);
  reportPendingDeletions(job, plan, updatedPlan, organization);
}

/** `earlierResults` are those of the removals of the constructs that were created after `planId`. */
async function removeUntargetedInstances(
  job: JobContext, reconciliation: Reconciliation, planId: string, earlierResults: StackSetResult[],
): Promise<StackSetResult[]> {
  const { state, removals, organization } = await readConstructRemovals(job, reconciliation, planId);
  const protectedNames = findProtectedStackSets(removals, state.plans, state.operatorInput);
  const allowedRemovals = removals.filter(({ spec }) => !protectedNames.includes(spec.name));
  const options = { scope: planId, isolatesAccounts: true, earlierResults };
  const { removalResults, revertedAdoptionResults } = await executeRemovalPlan(job, allowedRemovals, organization, options);
  reportFailedInstances(job, removalResults);
  return [...removalResults, ...revertedAdoptionResults];
}

/** `earlierResults` are those of all removals, and of the waves of the constructs that were created before `plan`. */
async function reconcileWaves(
  job: JobContext, { trigger, snapshot }: Reconciliation, planId: string, earlierResults: StackSetResult[],
): Promise<PlanReconciliation> {
  const { store } = job;
  const plan = await store.getRecord('plan', planId) as ActivePlan;
  const { spec, revision, resolvedSelectors } = plan.current;
  const organization = new OrganizationIndex(snapshot, resolvedSelectors);
  const waves = listPlanWaves(plan, await store.listRecords('wave'));
  if (waves.length !== listRunOrders(plan).length) {
    throw new TerminalError('StateRecordMissing', `The state table lacks a wave of plan ${plan.id}. Change the \`revision\` property and deploy again.`);
  }

  const unprovisionedIds = await job.memoizeResult(
    MEMO_KEYS.unprovisionedAccounts(planId), () => listUnprovisionedAccounts(job, spec, organization),
  );
  const heldBackAccounts = listFailedAccounts(earlierResults);
  const plans = await store.listRecords('plan');
  const isManual = trigger === 'manual';
  const steps = waves.map((record) => ({ record, runKey: RUN_KEYS.reconcile(plan.id, record.runOrder), stackSets: record.stackSets }));
  const results = earlierResults.some(({ errorMessage }) => errorMessage) ? [] : await runWaves(job, steps, {
    runStackSet(definitionSpec, { runKey }, dependencyResults) {
      const { name, canary, allowedFailures } = definitionSpec;
      const skipsUnreachedInstances = !isManual && spec.stages !== undefined;
      const mode = { kind: 'reconcile', trigger, canary, allowedFailures, ignoresReferenceChanges: !isManual, skipsUnreachedInstances } as const;
      const targetSpec = getTargetSpec(plan, name)!;
      return rollOutStackSet(
        job, { runKey, targetSpec, definitionSpec, organization, plans, mode, heldBackAccounts, earlierResults: dependencyResults },
      );
    },
    async finishWave({ record }, waveResults) {
      const wave = { ...record, results: waveResults, heldBackAccounts: [...heldBackAccounts, ...listFailedAccounts(waveResults)] };
      if (!job.record.cancellationReason) await store.putRecord('wave', getWaveRecordId(wave), wave);
      return waveResults.every(hasPassed) ? 'continue' : 'stop';
    },
  });

  const hasSucceeded = [...earlierResults, ...results].every(succeededWithoutFailures);
  const retry = getNextRetry(plan.retry, Date.now());
  await store.putRecord('plan', plan.id, {
    ...plan,
    retry: hasSucceeded ? undefined : { ...retry, membershipHash: computeMembershipHash(spec, organization) },
  });
  // CloudFormation can update a later wave alone, with the stored snapshot. So that must contain only accounts that passed every wave.
  const haveAllWavesPassed = results.length === spec.stackSets.length && results.every(hasPassed);
  if (haveAllWavesPassed) await store.putRecord('organization', getOrganizationRecordId(plan.id, revision), snapshot);
  await reportProvisionedAccounts(job, spec, organization, unprovisionedIds);
  reportFailedInstances(job, results);
  if (hasSucceeded) return { results };

  // The job reports only its first failure. If this message is the first, a failure in `earlierResults` must be that of a removal.
  const isRemoval = !earlierResults.every(succeededWithoutFailures);
  const failure = await buildFailureMessage(job, {
    code: 'ReconciliationFailed',
    subject: 'Reconciliation',
    results: isRemoval ? earlierResults : results,
    organization,
    isRemoval,
    retryAt: spec.followAccounts ? retry.dueAt : undefined,
  });
  return { results, failure };
}
