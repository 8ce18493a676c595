import { createHash } from 'node:crypto';
import { compressJson } from '../../lambda/store/codec';
import { updateRetainedStackIds } from '../../lambda/store/retained-stack-store';
import type { StateStore } from '../../lambda/store/state-store';

const REGIONS = [
  'us-east-1', 'us-east-2', 'us-west-2', 'eu-west-1', 'eu-central-1', 'eu-north-1', 'ap-southeast-2', 'ap-south-1', 'sa-east-1', 'ca-central-1',
];

function getUuid(seed: string): string {
  return createHash('md5').update(seed).digest('hex').replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

test('the stack ids of 100,000 instances fill no item to more than two thirds of its 400 KB', async () => {
  const name = 'n'.repeat(128);
  const accountIds = Array.from({ length: 10_000 }, (_, index) => String(100_000_000_000 + index * 89_999_989));
  const stackIds = new Map(accountIds.flatMap((account) => REGIONS.map((region) => [
    `${account}/${region}`,
    `arn:aws:cloudformation:${region}:${account}:stack/StackSet-${name}-${getUuid(account + region)}/${getUuid(region + account)}`,
  ])));
  const shards: object[] = [];
  const store = { getRecord: async () => undefined, putRecord: async (_kind: string, _id: string, shard: object) => shards.push(shard) };
  await updateRetainedStackIds(store as unknown as StateStore, name, stackIds);

  expect(shards.flatMap(Object.keys)).toHaveLength(100_000);
  expect(Math.max(...shards.map((shard) => compressJson(shard).length))).toBeLessThan(400_000 * 2 / 3);
});
