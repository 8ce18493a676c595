import { SimulatedOrganization } from '../../simulator';
import { writeTemplates } from './templates';
import { BenchmarkTopology, buildAccountOptions, generateOus, generateWaves, REGIONS } from './topology';

export interface TopologyOptions {
  readonly accountCount: number;
  readonly regionCount: number;
  /** The number of stack sets in each wave. */
  readonly waveSizes: number[];
}

export interface SimulationOptions extends TopologyOptions {
  readonly seed: number;
}

/** Returns a service-managed topology. */
export function createTopology({ accountCount, regionCount, waveSizes }: TopologyOptions): BenchmarkTopology {
  const { ous } = generateOus(accountCount);
  const waves = generateWaves(waveSizes);
  return { permissionModel: 'service-managed', waves, ous, regions: REGIONS.slice(0, regionCount), getTemplatePath: writeTemplates(waves) };
}

/** Returns a topology, and a simulated organization that has its accounts and no stacks. */
export function createSimulation(options: SimulationOptions): { topology: BenchmarkTopology; org: SimulatedOrganization } {
  const topology = createTopology(options);
  return { topology, org: new SimulatedOrganization({ accounts: buildAccountOptions(topology.ous), seed: options.seed }) };
}
