// Searches what a principal with read-only access can see. It imports nothing from the provider.
import { brotliDecompressSync } from 'node:zlib';
import { computeHash } from '../../lib/contract/hash';
import type { Call, Run } from '../../simulator';

function listTableWrites(runs: Run[]): Call[] {
  return runs.flatMap((run) => run.allCalls).filter(({ service, operation }) => service === 'dynamodb' && /^(Put|Delete)Item$/.test(operation));
}

function formatItem({ body, ...attributes }: Record<string, any>): string {
  return `${JSON.stringify(attributes)} ${brotliDecompressSync(Buffer.from(body.B, 'base64'))}`;
}

/** Returns the items that the state table has after `runs`, which must be all runs since the stack was created. */
export function listFinalItems(runs: Run[]): string[] {
  const itemsByKey = new Map(listTableWrites(runs).filter(({ error }) => !error).map(({ input: { Item, Key = Item } }) => (
    [`${Key.kind.S} ${Key.id.S}`, Item]
  )));
  return [...itemsByKey.values()].filter(Boolean).map(formatItem);
}

/** Returns every version of every table item, and every log line, stack event, output and execution payload of `runs`. */
export function listReadableTexts(runs: Run[]): string[] {
  return [
    ...listTableWrites(runs).filter(({ input }) => input.Item).map(({ input }) => formatItem(input.Item)),
    ...runs.flatMap(({ logs, events, outputs, executions }) => [...logs, ...events, outputs, ...executions]).map((entry) => JSON.stringify(entry)),
  ];
}

/**
 * Returns an excerpt for each of `texts` that has one of `secrets`, or an unkeyed hash with which a guess of one can be tested.
 * Each element of `secrets` is a complete map of the parameters, secret parameters or overrides of a stack set.
 */
export function findDisclosures(texts: string[], secrets: Record<string, string>[], stackId: string, noEchoNames: string[]): string[] {
  const values = secrets.flatMap((group) => noEchoNames.flatMap((name) => group[name] ?? []));
  const hashes = [...secrets, ...values].flatMap((guess) => [computeHash(guess), computeHash([stackId, guess])]);
  return texts.flatMap((text) => [...values, ...hashes].filter((needle) => text.includes(needle)).map((needle) => (
    `${text.slice(0, 60)} ... ${text.slice(Math.max(0, text.indexOf(needle) - 80), text.indexOf(needle) + needle.length)}`
  )));
}

/** Returns the distinct ciphertexts in `texts`. */
export function listCiphertexts(texts: string[]): string[] {
  return [...new Set(texts.flatMap((text) => text.match(/ordered-stacksets:encrypted:[\w-]+/g) ?? []))];
}
