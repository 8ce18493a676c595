// The reference model: computes the instances that a configuration describes, independently of the product's planner.
import type { InstanceStack, SimulatedOrganization } from '../../simulator';
import { getAccountId, MANAGEMENT_ACCOUNT_ID } from '../support/fixtures';
import type { Configuration } from './configuration';
import { STACK_SET_NAMES } from './scenario';

/** The organization at one time, by account id. An account that has left the organization is absent. */
export type Membership = Record<string, { readonly ouPath: string; readonly closed?: boolean }>;

export interface ExpectedInstance {
  readonly stackSet: string;
  readonly account: string;
  readonly region: string;
  /** `<template version> <value of the parameter Value>`. */
  readonly definition: string;
}

/** By instance key. */
export type DeployedStacks = Map<string, InstanceStack & { readonly definition: string }>;

export function getInstanceKey({ stackSet, account, region }: Omit<ExpectedInstance, 'definition'>): string {
  return `${stackSet} ${account} ${region}`;
}

export function isInOu(ouPath: string, targetOuPath: string, excludeNested = false): boolean {
  return ouPath === targetOuPath || (!excludeNested && (targetOuPath === 'Root' || ouPath.startsWith(`${targetOuPath}/`)));
}

/** Returns the instances that `configuration` describes for `membership`, by instance key. */
export function computeExpectedInstances(
  configuration: Configuration | undefined,
  membership: Membership,
  selfManagedStackSets: string[],
): Map<string, ExpectedInstance> {
  const instances = new Map<string, ExpectedInstance>();
  for (const [stackSet, settings] of Object.entries(configuration ?? {})) {
    const { ouPaths, accounts = [], excludedOuPaths = [], excludedAccounts = [], excludeNested } = settings.targets;
    for (const [account, { ouPath, closed }] of Object.entries(membership)) {
      const isSelected = (selectedOuPaths: string[], accountIndexes: number[]) => accountIndexes.map(getAccountId).includes(account)
        || selectedOuPaths.some((selected) => isInOu(ouPath, selected, excludeNested));
      if (closed || !isSelected(ouPaths, accounts) || isSelected(excludedOuPaths, excludedAccounts)) continue;
      if (account === MANAGEMENT_ACCOUNT_ID && !selfManagedStackSets.includes(stackSet)) continue;
      for (const region of settings.regions) {
        if (settings.restriction?.region === region && !isInOu(ouPath, settings.restriction.ouPath)) continue;
        const override = getEffectiveOverride(settings);
        const isOverridden = override && isInOu(ouPath, override.ouPath) && (override.region ?? region) === region;
        const definition = `${settings.version} ${isOverridden ? override.value : settings.value}`;
        instances.set(getInstanceKey({ stackSet, account, region }), { stackSet, account, region, definition });
      }
    }
  }
  return instances;
}

/** Returns `override`, unless it names a region outside `regions`. */
export function getEffectiveOverride({ override, regions }) {
  return override && (!override.region || regions.includes(override.region)) ? override : undefined;
}

/** Returns the generated `dependsOn` of the stack set `name`, unless it is in a later wave or could form a cycle. */
export function getDependencies(configuration: Configuration, name: string): string[] {
  const { dependsOn, runOrder } = configuration[name];
  const isValid = configuration[dependsOn]?.runOrder <= runOrder && STACK_SET_NAMES.indexOf(dependsOn) < STACK_SET_NAMES.indexOf(name);
  return isValid ? [dependsOn] : [];
}

export function isOrderedBefore(configuration: Configuration | undefined, firstName: string, secondName: string): boolean {
  if (!configuration?.[firstName] || !configuration[secondName]) return false;
  return configuration[firstName].runOrder < configuration[secondName].runOrder || getDependencies(configuration, secondName).includes(firstName);
}

function getManagedStackIds(org: SimulatedOrganization): Set<string | undefined> {
  return new Set(org.instances().filter(({ detailedStatus }) => detailedStatus !== 'FAILED_IMPORT').map((instance) => instance.stackId));
}

export function listRetainedStacks(org: SimulatedOrganization): InstanceStack[] {
  const stackIds = getManagedStackIds(org);
  return org.stacks().filter((stack) => !stackIds.has(stack.stackId));
}

/** Returns the stack of each instance. Retained stacks belong to no instance, and are omitted. */
export function getDeployedStacks(org: SimulatedOrganization): DeployedStacks {
  const stackIds = getManagedStackIds(org);
  return new Map(org.stacks().filter((stack) => stackIds.has(stack.stackId)).map((stack) => [getInstanceKey(stack), {
    ...stack,
    definition: `${JSON.parse(stack.template).Resources.Queue.Properties.DelaySeconds} ${stack.parameters.Value}`,
  }]));
}
