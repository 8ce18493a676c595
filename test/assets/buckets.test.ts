import { Aws, CfnParameter, RemovalPolicy } from 'aws-cdk-lib';
import { PermissionModel } from '../../lib';
import { S3 } from '../../simulator/services/s3';
import {
  createEmptyStack, createOrganization, createStack, createTemplate, deployAndExpectSuccess, destroyAndExpectSuccess, getAccountId,
  listInstanceAccounts, listLogEvents, listStackIds, MANAGEMENT_ACCOUNT_ID,
} from '../support/fixtures';
import { countObjectsByRegion, createStackWithAssets, listAssetBuckets, REGIONS } from './fixtures';

const ONE_EACH = { 'us-east-1': 1, 'eu-west-1': 1 };
const worker = { name: 'worker' };
const broken = { name: 'broken', runOrder: 2, template: createTemplate() };
const retained = { ...worker, removalPolicy: RemovalPolicy.RETAIN };

function createSmallOrganization(fails: (attempt) => boolean = () => false, options = {}) {
  const instanceFailure = (attempt) => (
    (attempt.stackSet === 'broken' && attempt.action !== 'DELETE') || fails(attempt) ? 'Invalid value' : undefined
  );
  return createOrganization({ Prod: 2 }, { instanceSeconds: () => 5, instanceFailure, ...options });
}

function listS3Calls(run, operation) {
  return run.allCalls.filter((call) => call.service === 's3' && call.operation === operation);
}

function listCodeKeys(org) {
  return [...new Set(org.stacks().filter(({ stackSet }) => stackSet === 'worker').map((stack) => /\w{64}\.zip/.exec(stack.template)![0]))];
}

describe('publishing', () => {
  test('code is in every region before the first instance starts, and the buckets are deleted after the last', async () => {
    const org = createSmallOrganization();
    const run = await deployAndExpectSuccess(org, createStackWithAssets([worker]));
    expect(org.instances().map(({ status }) => status)).toEqual(Array(4).fill('CURRENT'));
    expect(countObjectsByRegion(org)).toEqual(ONE_EACH);
    expect(Math.max(...listS3Calls(run, 'CopyObject').map(({ time }) => time))).toBeLessThan(Math.min(...run.attempts.map(({ start }) => start)));

    const destroyed = await destroyAndExpectSuccess(org);
    expect(countObjectsByRegion(org)).toEqual({});
    expect(Math.min(...listS3Calls(destroyed, 'DeleteObjects').map(({ time }) => time)))
      .toBeGreaterThan(Math.max(...destroyed.attempts.map(({ end }) => end)));
  });

  test('a copy needs no permission for tags or annotations', async () => {
    const org = createOrganization({ Prod: 1 }, { unknowns: { copyNeedsMetadataPermissions: true } });
    await deployAndExpectSuccess(org, createStackWithAssets([worker]));
    expect(countObjectsByRegion(org)).toEqual(ONE_EACH);
  });

  test('the organization may read the objects, and nobody else anything', async () => {
    const org = createSmallOrganization();
    await deployAndExpectSuccess(org, createStackWithAssets([worker]));
    const [[Bucket, bucket]] = listAssetBuckets(org);
    const [Key] = bucket.objects.keys();
    const s3 = new S3((account) => ({ [getAccountId(1)]: 'o-simulated0', [getAccountId(8)]: 'o-another000' })[account]);
    s3.buckets.set(Bucket, bucket);
    const createCaller = (account) => ({ account, region: bucket.region });
    expect(s3.read({ Bucket, Key }, createCaller(getAccountId(1)))).toBe(bucket.objects.get(Key));
    expect(() => s3.service.PutObject({ Bucket, Key, Body: Buffer.from('') }, createCaller(getAccountId(1)))).toThrow('Access Denied');
    for (const nonMemberAccountId of [getAccountId(8), getAccountId(9)]) {
      expect(() => s3.readFunctionCode({ S3Bucket: Bucket, S3Key: Key }, createCaller(nonMemberAccountId))).toThrow('denied by S3');
    }
    expect(JSON.parse(bucket.policy).Statement)
      .toContainEqual(expect.objectContaining({ Effect: 'Deny', Condition: { Bool: { 'aws:SecureTransport': 'false' } } }));
  });

  test('only new code is copied, and only its set is touched', async () => {
    const org = createSmallOrganization();
    const other = { name: 'other', version: 7, regions: ['eu-west-1'] };
    await deployAndExpectSuccess(org, createStackWithAssets([worker, other]));
    const run = await deployAndExpectSuccess(org, createStackWithAssets([{ ...worker, version: 2 }, other]));
    expect(listS3Calls(run, 'CopyObject')).toHaveLength(2);
    expect(new Set(run.attempts.map(({ stackSet }) => stackSet))).toEqual(new Set(['worker']));
    expect(countObjectsByRegion(org)).toEqual({ 'us-east-1': 2, 'eu-west-1': 3 });
  });

  test('an account that joins later gets the code', async () => {
    const org = createSmallOrganization();
    await deployAndExpectSuccess(org, createStackWithAssets([worker]));
    org.addAccount({ id: getAccountId(3), name: 'New', organizationalUnit: 'Prod' });
    await org.advance(900);
    expect(org.stacks().filter(({ account }) => account === getAccountId(3))).toHaveLength(2);
  });

  test('a stack cannot be created without the bucket policy, which a new revision restores', async () => {
    const org = createSmallOrganization();
    await deployAndExpectSuccess(org, createStackWithAssets([worker]));
    for (const [, bucket] of listAssetBuckets(org)) bucket.policy = bucket.policy.replace('o-simulated0', 'o-another000');
    org.addAccount({ id: getAccountId(3), name: 'New', organizationalUnit: 'Prod' });
    expect(new Set((await org.advance(400)).attempts.map(({ status }) => status))).toEqual(new Set(['FAILED']));
    await deployAndExpectSuccess(org, createStackWithAssets([worker], { revision: 'repair' }));
    expect(org.stacks()).toHaveLength(6);
  });

  test('a new revision recreates a bucket that was deleted manually', async () => {
    const org: any = createSmallOrganization();
    await deployAndExpectSuccess(org, createStackWithAssets([worker]));
    org.cloud.s3.buckets.delete(listAssetBuckets(org)[0][0]);
    await deployAndExpectSuccess(org, createStackWithAssets([worker], { revision: 'repair' }));
    expect(countObjectsByRegion(org)).toEqual(ONE_EACH);
  });

  test('a bucket name that another account owns fails the deployment, and that bucket is not modified', async () => {
    const org = createSmallOrganization();
    await deployAndExpectSuccess(org, createStackWithAssets([worker], { regions: ['us-east-1'] }));
    const name = listAssetBuckets(org)[0][0].replace('us-east-1', 'eu-west-1');
    org.putObject(name, 'theirs', 'text', { account: '999999999999', region: 'eu-west-1' });
    const run = await org.deploy(createStackWithAssets([worker]));
    expect([run.status, run.attempts]).toEqual(['UPDATE_ROLLBACK_COMPLETE', []]);
    expect(run.reason).toContain(`The asset bucket ${name} cannot be written (AccessDenied`);
    expect([...new Map(listAssetBuckets(org)).get(name).objects.keys()]).toEqual(['theirs']);
    await destroyAndExpectSuccess(org);
  });

  test('a region that refuses the bucket is named, and nothing is left', async () => {
    const org = createSmallOrganization();
    org.faults = { refuseCall: ({ service, region }) => (service === 's3' && region === 'eu-west-1' ? 'InvalidToken' : undefined) };
    const run = await org.deploy(createStackWithAssets([worker]));
    expect([run.status, run.reason]).toEqual(['ROLLBACK_COMPLETE', expect.stringContaining('must have eu-west-1 enabled')]);
    expect(countObjectsByRegion(org)).toEqual({});
  });

  test('a bucket with a conflicting S3 operation in progress is retried', async () => {
    const org = createSmallOrganization();
    org.faults = { refuseCall: ({ operation }) => (operation === 'CreateBucket' && org.now < 120 ? 'OperationAborted' : undefined) };
    const run = await deployAndExpectSuccess(org, createStackWithAssets([worker]));
    expect(listS3Calls(run, 'CreateBucket').some(({ error }) => error)).toBe(true);
  });

  test.each([1, 2])('crashes, lost replies and repeated requests change nothing (seed %i)', async (seed) => {
    const org = createSmallOrganization(undefined, {
      seed, faults: { crashes: 0.02, lostReplies: 0.05, serverErrors: 0.05, duplicateRequests: 0.5 },
    });
    await deployAndExpectSuccess(org, createStackWithAssets([worker]));
    await deployAndExpectSuccess(org, createStackWithAssets([{ ...worker, version: 2 }], { regions: ['eu-west-1'] }));
    await org.advance(700);
    expect(countObjectsByRegion(org)).toEqual({ 'eu-west-1': 2 });
    await destroyAndExpectSuccess(org);
    expect(countObjectsByRegion(org)).toEqual({});
  });

  test('it works from a delegated administrator', async () => {
    const org = createSmallOrganization(undefined, { delegatedAdministrators: [getAccountId(1)] });
    const stack = createEmptyStack('Baseline', { env: { account: getAccountId(1), region: 'eu-west-1' } });
    await deployAndExpectSuccess(org, createStackWithAssets([worker], {
      permissionModel: PermissionModel.serviceManaged({ delegatedAdmin: true }),
    }, stack));
    expect(listAssetBuckets(org).map(([, { account }]) => account)).toEqual([getAccountId(1), getAccountId(1)]);
  });

  test('it works in China, self-managed, in the region of the stack', async () => {
    const org = createSmallOrganization(undefined, { partition: 'aws-cn' });
    const props = { regions: [Aws.REGION, 'cn-north-1'], permissionModel: PermissionModel.selfManaged(), targets: { organizationalUnits: ['Root'] } };
    await deployAndExpectSuccess(org, createStackWithAssets([worker], props));
    expect(listInstanceAccounts(org, 'worker')).toEqual([MANAGEMENT_ACCOUNT_ID, getAccountId(1), getAccountId(2)]);
    expect(listAssetBuckets(org)[0][1].policy).toContain('arn:aws-cn:s3:::stacksets-');
  });
});

describe('rollback', () => {
  test('the old code is restored, and a bucket that the deployment added is deleted', async () => {
    const org = createSmallOrganization();
    await deployAndExpectSuccess(org, createStackWithAssets([retained], { regions: ['us-east-1'] }));
    const before = [listCodeKeys(org), listStackIds(org)];
    const run = await org.deploy(createStackWithAssets([{ ...retained, version: 2 }, broken]));
    expect(run.status).toBe('UPDATE_ROLLBACK_COMPLETE');
    expect([listCodeKeys(org), listStackIds(org)]).toEqual(before);
    expect(Object.keys(countObjectsByRegion(org))).toEqual(['us-east-1']);
  });

  test('a deployment that drops the last asset and fails keeps the buckets', async () => {
    const org = createSmallOrganization();
    await deployAndExpectSuccess(org, createStackWithAssets([worker]));
    const before = listCodeKeys(org);
    expect((await org.deploy(createStack([worker, broken], { regions: REGIONS }))).status).toBe('UPDATE_ROLLBACK_COMPLETE');
    expect([listCodeKeys(org), countObjectsByRegion(org)]).toEqual([before, ONE_EACH]);
  });

  test('a deployment that adds the first asset and fails leaves no bucket', async () => {
    const org = createSmallOrganization();
    await deployAndExpectSuccess(org, createStack([worker], { regions: REGIONS }));
    expect((await org.deploy(createStackWithAssets([worker, broken]))).status).toBe('UPDATE_ROLLBACK_COMPLETE');
    expect(countObjectsByRegion(org)).toEqual({});
  });

  test('a first deployment that fails leaves no bucket, even of a retained set', async () => {
    const org = createSmallOrganization();
    expect((await org.deploy(createStackWithAssets([retained, broken]))).status).toBe('ROLLBACK_COMPLETE');
    expect(countObjectsByRegion(org)).toEqual({});
  });

  test.each([25, 35])('a first deployment that is cancelled after %i seconds leaves no bucket', async (cancelAfterSeconds) => {
    const org = createSmallOrganization();
    expect((await org.deploy(createStackWithAssets([worker]), { cancelAfterSeconds })).status).toBe('ROLLBACK_COMPLETE');
    expect(countObjectsByRegion(org)).toEqual({});
  });

  test.each([true, false])('with rollback disabled, a failed copy\'s Delete removes nothing (deleted first: %s)', async (failedResourceDeletedFirst) => {
    const org = createSmallOrganization(undefined, { unknowns: { failedResourceDeletedFirst } });
    org.faults = { refuseCall: ({ operation, region }) => (operation === 'CopyObject' && region === 'eu-west-1' ? 'InvalidRequest' : undefined) };
    expect((await org.deploy(createStackWithAssets([worker]), { rollback: false })).status).toBe('CREATE_FAILED');
    org.faults = {};
    const run = await deployAndExpectSuccess(org, createStackWithAssets([worker]), { rollback: false });
    expect([listS3Calls(run, 'DeleteObjects'), countObjectsByRegion(org)]).toEqual([[], ONE_EACH]);
  });
});

describe('removal', () => {
  test('a dropped region loses its bucket unless another set is there', async () => {
    const org = createSmallOrganization();
    const other = { name: 'other', regions: ['eu-west-1'] };
    await deployAndExpectSuccess(org, createStackWithAssets([worker, other], { regions: [...REGIONS, 'us-west-2'] }));
    await deployAndExpectSuccess(org, createStackWithAssets([worker, other], { regions: ['us-east-1'] }));
    expect(countObjectsByRegion(org)).toEqual(ONE_EACH);
  });

  test.each([['is dropped', 'other'], ['stops using assets', 'worker']])('the buckets are deleted when the last set %s', async (_what, name) => {
    const org = createSmallOrganization();
    await deployAndExpectSuccess(org, createStackWithAssets([worker]));
    await deployAndExpectSuccess(org, createStack([{ name }], { regions: REGIONS }));
    expect(countObjectsByRegion(org)).toEqual({});
  });

  test('a bucket stays while a stack that could not be removed or updated is in its region', async () => {
    const org = createSmallOrganization(
      ({ action, region, account }) => action !== 'CREATE' && region === 'eu-west-1' && account === getAccountId(2),
    );
    await deployAndExpectSuccess(org, createStackWithAssets([worker]));
    const run = await org.deploy(createStackWithAssets([worker], { regions: ['us-east-1'] }));
    expect(listLogEvents(run, 'asset-bucket-kept'))
      .toContainEqual(expect.objectContaining({ bucket: expect.stringMatching(/eu-west-1$/), stackSets: ['worker'] }));
    expect(countObjectsByRegion(org)).toEqual(ONE_EACH);
  });

  test('a held-back stack keeps the code that it still runs', async () => {
    const org = createSmallOrganization(({ action, account }) => action === 'UPDATE' && account === getAccountId(2));
    await deployAndExpectSuccess(org, createStackWithAssets([worker]));
    await deployAndExpectSuccess(org, createStack([worker], { regions: REGIONS, allowedFailures: 1 }));
    expect(countObjectsByRegion(org)).toEqual(ONE_EACH);
  });

  test('a retained set keeps its buckets through its drop, later deployments and the destroy', async () => {
    const org = createSmallOrganization();
    const other = { name: 'other', regions: ['eu-west-1', 'us-west-2'] };
    await deployAndExpectSuccess(org, createStackWithAssets([retained, other]));
    await deployAndExpectSuccess(org, createStackWithAssets([other]));
    await deployAndExpectSuccess(org, createStackWithAssets([other], { revision: 'later' }));
    expect((await org.destroy('Baseline')).status).toBe('DELETE_COMPLETE');
    expect([org.stackSetNames(), countObjectsByRegion(org)]).toEqual([['worker'], ONE_EACH]);
  });

  test('a set that is no longer retained is deleted with its buckets', async () => {
    const org = createSmallOrganization();
    await deployAndExpectSuccess(org, createStackWithAssets([retained]));
    await deployAndExpectSuccess(org, createStackWithAssets([worker]));
    await destroyAndExpectSuccess(org);
    expect(countObjectsByRegion(org)).toEqual({});
  });

  test('a bucket that cannot be deleted fails the destroy, and is deleted by the next destroy', async () => {
    const org = createSmallOrganization(undefined, { unknowns: { deleteContinuesAfterFailure: false } });
    await deployAndExpectSuccess(org, createStackWithAssets([worker]));
    org.faults = { refuseCall: ({ operation }) => (operation === 'DeleteBucket' ? 'AccessDenied' : undefined) };
    expect((await org.destroy('Baseline')).reason).toMatch(/The asset bucket stacksets-\S+ cannot be written/);
    org.faults = {};
    await destroyAndExpectSuccess(org);
    expect(countObjectsByRegion(org)).toEqual({});
  });

  test('a refused destroy keeps the buckets', async () => {
    const org = createSmallOrganization();
    await deployAndExpectSuccess(org, createStackWithAssets([{ ...worker, terminationProtection: true }]));
    org.updateTerminationProtection('Baseline', false);
    expect((await org.destroy('Baseline')).status).toBe('DELETE_FAILED');
    expect(countObjectsByRegion(org)).toEqual(ONE_EACH);
  });

  test('two constructs share the buckets, and renaming one touches no instance', async () => {
    const org = createSmallOrganization();
    const createTwoConstructStack = (name) => createStackWithAssets([{ name: 'other' }], {}, createStackWithAssets([worker]), name);
    await deployAndExpectSuccess(org, createTwoConstructStack('Second'));
    expect((await deployAndExpectSuccess(org, createTwoConstructStack('Renamed'))).attempts).toEqual([]);
    expect(countObjectsByRegion(org)).toEqual(ONE_EACH);
    await destroyAndExpectSuccess(org);
    expect(countObjectsByRegion(org)).toEqual({});
  });

  test('regions can come from a stack parameter', async () => {
    const org = createSmallOrganization();
    const stack = createEmptyStack();
    createStackWithAssets([worker], { regions: new CfnParameter(stack, 'Regions', { type: 'CommaDelimitedList' }).valueAsList }, stack);
    await deployAndExpectSuccess(org, stack, { parameters: { Regions: 'us-east-1' } });
    await deployAndExpectSuccess(org, stack, { parameters: { Regions: 'eu-west-1' } });
    expect(org.stacks().map(({ region }) => region)).toEqual(['eu-west-1', 'eu-west-1']);
    await destroyAndExpectSuccess(org);
    expect(countObjectsByRegion(org)).toEqual({});
  });
});
