import { findClosestMatch, formatSuggestion } from '../../contract/suggestion';

const LANGUAGE_EXTENSIONS = 'AWS::LanguageExtensions';
export const FOR_EACH_PREFIX = 'Fn::ForEach::';

const SECTION_NAMES = [
  'AWSTemplateFormatVersion', 'Conditions', 'Description', 'Mappings', 'Metadata', 'Outputs', 'Parameters', 'Resources', 'Rules', 'Transform',
];

const INTRINSIC_FUNCTIONS = new Set(['Ref', ...[
  'And', 'Base64', 'Cidr', 'Contains', 'EachMemberEquals', 'EachMemberIn', 'Equals', 'FindInMap', 'GetAtt', 'GetAZs', 'If', 'ImportValue', 'Join',
  'Length', 'Not', 'Or', 'RefAll', 'Select', 'Split', 'Sub', 'ToJsonString', 'Transform', 'ValueOf', 'ValueOfAll',
].map((name) => `Fn::${name}`)]);

export function isRecord(value: unknown): value is Record<string, any> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Returns the entries of a template `section` whose values are mappings. The other entries belong to a transform, such as `Fn::ForEach`. */
export function getSectionEntries(section: unknown): [string, Record<string, any>][] {
  return Object.entries(isRecord(section) ? section : {}).filter(([key, value]) => !key.startsWith('Fn::') && isRecord(value));
}

/** Returns the names of the macros that may rewrite `template` in any way. `AWS::LanguageExtensions` is omitted, because its effect is known. */
export function listMacros(template: Record<string, any>): string[] {
  const transforms = [template.Transform ?? [], ...findEntries(template, (key) => key === 'Fn::Transform').map(({ value }) => value)].flat();
  const names = transforms.map((transform) => String(transform?.Name ?? transform));
  return [...new Set(names)].filter((name) => name !== LANGUAGE_EXTENSIONS);
}

/** Describes the first structural error for which CloudFormation rejects `template`, or returns `undefined`. */
export function findStructureError(template: Record<string, any>): string | undefined {
  // Parameters are read before a macro runs, so they must be valid in any case.
  const parameterError = findSectionError(template, 'Parameters', (name, { Type }) => (
    typeof Type === 'string' && /^(String|Number|CommaDelimitedList|List<.+>|AWS::.+)$/.test(Type) ? undefined
      : `The parameter "${name}" has ${Type ? `the unknown Type ${JSON.stringify(Type)}` : 'no Type'}. `
        + 'Use String, Number, CommaDelimitedList, a List<> or an AWS:: type.'
  ));
  // The macros of AWS keep the structure of a template, but any other may define its own syntax.
  if (parameterError || listMacros(template).some((name) => !name.startsWith('AWS::'))) return parameterError;
  return findMisspelledSection(template)
    ?? findSectionError(template, 'Resources', validateResource)
    ?? findSectionError(template, 'Outputs', validateOutput)
    ?? findFunctionError(template);
}

/** A section that resembles no known one is accepted, because AWS adds sections. */
function findMisspelledSection(template: Record<string, any>): string | undefined {
  const name = Object.keys(template).find((key) => !SECTION_NAMES.includes(key) && findClosestMatch(key, SECTION_NAMES));
  return name && `The section "${name}" is unknown.${formatSuggestion(name, SECTION_NAMES)}`;
}

function findSectionError(
  template: Record<string, any>, sectionName: string, validateEntry: (name: string, entry: Record<string, any>) => string | undefined,
): string | undefined {
  const section = template[sectionName] ?? {};
  if (!isRecord(section)) return `The section ${sectionName} is not a mapping. Write each entry as "Name: definition".`;
  return Object.entries(section).filter(([name, entry]) => !name.startsWith('Fn::') && !entry?.['Fn::Transform'])
    .map(([name, entry]) => isRecord(entry) ? validateEntry(name, entry)
      : `The entry "${name}" in ${sectionName} is not a mapping. Check its indentation.`)
    .find(Boolean);
}

function validateResource(logicalId: string, { Type }: Record<string, any>): string | undefined {
  if (typeof Type === 'string' && Type !== '') return undefined;
  const functionName = isRecord(Type) ? Object.keys(Type)[0] : undefined;
  return functionName?.startsWith('Fn::')
    ? `The Type of the resource "${logicalId}" is !${functionName.slice('Fn::'.length)}. Run the tool that expands it, and use its output.`
    : `The resource "${logicalId}" has no Type that is a string. Specify one such as AWS::SNS::Topic.`;
}

function validateOutput(name: string, { Value, Export }: Record<string, any>): string | undefined {
  if (Value === undefined || Value === null) return `The output "${name}" has no Value. Specify one, or remove the output.`;
  return Export && !isRecord(Export) ? `The Export of the output "${name}" is not a mapping. Write "Export: { Name: ... }".` : undefined;
}

/** An unknown function that is neither namespaced nor similar to a known one is accepted, because AWS adds functions. */
function findFunctionError({ Transform, Conditions, Resources, Outputs }: Record<string, any>): string | undefined {
  const isUnknownFunction = (key: string): boolean => key.startsWith('Fn::') && !INTRINSIC_FUNCTIONS.has(key);
  for (const { key, path } of findEntries({ Conditions, Resources, Outputs }, isUnknownFunction)) {
    // CloudFormation does not evaluate unknown functions in a resource's Metadata.
    if (path[2] === 'Metadata') continue;
    const subject = `${path.slice(0, 2).join('.')} uses ${key}`;
    if (key.startsWith(FOR_EACH_PREFIX)) {
      if (Transform) continue;
      return `${subject}, which needs a transform. Add "Transform: ${LANGUAGE_EXTENSIONS}" to the template.`;
    }
    const name = key.slice('Fn::'.length);
    if (name.includes('::')) return `${subject}, which is not a CloudFormation function. Run the tool that expands it, and use its output.`;
    const match = findClosestMatch(name, [...INTRINSIC_FUNCTIONS].map((known) => known.replace('Fn::', '')));
    if (match) return `${subject}, which is not a CloudFormation function. Did you mean "${match === 'Ref' ? match : `Fn::${match}`}"?`;
  }
  return undefined;
}

interface Entry {
  readonly key: string;
  readonly value: any;
  /** The keys that lead to the mapping that contains `key`. */
  readonly path: string[];
}

/** Returns the entries at any depth of `root` whose key satisfies `isMatch`. */
export function findEntries(root: unknown, isMatch: (key: string) => boolean): Entry[] {
  const entries: Entry[] = [];
  const path: string[] = [];
  const visitNode = (node: any): void => {
    if (typeof node !== 'object' || node === null) return;
    for (const key of Object.keys(node)) {
      if (isMatch(key)) entries.push({ key, value: node[key], path: [...path] });
      path.push(key);
      visitNode(node[key]);
      path.pop();
    }
  };
  visitNode(root);
  return entries;
}
