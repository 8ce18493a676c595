import { mangleLikeCloudFormation } from '@aws-cdk/cloudformation-diff';
import { hasUnknown, MASKED_VALUE, StackSetVersions, StackVersions } from '../../../lambda/api';
import { CUSTOM_ROLE_PREFIX, OWNER_TAG } from '../../../lib/contract/resource-properties';
import { isNoEcho, Template } from '../../../simulator';
import { ValueChange } from './types';

export type Values = Record<string, string | undefined>;

/** The parameter values of one stack before and after the deployment. */
export interface ParameterVersions {
  readonly current: Values;
  readonly next: Values;
}

/** A template is absent if the stack set is new, or if it cannot be read. */
export interface Templates {
  readonly current?: Template;
  readonly next?: Template;
}

/** Returns the values of `stack`: its overrides, else the stack set's parameters, else the template's defaults. */
export function resolveParameters(
  versions: StackSetVersions, templates: Templates, stack: Pick<StackVersions, 'currentOverrides' | 'nextOverrides'>, uncomparedNames: string[],
): ParameterVersions {
  const current: Values = versions.current ? { ...getDefaults(templates.current), ...versions.current.parameters, ...stack.currentOverrides } : {};
  // If `templates.next` is the template that AWS returned, its defaults have `?` in place of each non-ASCII character.
  const nextDefaults = Object.fromEntries(Object.entries(templates.next ? getDefaults(templates.next) : current).map(([name, value]) => {
    const currentValue = versions.current?.parameters[name];
    return [name, currentValue !== undefined && mangleLikeCloudFormation(currentValue) === value ? currentValue : value];
  }));
  const next: Values = { ...nextDefaults, ...versions.next.parameters, ...stack.nextOverrides };
  for (const name of Object.keys(next)) {
    if (next[name] === MASKED_VALUE || uncomparedNames.includes(name)) next[name] = current[name];
  }
  return { current, next };
}

/** `noEchoValues` are the values of the CDK stack's own NoEcho parameters. A change to a value that contains one is masked. */
export function listParameterChanges(
  { current, next }: ParameterVersions, versions: StackSetVersions, templates: Templates, noEchoValues: string[],
): ValueChange[] {
  const isSecret = (name: string): boolean => versions.current?.parameters[name] === MASKED_VALUE
    || isNoEcho(templates.current?.Parameters?.[name])
    || (templates.next ? isNoEcho(templates.next.Parameters?.[name]) : versions.next.noEcho?.includes(name) ?? true);
  return listValueChanges('parameter', current, next, noEchoValues, isSecret);
}

/** Returns the changes to the tags, except the owner tag, and to the settings. */
export function listSettingChanges({ current, next }: StackSetVersions, noEchoValues: string[]): ValueChange[] {
  const [currentSettings, nextSettings] = [current, next].map((version): Values => ({
    capabilities: version?.capabilities.toSorted().join(', ') || undefined,
    // AWS keeps or fills in each of these if the definition omits it.
    description: next.description && version?.description,
    administrationRole: next.administrationRoleArn && version?.administrationRoleArn,
    executionRole: next.executionRoleName || current?.executionRoleName?.startsWith(CUSTOM_ROLE_PREFIX) ? version?.executionRoleName : undefined,
  }));
  return [
    ...listValueChanges('tag', { ...current?.tags, [OWNER_TAG]: undefined }, { ...next.tags, [OWNER_TAG]: undefined }, noEchoValues),
    ...listValueChanges('setting', currentSettings, nextSettings, noEchoValues),
  ];
}

function listValueChanges(
  kind: ValueChange['kind'], current: Values, next: Values, noEchoValues: string[], isSecret: (name: string) => boolean = () => false,
): ValueChange[] {
  return Object.keys({ ...current, ...next }).filter((name) => current[name] !== next[name]).map((name) => {
    const isMasked = isSecret(name) || noEchoValues.some((secret) => current[name]?.includes(secret) || next[name]?.includes(secret));
    const [before, after] = [current[name], next[name]].map((value) => (isMasked && value !== undefined ? MASKED_VALUE : value));
    const isUnknown = hasUnknown(next[name]) || (current[name] === MASKED_VALUE && after !== undefined);
    return isUnknown ? { kind, name, before, unknown: true } : { kind, name, before, after };
  });
}

function getDefaults(template: Template | undefined): Values {
  return Object.fromEntries(Object.entries(template?.Parameters ?? {}).map(([name, { Default }]) => [name, Default?.toString()]));
}
