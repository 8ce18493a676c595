import { checkTemplateParameters } from '../../lib/config/yaml/parameter-checks';
import { summarizeTemplate, TemplateParameter } from '../../lib/config/yaml/template-summary';
import { CheckedDefinition, DEPLOY_TIME_VALUE } from '../../lib/contract/resource-properties';
import { readTemplateBody } from '../aws/definition-references';
import { MASKED_VALUE } from '../model/definition';
import { TerminalError } from '../model/errors';
import { awaitAllOrThrow } from '../model/promises';
import { joinWithinLimit } from '../reporting/text-limits';
import { StackContext } from './job-context';

/** Reads the template of `definition`, and makes the parameter checks that synth makes for a template that it can read. */
export async function listParameterErrors({ clients, encryption }: StackContext, definition: CheckedDefinition): Promise<string[]> {
  const templateBody = await readTemplateBody(clients.options, definition.template);
  let declared: Record<string, TemplateParameter>;
  try {
    declared = summarizeTemplate(templateBody).parameters;
  } catch {
    // The parser's message can quote a NoEcho default. Without secret parameters, AWS's own validation is enough.
    if (Object.keys(definition.secretParameters).length === 0) return [];
    return ['The template cannot be parsed, so NoEcho cannot be verified for its secret parameters. '
      + 'Check it with `aws cloudformation validate-template`.'];
  }
  const groups = [definition, ...definition.overrides];
  const [parameters, ...overrides] = await awaitAllOrThrow(groups.map((group) => encryption.decryptParameters(group.parameters)));
  const errors = checkTemplateParameters(declared, {
    parameters,
    overrides: overrides.map((values) => ({ parameters: values })),
    secretNames: Object.keys(definition.secretParameters),
    keepsNoEchoValues: definition.adopt,
    isKnown: (value) => value !== DEPLOY_TIME_VALUE && value !== MASKED_VALUE,
  });
  return [...new Set(Array.from(errors, ({ message }) => message))];
}

export async function assertValidParameters(stack: StackContext, definition: CheckedDefinition): Promise<void> {
  const errors = await listParameterErrors(stack, definition);
  if (errors.length > 0) throw new TerminalError('TemplateParametersRejected', joinWithinLimit(['The template was not sent:', ...errors]));
}
