import { getSectionEntries, listMacros } from '../../lib/config/yaml/template-structure';
import { StackFailure, Template } from './template';

export const SUB_VARIABLE = /\$\{([^}]*)\}/g;

/** Returns the logical ids that the resource `logicalId` references in DependsOn, Ref, Fn::GetAtt or Fn::Sub. */
export function getDependencies(template: Template, logicalId: string): string[] {
  const resource = template.Resources[logicalId];
  const names = [...[resource.DependsOn ?? []].flat(), ...findReferences(resource.Properties)];
  return [...new Set(names)].filter((name) => Object.hasOwn(template.Resources, name) && template.Resources[name]);
}

/** Returns all logical ids in topological order, dependencies first. */
export function getCreationOrder(template: Template): string[] {
  const ordered = new Set<string>();
  const add = (logicalId: string, path: string[]): void => {
    if (ordered.has(logicalId)) return;
    if (path.includes(logicalId)) {
      // A macro can break the cycle, as AWS::Serverless does for an API and a function that reference each other.
      if (listMacros(template).length > 0) return;
      throw new StackFailure(`Circular dependency between resources: [${path.join(', ')}]`);
    }
    for (const dependency of getDependencies(template, logicalId)) add(dependency, [...path, logicalId]);
    ordered.add(logicalId);
  };
  for (const [logicalId] of getSectionEntries(template.Resources)) add(logicalId, []);
  return [...ordered];
}

function findReferences(value: any): string[] {
  if (typeof value !== 'object' || value === null) return [];
  if (typeof value.Ref === 'string') return [value.Ref];
  const nested = Object.values(value).flatMap(findReferences);
  if (value['Fn::GetAtt']) return [String([value['Fn::GetAtt']].flat()[0]).split('.')[0], ...nested];
  if (!value['Fn::Sub']) return nested;
  const [text, variables] = [value['Fn::Sub']].flat();
  const names = [...String(text).matchAll(SUB_VARIABLE)].map((match) => match[1].trim().split('.')[0]);
  return [...names.filter((name) => !Object.hasOwn(variables ?? {}, name)), ...nested];
}
