import { StackSetView } from '../../controller/stack-set-view';
import { isCiphertext } from '../../model/cipher';
import { MASKED_VALUE } from '../../model/definition';
import { listSecretValues, mapSecretValues } from '../../model/secret-values';
import { StackSetDefinitionSpec } from '../../model/specs';
import { createUnknown, hasUnknown } from '../../model/unknown-values';

/**
 * Returns `spec` with its NoEcho values in the form in which a deployment would store them, so that they compare with `deployedSpec`.
 * If the caller may not read the encryption key, each value that cannot be compared becomes a placeholder.
 */
export async function encryptForComparison(
  { stack: { encryption }, live }: StackSetView, spec: StackSetDefinitionSpec, deployedSpec: StackSetDefinitionSpec | undefined,
): Promise<StackSetDefinitionSpec> {
  if (!live || !encryption.key || listSecretValues(spec).length === 0) return spec;
  if (await encryption.loadCipherIfReadable()) {
    const encrypt = await encryption.createEncryptor();
    return mapSecretValues(spec, (value) => (hasUnknown(value) ? value : encrypt(value)));
  }

  const comparable = mapSecretValues(spec, (value, name) => (isCiphertext(value) ? value : createUnknown(name)));
  // A template that synth could not read has all its parameters encrypted, but AWS shows the base values of those without NoEcho.
  const parameters = Object.fromEntries(Object.entries(spec.parameters).map(([name, value]) => {
    if (isCiphertext(value) || live.parameters[name] === MASKED_VALUE) return [name, comparable.parameters[name]];
    return [name, !spec.noEcho && live.parameters[name] === value ? deployedSpec?.parameters[name] ?? value : value];
  }));
  return { ...comparable, parameters };
}
