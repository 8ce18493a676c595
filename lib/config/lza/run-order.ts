import { DependencyGraph } from '../../contract/dependency-graph';
import { formatSuggestion } from '../../contract/suggestion';
import { ConfigValue } from '../reader/config-value';
import { LzaStackSet } from './config';

interface NamedEntry {
  readonly name: string;
  readonly entry: ConfigValue;
}

/**
 * Returns `runOrder` and `dependsOn` for each of `entries`. The default `runOrder` is the highest among the dependencies, or 1.
 *
 * If `a` depends on `b` and `c`, and only `b` specifies `runOrder: 20`, then `a` gets 20 and `c` gets 1.
 */
export function readRunOrders(entries: NamedEntry[]): Pick<LzaStackSet, 'runOrder' | 'dependsOn'>[] {
  const names = new Set(entries.map(({ name }) => name));
  const graph = new DependencyGraph();
  const dependencies = entries.flatMap(({ name, entry }) => entry.get('dependsOn').readNames().flatMap(({ name: dependency, source }) => {
    if (!names.has(dependency)) {
      const hint = formatSuggestion(dependency, names);
      return source.addError('InvalidDependsOn', `dependsOn names "${dependency}", which is not a stack set in this file.${hint}`) ?? [];
    }
    const cycle = graph.addDependency(name, dependency);
    return cycle ? source.addError('InvalidDependsOn', `Stack sets depend on each other: ${cycle.join(' -> ')}. Remove one dependsOn.`) ?? []
      : [{ name, dependency, source }];
  }));

  const runOrdersByName = new Map(entries.map(({ name, entry }) => [name, entry.get('runOrder').readInteger(1)]));
  function resolveRunOrder(name: string): number {
    const runOrder = runOrdersByName.get(name) ?? Math.max(1, ...graph.getDependencies(name).map(resolveRunOrder));
    runOrdersByName.set(name, runOrder);
    return runOrder;
  }

  for (const { name, dependency, source } of dependencies) {
    const [runOrder, dependencyRunOrder] = [resolveRunOrder(name), resolveRunOrder(dependency)];
    if (dependencyRunOrder > runOrder) {
      source.addError('InvalidDependsOn', `"${name}" has runOrder ${runOrder} but depends on "${dependency}", which has ${dependencyRunOrder}. `
        + `Set the runOrder of "${name}" to ${dependencyRunOrder} or more.`);
    }
  }
  return entries.map(({ name }) => ({ runOrder: resolveRunOrder(name), dependsOn: graph.getDependencies(name) }));
}
