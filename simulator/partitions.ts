import type { InstanceLocation } from './instance-location';
import { UsageError } from './usage-errors';

interface Partition {
  readonly name: string;
  readonly regionPrefix: string;
  /** The region of the Organizations endpoint and of its EventBridge events. */
  readonly homeRegion: string;
}

const PARTITIONS: Partition[] = [
  { name: 'aws-cn', regionPrefix: 'cn-', homeRegion: 'cn-northwest-1' },
  { name: 'aws-us-gov', regionPrefix: 'us-gov-', homeRegion: 'us-gov-west-1' },
  { name: 'aws-eusc', regionPrefix: 'eusc-', homeRegion: 'eusc-de-east-1' },
  { name: 'aws-iso', regionPrefix: 'us-iso-', homeRegion: 'us-iso-east-1' },
  { name: 'aws-iso-b', regionPrefix: 'us-isob-', homeRegion: 'us-isob-east-1' },
  { name: 'aws', regionPrefix: '', homeRegion: 'us-east-1' },
];

export function getPartition(region: string): Partition {
  return PARTITIONS.find(({ regionPrefix }) => region.startsWith(regionPrefix))!;
}

export function getHomeRegion(partitionName: string): string {
  const partition = PARTITIONS.find(({ name }) => name === partitionName);
  if (!partition) {
    throw new UsageError(
      'UnknownPartition', `Partition '${partitionName}' is unknown. Use one of: ${PARTITIONS.map(({ name }) => name).join(', ')}.`,
    );
  }
  return partition.homeRegion;
}

export function formatArn(service: string, { account, region }: InstanceLocation, resource: string): string {
  const scope = service === 's3' ? ':' : service === 'iam' ? `:${account}` : `${region}:${account}`;
  return `arn:${getPartition(region).name}:${service}:${scope}:${resource}`;
}
