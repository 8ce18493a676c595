import { JobContext } from '../../controller/job-context';
import { startJob } from '../../controller/start-job';
import { awaitAllOrThrow } from '../../model/promises';
import { ActivePlan, PlanRecord } from '../../model/records/plan';
import { listPlanWaves } from '../../model/records/wave';
import { getWaveTimeoutMs } from '../../model/wait-handle';
import { loadOrganizationIndex } from '../../store/plan-store';
import { getPruneJobId } from '../../store/schema/job';
import { AlarmMonitor } from './alarm-monitor';
import { createRolloutRecord } from './create-rollout';
import { Rollout } from './rollout';
import { RolloutDriver } from './rollout-driver';
import { storeWaveResults } from './wave-results';

/** Called by the construct's last resource when every step has passed. Checks the alarms once more, and marks the plan as succeeded. */
export async function finishRollout(rollout: Rollout): Promise<void> {
  const { job, record, spec, state: { plan } } = rollout;
  await new AlarmMonitor(rollout).checkAlarms();
  if (record.failure) return;
  record.lookahead = [];
  job.emit({ type: 'deployment-passed', plan: plan.id, stackSets: spec.stackSets.map(({ name }) => name) });
  if (plan.status === 'succeeded') return;
  // A construct's first deployment deletes no cleanup resource, but an adopted stack set may have instances outside the targets.
  const mayAdopt = spec.stackSets.some(({ adopt }) => adopt);
  if (mayAdopt && (await job.store.listRecords('stackSet')).some(({ undoLog }) => undoLog?.origin === 'adopted')) {
    await startJob(job, getPruneJobId(job.record.id), { kind: 'pruneAfterCreate', planId: plan.id, revision: plan.current.revision });
  }
  await job.store.putRecord('plan', plan.id, { ...plan, status: 'succeeded' });
}

/** Runs the steps of `plan` whose resources CloudFormation skipped at the end of a deployment. Returns the failure message, if any. */
export async function finishSkippedSteps(job: JobContext, plans: PlanRecord[], plan: ActivePlan): Promise<string | undefined> {
  const { store } = job;
  const [storedWaves, organization, stored] = await awaitAllOrThrow([
    store.listRecords('wave'), loadOrganizationIndex(store, plan), store.getRecord('rollout', plan.id),
  ]);
  job.record.deploymentKey = job.record.id;
  const record = stored?.deploymentKey === job.record.deploymentKey
    ? stored
    : await createRolloutRecord(job, { plan, organization, storedWaves, firstRunOrder: Infinity, replaced: stored });
  job.record.rolloutId = record.id;
  const waves = listPlanWaves(plan, storedWaves);
  const rollout = new Rollout(job, { plan, plans, organization, waves }, record, storedWaves[0].backup);
  const { failure } = await new RolloutDriver(rollout, {
    stepId: rollout.steps.at(-1)!.id,
    canDefer: false,
    maxDurationMs: getWaveTimeoutMs(undefined, Infinity, Date.now()),
    async buildResult() {
      await storeWaveResults(rollout, Infinity);
      await finishRollout(rollout);
      return {};
    },
  }).run();
  return failure;
}
