import type { Resource } from './parent-stack';

/**
 * Runs `action` on each node as soon as it has returned true for all dependencies of that node. Returns true if it did so for every node.
 *
 * Example: B depends on A, and C is independent. A and C start together. If `action(A)` returns false, B is skipped and C still completes.
 *
 * Resources from different template versions can form a cycle. The edge that closes the cycle is ignored.
 */
export async function runInDependencyOrder<T>(
  nodes: readonly T[], getDependencies: (node: T) => readonly T[], action: (node: T) => Promise<boolean>,
): Promise<boolean> {
  const results = new Map<T, Promise<boolean> | boolean>();
  const visit = (node: T): Promise<boolean> | boolean => {
    if (!results.has(node)) {
      results.set(node, true);
      results.set(
        node, Promise.all(getDependencies(node).map(visit)).then((dependencyResults) => !dependencyResults.includes(false) && action(node)),
      );
    }
    return results.get(node)!;
  };
  return !(await Promise.all(nodes.map(visit))).includes(false);
}

/** Runs `action` on dependents before their dependencies, including dependencies through a resource that is not in `resources`. */
export function runInReverseDependencyOrder(resources: readonly Resource[], action: (resource: Resource) => Promise<boolean>): Promise<boolean> {
  const dependenciesByResource = new Map(resources.map((resource) => [resource, getTransitiveDependencies(resource)]));
  return runInDependencyOrder(resources, ({ logicalId }) => resources.filter((other) => dependenciesByResource.get(other)!.has(logicalId)), action);
}

function getTransitiveDependencies({ logicalId, origin }: Resource): Set<string> {
  const dependencies = new Set(origin.graph.get(logicalId));
  for (const dependency of dependencies) origin.graph.get(dependency)?.forEach((next) => dependencies.add(next));
  return dependencies;
}
