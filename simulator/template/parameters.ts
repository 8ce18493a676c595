import { findViolatedConstraint } from '../../lib/config/yaml/parameter-constraints';
import { getSectionEntries } from '../../lib/config/yaml/template-structure';
import { ASSUMED_VALUE, isAssumed } from './assumed-value';
import { isTrue } from './scalars';
import { ParameterDefinition, StackFailure, Template } from './template';

export type ParameterValues = Readonly<Record<string, string>>;

/** Merges `provided` with the template's defaults. Throws a StackFailure for a missing, undeclared or disallowed value. */
export function applyParameterDefaults(template: Template, provided: ParameterValues): ParameterValues {
  const definitions = getSectionEntries(template.Parameters) as [string, ParameterDefinition][];
  const undeclared = Object.keys(provided).filter((key) => !template.Parameters?.[key]);
  if (undeclared.length > 0) throw new StackFailure(`Parameters: [${undeclared.join(', ')}] do not exist in the template`);
  const missing = definitions.filter(([key, definition]) => (provided[key] ?? definition.Default ?? undefined) === undefined).map(([key]) => key);
  if (missing.length > 0) throw new StackFailure(`Parameters: [${missing.join(', ')}] must have values`);

  return Object.fromEntries(definitions.map(([key, definition]) => {
    const value = String(provided[key] ?? definition.Default);
    const isKnown = !isAssumed(value) && !value.includes('{{resolve:');
    const requirement = isKnown && findViolatedConstraint(definition, value);
    if (requirement) throw new StackFailure(`Parameter '${key}' ${requirement}`);
    return [key, value];
  }));
}

/** Replaces the value of each SSM-typed parameter, which is an SSM parameter name, with the result of `read`. */
export function resolveSsmParameters(template: Template, values: ParameterValues, read: (name: string) => string | undefined): ParameterValues {
  const resolved = { ...values };
  const missing: string[] = [];
  for (const [key, definition] of getSectionEntries(template.Parameters)) {
    if (!definition.Type.startsWith('AWS::SSM::Parameter::Value<')) continue;
    const value = isAssumed(values[key]) ? ASSUMED_VALUE : read(values[key]);
    if (value === undefined) missing.push(values[key]);
    else resolved[key] = value;
  }
  if (missing.length > 0) throw createMissingSsmError(missing);
  return resolved;
}

export function createMissingSsmError(names: string[]): StackFailure {
  return new StackFailure(`Unable to fetch parameters [${names.join(',')}] from parameter store for this account.`);
}

export function isNoEcho(definition: ParameterDefinition | undefined): boolean {
  return isTrue(definition?.NoEcho);
}

export function isList(definition: ParameterDefinition): boolean {
  return definition.Type.includes('List');
}

export function splitListValue(definition: ParameterDefinition, value: string): string[] {
  return isList(definition) ? value.split(',').map((item) => item.trim()) : [value];
}
