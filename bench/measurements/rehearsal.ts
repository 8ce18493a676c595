import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Stage } from 'aws-cdk-lib';
import { createOrderedStack } from '../model/ordered-stack';
import { createTopology, TopologyOptions } from '../model/simulation';
import { buildAccountOptions } from '../model/topology';
import { measureCommand } from './command-process';
import { runAsEntryPoint } from './entry-point';

/** Measures `rehearse --html` for a first deployment. */
export default runAsEntryPoint(async ({ commandPath, ...options }: TopologyOptions & { commandPath: string }) => {
  const topology = createTopology(options);
  const { directory } = Stage.of(createOrderedStack(topology))!.synth();
  const [organizationPath, htmlPath] = [join(directory, 'organization.yaml'), join(directory, 'timeline.html')];
  writeFileSync(organizationPath, JSON.stringify({ accounts: buildAccountOptions(topology.ous) }));
  const usage = await measureCommand(commandPath, ['rehearse', directory, '--organization', organizationPath, '--html', htmlPath]);
  return { ...usage, htmlBytes: statSync(htmlPath).size };
});
