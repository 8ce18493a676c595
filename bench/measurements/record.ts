import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { runtime } from '../../simulator/lambda/execution-environment';
import { loadBundle, SandboxHost } from '../../simulator/lambda/sandbox';
import { RandomSequence } from '../../simulator/random-sequence';
import { createOrderedStack } from '../model/ordered-stack';
import { assertSucceeded, SECONDS_BETWEEN_DEPLOYMENTS } from '../model/scenario-runner';
import { createSimulation, SimulationOptions } from '../model/simulation';
import { writeTemplates } from '../model/templates';
import { runAsEntryPoint } from './entry-point';
import { RecordingEntry } from './recording';

/** Creates, updates and destroys a topology. Returns the path of one recording for each Lambda execution environment. */
export default runAsEntryPoint(async (options: SimulationOptions) => {
  const recordingPaths: string[] = [];
  runtime.load = (source, host) => {
    recordingPaths.push(join(__dirname, `recording-${recordingPaths.length}.jsonl`));
    return loadWithRecording(source, host, recordingPaths.at(-1)!);
  };
  const { topology, org } = createSimulation(options);
  assertSucceeded(await org.deploy(createOrderedStack(topology)));
  await org.advance(SECONDS_BETWEEN_DEPLOYMENTS);
  assertSucceeded(await org.deploy(createOrderedStack({ ...topology, getTemplatePath: writeTemplates(topology.waves, { version: 2 }) })));
  assertSucceeded(await org.destroy('Baseline'));
  return recordingPaths;
});

function loadWithRecording(source: string, host: SandboxHost, recordingPath: string): Record<string, unknown> {
  const { clock, environment } = host;
  const appendEntry = (entry: RecordingEntry): void => appendFileSync(recordingPath, `${JSON.stringify(entry)}\n`);
  let [timerCount, requestCount] = [0, 0];
  appendEntry({ now: clock.now, source, environment });
  const { handler } = loadBundle(source, {
    ...host,
    random: new RandomSequence(0, 'recording'),
    schedule(seconds, action) {
      const timerIndex = timerCount++;
      return host.schedule(seconds, () => {
        appendEntry({ now: clock.now, timerIndex });
        action();
      });
    },
    async network(request) {
      const requestIndex = requestCount++;
      const response = await host.network(request);
      appendEntry({ now: clock.now, requestIndex, ...response, body: String(response.body ?? '') });
      return response;
    },
  });
  return {
    async handler(event: unknown) {
      appendEntry({ now: clock.now, event });
      const result = await handler(event) ?? null;
      appendEntry({ now: clock.now, result });
      return result;
    },
  };
}
