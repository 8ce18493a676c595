import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { PROJECT_ROOT } from '../support/programs';

const WORKER_SOURCE = `
  const { parentPort, workerData } = require('node:worker_threads');
  const { handler } = require(workerData);
  parentPort.on('message', async (event) => parentPort.postMessage(await handler(event)));
`;

/** Runs the bundled handler in a worker thread with the environment variables `env`. Calls of `invoke` must not overlap. */
export class LambdaWorker {
  public log = '';
  private readonly worker: Worker;

  constructor(env: NodeJS.ProcessEnv) {
    this.worker = new Worker(WORKER_SOURCE, { eval: true, workerData: join(PROJECT_ROOT, 'assets', 'handler', 'index.js'), env, stdout: true });
    this.worker.stdout.on('data', (chunk) => { this.log += chunk; });
  }

  public async invokeHandler(event: object): Promise<any> {
    this.worker.postMessage(event);
    const [result] = await once(this.worker, 'message');
    return result;
  }

  public async close(): Promise<void> {
    await this.worker.terminate();
  }
}
