// The release without encryption stored NoEcho values in clear text, and a failed upgrade returns to it. So its records are encrypted
// only after the upgrade has succeeded. An upgrade changes the property `encryptionKey` of the cleanup resource, which starts that job.

import { MAX_TIMEOUT_SECONDS } from '../../lib/contract/resource-properties';
import { readStackPhase } from '../aws/parent-stack';
import { JobContext, Workflow } from '../controller/job-context';
import { Cipher } from '../model/cipher';
import { EncryptionRecord } from '../model/records/encryption';
import { HEARTBEAT_TIMEOUT_MS, JobResult, withoutSecrets } from '../model/records/job';
import { isActivePlan } from '../model/records/plan';
import { listPlanWaves } from '../model/records/wave';
import { DeployedDefinition, encryptStackSetRecord, encryptWaveRecord } from '../planner/record-encryption';
import { loadSnapshot } from '../store/plan-store';
import { MEMO_KEYS } from '../store/schema/memo-keys';
import { ENCRYPTION_RECORD_ID, getWaveRecordId } from '../store/schema/record-kinds';
import { startEncryptionJob } from './steps/prepare-encryption';

const STACK_POLL_INTERVAL_MS = 30_000;

/** Waits until the deployment has ended, and encrypts the records. After a failed upgrade, the restored function ends this job. */
export function encryptRecords(): Workflow {
  async function checkPrecondition(job: JobContext): Promise<boolean> {
    const { encryption, record } = job;
    if (!encryption.key || (await encryption.loadRecord()).status === 'encrypted') return false;
    // The runner cancels the job if the phase differs from `record.phase`, which from here on means that another deployment has started.
    record.phase = await readStackPhase(job.clients.cloudFormation, job.stackId);
    if (record.phase === 'deleting' || job.ageMs > MAX_TIMEOUT_SECONDS * 1000) return false;
    if (record.phase !== 'stable') await job.sleepOrRequeue(STACK_POLL_INTERVAL_MS);
    return true;
  }

  async function run(job: JobContext): Promise<JobResult> {
    const { encryption, store, clients, stackId } = job;
    if (!encryption.key || (await encryption.loadRecord()).status === 'encrypted') return {};
    const { keyArn } = encryption.key;
    const setStatus = (status: EncryptionRecord['status']): Promise<void> => store.putRecord('encryption', ENCRYPTION_RECORD_ID, { keyArn, status });
    const cipher = (await encryption.loadCipher())!;
    if (await job.memoizeResult(MEMO_KEYS.stackPhase, () => readStackPhase(clients.cloudFormation, stackId)) !== 'stable') {
      // A deployment started while this job waited for the lock. The next job waits for it without the lock.
      await startEncryptionJob(job);
      return {};
    }

    await setStatus('migrating');
    await encryptDefinitions(job, cipher);
    await encryptHistory(job, cipher);
    await setStatus('encrypted');
    job.emit({ type: 'notice', message: 'The NoEcho values that an earlier version stored in the state table are now encrypted.' });
    return {};
  }
  return { category: 'reconcile', checkPrecondition, run };
}

/** The stack set records come first, because their hashes can be converted only while the wave records hold the values in clear text. */
async function encryptDefinitions({ store, stackId }: JobContext, cipher: Cipher): Promise<void> {
  const { plans, waves, stackSets, organizations } = await loadSnapshot(store);
  const deployedByName = new Map(plans.filter(isActivePlan).flatMap((plan) => listPlanWaves(plan, waves).flatMap((wave) => (
    wave.stackSets.map((spec): [string, DeployedDefinition] => [spec.name, { spec, organization: organizations.get(plan.id)! }])
  ))));
  for (const { name } of stackSets) {
    await store.updateRecord('stackSet', name, (record) => encryptStackSetRecord(record!, deployedByName.get(name), cipher, stackId));
  }
  for (const wave of waves) await store.putRecord('wave', getWaveRecordId(wave), encryptWaveRecord(wave, cipher));
}

/** Output histories and job records contain hashes of resource properties, and an abandoned job contains the properties. */
async function encryptHistory({ store }: JobContext, cipher: Cipher): Promise<void> {
  for (const id of await store.listIds('outputHistory')) {
    await store.updateRecord('outputHistory', id, (history = []) => history.map(([hash, value]) => [cipher.encrypt(hash), value]));
  }
  for (const record of await store.listRecords('job')) {
    const hasEnded = record.finished || Date.now() - record.heartbeatAt > HEARTBEAT_TIMEOUT_MS;
    if (hasEnded && record.input.kind === 'request') await store.putRecord('job', record.id, { ...record, input: withoutSecrets(record.input) });
  }
}
