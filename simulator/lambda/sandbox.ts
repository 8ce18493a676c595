import * as crypto from 'node:crypto';
import type { TimerOptions } from 'node:timers';
import { format } from 'node:util';
import type { Clock } from '../clock';
import type { RandomSequence } from '../random-sequence';
import type { Network } from '../wire/http';
import { createMemoryFetch, createMemoryHttp } from './memory-http';

/** The only interface between a sandboxed bundle and the simulation. */
export interface SandboxHost {
  readonly clock: Clock;
  readonly random: RandomSequence;
  readonly environment: Record<string, string>;
  readonly network: Network;
  schedule(seconds: number, action: () => void): () => void;
  log(level: string, message: string): void;
}

/** Built-in modules that use no timer, file or socket, so a bundle gets the real implementation. */
const PASSTHROUGH_MODULES = new Set([
  'assert', 'async_hooks', 'buffer', 'events', 'os', 'path', 'stream', 'stream/consumers', 'string_decoder', 'url', 'util', 'zlib',
]);

const compiledBundles = new Map<string, Function>();

/** Evaluates the CommonJS bundle `source` with the clock, random numbers, network and environment of `host`, and returns its exports. */
export function loadBundle(source: string, host: SandboxHost): Record<string, any> {
  const globals = createGlobals(host);
  const module = { exports: {} };
  const scope = {
    ...globals,
    globalThis: new Proxy(globals, { get: (own, name) => Reflect.get(name in own ? own : globalThis, name) }),
    require: createRequire(host, globals),
    module,
    exports: module.exports,
  };
  const evaluateBundle = compiledBundles.getOrInsertComputed(source, () => {
    // A dynamic import would use Node's module loader and bypass the sandbox's `require`.
    const body = source.replace(/\bimport\((["'`]node:[\w/]+["'`])\)/g, 'Promise.resolve(require($1))');
    return new Function(...Object.keys(scope), `(() => {${body}\n})()`);
  });
  evaluateBundle(...Object.values(scope));
  return module.exports;
}

function createGlobals(host: SandboxHost): Record<string, any> {
  const createLogger = (level: string) => (...values: unknown[]): void => host.log(level, format(...values));
  return {
    process: {
      env: { ...host.environment },
      version: process.version,
      versions: process.versions,
      platform: process.platform,
      nextTick: process.nextTick,
      emitWarning: createLogger('WARN'),
    },
    console: {
      log: createLogger('INFO'),
      info: createLogger('INFO'),
      debug: createLogger('DEBUG'),
      warn: createLogger('WARN'),
      error: createLogger('ERROR'),
    },
    Date: createVirtualDate(host.clock),
    performance: { now: () => host.clock.now * 1000 },
    Math: Object.create(Math, { random: { value: () => host.random.nextNumber() } }),
    crypto: createSeededCrypto(host.random),
    fetch: createMemoryFetch(host.network),
    setTimeout(action: (...values: unknown[]) => void, milliseconds = 0, ...values: unknown[]) {
      const timer = { cancel: host.schedule(Math.max(1, milliseconds || 0) / 1000, () => action(...values)), ref: () => timer, unref: () => timer };
      return timer;
    },
    clearTimeout: (timer?: { cancel?: () => void }) => timer?.cancel?.(),
  };
}

function createVirtualDate(clock: Clock): DateConstructor {
  const now = (): number => clock.date.getTime();
  return new Proxy(Date, {
    construct: (target, values) => Reflect.construct(target, values.length > 0 ? values : [now()]),
    get: (target, name) => name === 'now' ? now : Reflect.get(target, name),
  });
}

function createSeededCrypto(random: RandomSequence): object {
  return {
    randomUUID: () => random.nextUuid(),
    getRandomValues(bytes: Uint8Array) {
      bytes.set(bytes.map(() => random.nextNumber() * 256));
      return bytes;
    },
  };
}

/** Returns the `setTimeout` of node:timers/promises, on virtual time. */
function createPromiseTimeout(globals: Record<string, any>): (milliseconds: number, value?: unknown, options?: TimerOptions) => Promise<unknown> {
  return (milliseconds, value, { signal } = {}) => new Promise((resolve, reject) => {
    const abort = (): void => reject(new DOMException('The operation was aborted', { name: 'AbortError', cause: signal!.reason }));
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort, { once: true });
    globals.setTimeout(resolve, milliseconds, value);
  });
}

function createRequire(host: SandboxHost, globals: Record<string, any>): (name: string) => unknown {
  const http = createMemoryHttp(host.network);
  const emptyFileSystem = {
    readFile: (path: string) => Promise.reject(Object.assign(new Error(`ENOENT: no such file, open '${path}'`), { code: 'ENOENT' })),
  };
  const modules: Record<string, unknown> = {
    http,
    'https': http,
    'process': globals.process,
    'crypto': { ...crypto, ...globals.crypto },
    'fs': { promises: emptyFileSystem, ReadStream: class {} },
    'fs/promises': emptyFileSystem,
    'child_process': {},
    'http2': {},
    'timers': { setTimeout: globals.setTimeout, clearTimeout: globals.clearTimeout },
    'timers/promises': { setTimeout: createPromiseTimeout(globals) },
  };
  return (request) => {
    const name = request.replace(/^node:/, '');
    // eslint-disable-next-line @typescript-eslint/no-require-imports
    if (PASSTHROUGH_MODULES.has(name)) return require(`node:${name}`);
    if (!modules[name]) throw new Error(`Cannot find module '${request}': the simulated Lambda runtime does not provide it`);
    return modules[name];
  };
}
