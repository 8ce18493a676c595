// The NoEcho values that a stack set had when it was adopted. They cannot be read, so each request keeps them with UsePreviousValue.

import { Definition, listMaskedNames, LiveStackSet, MASKED_VALUE } from '../model/definition';
import { TerminalError } from '../model/errors';
import { InstanceKey } from '../model/instance-key';
import { DesiredInstances, getOverriddenNames, getOverridesId } from '../model/overrides';
import { AdoptedSecrets, AdoptionBackup, StackSetRecord } from '../model/records/stack-set';

/** Returns undefined if the stack set of `backup` has no NoEcho parameter. */
export function findAdoptedSecrets({ definition, instances }: AdoptionBackup): AdoptedSecrets | undefined {
  const parameterNames = listMaskedNames(definition.parameters);
  const overrides = instances.overridesIdByKey.entries()
    .map(([key, overridesId]) => [key, listMaskedNames(instances.valuesByOverridesId[overridesId] ?? {})] as const)
    .filter(([, names]) => names.length > 0);
  return parameterNames.length > 0 ? { parameterNames, overriddenNamesByKey: new Map(overrides) } : undefined;
}

/** Returns `definition` with the previous value for each of `keptNames` that it does not state. */
export function withKeptParameters(definition: Definition, keptNames: string[]): Definition {
  return { ...definition, parameters: { ...maskNames(keptNames), ...definition.parameters } };
}

/** Returns `desired` with the previous value for each adopted override of `keptNames` that it does not state. */
export function withKeptOverrides(desired: DesiredInstances, { adoptedSecrets, inventory }: StackSetRecord, keptNames: string[]): DesiredInstances {
  if (!adoptedSecrets?.overriddenNamesByKey.size) return desired;
  const overridesIdByKey = new Map(desired.overridesIdByKey);
  const valuesByOverridesId = { ...desired.valuesByOverridesId };
  // An instance that was created again has no previous value.
  const hasOverride = (key: InstanceKey, name: string): boolean => {
    const { hasStack, overridesId } = inventory.get(key) ?? {};
    return hasStack === true && (overridesId === undefined || getOverriddenNames(overridesId).includes(name));
  };
  for (const [key, names] of adoptedSecrets.overriddenNamesByKey.entries().filter(([candidate]) => overridesIdByKey.has(candidate))) {
    const keptValues = maskNames(names.filter((name) => keptNames.includes(name) && hasOverride(key, name)));
    const values = { ...keptValues, ...valuesByOverridesId[overridesIdByKey.get(key)!] };
    const overridesId = getOverridesId(values);
    overridesIdByKey.set(key, overridesId);
    valuesByOverridesId[overridesId] = values;
  }
  return { overridesIdByKey, valuesByOverridesId };
}

/**
 * Throws if sending `definition` would replace an adopted value with a default or a base value. That is the case for one of
 * `keptNames` that `live` no longer has as a NoEcho parameter, because a later template has dropped it.
 * Only a deployment, for which `isUnattended` is false, can replace a lost override, by stating the base value.
 */
export function assertSecretsRestorable(
  { name: stackSetName, adoptedSecrets }: StackSetRecord, definition: Definition, live: LiveStackSet, keptNames: string[], isUnattended: boolean,
): void {
  const isOverridden = (name: string): boolean => adoptedSecrets!.overriddenNamesByKey.values().some((names) => names.includes(name));
  const lostName = keptNames.find((name) => live.parameters[name] !== MASKED_VALUE
    && (!Object.hasOwn({ ...definition.parameters, ...definition.secretParameters }, name) || (isUnattended && isOverridden(name))));
  if (!lostName) return;
  throw new TerminalError('AdoptedSecretLost', `Stack set ${stackSetName} keeps its current template, which lacks the NoEcho parameter ${lostName}. `
    + `The value that ${lostName} had at the adoption cannot be restored. State its value and its overrides, and deploy again.`);
}

function maskNames(names: string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, MASKED_VALUE]));
}
