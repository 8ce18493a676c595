import { AssetBucket } from '../aws/asset-bucket';
import { readOrganizationId } from '../aws/organizations';
import { JobContext, Workflow } from '../controller/job-context';
import { describeError, hasErrorName, ignoreErrors, TerminalError } from '../model/errors';
import { awaitAllOrThrow } from '../model/promises';
import { AssetBucketRecord } from '../model/records/asset-bucket';
import { JobCategory, JobResult } from '../model/records/job';
import { ResourceRequest } from '../model/request';
import { parseAssetsProperties, parseCommonProperties } from '../model/request-schema';
import { AssetsSpec, getRevision } from '../model/specs';
import { StackPhase } from '../model/stack';
import { getRemainingBucketUsers } from '../planner/asset-bucket-users';
import { MEMO_KEYS } from '../store/schema/memo-keys';

/** After a bucket is created or deleted, S3 can reject calls for its name for this long. */
const BUCKET_PROPAGATION_MS = 5 * 60_000;
const BUCKET_RETRY_DELAY_MS = 20_000;

const DELETE_CATEGORIES: Partial<Record<StackPhase, JobCategory>> = {
  cleanup: 'prune', rollbackCleanup: 'prune', createRollback: 'destroy', deleting: 'destroy',
};

/** Copies the files of each stack set to a bucket in each of its regions. It overwrites and deletes nothing, so a rollback finds the old files. */
export function publishAssets(request: ResourceRequest): Workflow {
  const spec = parseAssetsProperties(request.ResourceProperties);

  async function run(job: JobContext): Promise<JobResult> {
    const organizationId = await job.memoizeResult(MEMO_KEYS.organizationId, async () => {
      const id = await readOrganizationId(job.clients.organizations);
      if (id) return id;
      throw new TerminalError('AssetsNeedOrganization',
        'File assets are shared with the organization, and this account is in none. Use inline code, or a bucket of your own.');
    });
    await awaitAllOrThrow(Array.from(
      new Set(spec.stackSets.flatMap(({ regions }) => regions)),
      (region) => job.memoizeResult(MEMO_KEYS.assetsPublished(region), () => publishToRegion(job, spec, region, organizationId)),
    ));
    return {};
  }
  return { category: 'deploy', lockKey: spec.planId, run };
}

/** Deletes every asset bucket of the stack that no stack set needs. Returns undefined in a `phase` in which nothing is deleted. */
export function deleteUnusedBuckets(request: ResourceRequest, phase: StackPhase): Workflow | undefined {
  const spec = parseCommonProperties(request.ResourceProperties);
  const category = DELETE_CATEGORIES[phase];

  async function run(job: JobContext): Promise<JobResult> {
    const { store } = job;
    const [buckets, plans, waves, stackSets] = await awaitAllOrThrow([
      store.listRecords('assetBucket'), store.listRecords('plan'), store.listRecords('wave'), store.listRecords('stackSet'),
    ]);
    const isRollback = phase === 'rollbackCleanup' || phase === 'createRollback' || plans.some(({ status }) => status === 'createRolledBack');
    const usage = { plans, waves, stackSets, isAfterDeployment: phase === 'cleanup', rolledBackRevision: isRollback ? getRevision(spec) : undefined };
    await awaitAllOrThrow(buckets.map(async (listed) => {
      const record = await store.updateRecord('assetBucket', listed.region, (latest = listed) => ({ ...latest, users: getRemainingBucketUsers(latest, usage) }));
      const userNames = Object.keys(record.users);
      if (userNames.length > 0) return job.emit({ type: 'asset-bucket-kept', bucket: record.name, stackSets: userNames });
      await withBucket(job, record, (bucket) => ignoreErrors(['NoSuchBucket'], bucket.deleteBucket()));
      await store.deleteRecord('assetBucket', record.region);
      job.emit({ type: 'asset-bucket-deleted', bucket: record.name });
    }));
    return {};
  }
  return category && { category, lockKey: spec.planId, canRespondEarly: category === 'prune', run };
}

async function publishToRegion(job: JobContext, spec: AssetsSpec, region: string, organizationId: string): Promise<void> {
  const stackSets = spec.stackSets.filter(({ regions }) => regions.includes(region));
  const users = Object.fromEntries(stackSets.map(({ name }) => [name, { firstRevision: getRevision(spec) }]));
  const location = { name: `${spec.bucketPrefix}-${region}`, region };
  await withBucket(job, location, async (bucket) => {
    const existingKeys = await ignoreErrors(['NoSuchBucket'], bucket.listKeys());
    if (!existingKeys) await bucket.createBucket();
    // The record is written after the bucket exists. Otherwise the error that prevents the creation would also block the rollback.
    await job.store.updateRecord('assetBucket', region, (stored) => ({ ...location, users: { ...users, ...stored?.users } }));
    await bucket.grantReadToOrganization(organizationId);
    const missingFiles = new Map(
      stackSets.flatMap(({ files }) => files).filter(({ key }) => !existingKeys?.includes(key)).map((file) => [file.key, file]),
    );
    for (const file of missingFiles.values()) {
      if (job.record.cancellationReason) {
        throw new TerminalError('AssetCopyCancelled', 'The assets were not all copied, since the deployment was stopped. Deploy again.');
      }
      await bucket.copyFile(file);
      await job.yieldIfTimeExpired();
    }
    job.emit({ type: 'assets-published', bucket: location.name, copied: missingFiles.size });
  });
}

/** Runs `useBucket`, with retries while S3 propagates a change of the bucket, and with an error message that names the bucket. */
async function withBucket(
  job: JobContext, { name, region }: Omit<AssetBucketRecord, 'users'>, useBucket: (bucket: AssetBucket) => Promise<unknown>,
): Promise<void> {
  const lazyModule = await import('../aws/asset-bucket.js');
  try {
    await useBucket(new lazyModule.AssetBucket(job.clients.options, job.stackId, name, region));
  } catch (error) {
    if (hasErrorName(error, 'OperationAborted', 'NoSuchBucket') && job.ageMs < BUCKET_PROPAGATION_MS) await job.sleepOrRequeue(BUCKET_RETRY_DELAY_MS);
    if (error instanceof TerminalError || !job.isTerminalError(error)) throw error;
    throw new TerminalError('AssetBucketUnwritable', `The asset bucket ${name} cannot be written (${describeError(error)}). `
      + `This account must have ${region} enabled, own that bucket if it exists, and be allowed to use S3 there.`);
  }
}
