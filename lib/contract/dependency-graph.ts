/** A directed graph of names that stays acyclic: it rejects each edge that would close a cycle. */
export class DependencyGraph {
  private readonly dependenciesByName = new Map<string, Set<string>>();

  /**
   * Records that `name` depends on `dependency`. If that would close a cycle, records nothing and returns the cycle.
   *
   * After `addDependency('a', 'b')`, `addDependency('b', 'a')` returns `['a', 'b', 'a']`.
   */
  public addDependency(name: string, dependency: string): string[] | undefined {
    const path = this.findPath(dependency, name, new Set());
    if (path) return [...path, dependency];
    this.dependenciesByName.set(name, (this.dependenciesByName.get(name) ?? new Set<string>()).add(dependency));
    return undefined;
  }

  /** Returns the direct dependencies of `name`, in the order in which they were added. */
  public getDependencies(name: string): string[] {
    return [...this.dependenciesByName.get(name) ?? []];
  }

  private findPath(source: string, target: string, visitedNames: Set<string>): string[] | undefined {
    if (source === target) return [target];
    if (visitedNames.has(source)) return undefined;
    visitedNames.add(source);
    for (const dependency of this.getDependencies(source)) {
      const path = this.findPath(dependency, target, visitedNames);
      if (path) return [source, ...path];
    }
    return undefined;
  }
}
