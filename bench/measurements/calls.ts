import { createOrderedStack } from '../model/ordered-stack';
import { assertSucceeded, SECONDS_BETWEEN_DEPLOYMENTS } from '../model/scenario-runner';
import { createSimulation, SimulationOptions } from '../model/simulation';
import { countInstances } from '../model/topology';
import { runAsEntryPoint } from './entry-point';

/** Counts the CloudFormation and Organizations calls of a first deployment, or with `redeploy` of a second one that changes nothing. */
export default runAsEntryPoint(async ({ redeploy, ...options }: SimulationOptions & { redeploy: boolean }) => {
  const { topology, org } = createSimulation(options);
  const firstRun = assertSucceeded(await org.deploy(createOrderedStack(topology)));
  if (redeploy) await org.advance(SECONDS_BETWEEN_DEPLOYMENTS);
  const { calls, seconds } = redeploy ? assertSucceeded(await org.deploy(createOrderedStack(topology, { revision: 'again' }))) : firstRun;
  const writeCount = calls.filter(({ operation }) => !/^(Describe|Get|List)/.test(operation)).length;
  const throttledCount = calls.filter(({ error }) => error === 'Throttling' || error === 'TooManyRequestsException').length;
  return { instanceCount: countInstances(topology), seconds, readCount: calls.length - writeCount, writeCount, throttledCount };
});
