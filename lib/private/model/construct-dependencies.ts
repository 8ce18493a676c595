import { IConstruct } from 'constructs';
import { SynthError } from '../../contract/synth-error-codes';
import type { Wave } from '../../wave';
import { getExecutionRoleName, StackSetDeclaration } from './declarations';

/** Returns `stackSet.dependsOn`, followed by the stack set names that `node.addDependency` and the execution role imply. */
export function resolveDependsOn(stackSet: StackSetDeclaration, stackSets: StackSetDeclaration[], waves: Map<number, Wave>): string[] {
  const constructDependencies = new Set<IConstruct | undefined>(stackSet.construct.node.dependencies);
  const directDependencies = stackSets.filter((other) => constructDependencies.has(other.construct));
  // A dependency on the same or a later wave is invalid. Expanding it to that wave's stack sets lets the `dependsOn` validation report it.
  // The wave of a direct dependency is excluded, because a dependency on a `StackSet` always includes its wave.
  const waveDependencies = stackSets.filter((other) => other.runOrder >= stackSet.runOrder
    && constructDependencies.has(waves.get(other.runOrder))
    && !directDependencies.some((dependency) => dependency.runOrder === other.runOrder));
  const roleName = getExecutionRoleName(stackSet);
  const roleCreators = stackSets.filter((other) => roleName && other.runOrder === stackSet.runOrder && other.createdExecutionRoleName === roleName);
  return [...stackSet.dependsOn ?? [], ...[...directDependencies, ...waveDependencies, ...roleCreators].map((other) => other.name)];
}

/** Returns the construct dependencies of the stack sets in wave `runOrder`, except the `stackSets` and `waves` that `resolveDependsOn` handles. */
export function findExternalDependencies(runOrder: number, stackSets: StackSetDeclaration[], waves: Map<number, Wave>): IConstruct[] {
  const internalConstructs = new Set<IConstruct>([...stackSets.map((stackSet) => stackSet.construct), ...waves.values()]);
  return stackSets
    .filter((stackSet) => stackSet.runOrder === runOrder)
    .flatMap((stackSet) => stackSet.construct.node.dependencies)
    .filter((dependency) => !dependency.node.scopes.some((scope) => internalConstructs.has(scope)));
}

/**
 * In a staged rollout, a wave ends in the last stage, but its stack sets start in the first.
 * So a stack set that depends on a construct that depends on any wave would wait for itself.
 */
export function* validateStagedDependencies(stackSets: StackSetDeclaration[], waves: Map<number, Wave>): Iterable<SynthError> {
  for (const runOrder of waves.keys()) {
    const dependencies = new Set(findExternalDependencies(runOrder, stackSets, waves));
    // Set.forEach also visits the elements added during the iteration, so this adds the indirect dependencies.
    dependencies.forEach(
      (dependency) => dependency.node.findAll().flatMap(({ node }) => node.dependencies).forEach((next) => dependencies.add(next)),
    );
    const wave = [...waves.values()].find((candidate) => dependencies.has(candidate));
    if (!wave) continue;
    yield new SynthError('NotABarrier', `Wave ${runOrder} depends on a construct that waits for wave ${wave.runOrder}, which ends only in the last stage. `
      + 'Make that construct depend on a stack set with barrier: true instead.');
  }
}
