import { computeHash } from '../../../lib/contract/hash';
import { resolveDefinition } from '../../controller/resolve-definition';
import { StackSetView } from '../../controller/stack-set-view';
import { computeDefinitionHashes, DefinitionChange, listDefinitionChanges, withOwnerTag } from '../../model/definition';
import { TerminalError } from '../../model/errors';
import { InstanceKey } from '../../model/instance-key';
import { DesiredInstances, OverrideValues } from '../../model/overrides';
import { StackSetDefinitionSpec } from '../../model/specs';
import { hasUnknown } from '../../model/unknown-values';

export interface DefinitionComparison {
  readonly changes: DefinitionChange[];
  /** Why the caller could not read a secret or a template object. The provider's role may be able to. */
  readonly readError?: string;
}

/** Compares `spec` with the definition that was last sent. A part that cannot be read is not reported as changed. */
export async function compareDefinition({ stack, live, record }: StackSetView, spec: StackSetDefinitionSpec): Promise<DefinitionComparison> {
  if (!live) return { changes: [] };
  const definition = withOwnerTag(spec, stack.stackId);
  const compareWithoutReferences = (): DefinitionChange[] => {
    const unreadParts = ['secrets', spec.template.object && 'template', spec.executionRoleTemplate?.object && 'settings'];
    return listDefinitionChanges(computeDefinitionHashes(definition, {}), record.appliedDefinition, live)
      .filter((change) => !unreadParts.includes(change));
  };
  if (hasUnknown([spec.secretParameters, spec.template.object, spec.executionRoleTemplate?.object])) return { changes: compareWithoutReferences() };
  try {
    return { changes: listDefinitionChanges((await resolveDefinition(stack, definition)).hashes, record.appliedDefinition, live) };
  } catch (error) {
    if (error instanceof TerminalError) return { changes: compareWithoutReferences(), readError: error.message };
    throw error;
  }
}

/** Returns the names of the parts of `spec` that are known only at deploy time. */
export function listUnknownParts(spec: StackSetDefinitionSpec): string[] {
  const parameters = [spec.parameters, spec.secretParameters, ...spec.overrides.map((override) => override.parameters)].flatMap(Object.entries);
  const parts: [string, unknown][] = [
    ...parameters.map(([name, value]): [string, unknown] => [`parameter ${name}`, value]),
    ['the regions of an override', spec.overrides.map((override) => override.regions)],
    ['template', spec.template],
    ['tags', spec.tags],
    ['description', spec.description],
    ['roles', [spec.administrationRoleArn, spec.executionRoleName, spec.executionRoleTemplate]],
  ];
  return [...new Set(parts.filter(([, value]) => hasUnknown(value)).map(([name]) => name))];
}

export interface StackSetVersion {
  readonly spec: StackSetDefinitionSpec;
  readonly instances: DesiredInstances;
}

/** Returns a predicate that is true for an instance whose stack is known to keep its template, tags and parameter values. */
export function createNoOpUpdateCheck(
  view: StackSetView, changes: DefinitionChange[], deployed: StackSetVersion | undefined, next: StackSetVersion,
): (key: InstanceKey) => boolean {
  const { live, record: { appliedDefinition, inventory } } = view;
  // After a failure with rollback disabled, the stored wave can differ from what was sent to AWS.
  if (!live || !deployed || computeHash(deployed.spec.parameters) !== appliedDefinition?.requestHashes.parameters) return () => false;
  const changesTags = computeHash(withOwnerTag(next.spec, view.stack.stackId).tags) !== computeHash(live.tags);
  if (changesTags || changes.some((change) => change !== 'parameters' && change !== 'settings')) return () => false;

  const defaults = Object.fromEntries(Object.entries(live.parameters).filter(([name]) => !Object.hasOwn(deployed.spec.parameters, name)));
  const hashValues = ({ spec }: StackSetVersion, overrides: OverrideValues): string => computeHash({ ...defaults, ...spec.parameters, ...overrides });
  const knownOverrides = new Map(Object.entries({ ...deployed.instances.valuesByOverridesId, ...next.instances.valuesByOverridesId }));
  return (key) => {
    const { state, overridesId } = inventory.get(key)!;
    const [current, desired] = [overridesId, next.instances.overridesIdByKey.get(key) ?? overridesId].map((id) => knownOverrides.get(id!));
    return state === 'current' && current !== undefined && desired !== undefined && hashValues(deployed, current) === hashValues(next, desired);
  };
}
