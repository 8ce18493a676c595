import { AutoDeployment } from '../definition';
import { DesiredInstances, OverrideValues } from '../overrides';
import { StackSetRecord } from './stack-set';

/** The settings of a stack set that an adoption can lose. NoEcho values are masked. */
export interface ExistingSettings {
  readonly parameters: Record<string, string>;
  readonly tags: Record<string, string>;
  readonly autoDeployment?: AutoDeployment;
  /** See `computeLossyTemplateHash`. */
  readonly lossyTemplateHash?: string;
}

export interface ExistingStackSet extends ExistingSettings {
  readonly instances: DesiredInstances;
}

/** What has been read about an existing stack set before its adoption. It is deleted when the adoption is committed. */
export interface AdoptionScan extends ExistingSettings {
  readonly permissionModel: string;
  /** The result of `computeObservedHash`. */
  readonly observedHash: string;
  /** Holds the stack set id, the inventory and the progress of the listing. Its inventory is empty if the stack set may not be adopted. */
  readonly record: StackSetRecord;
  readonly valuesByOverridesId: Record<string, OverrideValues>;
  /** The job that completed the scan or validated it last. That job does not read the stack set again. */
  completedByJobId?: string;
}

export function getScannedStackSet(scan: AdoptionScan): ExistingStackSet {
  const entries = scan.record.inventory.entries().filter(([, { hasStack }]) => hasStack)
    .map(([key, { overridesId }]) => [key, overridesId!] as const);
  return { ...scan, instances: { overridesIdByKey: new Map(entries), valuesByOverridesId: scan.valuesByOverridesId } };
}
