// Determines, before any change, which settings the adoption of a stack set would lose.

import { OWNER_TAG, StatedParameter, StatedSettings } from '../../lib/contract/resource-properties';
import { listMaskedNames, MASKED_VALUE } from '../model/definition';
import { getAccountId, getAccountIds, getRegion, InstanceKey } from '../model/instance-key';
import { OrganizationIndex } from '../model/organization';
import { ExistingStackSet } from '../model/records/adoption-scan';
import { PlanSpec, StackSetTargetSpec } from '../model/specs';
import { getTargetedInstanceKeys } from './desired-state';

const MAX_LISTED_ACCOUNTS = 3;

export interface AdoptionLoss {
  readonly stackSetName: string;
  /** A sentence with the old and the new value. */
  readonly description: string;
  /** The part of the confirmation token. It does not depend on accounts. Absent for a loss that a rollback does not revert. */
  readonly identity?: string;
}

export interface AdoptionInput {
  readonly spec: PlanSpec;
  readonly stackSet: StackSetTargetSpec;
  readonly existing: ExistingStackSet;
  readonly organization: OrganizationIndex;
}

/** A setting that the configuration does not state. `subject` names it, and `location` lists the accounts that have it. */
interface Reset {
  readonly subject: string;
  readonly oldValue: string;
  readonly outcome: string;
  readonly location?: string;
}

/** Returns what adopting `input.stackSet` would reset, and what a rollback of the adoption could not restore. */
export function listAdoptionLosses(input: AdoptionInput): AdoptionLoss[] {
  const { stackSet: { name: stackSetName, stated } } = input;
  // `stated` is absent for a stack set that this stack retained and adds again. Its settings came from this stack's configuration.
  const resets = stated ? [...listParameterResets(input, stated), ...listOverrideResets(input, stated), ...listSettingResets(input, stated)] : [];
  return [
    ...resets.map(({ subject, oldValue, outcome, location }) => ({
      description: `${subject}${location ? ` in ${location}` : ''} is ${oldValue}, and would ${outcome}.`,
      identity: JSON.stringify([stackSetName, subject, oldValue, outcome]),
    })),
    ...Array.from(listIrreversibleChanges(input), (description) => ({ description })),
  ].map((loss) => ({ ...loss, stackSetName }));
}

/** Returns the NoEcho parameters without a default for which neither the configuration nor `existing` has a value. */
export function listMissingParameters({ stated }: StackSetTargetSpec, existingParameters: Record<string, string> = {}): string[] {
  return Object.entries(stated?.parameters ?? {})
    .filter(([name, { source }]) => source === 'none' && existingParameters[name] !== MASKED_VALUE)
    .map(([name]) => name);
}

function* listParameterResets({ existing }: AdoptionInput, stated: StatedSettings): Iterable<Reset> {
  for (const [name, value] of Object.entries(existing.parameters)) {
    const parameter = getParameter(stated, name);
    if (!parameter || parameter.source === 'configuration' || value === MASKED_VALUE || value === decodeValue(parameter)) continue;
    yield { subject: `The parameter ${name}`, oldValue: formatValue(value, parameter), outcome: `become ${formatBaseValue(parameter)}` };
  }
}

function* listOverrideResets({ stackSet, existing, organization }: AdoptionInput, stated: StatedSettings): Iterable<Reset> {
  const { overridesIdByKey, valuesByOverridesId } = existing.instances;
  const statedOverrides = stated.overrides.map((override) => (
    { ...override, accountIds: override.targets && organization.selectAccountIds(override.targets) }
  ));
  const isStated = (key: InstanceKey, name: string): boolean => statedOverrides.some(({ parameterNames, accountIds, regions }) => (
    parameterNames.includes(name) && (accountIds?.has(getAccountId(key)) ?? true) && (regions?.includes(getRegion(key)) ?? true)
  ));
  // An instance outside the targets is a deletion, which has its own confirmation.
  const unstatedOverrides = getTargetedInstanceKeys(stackSet, organization).flatMap((key) => (
    Object.entries(valuesByOverridesId[overridesIdByKey.get(key)!] ?? {})
      .filter(([name, value]) => value !== MASKED_VALUE && getParameter(stated, name) && !isStated(key, name))
      .map(([name, value]) => ({ key, name, value }))
  ));

  for (const group of Map.groupBy(unstatedOverrides, ({ name, value }) => `${name}=${value}`).values()) {
    const [{ name, value }] = group;
    const parameter = getParameter(stated, name)!;
    const accountIds = [...getAccountIds(group.map(({ key }) => key))].sort();
    const accounts = accountIds.slice(0, MAX_LISTED_ACCOUNTS).map((accountId) => organization.formatAccount(accountId)).join(', ');
    yield {
      subject: `The override of ${name}`,
      oldValue: formatValue(value, parameter),
      outcome: `become ${formatBaseValue(parameter)}`,
      location: accountIds.length > MAX_LISTED_ACCOUNTS ? `${accounts} and ${accountIds.length - MAX_LISTED_ACCOUNTS} more accounts` : accounts,
    };
  }
}

function* listSettingResets({ spec, existing }: AdoptionInput, { tagKeys }: StatedSettings): Iterable<Reset> {
  for (const [key, value] of Object.entries(existing.tags)) {
    if (key === OWNER_TAG || key.startsWith('aws:') || tagKeys.includes(key)) continue;
    yield { subject: `The tag ${key}`, oldValue: JSON.stringify(value), outcome: 'be removed' };
  }
  if (existing.autoDeployment?.retainStacks && !spec.retainOnAccountRemoval) {
    const outcome = 'become false unless accountChanges has retainStacksOnAccountRemoval: true';
    yield { subject: 'RetainStacksOnAccountRemoval', oldValue: 'true', outcome };
  }
}

/** In each of these cases, `buildRestoredDefinition` keeps the new template. */
function* listIrreversibleChanges({ stackSet: { stated }, existing }: AdoptionInput): Iterable<string> {
  if (existing.lossyTemplateHash && existing.lossyTemplateHash !== stated?.templateHash) {
    yield 'AWS returns its template with "?", which may replace characters outside ASCII, so a rollback would keep the new template. '
      + 'To avoid that, adopt it with its current template first.';
  }
  if (!stated?.templateHash) return;
  for (const name of listMaskedNames(existing.parameters).filter((maskedName) => !getParameter(stated, maskedName)?.noEcho)) {
    yield `The parameter ${name} is ${MASKED_VALUE}, and the new template does not declare it with NoEcho. `
      + 'Its value and its overrides would be lost, so a rollback would keep the new template.';
  }
}

/** Returns undefined if the new template does not declare `name`. If synth could not read the template, it may declare any name. */
function getParameter({ parameters, templateHash }: StatedSettings, name: string): StatedParameter | undefined {
  if (Object.hasOwn(parameters, name)) return parameters[name];
  return templateHash ? undefined : { source: 'default', noEcho: false };
}

function decodeValue({ encodedValue }: StatedParameter): string | undefined {
  return encodedValue === undefined ? undefined : Buffer.from(encodedValue, 'base64').toString();
}

function formatValue(value: string, { noEcho }: StatedParameter): string {
  return noEcho ? MASKED_VALUE : JSON.stringify(value);
}

function formatBaseValue(parameter: StatedParameter): string {
  const value = parameter.noEcho ? MASKED_VALUE : decodeValue(parameter);
  const source = parameter.source === 'configuration' ? 'the base value' : 'the default';
  return value === undefined ? source : `${source} ${formatValue(value, parameter)}`;
}
