import { Stack, Token } from 'aws-cdk-lib';
import { checkTemplateParameters } from '../../../config/yaml/parameter-checks';
import { SynthError } from '../../../contract/synth-error-codes';
import { BoundStackSet } from '../bound-stack-set';

const MAX_VALUE_BYTES = 4096;

export function* validateParameters(stackSet: BoundStackSet): Iterable<SynthError> {
  const baseValues = stackSet.parameters ?? {};
  const secretNames = Object.keys(stackSet.secretParameters ?? {});
  const overrideEntries = (stackSet.parameterOverrides ?? []).flatMap((override) => Object.entries(override.parameters));
  const allEntries = [...Object.entries(baseValues), ...overrideEntries];

  for (const [name, value] of allEntries) yield* validateParameterValue(stackSet, name, value);
  for (const name of secretNames.filter((key) => key in baseValues)) {
    yield new SynthError('ConflictingParameterSources', `The parameter "${name}" is in both parameters and secretParameters. Remove one of them.`);
  }

  const templateParameters = stackSet.boundTemplate?.summary?.parameters;
  if (!templateParameters) return;
  yield* checkTemplateParameters(templateParameters, {
    parameters: baseValues, overrides: stackSet.parameterOverrides ?? [], secretNames, isKnown: isLiteralValue, keepsNoEchoValues: stackSet.adopt,
  });
}

/** Returns true if `value` is known at synth. */
export function isLiteralValue(value: string): boolean {
  return typeof value === 'string' && !Token.isUnresolved(value) && !value.includes('{{resolve:');
}

function* validateParameterValue(stackSet: BoundStackSet, name: string, value: string): Iterable<SynthError> {
  const subject = `The parameter "${name}"`;
  if (typeof value !== 'string') {
    yield new SynthError('InvalidParameterValue', `${subject} has a value of type ${typeof value}. Specify a string.`);
    return;
  }
  const resolvedText = Token.isUnresolved(value) ? JSON.stringify(Stack.of(stackSet.construct).resolve(value)) : value;
  if (/\{\{resolve:(secretsmanager|ssm-secure):/.test(resolvedText)) {
    yield new SynthError('SecureReferenceInParameter',
      `${subject} contains a secure dynamic reference, which CloudFormation does not resolve for a custom resource. Use secretParameters.`);
  }
  if (!isLiteralValue(value)) return;
  const byteCount = Buffer.byteLength(value);
  if (byteCount > MAX_VALUE_BYTES) {
    yield new SynthError('InvalidParameterValue',
      `${subject} has ${byteCount} bytes, and CloudFormation's limit is ${MAX_VALUE_BYTES}. Shorten the value.`);
  }
}
