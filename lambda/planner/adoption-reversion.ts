import { Definition, listMaskedNames, LiveStackSet, MASKED_VALUE, PREVIOUS_TEMPLATE } from '../model/definition';
import { InstanceKey } from '../model/instance-key';
import { DesiredInstances, getOverridesId, NO_OVERRIDES, OverrideValues } from '../model/overrides';
import { AdoptionBackup } from '../model/records/stack-set';

/**
 * Returns true if restoring the template of `backup` would damage the stacks: it may have `?` in place of other characters,
 * or it declares a NoEcho parameter whose value `live` no longer has.
 */
export function mustKeepTemplate({ lossyTemplateHash, definition }: AdoptionBackup, live: LiveStackSet): boolean {
  return lossyTemplateHash !== undefined || listMaskedNames(definition.parameters).some((name) => live.parameters[name] !== MASKED_VALUE);
}

/** Returns the definition that reverts the adoption of `live`. */
export function buildRestoredDefinition(backup: AdoptionBackup, live: LiveStackSet): Definition {
  // The provider may pass only the administration role that this stack declares, so that role stays.
  const definition = { ...backup.definition, administrationRoleArn: backup.definition.administrationRoleArn && live.administrationRoleArn };
  if (!mustKeepTemplate(backup, live)) return definition;
  return {
    ...definition,
    template: PREVIOUS_TEMPLATE,
    parameters: Object.fromEntries(Object.keys(live.parameters).map((name) => [name, definition.parameters[name] ?? MASKED_VALUE])),
    noEcho: listMaskedNames(live.parameters),
    capabilities: live.capabilities,
  };
}

/** Returns the overrides that `keys` had before the adoption, for the parameters of the restored `definition`. */
export function getRestoredOverrides({ instances }: AdoptionBackup, definition: Definition, keys: InstanceKey[]): DesiredInstances {
  const valuesByOverridesId: Record<string, OverrideValues> = {};
  const isRestorable = ([name, value]: [string, string]): boolean => Object.hasOwn(definition.parameters, name)
    && (value !== MASKED_VALUE || definition.noEcho?.includes(name) !== false);
  const restoredIds = new Map(Object.entries(instances.valuesByOverridesId).map(([previousId, previousValues]) => {
    const values = Object.fromEntries(Object.entries(previousValues).filter(isRestorable));
    valuesByOverridesId[getOverridesId(values)] = values;
    return [previousId, getOverridesId(values)];
  }));
  const getRestoredId = (key: InstanceKey): string => restoredIds.get(instances.overridesIdByKey.get(key) ?? NO_OVERRIDES)!;
  return { overridesIdByKey: new Map(keys.map((key) => [key, getRestoredId(key)])), valuesByOverridesId };
}
