import type { InstanceLocation } from '../instance-location';
import { ServiceError } from '../service';
import { getCreationOrder, parseTemplate, Template } from '../template';
import { checkAtMost, createValidationError, rethrowAsValidationError } from '../validation';
import { StackSetsContext } from './context';

const MAX_CACHED = 200;
const IAM_NAME_PROPERTIES = ['RoleName', 'UserName', 'GroupName', 'ManagedPolicyName', 'InstanceProfileName'];
const IAM_TYPES = new Set([
  'AccessKey', 'Group', 'GroupPolicy', 'InstanceProfile', 'ManagedPolicy', 'Policy', 'Role',
  'RolePolicy', 'User', 'UserPolicy', 'UserToGroupAddition',
].map((name) => `AWS::IAM::${name}`));

const cache = new Map<string, Template>();

/** Returns `body` or the template at `url`, or undefined if neither is set. */
export function readTemplateText(context: StackSetsContext, caller: InstanceLocation, body?: string, url?: string): string | undefined {
  if (body !== undefined && url !== undefined) throw createValidationError('Specify either a template body or a template URL, not both');
  const text = url === undefined ? body : context.options.readTemplateUrl(url, caller);
  checkAtMost(Buffer.byteLength(text ?? ''), url === undefined ? 51_200 : 1_000_000, 'bytes in the template');
  return text;
}

export function parseAndValidateTemplate(text: string): Template {
  const cached = cache.get(text);
  if (cached) return cached;
  const template = rethrowAsValidationError(() => parseTemplate(text));
  rethrowAsValidationError(() => getCreationOrder(template));
  checkAtMost(Object.keys(template.Resources).length, 500, 'resources');
  checkAtMost(Object.keys(template.Parameters ?? {}).length, 200, 'parameters');
  checkAtMost(new Set(text.match(/\{\{resolve:[^}]*\}\}/g)).size, 60, 'dynamic references');
  if (cache.size === MAX_CACHED) cache.clear();
  cache.set(text, template);
  return template;
}

export function getRequiredCapabilities(template: Template): string[] {
  const iam = Object.values(template.Resources).filter((resource) => IAM_TYPES.has(resource?.Type));
  const named = iam.some(
    ({ Type, Properties }) => IAM_NAME_PROPERTIES.some((name) => Type === `AWS::IAM::${name.replace(/Name$/, '')}` && Properties?.[name]),
  );
  return [
    ...iam.length > 0 ? [named ? 'CAPABILITY_NAMED_IAM' : 'CAPABILITY_IAM'] : [],
    ...template.Transform ? ['CAPABILITY_AUTO_EXPAND'] : [],
  ];
}

export function checkCapabilities(required: string[], provided: string[]): void {
  const granted = provided.includes('CAPABILITY_NAMED_IAM') ? [...provided, 'CAPABILITY_IAM'] : provided;
  const missing = required.filter((capability) => !granted.includes(capability));
  if (missing.length > 0) throw new ServiceError('InsufficientCapabilitiesException', `Requires capabilities : [${missing.join(', ')}]`);
}

/** Whether the template has a transform or a nested stack. */
export function hasTransformOrNestedStack(template: Template): boolean {
  return template.Transform !== undefined || Object.values(template.Resources).some((resource) => resource?.Type === 'AWS::CloudFormation::Stack');
}
