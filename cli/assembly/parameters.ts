import { formatSuggestion } from '../../lib/contract/suggestion';
import { CommandError } from '../error-codes';
import { SynthesizedStack } from './assembly';

/** Throws if none of `stacks` declares a name in `parameters`. Otherwise a misspelled name would silently leave the default value in effect. */
export function validateParameterNames(parameters: Record<string, string>, stacks: SynthesizedStack[]): void {
  const declaredNames = stacks.flatMap(({ template }) => Object.keys(template.Parameters ?? {}));
  const unknownName = Object.keys(parameters).find((name) => !declaredNames.includes(name));
  if (unknownName) {
    const hint = formatSuggestion(unknownName, declaredNames) || ' Remove that --parameter option.';
    throw new CommandError('UnknownStackParameter', `No stack has a parameter ${unknownName}.${hint}`);
  }
}
