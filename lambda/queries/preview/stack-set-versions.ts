import { StackSetView } from '../../controller/stack-set-view';
import { isCiphertext } from '../../model/cipher';
import { DefinitionChange, MASKED_VALUE } from '../../model/definition';
import { getAccountId, getRegion, InstanceKey } from '../../model/instance-key';
import { DesiredInstances, NO_OVERRIDES, OverrideValues } from '../../model/overrides';
import { StackSetDefinitionSpec } from '../../model/specs';
import { createUnknown } from '../../model/unknown-values';
import { StackSetVersions, StackVersions } from './types';

export interface VersionsInput {
  readonly view: StackSetView;
  readonly spec: StackSetDefinitionSpec;
  readonly deployedSpec?: StackSetDefinitionSpec;
  /** The parts of the definition that differ, or that could not be compared. */
  readonly changes: DefinitionChange[];
  readonly desiredInstances: DesiredInstances;
  /** The values of the overrides in `deployedSpec`. */
  readonly deployedValuesByOverridesId: Record<string, OverrideValues>;
  readonly autoDeploymentChanged: boolean;
  /** The instances that an operation would create or update. */
  readonly keys: InstanceKey[];
}

/** Returns the values of a stack set and its stacks before and after a wave. Describes one instance for each overrides id that no spec has. */
export async function readStackSetVersions(input: VersionsInput): Promise<StackSetVersions> {
  const { view, view: { live, record: { inventory } }, spec, deployedSpec, changes, desiredInstances, autoDeploymentChanged, keys } = input;
  const decryptValues = (values: OverrideValues): OverrideValues => Object.fromEntries(Object.entries(values).map(([name, value]) => (
    [name, isCiphertext(value) ? view.stack.encryption.cipher?.tryDecrypt(value) ?? MASKED_VALUE : value]
  )));
  const overridesById = new Map(
    Object.entries({ [NO_OVERRIDES]: {}, ...input.deployedValuesByOverridesId, ...desiredInstances.valuesByOverridesId })
      .map(([overridesId, values]) => [overridesId, decryptValues(values)]),
  );

  const stacks: StackVersions[] = [];
  for (const key of keys.filter((candidate) => !live || inventory.get(candidate)?.hasStack)) {
    const { state = 'current', overridesId: currentId } = inventory.get(key) ?? {};
    if (currentId !== undefined && !overridesById.has(currentId)) {
      overridesById.set(currentId, (await view.api.describeInstance(key))?.overrides ?? {});
    }
    const nextOverrides = overridesById.get(desiredInstances.overridesIdByKey.get(key) ?? currentId ?? NO_OVERRIDES)!;
    stacks.push({
      account: getAccountId(key),
      region: getRegion(key),
      isOutdated: state !== 'current',
      currentOverrides: currentId === undefined ? nextOverrides : overridesById.get(currentId)!,
      nextOverrides,
    });
  }

  const adoptedNames = view.record.adoptedSecrets?.parameterNames ?? [];
  // AWS masks a NoEcho value. The deployed spec has it, unless it is a secret parameter, an adopted value or the template's default.
  const currentParameters = Object.entries(live?.parameters ?? {}).flatMap(([name, value]) => {
    if (value !== MASKED_VALUE || !deployedSpec || name in deployedSpec.secretParameters) return [[name, value]];
    if (name in deployedSpec.parameters) return [[name, deployedSpec.parameters[name]]];
    return adoptedNames.includes(name) ? [[name, value]] : [];
  });
  const keepsSecret = (name: string): boolean => deployedSpec !== undefined && name in deployedSpec.secretParameters && !changes.includes('secrets');
  const secretParameters = Object.keys(spec.secretParameters).map((name) => [name, keepsSecret(name) ? MASKED_VALUE : createUnknown(name)]);
  const keptParameters = adoptedNames.filter((name) => spec.noEcho?.includes(name) ?? true).map((name) => [name, MASKED_VALUE]);
  return {
    current: live && { ...live, parameters: decryptValues(Object.fromEntries(currentParameters)) },
    next: { ...spec, parameters: Object.fromEntries([...keptParameters, ...Object.entries(decryptValues(spec.parameters)), ...secretParameters]) },
    keepsTemplate: live !== undefined && changes.every((change) => ['parameters', 'secrets', 'settings'].includes(change)),
    autoDeploymentChanged,
    stacks,
  };
}
