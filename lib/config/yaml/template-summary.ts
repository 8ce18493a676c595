import { findClosestMatch } from '../../contract/suggestion';
import { SynthError } from '../../contract/synth-error-codes';
import { ParameterConstraints } from './parameter-constraints';
import { parseTemplate } from './parse-template';
import { findStructureError, getSectionEntries, isRecord, listMacros } from './template-structure';

export interface TemplateParameter {
  readonly type: string;
  readonly defaultValue?: string;
  readonly noEcho: boolean;
  readonly constraints?: ParameterConstraints;
}

export interface TemplateSummary {
  /** The template with intrinsic functions in long form. It is cached, so callers must not modify it. */
  readonly document: Record<string, any>;
  readonly parameters: Record<string, TemplateParameter>;
  readonly outputs: string[];
  /** Whether the template has IAM resources, and whether any has a custom name. This determines the required IAM capability. */
  readonly iam: 'none' | 'unnamed' | 'named';
  readonly hasTransform: boolean;
  readonly hasNestedStacks: boolean;
}

/** Maps each resource type that requires an IAM capability to the property that sets its custom name. */
const NAME_PROPERTY_BY_IAM_TYPE = new Map<string, string | undefined>([
  ['AWS::IAM::AccessKey', undefined],
  ['AWS::IAM::Group', 'GroupName'],
  ['AWS::IAM::GroupPolicy', undefined],
  ['AWS::IAM::InstanceProfile', 'InstanceProfileName'],
  ['AWS::IAM::ManagedPolicy', 'ManagedPolicyName'],
  ['AWS::IAM::Policy', undefined],
  ['AWS::IAM::Role', 'RoleName'],
  ['AWS::IAM::RolePolicy', undefined],
  ['AWS::IAM::User', 'UserName'],
  ['AWS::IAM::UserPolicy', undefined],
  ['AWS::IAM::UserToGroupAddition', undefined],
]);

const summariesByText = new Map<string, TemplateSummary>();

/** Parses `text` as a CloudFormation template in JSON or YAML, and throws if it is invalid. Results are cached by `text`. */
export function summarizeTemplate(text: string): TemplateSummary {
  const summary = summariesByText.get(text) ?? summarizeDocument(parseTemplate(text));
  summariesByText.set(text, summary);
  return summary;
}

function summarizeDocument(document: unknown): TemplateSummary {
  if (!isRecord(document) || !isRecord(document.Resources) || Object.keys(document.Resources).length === 0) {
    const sectionNames = Object.keys(isRecord(document) ? document : {});
    const misspelledName = sectionNames.find((key) => key !== 'Resources' && findClosestMatch(key, ['Resources']));
    throw new SynthError('InvalidTemplate',
      `The template has no Resources${misspelledName ? `, only "${misspelledName}"` : ''}. A CloudFormation template needs at least one resource.`);
  }
  const structureError = findStructureError(document);
  if (structureError) throw new SynthError('InvalidTemplate', structureError);
  const resources = getSectionEntries(document.Resources).map(([, resource]) => resource);
  return {
    document,
    parameters: Object.fromEntries(getSectionEntries(document.Parameters).map(([name, parameter]) => [name, summarizeParameter(parameter)])),
    outputs: getSectionEntries(document.Outputs).map(([name]) => name),
    iam: classifyIamResources(resources),
    hasTransform: Boolean(document.Transform) || listMacros(document).length > 0,
    hasNestedStacks: resources.some((resource) => resource.Type === 'AWS::CloudFormation::Stack'),
  };
}

function summarizeParameter(parameter: Record<string, any>): TemplateParameter {
  return {
    type: parameter.Type,
    defaultValue: parameter.Default?.toString(),
    noEcho: /^(true|yes|on)$/i.test(String(parameter.NoEcho)),
    constraints: parameter as ParameterConstraints,
  };
}

function classifyIamResources(resources: Record<string, any>[]): TemplateSummary['iam'] {
  const iamResources = resources.filter((resource) => NAME_PROPERTY_BY_IAM_TYPE.has(resource.Type));
  if (iamResources.length === 0) {
    return 'none';
  }
  return iamResources.some(hasCustomName) ? 'named' : 'unnamed';
}

function hasCustomName(resource: Record<string, any>): boolean {
  const nameProperty = NAME_PROPERTY_BY_IAM_TYPE.get(resource.Type);
  return nameProperty !== undefined && resource.Properties?.[nameProperty] !== undefined;
}
