import { DependencyGraph } from '../../../contract/dependency-graph';
import { formatSuggestion } from '../../../contract/suggestion';
import { SynthError } from '../../../contract/synth-error-codes';
import { formatStackSet, StackSetDeclaration } from '../declarations';

/** Validates that the names of `stackSets` are unique, also among `siblingStackSetNames`, and that each `dependsOn` can be satisfied. */
export function* validateRelations(stackSets: StackSetDeclaration[], siblingStackSetNames: string[]): Iterable<SynthError> {
  const stackSetsByName = new Map(stackSets.map((stackSet) => [stackSet.name, stackSet]));
  for (const { name } of stackSets.filter((stackSet) => stackSetsByName.get(stackSet.name) !== stackSet)) {
    yield new SynthError('DuplicateStackSetName', `The name "${name}" is used more than once. Give each stack set a unique name.`);
  }
  for (const name of siblingStackSetNames.filter((siblingName) => stackSetsByName.has(siblingName))) {
    yield new SynthError('DuplicateStackSetName',
      `The name "${name}" is also used by another OrderedStackSets in this stack. Give each stack set a unique name.`);
  }

  const graph = new DependencyGraph();
  for (const stackSet of stackSets) {
    for (const dependencyName of stackSet.dependsOn ?? []) {
      const dependency = stackSetsByName.get(dependencyName);
      if (!dependency) {
        const remediation = formatSuggestion(dependencyName, stackSetsByName.keys()) || ' Add that stack set, or remove the dependency.';
        yield new SynthError('UnknownStackSetDependency',
          `${formatStackSet(stackSet)} depends on "${dependencyName}", which is not a stack set of this construct.${remediation}`);
      } else if (dependency.runOrder > stackSet.runOrder) {
        yield new SynthError('DependencyInLaterWave', `${formatStackSet(stackSet)} (runOrder ${stackSet.runOrder}) depends on "${dependencyName}" `
          + `of a later wave. Give "${stackSet.name}" a runOrder of ${dependency.runOrder} or more.`);
      }
      const cycle = graph.addDependency(stackSet.name, dependencyName);
      if (cycle) yield new SynthError('StackSetDependencyCycle', `The dependencies form a cycle: ${cycle.join(' -> ')}. Remove one of them.`);
    }
  }
}
