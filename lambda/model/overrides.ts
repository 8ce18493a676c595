import { computeHash } from '../../lib/contract/hash';
import { InstanceKey } from './instance-key';

/** The parameter overrides of one instance, by parameter name. */
export type OverrideValues = Record<string, string>;

/** The overrides id of an instance without overrides. */
export const NO_OVERRIDES = '';

/** The overrides id of a stack that was just imported. It keeps its old template and parameters, and no desired id equals this one. */
export const IMPORTED_OVERRIDES = '#imported';

/** Instances and the parameter overrides that each must have. */
export interface DesiredInstances {
  readonly overridesIdByKey: Map<InstanceKey, string>;
  readonly valuesByOverridesId: Record<string, OverrideValues>;
}

/** Returns an id such as `Env,Size#<hash>`, which contains the parameter names of `values` but not their values. */
export function getOverridesId(values: OverrideValues): string {
  const names = Object.keys(values).sort();
  return names.length === 0 ? NO_OVERRIDES : `${names.join()}#${computeHash(values)}`;
}

export function getOverriddenNames(overridesId: string): string[] {
  return overridesId === NO_OVERRIDES ? [] : overridesId.split('#')[0].split(',');
}
