import type { Call } from '../event-log';
import type { InstanceLocation } from '../instance-location';
import { formatAlarmArn } from '../organization/alarms';
import { formatArn } from '../partitions';
import { resolveCalendarArn } from '../services/change-calendars';
import { type ObjectLocation, parseCopySource, type S3 } from '../services/s3';
import type { Secrets } from '../services/secrets';
import type { Permission } from './policy';

/** Returns the permissions that `call` requires, for every API other than StackSets. */
export function getServicePermissions(call: Call, s3: S3, secrets: Secrets): Permission[] {
  const { service, operation, input } = call;
  const requireArn = (resource: string): Permission[] => [
    { action: `${service}:${operation}`, resource, conditionKeys: { 'aws:ResourceAccount': resource.split(':')[4] } },
  ];
  const requireName = (name: string, resource: string): Permission[] =>
    requireArn(name.startsWith('arn:') ? name : formatArn(service, call, resource));
  switch (service) {
    case 'cloudformation': return input.StackName ? requireName(input.StackName, `stack/${input.StackName}/*`) : requireArn('*');
    case 'dynamodb': {
      // Only the partition key of the provider's table is modelled.
      const partitionKey = (input.Key ?? input.Item)?.kind ?? input.ExpressionAttributeValues?.[':kind'];
      const [permission] = requireName(input.TableName, `table/${input.TableName}`);
      return [{ ...permission, conditionKeys: { ...permission.conditionKeys, 'dynamodb:LeadingKeys': partitionKey?.S } }];
    }
    case 'states': return requireArn(input.stateMachineArn);
    case 'events': return requireArn(formatArn(service, call, 'event-bus/default'));
    case 'sns': return requireArn(input.TopicArn);
    case 'monitoring': return getCloudWatchPermissions(call);
    case 'ssm': return operation === 'GetCalendarState'
      ? input.CalendarNames.flatMap((name: string) => requireArn(resolveCalendarArn(name, call)))
      : requireName(input.Name, `parameter/${input.Name.replace(/^\//, '')}`);
    case 'secretsmanager': return requireArn(secrets.resolveArn(input.SecretId, call));
    case 'sts': return operation === 'AssumeRole' ? requireArn(input.RoleArn) : [];
    case 's3': return getS3Permissions(call, s3);
    default: return requireArn('*');
  }
}

/** A request for composite alarms requires the permission on `*` (CloudWatch API reference, DescribeAlarms and DescribeAlarmHistory). */
function getCloudWatchPermissions(call: Call): Permission[] {
  const { AlarmName = '*', AlarmNames = [], AlarmTypes = [] } = call.input;
  const names: string[] = AlarmNames.length > 0 ? AlarmNames : [AlarmName];
  const resources = AlarmTypes.includes('CompositeAlarm') ? ['*'] : names.map((name) => formatAlarmArn(name, call));
  return resources.map((resource) => ({ action: `cloudwatch:${call.operation}`, resource }));
}

function getS3Permissions(call: Call, s3: S3): Permission[] {
  const { operation, input } = call;
  const requireAction = (action: string, Key?: string): Permission => createS3Permission(action, { Bucket: input.Bucket, Key }, call, s3);
  switch (operation) {
    case 'HeadObject':
    case 'GetObject':
      // S3 returns NoSuchKey only to a caller with s3:ListBucket (S3 API reference, GetObject).
      return [
        getObjectReadPermission(input, call, s3),
        ...s3.buckets.get(input.Bucket)?.objects.has(input.Key) === false ? [requireAction('ListBucket')] : [],
      ];
    case 'CopyObject': return [getObjectReadPermission(parseCopySource(input.CopySource), call, s3), requireAction('PutObject', input.Key)];
    case 'DeleteObjects': return input.Delete.Objects.map(({ Key }: ObjectLocation) => requireAction('DeleteObject', Key));
    case 'HeadBucket':
    case 'ListObjectsV2': return [requireAction('ListBucket')];
    default: return [requireAction(operation, input.Key)];
  }
}

/** Returns the permissions for the tags and annotations that `call` copies, if it is a CopyObject. */
export function getCopiedMetadataPermissions(call: Call, s3: S3): Permission[] {
  const { operation, input } = call;
  if (operation !== 'CopyObject') return [];
  const copiedKinds = [...input.TaggingDirective === 'REPLACE' ? [] : ['Tagging'], ...input.AnnotationDirective === 'EXCLUDE' ? [] : ['Annotation']];
  return copiedKinds.flatMap((kind) => [
    createS3Permission(`GetObject${kind}`, parseCopySource(input.CopySource), call, s3), createS3Permission(`PutObject${kind}`, input, call, s3),
  ]);
}

export function getObjectReadPermission(location: ObjectLocation, caller: InstanceLocation, s3: S3): Permission {
  return createS3Permission(location.VersionId ? 'GetObjectVersion' : 'GetObject', location, caller, s3);
}

function createS3Permission(action: string, { Bucket, Key }: { Bucket: string; Key?: string }, caller: InstanceLocation, s3: S3): Permission {
  return {
    action: `s3:${action}`,
    resource: formatArn('s3', caller, Key ? `${Bucket}/${Key}` : Bucket),
    conditionKeys: { 'aws:ResourceAccount': (s3.buckets.get(Bucket) ?? caller).account },
  };
}
