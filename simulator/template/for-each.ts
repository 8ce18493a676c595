import { findEntries, FOR_EACH_PREFIX, isRecord, listMacros } from '../../lib/config/yaml/template-structure';
import { isAssumed } from './assumed-value';
import { requireList } from './functions';
import { Template } from './template';

const hasLoopByTemplate = new WeakMap<Template, boolean>();

/**
 * Returns `template` with each `Fn::ForEach` replaced by its entries. `evaluate` resolves the expression of a loop's collection.
 *
 * `Fn::ForEach::Topics: [Name, [A, B], { 'Topic${Name}': ... }]` becomes `TopicA: ...` and `TopicB: ...`. The entries of a loop over
 * an assumed collection are unknown, so the result then names `Fn::ForEach` as a macro, which makes references to them assumed.
 */
export function expandLoops(template: Template, evaluate: (expression: unknown) => unknown): Template {
  const hasLoop = hasLoopByTemplate.getOrInsertComputed(template, () => findEntries(template, (key) => key.startsWith(FOR_EACH_PREFIX)).length > 0);
  if (!hasLoop) return template;
  let hasUnknownLoop = false;

  const expandEntry = ([key, value]: [string, unknown]): [string, unknown][] => {
    if (!key.startsWith(FOR_EACH_PREFIX)) return [[key, expandValue(value)]];
    const [identifier, collection, fragment] = requireList('Fn::ForEach', value, 3);
    const items = evaluate(collection);
    // A loop with several identifiers is not modelled.
    const isUnknown = isAssumed(items) || typeof identifier !== 'string';
    hasUnknownLoop ||= isUnknown;
    return isUnknown ? [] : requireList('Fn::ForEach', items)
      .flatMap((item) => Object.entries(substituteIdentifier(fragment ?? {}, identifier, String(item))).flatMap(expandEntry));
  };
  const expandValue = (value: any): any => {
    if (Array.isArray(value)) return value.map(expandValue);
    return isRecord(value) ? Object.fromEntries(Object.entries(value).flatMap(expandEntry)) : value;
  };
  const expanded = expandValue(template);
  return hasUnknownLoop ? { ...expanded, Transform: [...listMacros(template), 'Fn::ForEach'] } : expanded;
}

/** Replaces `${identifier}`, `&{identifier}` and `Ref: identifier` in `value`. The `&{}` form keeps only the letters and digits of `item`. */
function substituteIdentifier(value: any, identifier: string, item: string): any {
  const substituteText = (text: string): string => (
    text.replaceAll(`\${${identifier}}`, () => item).replaceAll(`&{${identifier}}`, item.replace(/[^a-zA-Z0-9]/g, ''))
  );
  if (typeof value === 'string') return substituteText(value);
  if (Array.isArray(value)) return value.map((child) => substituteIdentifier(child, identifier, item));
  if (!isRecord(value)) return value;
  if (value.Ref === identifier) return item;
  const result = Object.fromEntries(Object.entries(value)
    .map(([key, child]) => [substituteText(key), substituteIdentifier(child, identifier, item)]));
  // `Ref: !Sub Topic${Name}` must become `Ref: TopicA`, so that the dependency is known before evaluation.
  return typeof result['Fn::Sub'] === 'string' && !result['Fn::Sub'].includes('${') ? result['Fn::Sub'] : result;
}
