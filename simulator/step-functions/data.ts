import { NamedError } from '../lambda/named-error';

export function createUnsupportedError(what: string): NamedError {
  return new NamedError('States.Runtime', `The simulator does not model ${what}`);
}

function splitPath(path: string): string[] {
  if (!/^\$(\.\w+)*$/.test(path)) throw createUnsupportedError(`the path ${path}`);
  return path.split('.').slice(1);
}

export function findPath(path: string, input: unknown): unknown {
  return splitPath(path).reduce((parent: any, segment) => parent?.[segment], input);
}

export function selectPath(path: string, input: unknown): any {
  const value = findPath(path, input);
  if (value === undefined) throw new NamedError('States.Runtime', `Invalid path '${path}': the input has no such value`);
  return value;
}

/** Without Parameters, the input passes through. */
export function applyParameters(parameters: any, input: unknown): unknown {
  if (parameters === undefined) return input;
  if (Array.isArray(parameters)) return parameters.map((item) => applyParameters(item, input));
  if (typeof parameters !== 'object' || parameters === null) return parameters;
  return Object.fromEntries(Object.entries(parameters).map(([key, value]) => (
    key.endsWith('.$') ? [key.slice(0, -2), selectPath(value as string, input)] : [key, applyParameters(value, input)]
  )));
}

export function applyResultPath(path: string, input: unknown, result: unknown): unknown {
  const setValue = (target: any, [segment, ...rest]: string[]): unknown =>
    segment === undefined ? result : { ...target, [segment]: setValue(target?.[segment], rest) };
  return setValue(input, splitPath(path));
}
