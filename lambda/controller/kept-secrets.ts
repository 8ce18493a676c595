import { summarizeTemplate } from '../../lib/config/yaml/template-summary';
import { readTemplateBody } from '../aws/definition-references';
import { Definition } from '../model/definition';
import { assertSecretsRestorable } from '../planner/adopted-secrets';
import { ApplyMode } from './apply-mode';
import { StackSetContext } from './stack-set-context';

/**
 * Returns the adopted NoEcho parameters that the template of `definition` still declares with NoEcho, or undefined if there are none
 * to keep. In any other parameter, a kept value would become readable.
 */
export async function listKeptSecretNames(context: StackSetContext, definition: Definition, mode: ApplyMode): Promise<string[] | undefined> {
  const { record, live, job } = context;
  // The backup that reverts an adoption already lists each NoEcho value.
  if (!record.adoptedSecrets || !live || record.undoLog?.isRevertingAdoption) return undefined;
  const declared = definition.noEcho ? undefined : summarizeTemplate(await readTemplateBody(job.clients.options, definition.template)).parameters;
  const keptNames = record.adoptedSecrets.parameterNames.filter((name) => definition.noEcho?.includes(name) ?? declared![name]?.noEcho);
  assertSecretsRestorable(record, definition, live, keptNames, mode.kind !== 'deploy');
  return keptNames;
}
