import { OverrideValues } from './overrides';
import { StackSetDefinitionSpec } from './specs';

/** The parts of a stack set's definition that hold parameter values. They have the same form in resource properties and in specs. */
export type ParameterHolder = Pick<StackSetDefinitionSpec, 'parameters' | 'overrides' | 'noEcho'>;

/** Returns a copy of `holder` with each NoEcho value converted. If synth could not read the template, any parameter may be NoEcho. */
export function mapSecretValues<T extends ParameterHolder>(holder: T, convert: (value: string, name: string) => string): T {
  const mapValues = (values: OverrideValues): OverrideValues => Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, holder.noEcho?.includes(name) === false ? value : convert(value, name)]),
  );
  return {
    ...holder,
    parameters: mapValues(holder.parameters),
    overrides: holder.overrides.map((override) => ({ ...override, parameters: mapValues(override.parameters) })),
  };
}

/** Returns the values that `mapSecretValues` converts. */
export function listSecretValues(holder: ParameterHolder): string[] {
  const values: string[] = [];
  mapSecretValues(holder, (value) => {
    values.push(value);
    return value;
  });
  return values;
}
