import { createHash } from 'node:crypto';
import { isReadAllowed } from '../iam/bucket-policy';
import type { InstanceLocation } from '../instance-location';
import { formatArn } from '../partitions';
import { type Service, ServiceError } from '../service';
import { createValidationError } from '../validation';

interface StoredObject {
  readonly body: Buffer;
  /** The local path of a directory asset, which the simulator does not zip. */
  readonly directory?: string;
}

export interface ObjectLocation {
  readonly Bucket: string;
  readonly Key: string;
  readonly VersionId?: string;
}

interface Bucket extends InstanceLocation {
  readonly objects: Map<string, StoredObject>;
  policy?: string;
  tags?: object[];
}

const PAGE_SIZE = 1000;
/** Bootstrap buckets are created on first use, because every account and region counts as bootstrapped. */
const ASSET_BUCKET = /^cdk-\w+-assets-(\d{12})-(.+)$/;

/** Buckets keep only the latest version of an object. Other accounts can only read objects, as far as the bucket policy allows. */
export class S3 {
  public readonly buckets = new Map<string, Bucket>();

  public readonly service: Service = {
    CreateBucket: (input, caller) => this.createBucket(input.Bucket, caller),
    HeadBucket: (input, caller) => ({ BucketRegion: this.getRegionalBucket(input, caller).region }),
    GetBucketLocation: (input, caller) => ({ LocationConstraint: this.getAccessibleBucket(input.Bucket, caller).region.replace('us-east-1', '') }),
    GetBucketEncryption: (input, caller) => {
      this.getRegionalBucket(input, caller);
      throw new ServiceError('ServerSideEncryptionConfigurationNotFoundError', 'The server side encryption configuration was not found', 404);
    },
    DeleteBucket: (input, caller) => {
      this.getRegionalBucket(input, caller);
      this.deleteBucket(input.Bucket);
    },
    PutBucketPolicy: (input, caller) => { this.getRegionalBucket(input, caller).policy = input.Policy; },
    PutBucketTagging: (input, caller) => { this.getRegionalBucket(input, caller).tags = input.Tagging.TagSet; },
    GetBucketTagging: (input, caller) => {
      const { tags } = this.getRegionalBucket(input, caller);
      if (!tags) throw new ServiceError('NoSuchTagSet', 'The TagSet does not exist', 404);
      return { TagSet: tags };
    },
    HeadObject: (input, caller) => getObjectMetadata(getObject(this.getRegionalBucket(input, caller, input.Key), input.Key)),
    GetObject: (input, caller) => {
      const object = getObject(this.getRegionalBucket(input, caller, input.Key), input.Key);
      return { ...getObjectMetadata(object), Body: object.body };
    },
    PutObject: (input, caller) => {
      this.getRegionalBucket(input, caller).objects.set(input.Key, { body: input.Body });
      return getObjectMetadata({ body: input.Body });
    },
    CopyObject: (input, caller) => {
      const object = this.read(parseCopySource(input.CopySource), caller);
      this.getRegionalBucket(input, caller).objects.set(input.Key, object);
      return { CopyObjectResult: { ETag: getObjectMetadata(object).ETag } };
    },
    DeleteObjects: (input, caller) => {
      const { objects } = this.getRegionalBucket(input, caller);
      for (const { Key } of input.Delete.Objects) objects.delete(Key);
      return { Deleted: input.Delete.Objects };
    },
    ListObjectsV2: (input, caller) => {
      const { objects } = this.getRegionalBucket(input, caller);
      const keys = [...objects.keys()].filter((key) => key.startsWith(input.Prefix ?? '') && key > (input.ContinuationToken ?? '')).sort();
      const Contents = keys.slice(0, PAGE_SIZE).map((Key) => ({ Key, Size: objects.get(Key)!.body.length }));
      const IsTruncated = keys.length > PAGE_SIZE;
      return { Contents, KeyCount: Contents.length, IsTruncated, NextContinuationToken: IsTruncated ? keys[PAGE_SIZE - 1] : undefined };
    },
  };

  constructor(private readonly getOrganizationId: (account: string) => string | undefined) {}

  /** Returns the bucket, which is created if it is missing. */
  public ensureBucket(name: string, { account, region }: InstanceLocation): Bucket {
    return this.buckets.getOrInsert(name, { account, region, objects: new Map() });
  }

  public deleteBucket(name: string): void {
    if (this.buckets.get(name)?.objects.size) throw new ServiceError('BucketNotEmpty', 'The bucket you tried to delete is not empty', 409);
    this.buckets.delete(name);
  }

  /** Reads an object from a bucket in any region, as an AWS service does on behalf of `caller`. */
  public read({ Bucket, Key }: ObjectLocation, caller: InstanceLocation): StoredObject {
    return getObject(this.getAccessibleBucket(Bucket, caller, Key), Key);
  }

  public readTemplate(url: string, caller: InstanceLocation): string {
    try {
      return this.read(parseObjectUrl(url), caller).body.toString();
    } catch (error) {
      throw createValidationError(`S3 error: ${(error as Error).message}`);
    }
  }

  /** Reads a deployment package. Lambda requires that the bucket is in the function's `region` and readable by its `account`. */
  public readFunctionCode(code: { S3Bucket: string; S3Key: string }, { account, region }: InstanceLocation): StoredObject {
    const bucket = this.buckets.get(code.S3Bucket);
    if (bucket && !this.isAccessAllowed(code.S3Bucket, account, code.S3Key)) {
      throw new ServiceError(
        'AccessDeniedException',
        'Your access has been denied by S3, please make sure your request credentials have permission to GetObject for '
          + `${code.S3Bucket}/${code.S3Key}.`,
        403,
      );
    }
    const object = bucket?.objects.get(code.S3Key);
    if (object && bucket?.region === region) return object;
    const cause = !bucket ? 'NoSuchBucket' : bucket.region === region ? 'NoSuchKey' : 'PermanentRedirect';
    throw new ServiceError(
      'InvalidParameterValueException', `Error occurred while GetObject. S3 Error Code: ${cause}. (s3://${code.S3Bucket}/${code.S3Key})`,
    );
  }

  private createBucket(name: string, caller: InstanceLocation): void {
    if (!/^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$/.test(name)) throw new ServiceError('InvalidBucketName', 'The specified bucket is not valid.');
    const existing = this.buckets.get(name);
    if (existing && existing.account !== caller.account) {
      throw new ServiceError('BucketAlreadyExists', 'The requested bucket name is not available.', 409);
    }
    // Only us-east-1 lets an owner create a bucket again (S3 API reference, CreateBucket).
    if (existing && (existing.region !== 'us-east-1' || caller.region !== 'us-east-1')) {
      throw new ServiceError('BucketAlreadyOwnedByYou', 'Your previous request to create the named bucket succeeded and you already own it.', 409);
    }
    this.ensureBucket(name, caller);
  }

  private getRegionalBucket(input: { Bucket: string; ExpectedBucketOwner?: string }, caller: InstanceLocation, keyToRead?: string): Bucket {
    const bucket = this.getAccessibleBucket(input.Bucket, caller, keyToRead);
    if (bucket.region !== caller.region) throw new ServiceError('PermanentRedirect', `The bucket is in this region: ${bucket.region}`, 301);
    if (input.ExpectedBucketOwner && input.ExpectedBucketOwner !== bucket.account) throw createAccessDeniedError();
    return bucket;
  }

  private getAccessibleBucket(name: string, caller: InstanceLocation, keyToRead?: string): Bucket {
    const [, account, region] = ASSET_BUCKET.exec(name) ?? [];
    const bucket = account ? this.ensureBucket(name, { account, region }) : this.buckets.get(name);
    if (!bucket) throw new ServiceError('NoSuchBucket', 'The specified bucket does not exist', 404);
    if (!this.isAccessAllowed(name, caller.account, keyToRead)) throw createAccessDeniedError();
    return bucket;
  }

  private isAccessAllowed(name: string, account: string, keyToRead?: string): boolean {
    const bucket = this.buckets.get(name)!;
    if (bucket.account === account) return true;
    if (!bucket.policy || !keyToRead) return false;
    return isReadAllowed(bucket.policy, formatArn('s3', bucket, `${name}/${keyToRead}`), {
      account,
      organizationId: this.getOrganizationId(account),
    });
  }
}

export function parseCopySource(source: string): ObjectLocation {
  return parseObjectUrl(`https://s3.amazonaws.com/${source.replace(/^\//, '')}`);
}

/** Parses a virtual-hosted-style or path-style S3 URL. */
export function parseObjectUrl(text: string): ObjectLocation {
  if (!URL.canParse(text)) throw createValidationError('TemplateURL must be a supported URL.');
  const url = new URL(text);
  const path = decodeURIComponent(url.pathname).split('/').slice(1);
  const Bucket = /^(.+)\.s3[.-]/.exec(url.hostname)?.[1] ?? path.shift()!;
  return { Bucket, Key: path.join('/'), VersionId: url.searchParams.get('versionId') ?? undefined };
}

function getObject(bucket: Bucket, key: string): StoredObject {
  const object = bucket.objects.get(key);
  if (!object) throw new ServiceError('NoSuchKey', 'The specified key does not exist.', 404);
  return object;
}

function getObjectMetadata({ body }: StoredObject): { ETag: string; ContentLength: number } {
  return { ETag: `"${createHash('md5').update(body).digest('hex')}"`, ContentLength: body.length };
}

function createAccessDeniedError(): ServiceError {
  return new ServiceError('AccessDenied', 'Access Denied', 403);
}
