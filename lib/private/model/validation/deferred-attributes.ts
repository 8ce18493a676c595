import { IConstruct } from 'constructs';
import { SynthError } from '../../../contract/synth-error-codes';
import { BoundStackSet } from '../bound-stack-set';
import { formatStackSet } from '../declarations';
import { findReferencedConstructs } from '../tokens';

/** The attributes of a custom `resource` of this construct, which exist only after a part of the deployment has run. */
export interface DeferredAttribute {
  readonly resource: IConstruct;
  /** Describes the attribute in an error message. */
  readonly label: string;
  /** The wave after which the attribute exists, 0 for the plan resource, or Infinity if it exists only in the last stage. */
  readonly runOrder: number;
}

/** Reports each of `attributes` that `stackSet` uses before it exists, which would be a circular dependency between the generated resources. */
export function* validateDeferredAttributes(stackSet: BoundStackSet, attributes: DeferredAttribute[]): Iterable<SynthError> {
  // These values are part of the plan resource or of the provider's policy, and both are created before the first wave.
  const neededBeforeWaves = findReferencedConstructs([
    stackSet.targets, stackSet.regions, stackSet.restrictions, stackSet.parameterOverrides?.map((override) => override.targets),
    stackSet.canary._settings?.targets, stackSet.administrationRoleArn, stackSet.secretParameters,
  ]);
  const neededInWave = findReferencedConstructs([stackSet.parameters, stackSet.parameterOverrides, stackSet.tags, stackSet.description]);
  for (const { resource, label, runOrder } of attributes) {
    if (neededBeforeWaves.has(resource)) {
      yield new SynthError('ValueNotYetAvailable', `${formatStackSet(stackSet)} takes its targets, regions, role or secrets from ${label}. `
        + 'Specify values that are known before the deployment starts.');
    } else if (neededInWave.has(resource) && runOrder === Infinity) {
      yield new SynthError('ValueNotYetAvailable', `${formatStackSet(stackSet)} uses ${label}, which exists only after the last stage. Remove that use.`);
    } else if (neededInWave.has(resource) && stackSet.runOrder <= runOrder) {
      yield new SynthError('ValueNotYetAvailable',
        `${formatStackSet(stackSet)} (runOrder ${stackSet.runOrder}) uses ${label}. Give "${stackSet.name}" a runOrder above ${runOrder}.`);
    }
  }
}
