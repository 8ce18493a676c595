import { App, Stack } from 'aws-cdk-lib';
import { OrderedStackSets, Ordering, PermissionModel, RolloutOptions, StackSetTemplate } from '../../lib';
import { BenchmarkTopology, getParameters, listAccountIds } from './topology';

/** Declares `topology` as one `OrderedStackSets`. */
export function createOrderedStack(topology: BenchmarkTopology, options: RolloutOptions = {}): Stack {
  const { ous, maxConcurrentCount } = topology;
  const stack = new Stack(new App(), 'Baseline');
  const parameterOverrides = topology.hasOverridePerOu
    ? ous.map(({ name }) => ({ targets: { organizationalUnits: [name] }, parameters: { Team: name } }))
    : undefined;
  new OrderedStackSets(stack, 'Sets', {
    ...options,
    permissionModel: topology.permissionModel === 'self-managed' ? PermissionModel.selfManaged() : PermissionModel.serviceManaged(),
    targets: topology.targetsAccountIds ? { accounts: listAccountIds(ous) } : { organizationalUnits: ous.map(({ name }) => name) },
    regions: topology.regions,
    ordering: topology.isOrderedPerAccount ? Ordering.PER_ACCOUNT : Ordering.PER_WAVE,
    operationPreferences: maxConcurrentCount ? { maxConcurrentCount } : undefined,
    stackSets: topology.waves.flatMap((names, waveIndex) => names.map((name) => ({
      name,
      runOrder: waveIndex + 1,
      template: StackSetTemplate.fromFile(topology.getTemplatePath(name)),
      parameters: getParameters(topology, name),
      parameterOverrides,
    }))),
  });
  return stack;
}
