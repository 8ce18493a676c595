import { TemplateSummary } from '../../config/yaml/template-summary';
import { evaluateExpression, ParameterLookup, UNKNOWN_TEXT } from './evaluate-expression';
import { getTemplateExpressions, TemplateExpression } from './template-expressions';

/** A template with the parameter values of one stack set. */
export interface ParameterizedTemplate {
  /** Absent if the template cannot be read at synth. */
  readonly summary?: TemplateSummary;
  /** A value is `undefined` if it is known only at deploy time. */
  readonly parameters: Record<string, string | undefined>;
  /** The parameters that have another value in some instances. */
  readonly overriddenParameterNames: string[];
}

/** A read or a write of an SSM parameter or an export. */
export interface ValueReference {
  readonly access: 'read' | 'write';
  readonly kind: 'ssmParameter' | 'export';
  readonly name: string;
  /** False if a condition or a parameter override may remove the reference from some instances. */
  readonly appliesToAllInstances: boolean;
}

const SSM_PARAMETER_TYPE_PREFIX = 'AWS::SSM::Parameter::';
const SSM_DYNAMIC_REFERENCE = /\{\{resolve:ssm:((?:\$\{[\w:]+\}|[^{}])+)\}\}/g;

/** Returns the distinct references of `template` whose names are known at synth. */
export function findValueReferences(template: ParameterizedTemplate): ValueReference[] {
  // A reference that is still found with the overridden parameters unknown does not depend on those parameters.
  const invariantReferences = evaluateReferences(template, template.overriddenParameterNames);
  const invariantKeys = new Set(invariantReferences.filter((reference) => reference.appliesToAllInstances).map(getReferenceKey));
  const referencesByKey = new Map(evaluateReferences(template, []).map((reference) => [getReferenceKey(reference), reference]));
  return [...referencesByKey].map(([key, reference]) => ({ ...reference, appliesToAllInstances: invariantKeys.has(key) }));
}

function getReferenceKey({ access, kind, name }: ValueReference): string {
  return `${access} ${kind} ${name}`;
}

function evaluateReferences({ summary, parameters }: ParameterizedTemplate, unknownParameterNames: string[]): ValueReference[] {
  if (!summary) return [];
  const getPassedValue: ParameterLookup = (name) => {
    const value = Object.hasOwn(parameters, name) ? parameters[name] : summary.parameters[name]?.defaultValue;
    return unknownParameterNames.includes(name) || value?.includes('{{resolve:') ? undefined : value;
  };
  const ssmTypedNames = Object.keys(summary.parameters).filter((name) => summary.parameters[name].type.startsWith(SSM_PARAMETER_TYPE_PREFIX));
  // A Ref to an SSM-typed parameter returns the value stored in SSM, not the passed parameter name.
  const getRefValue: ParameterLookup = (name) => (ssmTypedNames.includes(name) ? undefined : getPassedValue(name));
  return [
    ...ssmTypedNames.map((name) => createSsmRead(getPassedValue(name) ?? UNKNOWN_TEXT, true)),
    ...getTemplateExpressions(summary).flatMap((expression) => createReferences(expression, getRefValue)),
  ].filter((reference) => !reference.name.includes(UNKNOWN_TEXT));
}

function createReferences({ usage, expression, isConditional }: TemplateExpression, lookUpParameter: ParameterLookup): ValueReference[] {
  const text = evaluateExpression(expression, lookUpParameter);
  const appliesToAllInstances = !isConditional;
  switch (usage) {
    case 'ssmParameterName':
      return [{ access: 'write', kind: 'ssmParameter', name: text, appliesToAllInstances }];
    case 'exportName':
      return [{ access: 'write', kind: 'export', name: text, appliesToAllInstances }];
    case 'importName':
      return [{ access: 'read', kind: 'export', name: text, appliesToAllInstances }];
    case 'dynamicReference':
      return [...text.matchAll(SSM_DYNAMIC_REFERENCE)].map(([, name]) => createSsmRead(name, appliesToAllInstances));
  }
}

function createSsmRead(nameAndVersion: string, appliesToAllInstances: boolean): ValueReference {
  return { access: 'read', kind: 'ssmParameter', name: nameAndVersion.replace(/:[\w.-]+$/, ''), appliesToAllInstances };
}
