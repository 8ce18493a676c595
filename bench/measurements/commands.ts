import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { AddressInfo } from 'node:net';
import { Stage } from 'aws-cdk-lib';
import { createOrderedStack } from '../model/ordered-stack';
import { assertSucceeded, SECONDS_BETWEEN_DEPLOYMENTS } from '../model/scenario-runner';
import { createSimulation, SimulationOptions } from '../model/simulation';
import { measureCommand } from './command-process';
import { runAsEntryPoint } from './entry-point';

const CALL_LATENCY_MS = 100;

/** Measures `plan` and `status` in real time, against a simulator whose calls take 0.1 s. The planned deployment changes `revision`. */
export default runAsEntryPoint(async ({ commandPath, ...options }: SimulationOptions & { commandPath: string }) => {
  const { topology, org } = createSimulation(options);
  assertSucceeded(await org.deploy(createOrderedStack(topology)));
  await org.advance(SECONDS_BETWEEN_DEPLOYMENTS);
  const { directory } = Stage.of(createOrderedStack(topology, { revision: 'again' }))!.synth();

  const endpoint = await org.endpoint({ timeScale: 1 });
  const proxy = createServer((incoming, outgoing) => setTimeout(() => {
    incoming.pipe(request(`${endpoint}${incoming.url}`, { method: incoming.method, headers: incoming.headers }, (response) => {
      response.pipe(outgoing.writeHead(response.statusCode!, response.headers));
    }));
  }, CALL_LATENCY_MS));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const endpointArgs = ['--endpoint-url', `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`];
  try {
    return {
      plan: await measureCommand(commandPath, ['plan', directory, ...endpointArgs]),
      status: await measureCommand(commandPath, ['status', 'Baseline', ...endpointArgs]),
    };
  } finally {
    proxy.close();
    await org.close();
  }
});
