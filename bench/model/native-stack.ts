import { readFileSync } from 'node:fs';
import { App, aws_s3_assets as assets, CfnStackSet, CfnStackSetProps, Stack } from 'aws-cdk-lib';
import { BenchmarkTopology, getParameters, listAccountIds, OrganizationalUnit } from './topology';

export interface NativeOptions {
  /** If true, uses `TemplateBody`, managed execution, parallel regions and the highest concurrency that the topology allows. */
  readonly isTuned?: boolean;
  /** If true, declares each stack set once for each OU, so that the operations of different OUs run concurrently. */
  readonly hasStackSetPerOu?: boolean;
}

/** Separates the name of a stack set in the topology from the name of an OU. */
export const OU_SUFFIX_SEPARATOR = '--';

/** Declares `topology` as `CfnStackSet` resources, each of which depends on the resources of the previous wave. */
export function createNativeStack(topology: BenchmarkTopology, getOuId: (path: string) => string, options: NativeOptions): Stack {
  const stack = new Stack(new App(), 'Baseline');
  const isServiceManaged = topology.permissionModel === 'service-managed';
  const buildTargets = (ous: OrganizationalUnit[]): CfnStackSet.DeploymentTargetsProperty => {
    const accounts = listAccountIds(ous);
    if (!isServiceManaged) return { accounts };
    if (topology.targetsAccountIds) return { organizationalUnitIds: [getOuId('Root')], accountFilterType: 'INTERSECTION', accounts };
    return { organizationalUnitIds: ous.map(({ name }) => getOuId(name)) };
  };
  const { regions, maxConcurrentCount } = topology;
  const buildInstanceGroups = (ous: OrganizationalUnit[]): CfnStackSet.StackInstancesProperty[] => (topology.hasOverridePerOu
    ? ous.map((ou) => ({ regions, deploymentTargets: buildTargets([ou]), parameterOverrides: convertParameters({ Team: ou.name }) }))
    : [{ regions, deploymentTargets: buildTargets(ous) }]);
  const ouGroups = options.hasStackSetPerOu ? topology.ous.map((ou) => [ou]) : [topology.ous];

  const createStackSet = (name: string, ous: OrganizationalUnit[]): CfnStackSet => {
    const path = topology.getTemplatePath(name);
    const stackSetName = options.hasStackSetPerOu ? `${name}${OU_SUFFIX_SEPARATOR}${ous[0].name}` : name;
    return new CfnStackSet(stack, stackSetName, {
      stackSetName,
      permissionModel: isServiceManaged ? 'SERVICE_MANAGED' : 'SELF_MANAGED',
      autoDeployment: isServiceManaged ? { enabled: true, retainStacksOnAccountRemoval: false } : undefined,
      parameters: convertParameters(getParameters(topology, name)),
      stackInstancesGroup: buildInstanceGroups(ous),
      ...options.isTuned
        ? { templateBody: readFileSync(path, 'utf8'), ...buildTunedProperties(maxConcurrentCount && maxConcurrentCount / ouGroups.length) }
        : { templateUrl: new assets.Asset(stack, `${stackSetName}-template`, { path }).httpUrl },
    });
  };
  let previousByGroup: CfnStackSet[][] = [];
  for (const names of topology.waves) {
    const stackSetsByGroup = ouGroups.map((ous) => names.map((name) => createStackSet(name, ous)));
    for (const [groupIndex, stackSets] of stackSetsByGroup.entries()) {
      // A chain for each OU is the closest that `DependsOn` gets to per-account ordering.
      const dependencies = topology.isOrderedPerAccount ? previousByGroup[groupIndex] ?? [] : previousByGroup.flat();
      stackSets.forEach((stackSet) => stackSet.node.addDependency(...dependencies));
    }
    previousByGroup = stackSetsByGroup;
  }
  return stack;
}

function buildTunedProperties(maxConcurrentCount: number | undefined): Partial<CfnStackSetProps> {
  return {
    managedExecution: { Active: true },
    operationPreferences: {
      ...maxConcurrentCount ? { maxConcurrentCount } : { maxConcurrentPercentage: 100 },
      concurrencyMode: 'SOFT_FAILURE_TOLERANCE',
      failureToleranceCount: 0,
      regionConcurrencyType: 'PARALLEL',
    },
  };
}

function convertParameters(parameters: Record<string, string>): CfnStackSet.ParameterProperty[] {
  return Object.entries(parameters).map(([parameterKey, parameterValue]) => ({ parameterKey, parameterValue }));
}
