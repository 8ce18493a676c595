import { runtime } from '../../simulator/lambda/execution-environment';
import { loadBundle, SandboxHost } from '../../simulator/lambda/sandbox';
import { createOrderedStack } from '../model/ordered-stack';
import { assertSucceeded } from '../model/scenario-runner';
import { createSimulation, SimulationOptions } from '../model/simulation';
import { runAsEntryPoint } from './entry-point';

/** The billable usage of the provider. */
export type Usage = Record<'invocations' | 'lambdaSeconds' | 'transitions' | 'writeUnits' | 'readUnits' | 'logBytes', number>;

/** Each job invocation enters a Task state, a Choice state, and a Wait or terminal state. */
const TRANSITIONS_PER_JOB_INVOCATION = 3;

let usage: Usage;

/** Measures the usage of a first deployment, and of the following hour without any change. */
export default runAsEntryPoint(async (options: SimulationOptions) => {
  runtime.load = loadWithMetering;
  const { topology, org } = createSimulation(options);
  return {
    rollout: await measureUsage(async () => assertSucceeded(await org.deploy(createOrderedStack(topology)))),
    idleHour: await measureUsage(() => org.advance(3600)),
  };
});

async function measureUsage(action: () => Promise<unknown>): Promise<Usage> {
  usage = { invocations: 0, lambdaSeconds: 0, transitions: 0, writeUnits: 0, readUnits: 0, logBytes: 0 };
  await action();
  return usage;
}

function loadWithMetering(source: string, host: SandboxHost): Record<string, unknown> {
  const { handler } = loadBundle(source, {
    ...host,
    log: (_level, message) => { usage.logBytes += Buffer.byteLength(message); },
    async network(request) {
      const response = await host.network(request);
      const operation = /^DynamoDB_\d+\.(\w+)/.exec(request.headers['x-amz-target'] ?? '')?.[1];
      // HTTP body sizes are slightly larger than the item sizes that DynamoDB bills.
      if (operation === 'GetItem' || operation === 'Query') usage.readUnits += Math.ceil(response.body!.length / 4096);
      else if (operation) usage.writeUnits += Math.ceil(request.body.length / 1024);
      return response;
    },
  });
  return {
    async handler(event: object) {
      const startTime = host.clock.now;
      const result = await handler(event);
      usage.invocations++;
      usage.lambdaSeconds += host.clock.now - startTime;
      if ('jobId' in event) usage.transitions += TRANSITIONS_PER_JOB_INVOCATION;
      return result;
    },
  };
}
