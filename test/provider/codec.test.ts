import { createHash } from 'node:crypto';
import * as fc from 'fast-check';
import { expandMatrix } from '../../lambda/model/instance-key';
import type { Instance } from '../../lambda/model/inventory';
import { createStackSetRecord } from '../../lambda/model/records/stack-set';
import { type Codec, compressJson, decompressJson, mapCodec, setCodec } from '../../lambda/store/codec';
import { stackSetRecordCodec } from '../../lambda/store/schema/stack-set';
import { getAccountId, parseKeys } from './fixtures';

function encodeAndDecode<T>(codec: Codec<T>, value: T): T {
  return codec.decode(decompressJson(compressJson(codec.encode(value))));
}

function expectRoundTrip(keys: string[]): void {
  const map = new Map(keys.map((key, index) => [key, { group: index % 2 }]));
  expect(encodeAndDecode(setCodec, new Set(keys))).toEqual(new Set(keys));
  expect(encodeAndDecode(mapCodec(), map)).toEqual(map);
}

test.each([
  ['no keys', []],
  ['instance keys', parseKeys('1e 1w 2e 3w')],
  ['account ids', ['111122223333', '000000000007']],
  ['OU paths', ['Prod/Inner', 'Prod/R, D']],
  ['instance keys and other keys', [...parseKeys('1e'), '111122223333']],
  ['keys that resemble instance keys', ['111122223333/', '111122223333/a,b', '111122223333/us-east-1/a']],
  ['reserved words', ['', '__proto__', '$pairs', '$groups']],
])('a Map and a Set with %s round-trip', (_title, keys) => expectRoundTrip(keys));

test('a Map and a Set with arbitrary keys round-trip', async () => {
  const keyLists = fc.oneof(fc.array(fc.string()), fc.subarray(parseKeys('1e 1w 2e 2w 3e 3w')));
  await fc.assert(fc.property(keyLists, expectRoundTrip), { seed: 1 });
});

test('the record of 100,000 instances fits in a DynamoDB item of 400 KB', () => {
  // Real account ids are random, so they compress worse than consecutive ones.
  const accountIds = Array.from({ length: 10_000 }, (_, index) => getAccountId(createHash('sha256').update(String(index)).digest().readUIntBE(0, 6) % 9e11));
  const keys = expandMatrix({ accountIds, regions: Array.from({ length: 10 }, (_, index) => `us-east-${index}`) });
  const record = createStackSetRecord('a', 'run');
  // Each of 50 OUs has 200 accounts, and one instance in 100 has failed.
  keys.forEach((key, index) => {
    const result: Pick<Instance, 'state' | 'reason'> = index % 100 === 0 ? { state: 'failed', reason: 'Access denied' } : { state: 'current' };
    record.inventory.set(key, { ...result, hasStack: true, ouId: `ou-${Math.floor(index / 2000)}`, overridesId: '', operationId: 'operation' });
  });
  record.undoLog = { revision: '1', origin: 'created', createdInstances: new Set(keys), previouslyOutdatedInstances: new Set() };

  const body = compressJson(stackSetRecordCodec.encode(record));
  expect(body.length).toBeLessThan(400_000);
  const { inventory, undoLog } = stackSetRecordCodec.decode(decompressJson(body));
  expect([inventory.size, undoLog!.createdInstances.size]).toEqual([100_000, 100_000]);
  expect(keys.slice(0, 200).map((key) => inventory.get(key))).toEqual(keys.slice(0, 200).map((key) => record.inventory.get(key)));
});
