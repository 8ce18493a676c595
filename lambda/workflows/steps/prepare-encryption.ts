import { JobContext } from '../../controller/job-context';
import { startJob } from '../../controller/start-job';
import { getEncryptionJobId } from '../../store/schema/job';
import { ENCRYPTION_RECORD_ID } from '../../store/schema/record-kinds';

/** Runs before the plan and the waves of a deployment. Stores the encryption record, and starts `encryptRecords` if it is needed. */
export async function prepareEncryption(job: JobContext): Promise<void> {
  const { encryption, store } = job;
  if (!encryption.key) return;
  const loaded = await encryption.loadRecord();
  const { status } = await store.updateRecord('encryption', ENCRYPTION_RECORD_ID, (stored) => (stored?.keyArn === loaded.keyArn ? stored : loaded));
  if (status !== 'encrypted') await startEncryptionJob(job);
}

export function startEncryptionJob(job: JobContext): Promise<void> {
  return startJob(job, getEncryptionJobId(job.record.id), { kind: 'encryptRecords' });
}
