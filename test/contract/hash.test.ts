import { computeHash, computeSha256 } from '../../lib/contract/hash';

test('computeSha256 returns the digest of the FIPS 180 example', () => {
  expect(computeSha256('abc')).toBe('ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad');
});

test('computeHash is the first 16 digits of the digest of the JSON with sorted keys', () => {
  expect(computeHash({ b: [2, 1], a: { d: 1, c: undefined, b: 'x' } })).toBe(computeSha256('{"a":{"b":"x","d":1},"b":[2,1]}').slice(0, 16));
});

test('computeHash treats undefined as null', () => {
  expect(computeHash(undefined)).toBe(computeHash(null));
});
