import { readReferences, ResolvedDefinition } from '../aws/definition-references';
import { Definition } from '../model/definition';
import { StackContext } from './job-context';

/** Reads what `definition` refers to. In the result, `definition.parameters` are still encrypted, and `hashes` can be stored. */
export async function resolveDefinition({ clients, encryption }: StackContext, definition: Definition): Promise<ResolvedDefinition> {
  const resolved = await readReferences(clients.options, definition);
  if (Object.keys(definition.secretParameters).length === 0) return resolved;
  // The hash of a short secret can be reversed by brute force.
  const encrypt = await encryption.createEncryptor();
  return { ...resolved, hashes: { ...resolved.hashes, secrets: encrypt(resolved.hashes.secrets) } };
}
