import { DependencyGraph } from '../../../contract/dependency-graph';
import { SynthError } from '../../../contract/synth-error-codes';
import { findValueReferences, ValueReference } from '../../template/value-references';
import { OrderCheckInput } from './order-check-input';
import { Certainty, computeOverlap } from './overlap';

export interface OrderCheckResult {
  /** By stack set name, the stack sets of the same wave to add to its `dependsOn`. */
  readonly inferredDependsOn: Map<string, string[]>;
  readonly errors: SynthError[];
}

interface StackSetReference extends ValueReference {
  readonly stackSet: OrderCheckInput;
}

/** `consumer` reads a value that `producer` writes, possibly in the same account and region. */
interface InferredDependency {
  readonly consumer: OrderCheckInput;
  readonly producer: OrderCheckInput;
  readonly read: ValueReference;
  /** True if `consumer` is certain to fail when it deploys before `producer`. */
  readonly isRequired: boolean;
}

/**
 * Compares the order of `stackSets` with the SSM parameters and exports that their templates write and read.
 *
 * For example, `alarms` (runOrder 2) reads the SSM parameter `/topic`, which `topics` writes:
 * - If `topics` has runOrder 1, the order is already correct.
 * - If `topics` has runOrder 2, it is added to the `dependsOn` of `alarms`, unless that would form a cycle.
 * - If `topics` has runOrder 3, or in the case of a cycle, a required dependency is an error and any other is ignored.
 */
export function checkOrder(stackSets: OrderCheckInput[]): OrderCheckResult {
  const inferredDependsOn = new Map<string, string[]>();
  const errors: SynthError[] = [];
  // `validateRelations` reports cycles among the declared dependencies.
  const graph = new DependencyGraph();
  for (const { name, dependsOn } of stackSets) dependsOn.forEach((dependency) => graph.addDependency(name, dependency));

  // Required dependencies are added first, so that a cycle rejects an optional dependency instead of a required one.
  for (const dependency of inferDependencies(stackSets).sort((a, b) => Number(b.isRequired) - Number(a.isRequired))) {
    const { consumer, producer } = dependency;
    const isNew = !graph.getDependencies(consumer.name).includes(producer.name);
    const isSatisfiable = producer.runOrder <= consumer.runOrder && graph.addDependency(consumer.name, producer.name) === undefined;
    if (isSatisfiable && isNew) inferredDependsOn.set(consumer.name, [...inferredDependsOn.get(consumer.name) ?? [], producer.name]);
    if (!isSatisfiable && dependency.isRequired) errors.push(createOrderError(dependency));
  }
  return { inferredDependsOn, errors };
}

function inferDependencies(stackSets: OrderCheckInput[]): InferredDependency[] {
  const references = stackSets.flatMap((stackSet) => findValueReferences(stackSet).map((reference) => ({ ...reference, stackSet })));
  const getValueKey = ({ kind, name }: ValueReference): string => `${kind} ${name}`;
  const writesByValue = Map.groupBy(references.filter(({ access }) => access === 'write'), getValueKey);
  return references
    .filter(({ access }) => access === 'read')
    .flatMap((read) => inferReadDependencies(read, writesByValue.get(getValueKey(read)) ?? []));
}

/** Returns a dependency for each of `writes` that is in the wave of `read` or a later one, and may be in the same account and region. */
function inferReadDependencies(read: StackSetReference, writes: StackSetReference[]): InferredDependency[] {
  const consumer = read.stackSet;
  const overlappingWrites = writes.filter(({ stackSet }) => computeOverlap(consumer, stackSet) !== Certainty.NEVER);
  const hasAlternativeProducer = (producer: OrderCheckInput): boolean => overlappingWrites.some(({ stackSet }) =>
    stackSet !== producer && stackSet.runOrder <= consumer.runOrder && computeOverlap(stackSet, producer) !== Certainty.NEVER);
  return overlappingWrites
    .filter(({ stackSet }) => stackSet !== consumer && stackSet.runOrder >= consumer.runOrder)
    .map(({ stackSet: producer, appliesToAllInstances }) => ({
      consumer,
      producer,
      read,
      isRequired: read.appliesToAllInstances && appliesToAllInstances
        && !consumer.acknowledgeOrder.some((entry) => entry === read.name || entry === producer.name)
        && computeOverlap(consumer, producer) === Certainty.CERTAIN
        && !hasAlternativeProducer(producer),
    }));
}

function createOrderError({ consumer, producer, read: { kind, name } }: InferredDependency): SynthError {
  const readDescription = kind === 'export' ? `imports "${name}"` : `reads the SSM parameter "${name}"`;
  const explanation = producer.runOrder > consumer.runOrder
    ? `(runOrder ${consumer.runOrder}) ${readDescription}, which "${producer.name}" (runOrder ${producer.runOrder}) creates later. `
      + `Give "${consumer.name}" a runOrder of ${producer.runOrder} or more.`
    : `${readDescription}, which "${producer.name}" creates, but "${producer.name}" depends on "${consumer.name}". `
      + 'Break the cycle, for example by moving the value to a separate stack set.';
  return new SynthError('OrderViolation',
    `Stack set "${consumer.name}" ${explanation} If the value exists already, add "${name}" to acknowledgeOrder of "${consumer.name}".`);
}
