import { isNoEcho, type ParameterValues, type Template } from './template';

/** Converts `values` to the API's parameter list, with NoEcho values masked. */
export function toParameterList(template: Template, values: ParameterValues): object[] {
  return Object.entries(values).map(([key, value]) => ({ ParameterKey: key, ParameterValue: isNoEcho(template.Parameters?.[key]) ? '****' : value }));
}

export function toTagList(tags: Readonly<Record<string, string>>): object[] {
  return Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
}
