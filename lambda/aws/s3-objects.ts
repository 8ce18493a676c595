import { GetObjectCommand, HeadObjectCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { ObjectLocation } from '../../lib/contract/resource-properties';
import { ClientOptions } from './clients';

export async function readEntityTag(options: ClientOptions, { bucket, key }: ObjectLocation): Promise<string> {
  const client = new S3Client({ ...options, followRegionRedirects: true });
  return (await client.send(new HeadObjectCommand({ Bucket: bucket, Key: key }))).ETag!;
}

/** `url` is in path style, with an optional `versionId` query. */
export async function readObjectText(options: ClientOptions, url: string): Promise<string> {
  const { pathname, searchParams } = new URL(url);
  const [, Bucket, ...keySegments] = pathname.split('/');
  const Key = decodeURIComponent(keySegments.join('/'));
  const command = new GetObjectCommand({ Bucket, Key, VersionId: searchParams.get('versionId') ?? undefined });
  return (await new S3Client({ ...options, followRegionRedirects: true }).send(command)).Body!.transformToString();
}

export async function putObject(options: ClientOptions, { bucket, key }: ObjectLocation, body: string): Promise<void> {
  await new S3Client(options).send(new PutObjectCommand({ Bucket: bucket, Key: key, Body: body }));
}
