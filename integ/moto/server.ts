import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { LocalServer } from '../../simulator/wire/server';
import { buildEnvironment, PROJECT_ROOT } from '../support/programs';

const MOTO_SERVER_PATH = join(PROJECT_ROOT, '.cache', 'conda', 'bin', 'moto_server');

/** Starts moto on a free port of 127.0.0.1. */
export async function startMoto(): Promise<LocalServer> {
  const moto = spawn(MOTO_SERVER_PATH, ['--host', '127.0.0.1', '--port', '0'], { env: buildEnvironment(), stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  const url = await new Promise<string>((resolve, reject) => {
    moto.on('error', reject).on('exit', () => reject(new Error(`moto exited: ${log}`)));
    moto.stderr.on('data', (chunk) => {
      log += chunk;
      const address = /Running on (http:\/\/127\.0\.0\.1:\d+)\s/.exec(log);
      if (address) resolve(address[1]);
    });
  });
  return {
    url,
    async close() {
      moto.kill();
      await once(moto, 'exit');
    },
  };
}
