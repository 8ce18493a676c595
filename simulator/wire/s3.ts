import { parseXML } from '@aws-sdk/xml-builder';
import { ServiceError } from '../service';
import type { HttpRequest, HttpResponse } from './http';
import type { Protocol } from './protocol';
import { formatElement, formatTextElement } from './xml';

const OPERATIONS: Record<string, string> = {
  'HEAD object': 'HeadObject',
  'GET object': 'GetObject',
  'PUT object': 'PutObject',
  'PUT copy': 'CopyObject',
  'HEAD bucket': 'HeadBucket',
  'PUT bucket': 'CreateBucket',
  'DELETE bucket': 'DeleteBucket',
  'PUT bucket?policy': 'PutBucketPolicy',
  'PUT bucket?tagging': 'PutBucketTagging',
  'GET bucket?tagging': 'GetBucketTagging',
  'GET bucket?location': 'GetBucketLocation',
  'GET bucket?encryption': 'GetBucketEncryption',
  'GET bucket': 'ListObjectsV2',
  'POST bucket?delete': 'DeleteObjects',
};

/** S3's REST protocol, with the bucket in the path. */
export const s3Protocol: Protocol = {
  decode(request) {
    const [, bucket, ...path] = request.url.pathname.split('/').map(decodeURIComponent);
    const key = path.join('/');
    const query = request.url.searchParams;
    const copySource = request.headers['x-amz-copy-source'];
    const subresource = [...query].find(([name, value]) => value === '' && name !== 'prefix')?.[0];
    const route = `${request.method} ${copySource ? 'copy' : key ? 'object' : 'bucket'}${subresource ? `?${subresource}` : ''}`;
    const operation = OPERATIONS[route];
    if (!operation) throw new ServiceError('NotImplemented', `The simulator's S3 does not model ${route}`, 501);
    const input = {
      Bucket: bucket,
      Key: key || undefined,
      VersionId: query.get('versionId') ?? undefined,
      Prefix: query.get('prefix') ?? undefined,
      ContinuationToken: query.get('continuation-token') ?? undefined,
      CopySource: copySource,
      TaggingDirective: request.headers['x-amz-tagging-directive'],
      AnnotationDirective: request.headers['x-amz-object-annotation-directive'],
      ExpectedBucketOwner: request.headers['x-amz-expected-bucket-owner'],
      ...decodeBody(operation, request),
    };
    return { operation, input };
  },
  encode: (operation, output) => ({ status: 200, ...encodeOutput(operation, output) }),
  encodeError: (error, requestId) => ({
    status: error.status,
    body: formatRecord('Error', { Code: error.code, Message: error.message, RequestId: requestId }),
  }),
};

function decodeBody(operation: string, { body }: HttpRequest): object {
  switch (operation) {
    case 'PutObject': return { Body: body };
    case 'PutBucketPolicy': return { Policy: body.toString() };
    case 'PutBucketTagging': return { Tagging: { TagSet: [parseXML(body.toString()).Tagging.TagSet.Tag ?? []].flat() } };
    case 'DeleteObjects': return { Delete: { Objects: [parseXML(body.toString()).Delete.Object ?? []].flat() } };
    default: return {};
  }
}

function encodeOutput(operation: string, output: any): Partial<HttpResponse> {
  switch (operation) {
    case 'HeadObject':
    case 'GetObject':
      return { headers: { 'etag': output.ETag, 'content-length': String(output.ContentLength) }, body: output.Body };
    case 'PutObject': return { headers: { etag: output.ETag } };
    case 'CopyObject': return { body: formatRecord('CopyObjectResult', output.CopyObjectResult) };
    case 'HeadBucket': return { headers: { 'x-amz-bucket-region': output.BucketRegion } };
    case 'GetBucketLocation': return { body: formatTextElement('LocationConstraint', output.LocationConstraint) };
    case 'GetBucketTagging': return { body: formatElement('Tagging', formatElement('TagSet', ...formatRecords('Tag', output.TagSet))) };
    case 'DeleteObjects': return { body: formatElement('DeleteResult', ...formatRecords('Deleted', output.Deleted)) };
    case 'ListObjectsV2': {
      const { Contents, ...page } = output;
      return { body: formatRecord('ListBucketResult', page, ...formatRecords('Contents', Contents)) };
    }
    default: return {};
  }
}

function formatRecord(name: string, fields: object, ...children: string[]): string {
  const present = Object.entries(fields).filter(([, value]) => value !== undefined);
  return formatElement(name, ...present.map(([key, value]) => formatTextElement(key, value)), ...children);
}

function formatRecords(name: string, items: object[]): string[] {
  return items.map((item) => formatRecord(name, item));
}
