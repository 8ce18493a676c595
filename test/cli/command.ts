import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { type Stack, Stage } from 'aws-cdk-lib';
import pLimit from 'p-limit';
import type { SimulatedOrganization } from '../../simulator';

export const COMMAND_PATH = join(__dirname, '..', '..', 'dist-tools', 'cli.js');

const temporaryDirectory = mkdtempSync(join(tmpdir(), 'cli-'));
afterAll(() => rmSync(temporaryDirectory, { recursive: true }));

export function createTemporaryPath(name: string) {
  return join(mkdtempSync(join(temporaryDirectory, 'test-')), name);
}

export function writeTemporaryFile(name: string, content: string) {
  const path = createTemporaryPath(name);
  writeFileSync(path, content);
  return path;
}

export function synthesizeAssembly(stack: Stack): string {
  return Stage.of(stack)!.synth().directory;
}

/** Runs the bundled command with dummy credentials. It inherits no environment variable, so the developer's AWS settings are never used. */
export async function runCommand(args: string[], env = {}, command = COMMAND_PATH, input = '') {
  const child = spawn(process.execPath, [command, ...args], {
    env: {
      HOME: temporaryDirectory,
      AWS_ACCESS_KEY_ID: 'dummy',
      AWS_SECRET_ACCESS_KEY: 'dummy',
      AWS_REGION: 'us-east-1',
      AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
      AWS_EC2_METADATA_DISABLED: 'true',
      CDK_VALIDATION: 'false',
      ...env,
    },
  });
  child.stdin.end(input || undefined);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  // Whether there are progress lines depends on the speed of the machine.
  return { code, stdout, stderr: stderr.replace(/^Reading stack .*\n/gm, ''), json: () => JSON.parse(stdout) };
}

/** Runs the command against `org`, and advances the simulated clock by `secondsPerCall` before each AWS request. */
export async function runCommandOnSimulator(org: SimulatedOrganization, args: string[], { secondsPerCall = 0.5, env = {} } = {}) {
  const endpoint = await org.endpoint();
  const runSerially = pLimit(1);
  const proxy = createServer((incoming, outgoing) => void runSerially(async () => {
    await org.advance(secondsPerCall);
    const forwarded = incoming.pipe(request(`${endpoint}${incoming.url}`, { method: incoming.method, headers: incoming.headers }));
    const [response] = await once(forwarded, 'response');
    await pipeline(response, outgoing.writeHead(response.statusCode, response.headers));
  }));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  try {
    return await runCommand([...args, '--endpoint-url', `http://127.0.0.1:${(proxy.address() as any).port}`], env);
  } finally {
    proxy.close();
  }
}

export function expectOneLineError(result: Awaited<ReturnType<typeof runCommand>>, pattern: RegExp): void {
  expect(result.stderr).toMatch(/^error: [^\n]+\n$/);
  expect(result.stderr).toMatch(pattern);
  expect([result.code, result.stdout]).toEqual([2, '']);
}
