import { formatSuggestion } from '../../contract/suggestion';
import { SynthError } from '../../contract/synth-error-codes';
import { findViolatedConstraint } from './parameter-constraints';
import { resolvePlainScalar } from './plain-scalar';
import { TemplateParameter } from './template-summary';

const MAX_PARAMETERS = 200;

/** The parameter values of one stack set. */
export interface SuppliedParameters {
  readonly parameters: Record<string, string>;
  readonly overrides: { readonly parameters: Record<string, string> }[];
  readonly secretNames: string[];
  /** If true, a NoEcho parameter needs no value, because an adopted stack set keeps the one that it has. */
  readonly keepsNoEchoValues?: boolean;
  /** Returns false for a value that is not known yet. */
  readonly isKnown: (value: string) => boolean;
}

/** Checks `supplied` against the parameters that a template declares: at synth, or at deploy time if synth cannot read the template. */
export function* checkTemplateParameters(declared: Record<string, TemplateParameter>, supplied: SuppliedParameters): Iterable<SynthError> {
  const { parameters: baseValues, secretNames } = supplied;
  const overrideEntries = supplied.overrides.flatMap((override) => Object.entries(override.parameters));
  const allEntries = [...Object.entries(baseValues), ...overrideEntries];

  for (const [name, value] of allEntries) {
    if (Object.hasOwn(declared, name) && supplied.isKnown(value)) yield* checkConstraints(`The parameter "${name}"`, declared[name], value);
  }
  const declaredNames = Object.keys(declared);
  if (declaredNames.length > MAX_PARAMETERS) {
    yield new SynthError('SynthLimitExceeded',
      `The template has ${declaredNames.length} parameters, and CloudFormation's limit is ${MAX_PARAMETERS}. Split it into several stack sets.`);
  }
  for (const name of new Set([...allEntries.map(([key]) => key), ...secretNames])) {
    if (declaredNames.includes(name)) continue;
    const remediation = formatSuggestion(name, declaredNames) || ' Remove the value, or declare the parameter.';
    yield new SynthError('UnknownTemplateParameter', `The template has no parameter "${name}".${remediation}`);
  }
  for (const [name, { noEcho, defaultValue }] of Object.entries(declared)) {
    const isSecret = secretNames.includes(name);
    if (isSecret && !noEcho) {
      yield new SynthError('SecretWithoutNoEcho',
        `The secret parameter "${name}" would be visible in every target account. Set NoEcho: true on it in the template.`);
    }
    if (noEcho && supplied.keepsNoEchoValues) continue;
    if (!isSecret && defaultValue !== undefined && baseValues[name] === undefined && !defaultValue.includes('{{resolve:')) {
      yield* checkConstraints(`The Default of the parameter "${name}"`, declared[name], defaultValue);
    }
    if (!isSecret && defaultValue === undefined && baseValues[name] === undefined) {
      const overrideNote = overrideEntries.some(([key]) => key === name) ? ' AWS requires that value even where overrides supply one.' : '';
      yield new SynthError('MissingParameterValue', `The parameter "${name}" has no default and no value. Specify one in parameters.${overrideNote}`);
    }
  }
}

function* checkConstraints(subject: string, { constraints, noEcho }: TemplateParameter, value: string): Iterable<SynthError> {
  const requirement = constraints && findViolatedConstraint(constraints, value);
  if (!requirement) return;
  const scalar = resolvePlainScalar(value);
  const isUnquotedBoolean = !noEcho && typeof scalar === 'boolean' && [constraints.AllowedValues].flat().includes(scalar);
  const hint = isUnquotedBoolean ? ' CloudFormation reads an unquoted True, Yes or On in YAML as true, and False, No or Off as false.' : '';
  const description = constraints.ConstraintDescription ? ` The template says: ${constraints.ConstraintDescription}` : '';
  const formattedValue = noEcho ? 'hidden by NoEcho' : JSON.stringify(value);
  yield new SynthError('InvalidParameterValue', `${subject} is ${formattedValue}, but ${requirement}.${hint}${description}`);
}
