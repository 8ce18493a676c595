import type { Parameter } from '@aws-sdk/client-cloudformation';
import { Clients, isAccessDeniedError, MASKED_VALUE } from '../../lambda/api';
import { Template } from '../../simulator';
import { isSsmParameter } from '../assembly/template-values';
import { readSsmParameter } from '../aws/ssm';
import { formatCommandError } from '../error-codes';

/** The values of a stack's parameters. A value is undefined if it is NoEcho or the caller may not read it. */
export type StackParameters = Record<string, string | undefined>;

export function resolveDeployedParameters(deployed: Parameter[]): StackParameters {
  return Object.fromEntries(
    deployed.map(({ ParameterKey, ResolvedValue, ParameterValue }) => [ParameterKey, omitMasked(ResolvedValue ?? ParameterValue)]),
  );
}

/** Chooses each parameter of `template` as the cdk CLI does: the value in `given`, else the one in `deployed`, else the default. */
export async function resolveNextParameters(
  clients: Clients, template: Template, deployed: Parameter[], given: Record<string, string>,
): Promise<{ values: StackParameters; errors: string[] }> {
  const values: StackParameters = {};
  const errors: string[] = [];
  for (const [name, definition] of Object.entries(template.Parameters ?? {})) {
    const isSsm = isSsmParameter(definition);
    const deployedParameter = deployed.find(({ ParameterKey, ResolvedValue }) => ParameterKey === name && isSsm === (ResolvedValue !== undefined));
    const value = given[name] ?? deployedParameter?.ParameterValue ?? definition.Default?.toString();
    if (value === undefined) {
      errors.push(formatCommandError('MissingStackParameter', `The stack parameter ${name} has no value. Give it with --parameter ${name}=VALUE.`));
    }
    values[name] = omitMasked(value);
    if (!isSsm || values[name] === undefined) continue;
    try {
      values[name] = await readSsmParameter(clients, value);
      if (values[name] !== undefined) continue;
      errors.push(formatCommandError('MissingSsmValue', `The SSM parameter ${value}, which the stack parameter ${name} reads, does not exist. Create it.`));
    } catch (error) {
      if (!isAccessDeniedError(error)) throw error;
      values[name] = undefined;
    }
  }
  return { values, errors };
}

function omitMasked(value: string | undefined): string | undefined {
  return value === MASKED_VALUE ? undefined : value;
}
