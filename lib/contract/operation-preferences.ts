import type { OperationPreferencesProperties } from './resource-properties';

/** The inclusive range of each numeric operation preference. */
const INTEGER_RANGES = [
  { property: 'maxConcurrentCount', min: 1, max: Infinity },
  { property: 'maxConcurrentPercentage', min: 1, max: 100 },
  { property: 'failureToleranceCount', min: 0, max: Infinity },
  { property: 'failureTolerancePercentage', min: 0, max: 100 },
] as const;

export interface OperationPreferencesError {
  /** The invalid property, or `undefined` if two properties conflict. */
  readonly property?: keyof OperationPreferencesProperties;
  /** Full sentences without an error code. The caller adds its code and the source location. */
  readonly message: string;
}

/** Returns every error in `preferences`. A number for which `isUnresolved` returns true is a CDK token, so its range is not checked. */
export function validateOperationPreferences(
  preferences: OperationPreferencesProperties,
  isUnresolved: (value: number) => boolean = () => false,
): OperationPreferencesError[] {
  const errors: OperationPreferencesError[] = [];
  for (const prefix of ['maxConcurrent', 'failureTolerance'] as const) {
    if (preferences[`${prefix}Count`] !== undefined && preferences[`${prefix}Percentage`] !== undefined) {
      errors.push({ message: `operationPreferences has both ${prefix}Count and ${prefix}Percentage. Remove one of them.` });
    }
  }
  for (const { property, min, max } of INTEGER_RANGES) {
    const value = preferences[property];
    if (value === undefined || isUnresolved(value) || (Number.isInteger(value) && value >= min && value <= max)) continue;
    const range = max === Infinity ? `of ${min} or more` : `from ${min} to ${max}`;
    errors.push({ property, message: `operationPreferences.${property} is ${value}. Specify an integer ${range}.` });
  }
  if (preferences.regionOrder?.length && preferences.regionConcurrencyType === 'PARALLEL') {
    errors.push({ message: 'operationPreferences has a regionOrder, which PARALLEL regions ignore. Use SEQUENTIAL, or remove regionOrder.' });
  }
  return errors;
}
