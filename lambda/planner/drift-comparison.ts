import { computeObservedHash, Definition, LiveStackSet, MASKED_VALUE } from '../model/definition';
import { InstanceKey } from '../model/instance-key';
import { Instance, Inventory } from '../model/inventory';
import { getOverriddenNames } from '../model/overrides';
import { addFinding, DriftFinding } from '../model/records/drift';
import { StackSetRecord } from '../model/records/stack-set';

/** Returns the changes that others have made to the stack set itself. The parameters of `definition` must be in clear text. */
export function compareStackSet(definition: Definition, { appliedDefinition }: StackSetRecord, live: LiveStackSet): DriftFinding[] {
  const findings: DriftFinding[] = [];
  if (appliedDefinition?.observedHash && appliedDefinition.observedHash !== computeObservedHash(live)) {
    addFinding(findings, { kind: 'definitionChanged', properties: listChangedParts(definition, live) });
  }
  if (live.autoDeployment) addFinding(findings, { kind: 'autoDeploymentEnabled' });
  return findings;
}

/** AWS alters the text of a template and fills in defaults, so changes to those are inferred when no other part differs. */
function listChangedParts({ parameters, tags, capabilities, description }: Definition, live: LiveStackSet): string[] {
  const parts = [
    ...Object.keys(parameters).filter((name) => ![parameters[name], MASKED_VALUE].includes(live.parameters[name])).map((name) => `parameter ${name}`),
    ...Object.keys({ ...tags, ...live.tags }).filter((key) => tags[key] !== live.tags[key]).map((key) => `tag ${key}`),
    ...capabilities.some((capability) => !live.capabilities.includes(capability)) ? ['capabilities'] : [],
    ...description !== undefined && description !== live.description ? ['description'] : [],
  ];
  return parts.length > 0 ? parts : ['the template, a role, or a setting that the configuration omits'];
}

/** Returns the differences between `inventory` and the `desired` overrides ids. `isUnexpected` is called for each other instance. */
export function compareInstances(
  desired: Map<InstanceKey, string>, inventory: Inventory, isUnexpected: (key: InstanceKey) => boolean,
): DriftFinding[] {
  const findings: DriftFinding[] = [];
  for (const [key, overridesId] of desired) {
    const finding = compareInstance(inventory.get(key), overridesId);
    if (finding) addFinding(findings, finding, [key]);
  }
  const unexpectedKeys = [...inventory.keys()].filter((key) => !desired.has(key) && isUnexpected(key));
  if (unexpectedKeys.length > 0) addFinding(findings, { kind: 'instanceUnexpected' }, unexpectedKeys);
  return findings;
}

function compareInstance(instance: Instance | undefined, desiredOverridesId: string): Omit<DriftFinding, 'keys'> | undefined {
  if (instance?.state === 'skipped') return undefined;
  if (!instance?.hasStack) return { kind: 'instanceMissing' };
  if (instance.failureCause === 'stackNotFound') return { kind: 'stackMissing' };
  // After a rollback, AWS lists the instances that the deployment had not reached as outdated, although they run the desired definition.
  if (instance.state !== 'current' && !(instance.state === 'outdated' && instance.definition?.hashes)) return { kind: 'instanceOutdated' };
  const { overridesId = desiredOverridesId } = instance;
  if (overridesId === desiredOverridesId) return undefined;
  return { kind: 'overridesChanged', properties: [...new Set([desiredOverridesId, overridesId].flatMap(getOverriddenNames))].sort() };
}
