import { MAX_TIMEOUT_SECONDS } from '../../lib/contract/resource-properties';
import { ScanInterruptedError, scanUnmanagedStackSets } from '../controller/adoption-scan';
import { JobContext, Workflow } from '../controller/job-context';
import { JobResult } from '../model/records/job';
import { ResourceRequest } from '../model/request';
import { parseAdoptionScanProperties } from '../model/request-schema';
import { getWaveTimeoutMs } from '../model/wait-handle';

/** The wait condition starts after 55 minutes at the latest, and lasts 12 hours. */
const SCAN_TIMEOUT_MS = (MAX_TIMEOUT_SECONDS - 3600) * 1000;

/** Reads the stack sets to adopt into the state table. After a timeout it succeeds, and the plan resource continues. */
export function scanAdoptedStackSets(request: ResourceRequest): Workflow {
  const { planId, namesByCallAs, waitHandle } = parseAdoptionScanProperties(request.ResourceProperties);
  const stackSets = (['SELF', 'DELEGATED_ADMIN'] as const)
    .flatMap((callAs) => namesByCallAs[callAs]?.split(',').map((name) => ({ name, callAs, adopt: true })) ?? []);

  async function run(job: JobContext): Promise<JobResult> {
    job.record.timeoutMs ??= getWaveTimeoutMs(waitHandle, SCAN_TIMEOUT_MS, Date.now());
    job.record.waitHandle = waitHandle;
    try {
      await scanUnmanagedStackSets(job, stackSets, await job.store.listRecords('stackSet'), job);
    } catch (error) {
      if (!(error instanceof ScanInterruptedError)) throw error;
    }
    return {};
  }
  return { category: 'deploy', lockKey: planId, run };
}
