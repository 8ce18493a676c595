import { SecretSource, TemplateSource } from '../../lib/contract/resource-properties';
import { computeDefinitionHashes, computeExecutionRoleHash, Definition, DefinitionHashes } from '../model/definition';
import { describeError, isTerminalError, TerminalError } from '../model/errors';
import { awaitAllOrThrow } from '../model/promises';
import { ClientOptions } from './clients';

export interface ResolvedDefinition {
  /** Its `parameters` include the values of the secret parameters. */
  readonly definition: Definition;
  readonly hashes: DefinitionHashes;
  readonly executionRoleHash: string;
}

/** Reads the secrets and the template versions that `definition` refers to. Most definitions have none, so the clients load on demand. */
export async function readReferences(options: ClientOptions, definition: Definition): Promise<ResolvedDefinition> {
  const secretValues = Object.fromEntries(await awaitAllOrThrow(Object.entries(definition.secretParameters).map(async ([name, source]) => (
    [name, await readReferencedSecret(options, source, `the secret ${source.id} of parameter ${name}`)]
  ))));
  const versionedDefinition = {
    ...definition,
    template: await resolveVersion(options, definition.template),
    executionRoleTemplate: definition.executionRoleTemplate && await resolveVersion(options, definition.executionRoleTemplate),
  };
  return {
    definition: { ...definition, parameters: { ...definition.parameters, ...secretValues } },
    hashes: computeDefinitionHashes(versionedDefinition, secretValues),
    executionRoleHash: computeExecutionRoleHash(versionedDefinition),
  };
}

/** `reference` names `source` in an error message. */
export async function readReferencedSecret(options: ClientOptions, source: SecretSource, reference: string): Promise<string> {
  const { readSecret } = await import('./secrets.js');
  return withReferenceError(reference, readSecret(options, source));
}

export async function readTemplateBody(options: ClientOptions, { url }: TemplateSource): Promise<string> {
  const { readObjectText } = await import('./s3-objects.js');
  return withReferenceError(`the template ${url}`, readObjectText(options, url));
}

async function resolveVersion(options: ClientOptions, template: TemplateSource): Promise<TemplateSource> {
  if (!template.object) return template;
  const { readEntityTag } = await import('./s3-objects.js');
  const { bucket, key } = template.object;
  return { ...template, version: await withReferenceError(`the template s3://${bucket}/${key}`, readEntityTag(options, template.object)) };
}

async function withReferenceError<T>(reference: string, read: Promise<T>): Promise<T> {
  try {
    return await read;
  } catch (error) {
    if (error instanceof TerminalError || !isTerminalError(error)) throw error;
    // With `cause`, an AccessDenied is still retried while a new grant propagates.
    throw new TerminalError('ReferenceUnreadable', `The caller cannot read ${reference} (${describeError(error)}). `
      + 'Check that it exists and that the provider\'s role may read it.', { cause: error });
  }
}
