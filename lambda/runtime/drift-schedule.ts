import { randomUUID } from 'node:crypto';
import { startJob } from '../controller/start-job';
import { HEARTBEAT_TIMEOUT_MS, JobRecord } from '../model/records/job';
import { DRIFT_JOB_PREFIX } from '../store/schema/job';
import { RuntimeContext } from './runtime-context';

/** Invoked by the schedule of the construct `planId`. Starts a drift check, unless the previous one is still running. */
export async function startScheduledDriftCheck(runtime: RuntimeContext, planId: string): Promise<void> {
  const isRunning = ({ input, finished, heartbeatAt }: JobRecord): boolean => (
    input.kind === 'detectDrift' && input.planId === planId && !finished && Date.now() - heartbeatAt < HEARTBEAT_TIMEOUT_MS
  );
  if ((await runtime.store.listRecords('job', DRIFT_JOB_PREFIX)).some(isRunning)) return;
  await startJob(runtime, `${DRIFT_JOB_PREFIX}${randomUUID()}`, { kind: 'detectDrift', planId });
}
