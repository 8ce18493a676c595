import { checkDrift } from '../controller/drift-check';
import { JobContext, Workflow } from '../controller/job-context';
import { StackSetContext } from '../controller/stack-set-context';
import { formatProviderError } from '../model/errors';
import { getAccountIds, getRegion, InstanceKey } from '../model/instance-key';
import { OrganizationIndex } from '../model/organization';
import { countDriftedInstances, DriftRecord } from '../model/records/drift';
import { JobResult } from '../model/records/job';
import { ActivePlan, getTargetSpec, isActivePlan } from '../model/records/plan';
import { getDeletionState } from '../model/records/plan-deletions';
import { StateSnapshot } from '../model/records/state-snapshot';
import { listPlanWaves } from '../model/records/wave';
import { StackSetDefinitionSpec } from '../model/specs';
import { getStackName, StackPhase } from '../model/stack';
import { createNotStartedResult } from '../model/stack-set-result';
import { buildForwardState } from '../planner/desired-stack-set';
import { describeFinding, getDriftRemediation } from '../reporting/drift-message';
import { formatLocations } from '../reporting/failure-message';
import { joinWithinLimit } from '../reporting/text-limits';
import { loadSnapshot } from '../store/plan-store';
import { RUN_KEYS } from '../store/schema/memo-keys';
import { runWaves } from './steps/run-waves';

const MAX_LISTED_ACCOUNTS = 3;

/**
 * Checks all stack sets of the construct `planId` for drift, concurrently. Without `planId`, checks those of every construct.
 * It takes the lock like a reconciliation, so any deployment cancels it.
 */
export function detectDrift(planId: string | undefined, phase: StackPhase): Workflow {
  async function run(job: JobContext): Promise<JobResult> {
    if (phase !== 'stable') {
      job.cancel('superseded');
      return buildCancelledResult();
    }
    const snapshot = await loadSnapshot(job.store);
    const plans = snapshot.plans.filter(isActivePlan).filter(({ id }) => id === (planId ?? id));
    const stackSets = plans.flatMap((plan) => listPlanWaves(plan, snapshot.waves).flatMap((wave) => (
      wave.stackSets.map((spec) => ({ name: spec.name, dependsOn: [], plan, spec }))
    )));
    await runWaves(job, [{ runKey: RUN_KEYS.drift, stackSets }], {
      async runStackSet({ plan, spec }) {
        await checkStackSet(job, snapshot, plan, spec);
        return createNotStartedResult(spec.name, 0);
      },
    });
    if (job.record.cancellationReason) return buildCancelledResult();

    const records = await job.store.listRecords('drift');
    const isDeclared = ({ name }: DriftRecord): boolean => snapshot.plans.some((plan) => getTargetSpec(plan, name));
    for (const { name } of records.filter((record) => !isDeclared(record))) {
      await job.store.deleteRecord('driftProgress', name);
      await job.store.deleteRecord('drift', name);
    }
    for (const plan of plans) {
      reportDrift(job, plan, records.filter(({ name }) => getTargetSpec(plan, name)), snapshot.organizations.get(plan.id)!);
    }
    return {};
  }
  return { category: 'reconcile', run };
}

function buildCancelledResult(): JobResult {
  const message = 'The drift check did not finish, because a deployment is running or has failed, or because it timed out. '
    + 'Run it again when the stack is stable.';
  return { failure: formatProviderError('DriftCheckCancelled', message) };
}

async function checkStackSet(job: JobContext, snapshot: StateSnapshot, plan: ActivePlan, definitionSpec: StackSetDefinitionSpec): Promise<void> {
  const { name } = definitionSpec;
  const organization = snapshot.organizations.get(plan.id)!;
  const targetSpec = getTargetSpec(plan, name)!;
  const context = await StackSetContext.openRun(job, RUN_KEYS.drift, definitionSpec, organization);
  const desired = buildForwardState({
    targetSpec, definitionSpec, organization, stackId: job.stackId, heldBackAccounts: new Set(), plans: snapshot.plans,
  });
  const pendingKeys = getDeletionState(plan).pending.get(name);
  // While a reconciliation is being retried, the organization snapshot can be older than the instances that it has created.
  const mayBeTargeted = (key: InstanceKey): boolean => plan.retry !== undefined && targetSpec.regions.includes(getRegion(key));
  await checkDrift(context, desired, (key) => desired.isPendingDeletion(key) && !pendingKeys?.has(key) && !mayBeTargeted(key));
}

function reportDrift(job: JobContext, plan: ActivePlan, records: DriftRecord[], organization: OrganizationIndex): void {
  const findings = records.flatMap((record) => record.findings.map((finding) => ({ ...finding, name: record.name })));
  const sentences = findings.map((finding) => {
    const locations = finding.keys.size > 0 ? ` in ${formatLocations([...finding.keys].sort(), organization, MAX_LISTED_ACCOUNTS)}` : '';
    return `Stack set ${finding.name}${locations}: ${describeFinding(finding)}.`;
  });
  job.emit({
    type: 'drift-checked',
    plan: plan.id,
    count: records.reduce((sum, record) => sum + countDriftedInstances(record), 0),
    stackSets: [...new Set(findings.map(({ name }) => name))],
    accounts: [...getAccountIds(findings.flatMap(({ keys }) => [...keys]))].sort(),
    reason: joinWithinLimit(sentences),
    remediation: [...new Set(findings.map(({ kind }) => getDriftRemediation(kind, getStackName(job.stackId))))].join(' '),
  });
}
