import { buildSecretPatterns, maskMatches } from '../../lambda/reporting/masking';

const SECRET = 'Pa"s\\s <w&ö\'rd>/+%\n😀';
const mask = (text, secret = SECRET) => maskMatches(text, buildSecretPatterns(secret));
const escapeJson = (text) => JSON.stringify(text).slice(1, -1);
const ENTITIES = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', '\'': '&apos;' };
const escapeXml = (text) => text.replaceAll(/[&<>"']/g, (character) => ENTITIES[character]);

test.each([
  ['as it is', SECRET],
  ['in JSON', escapeJson(SECRET)],
  ['in JSON inside JSON', escapeJson(escapeJson(SECRET))],
  ['in JSON with Unicode escapes', SECRET.replaceAll(/[^a-z\\]/gi, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)],
  ['in a URL', encodeURIComponent(SECRET)],
  ['in a URL inside a URL', encodeURIComponent(encodeURIComponent(SECRET))],
  ['in a form', new URLSearchParams({ a: SECRET }).toString().slice(2)],
  ['in XML', escapeXml(SECRET)],
  ['in JSON inside XML', escapeXml(escapeJson(SECRET))],
  ['with numeric entities', SECRET.replaceAll(/[^a-z]/giu, (character) => `&#${character.codePointAt(0)};`)],
  ['in base64', Buffer.from(SECRET).toString('base64').replace(/=+$/, '')],
  ['in lowercase', SECRET.toLowerCase()],
  ['with question marks for characters outside ASCII', SECRET.replaceAll(/[^\0-\x7f]/gu, '?')],
])('a secret is masked %s', (_, quoted) => {
  expect(mask(`Value [${quoted}] is invalid`)).toBe('Value [****] is invalid');
});

test('a truncated secret of 4,096 characters is masked', () => {
  const secret = Array.from({ length: 820 }, (_, index) => `${1000 + index}/`).join('').slice(0, 4096);
  expect(mask(`Value ${secret.slice(0, 120)}...`, secret)).toBe('Value ****...');
});

test('adjacent and repeated occurrences leave no part visible', () => {
  expect(mask('first,second second first', 'first,second')).toBe('**** **** ****');
});

test('regular expression syntax in a secret matches only itself', () => {
  expect(mask('a.c abc (a.c', '(a.c')).toBe('a.c abc ****');
});

test('a value of fewer than three characters is not masked', () => {
  expect(mask('no such queue', 'no')).toBe('no such queue');
});
