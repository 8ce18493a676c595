import { mkdtempSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CloudFormationClient } from '@aws-sdk/client-cloudformation';
import { OrganizationsClient } from '@aws-sdk/client-organizations';
import { RemovalPolicies } from 'aws-cdk-lib';
import pLimit from 'p-limit';
import { readCallerEnvironment } from '../../cli/aws/session';
import { importStackSets } from '../../cli/import/import-stack-sets';
import { createClients } from '../../lambda/api';
import { createNativeStack } from '../model/native-stack';
import { assertSucceeded, SECONDS_BETWEEN_DEPLOYMENTS } from '../model/scenario-runner';
import { createSimulation, SimulationOptions } from '../model/simulation';
import { countInstances } from '../model/topology';
import { runAsEntryPoint } from './entry-point';
import { startTimer } from './timer';

/** The intervals that the command's rate limiter keeps. That limiter waits in real time, so this measurement replaces it. */
const SECONDS_PER_STACK_SET_CALL = 0.52;
const SECONDS_PER_OTHER_CALL = 0.2;

/** Measures `import --all`. The stack sets of the first wave have a parameter with an override for each OU, and the others have no parameter. */
export default runAsEntryPoint(async (options: SimulationOptions) => {
  const { topology, org } = createSimulation(options);
  const directory = mkdtempSync(join(__dirname, 'import-'));
  const plainTemplatePath = join(directory, 'plain.yaml');
  writeFileSync(plainTemplatePath, 'Resources:\n  Queue:\n    Type: AWS::SQS::Queue\n');
  for (const settings of [
    { waves: topology.waves.slice(0, 1), hasOverridePerOu: true }, { waves: topology.waves.slice(1), getTemplatePath: () => plainTemplatePath },
  ]) {
    const stack = createNativeStack({ ...topology, ...settings }, (path) => org.organizationalUnitId(path), { isTuned: true });
    RemovalPolicies.of(stack).retain();
    assertSucceeded(await org.deploy(stack));
    await org.destroy(stack);
  }
  await org.advance(SECONDS_BETWEEN_DEPLOYMENTS);

  const config = { endpoint: await org.endpoint(), region: 'us-east-1' };
  const clients = { ...createClients(config), cloudFormation: new CloudFormationClient(config), organizations: new OrganizationsClient(config) };
  const runSerially = pLimit(1);
  const advanceClock = (next: (args: any) => Promise<any>, { commandName }: { commandName?: string }) => (args: any) => runSerially(async () => {
    await org.advance(/StackSet|StackInstance/.test(commandName!) ? SECONDS_PER_STACK_SET_CALL : SECONDS_PER_OTHER_CALL);
    return next(args);
  });
  clients.cloudFormation.middlewareStack.add(advanceClock, { step: 'initialize' });
  clients.organizations.middlewareStack.add(advanceClock, { step: 'initialize' });

  const [startTime, getElapsedTime] = [org.now, startTimer()];
  let overrideReadCount = 0;
  const onProgress = (completedCount: number): void => { overrideReadCount = completedCount; };
  const environment = await readCallerEnvironment(clients);
  const { imported, files } = await importStackSets(clients, { environment, names: [], outputDirectory: directory, onProgress });
  const result = { ...getElapsedTime(), simulatedSeconds: org.now - startTime, overrideReadCount, constructBytes: statSync(files[0]).size };
  await org.close();
  const instanceCount = imported.reduce((sum, stackSet) => sum + stackSet.instanceCount, 0);
  if (instanceCount !== countInstances(topology)) throw new Error(`Expected ${countInstances(topology)} instances, but imported ${instanceCount}.`);
  return { ...result, instanceCount };
});
