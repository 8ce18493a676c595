import { randomUUID } from 'node:crypto';
import { ProviderContext } from '../controller/job-context';
import { startJob } from '../controller/start-job';
import { countDriftedInstances, DriftFinding } from '../model/records/drift';
import { getTargetSpec } from '../model/records/plan';
import { StateSnapshot } from '../model/records/state-snapshot';
import { getStackName } from '../model/stack';
import { describeFinding, getDriftRemediation } from '../reporting/drift-message';
import { DRIFT_JOB_PREFIX } from '../store/schema/job';
import { getInstanceLocation, InstanceLocation } from './instance-location';

export interface ReportedFinding extends Omit<DriftFinding, 'keys'> {
  readonly description: string;
  readonly remediation: string;
  /** Empty if the finding concerns the stack set itself. */
  readonly instances: InstanceLocation[];
}

/** The result of the last drift check of one stack set. */
export interface StackSetDrift {
  readonly stackSet: string;
  readonly job: string;
  /** An ISO 8601 timestamp. */
  readonly checkedAt: string;
  readonly instanceCount: number;
  /** A finding on the stack set itself counts as one. */
  readonly driftedCount: number;
  readonly findings: ReportedFinding[];
}

/** Starts a drift check of all stack sets of the stack, and returns the id of its job. */
export async function startDriftCheck(provider: ProviderContext): Promise<string> {
  const jobId = `${DRIFT_JOB_PREFIX}${randomUUID()}`;
  await startJob(provider, jobId, { kind: 'detectDrift' });
  return jobId;
}

/** Returns the last result of each declared stack set that has been checked. */
export async function readDriftResults({ store, stackId }: ProviderContext, { plans, organizations }: StateSnapshot): Promise<StackSetDrift[]> {
  return (await store.listRecords('drift')).flatMap((record) => {
    const plan = plans.find((candidate) => getTargetSpec(candidate, record.name));
    if (!plan) return [];
    return {
      stackSet: record.name,
      job: record.jobId,
      checkedAt: new Date(record.checkedAt).toISOString(),
      instanceCount: record.instanceCount,
      driftedCount: countDriftedInstances(record),
      findings: record.findings.map(({ keys, ...finding }) => ({
        ...finding,
        description: describeFinding({ ...finding, keys }),
        remediation: getDriftRemediation(finding.kind, getStackName(stackId)),
        instances: [...keys].sort().map((key) => getInstanceLocation(key, organizations.get(plan.id)!)),
      })),
    };
  });
}
