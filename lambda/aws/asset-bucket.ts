import {
  BucketLocationConstraint, CopyObjectCommand, CreateBucketCommand, DeleteBucketCommand, DeleteObjectsCommand, paginateListObjectsV2,
  PutBucketPolicyCommand, S3Client,
} from '@aws-sdk/client-s3';
import { AssetFile } from '../../lib/contract/resource-properties';
import { ignoreErrors } from '../model/errors';
import { parseArn } from '../model/stack';
import { ClientOptions } from './clients';

const MAX_KEYS_PER_DELETE = 1000;

/** The bucket of file assets in one region. S3 rejects every call if the bucket belongs to an account other than the stack's. */
export class AssetBucket {
  private readonly client: S3Client;
  private readonly bucketInput: { readonly Bucket: string; readonly ExpectedBucketOwner: string };
  private readonly arn: string;

  constructor(options: ClientOptions, stackId: string, name: string, private readonly region: string) {
    const { partition, accountId } = parseArn(stackId);
    this.client = new S3Client({ ...options, region });
    this.bucketInput = { Bucket: name, ExpectedBucketOwner: accountId };
    this.arn = `arn:${partition}:s3:::${name}`;
  }

  /** Rejects with `NoSuchBucket` if the bucket does not exist. */
  public async listKeys(): Promise<string[]> {
    const pages = await Array.fromAsync(paginateListObjectsV2({ client: this.client }, { ...this.bucketInput }));
    return pages.flatMap(({ Contents = [] }) => Contents.map((object) => object.Key!));
  }

  /** By S3's defaults, the new bucket blocks public access and has no ACLs. */
  public async createBucket(): Promise<void> {
    // S3 rejects us-east-1 as a location constraint.
    const CreateBucketConfiguration = this.region === 'us-east-1' ? undefined : { LocationConstraint: this.region as BucketLocationConstraint };
    const command = new CreateBucketCommand({ Bucket: this.bucketInput.Bucket, CreateBucketConfiguration });
    await ignoreErrors(['BucketAlreadyOwnedByYou'], this.client.send(command));
  }

  public async grantReadToOrganization(organizationId: string): Promise<void> {
    const objects = `${this.arn}/*`;
    const Statement = [
      { Effect: 'Allow', Principal: '*', Action: 's3:GetObject', Resource: objects, Condition: { StringEquals: { 'aws:PrincipalOrgID': organizationId } } },
      { Effect: 'Deny', Principal: '*', Action: 's3:*', Resource: [this.arn, objects], Condition: { Bool: { 'aws:SecureTransport': 'false' } } },
    ];
    await this.client.send(new PutBucketPolicyCommand({ ...this.bucketInput, Policy: JSON.stringify({ Version: '2012-10-17', Statement }) }));
  }

  public async copyFile({ key, source }: AssetFile): Promise<void> {
    const CopySource = [source.bucket, ...source.key.split('/')].map(encodeURIComponent).join('/');
    // The copy uses S3-managed keys, because other accounts cannot use the KMS key of the source.
    // The directives omit tags and annotations, whose copying needs further permissions.
    await this.client.send(new CopyObjectCommand({
      ...this.bucketInput, Key: key, CopySource, ServerSideEncryption: 'AES256', TaggingDirective: 'REPLACE', AnnotationDirective: 'EXCLUDE',
    }));
  }

  /** Deletes all objects, and then the bucket. */
  public async deleteBucket(): Promise<void> {
    const keys = await this.listKeys();
    while (keys.length > 0) {
      const Objects = keys.splice(0, MAX_KEYS_PER_DELETE).map((Key) => ({ Key }));
      await this.client.send(new DeleteObjectsCommand({ ...this.bucketInput, Delete: { Objects } }));
    }
    await this.client.send(new DeleteBucketCommand(this.bucketInput));
  }
}
