import { getAccountIds, InstanceKey, MASKED_VALUE } from '../../lambda/api';
import { getSectionEntries } from '../../lib/config/yaml/template-structure';
import { DependencyGraph } from '../../lib/contract/dependency-graph';
import { evaluateExpression } from '../../lib/private/template/evaluate-expression';
import { findValueReferences, ValueReference } from '../../lib/private/template/value-references';
import { ExistingStackSet } from './types';

export interface Dependency {
  readonly consumerName: string;
  readonly producerName: string;
  /** Completes the sentence "The consumer ...". */
  readonly reason: string;
}

export interface InferredOrder {
  readonly runOrder: number;
  readonly dependencies: Dependency[];
  /** The dependencies that `runOrder` does not satisfy, because they would form a cycle. */
  readonly cyclicDependencies: Dependency[];
}

interface InstanceReference extends ValueReference {
  readonly stackSetName: string;
  readonly keys: Set<InstanceKey>;
}

/** Returns, by name, the lowest `runOrder` that puts each stack set after all that it depends on. */
export function inferRunOrders(stackSets: ExistingStackSet[]): Map<string, InferredOrder> {
  const graph = new DependencyGraph();
  // A cycle rejects the dependency that is added last, so the most certain ones come first.
  const dependencies = [...listRoleDependencies(stackSets), ...listValueDependencies(stackSets), ...listDeclaredDependencies(stackSets)]
    .filter(({ consumerName, producerName }) => consumerName !== producerName);
  const dependenciesByEdge = Map.groupBy(dependencies, ({ consumerName, producerName }) => `${consumerName} ${producerName}`);
  const distinctDependencies = Array.from(dependenciesByEdge.values(), ([first]) => first);
  const cyclic = new Set(distinctDependencies.filter(({ consumerName, producerName }) => graph.addDependency(consumerName, producerName)));

  const runOrdersByName = new Map<string, number>();
  const getRunOrder = (name: string): number => {
    if (!runOrdersByName.has(name)) runOrdersByName.set(name, Math.max(0, ...graph.getDependencies(name).map(getRunOrder)) + 1);
    return runOrdersByName.get(name)!;
  };
  return new Map(stackSets.map(({ name }) => {
    const ownDependencies = distinctDependencies.filter(({ consumerName }) => consumerName === name);
    return [name, {
      runOrder: getRunOrder(name),
      dependencies: ownDependencies.filter((dependency) => !cyclic.has(dependency)),
      cyclicDependencies: ownDependencies.filter((dependency) => cyclic.has(dependency)),
    }];
  }));
}

/** A stack set depends on another if it reads an SSM parameter or an export that the other writes in the same account and region. */
function listValueDependencies(stackSets: ExistingStackSet[]): Dependency[] {
  const references = stackSets.flatMap(listReferences);
  const formatValue = ({ kind, name }: ValueReference): string => `the ${kind === 'export' ? 'export' : 'SSM parameter'} ${JSON.stringify(name)}`;
  const writesByValue = Map.groupBy(references.filter(({ access }) => access === 'write'), formatValue);
  return references.filter(({ access }) => access === 'read')
    .sort((a, b) => Number(b.appliesToAllInstances) - Number(a.appliesToAllInstances))
    .flatMap((read) => (writesByValue.get(formatValue(read)) ?? []).filter(({ keys }) => !keys.isDisjointFrom(read.keys)).map((write) => (
      { consumerName: read.stackSetName, producerName: write.stackSetName, reason: `reads ${formatValue(read)} of ${write.stackSetName}` }
    )));
}

/** An override can change the name of a value, so the template is evaluated once for each distinct set of overrides. */
function listReferences({ name: stackSetName, live, summary, overridesByKey }: ExistingStackSet): InstanceReference[] {
  const referencesById = new Map<string, InstanceReference>();
  for (const group of Map.groupBy(overridesByKey, ([, overrides]) => JSON.stringify(overrides)).values()) {
    const parameters = Object.fromEntries(Object.entries({ ...live.parameters, ...group[0][1] })
      .map(([name, value]) => [name, value === MASKED_VALUE ? undefined : value]));
    for (const reference of findValueReferences({ summary, parameters, overriddenParameterNames: [] })) {
      const { keys } = referencesById.getOrInsertComputed(JSON.stringify(reference), () => ({ ...reference, stackSetName, keys: new Set() }));
      for (const [key] of group) keys.add(key);
    }
  }
  return [...referencesById.values()];
}

/** A self-managed stack set depends on the stack set that creates its execution role in one of its accounts. */
function listRoleDependencies(stackSets: ExistingStackSet[]): Dependency[] {
  return stackSets.flatMap((producer) => {
    const roleNames = getSectionEntries(producer.summary?.document.Resources)
      .filter(([, { Type }]) => Type === 'AWS::IAM::Role')
      .map(([, { Properties }]) => evaluateExpression(Properties?.RoleName, (name) => producer.live.parameters[name]));
    return stackSets
      .filter(({ live }) => live.permissionModel === 'SELF_MANAGED' && roleNames.includes(live.executionRoleName!))
      .filter(({ overridesByKey }) => !getAccountIds(overridesByKey.keys()).isDisjointFrom(getAccountIds(producer.overridesByKey.keys())))
      .map(({ name }) => ({ consumerName: name, producerName: producer.name, reason: `uses the execution role that ${producer.name} creates` }));
  });
}

function listDeclaredDependencies(stackSets: ExistingStackSet[]): Dependency[] {
  return stackSets.flatMap((consumer) => stackSets
    .filter(({ live }) => consumer.live.autoDeployment?.dependsOn.includes(live.arn))
    .map(({ name }) => ({ consumerName: consumer.name, producerName: name, reason: `has an auto-deployment dependency on ${name}` })));
}
