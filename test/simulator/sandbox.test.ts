import { buildSync } from 'esbuild';
import { Clock } from '../../simulator/clock';
import { loadBundle } from '../../simulator/lambda/sandbox';
import { RandomSequence } from '../../simulator/random-sequence';

/** Bundles `contents`, calls its `handler` export in the sandbox, and returns the result with the virtual time at which it settled. */
async function runInSandbox(contents: string): Promise<{ result: unknown; seconds: number }> {
  const { outputFiles } = buildSync({ stdin: { contents, resolveDir: __dirname }, bundle: true, platform: 'node', write: false });
  const clock = new Clock();
  const { handler } = loadBundle(outputFiles[0].text, {
    clock,
    random: new RandomSequence(1, 'test'),
    environment: {},
    network: () => Promise.reject(new Error('This test has no network.')),
    schedule: (seconds, action) => clock.schedule(seconds, action),
    log: () => {},
  });
  const outcome = handler().then((result: unknown) => ({ result, seconds: clock.now }));
  await clock.runUntil(() => false);
  return outcome;
}

test('zod, p-limit and node:timers/promises run on virtual time', async () => {
  expect(await runInSandbox(`
    import { setTimeout } from 'node:timers/promises';
    import pLimit from 'p-limit';
    import { z } from 'zod';
    export const handler = () => pLimit(2).map(['1', '2', '3'], (id) => setTimeout(60_000, z.object({ id: z.coerce.number() }).parse({ id }).id));
  `)).toEqual({ result: [1, 2, 3], seconds: 120 });
});

test('an abort signal ends a sleep early', async () => {
  expect(await runInSandbox(`
    import { setTimeout as sleep } from 'node:timers/promises';
    export function handler() {
      const controller = new AbortController();
      setTimeout(() => controller.abort(), 5000);
      return sleep(60_000, 'not aborted', { signal: controller.signal }).catch((error) => error.name);
    }
  `)).toEqual({ result: 'AbortError', seconds: 5 });
});

test('a bundle cannot load a module that opens sockets', async () => {
  await expect(runInSandbox("require('node:net');")).rejects.toThrow("Cannot find module 'node:net'");
});
