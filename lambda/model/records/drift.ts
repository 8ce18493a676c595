import { InstanceKey } from '../instance-key';

/** `notChecked` is not drift: it reports that the check of an instance or a stack set failed. */
export type DriftKind =
  | 'stackSetMissing' | 'stackSetNotOwned' | 'definitionChanged' | 'autoDeploymentEnabled'
  | 'instanceMissing' | 'instanceOutdated' | 'instanceUnexpected' | 'overridesChanged'
  | 'stackMissing' | 'resourceModified' | 'resourceDeleted' | 'notChecked';

/** One difference, with all instances that have it. It contains no parameter or property value, because either can be a secret. */
export interface DriftFinding {
  readonly kind: DriftKind;
  /** The logical id of the resource. Absent for a drifted instance whose resources were not read. */
  readonly resource?: string;
  readonly resourceType?: string;
  /** The property paths of a resource, the parts of a definition, or the names of overridden parameters. */
  readonly properties?: string[];
  /** Redacted. */
  readonly reason?: string;
  /** Empty if the finding concerns the stack set itself. */
  readonly keys: Set<InstanceKey>;
}

/** The result of the last completed drift check of one stack set. */
export interface DriftRecord {
  readonly name: string;
  readonly jobId: string;
  readonly checkedAt: number;
  readonly instanceCount: number;
  readonly findings: DriftFinding[];
}

/** The state of a drift check of one stack set between two invocations. */
export interface DriftProgress {
  readonly jobId: string;
  /** The next step. */
  step: 'compare' | 'detect' | 'listResults' | 'readResources' | 'finished';
  readonly findings: DriftFinding[];
  /** The drifted instances whose resources have not been read yet. */
  driftedKeys: Set<InstanceKey>;
  resourceReadCount: number;
}

/** Adds `keys` to the equal entry of `findings`, or else adds a new entry. */
export function addFinding(findings: DriftFinding[], finding: Omit<DriftFinding, 'keys'>, keys: Iterable<InstanceKey> = []): void {
  const getIdentity = ({ kind, resource, properties, reason }: typeof finding): string => JSON.stringify([kind, resource, properties, reason]);
  const existing = findings.find((candidate) => getIdentity(candidate) === getIdentity(finding));
  if (existing) for (const key of keys) existing.keys.add(key);
  else findings.push({ ...finding, keys: new Set(keys) });
}

/** Returns the number of instances that have drifted. A finding on the stack set itself counts as one. */
export function countDriftedInstances({ findings }: DriftRecord): number {
  return new Set(findings.filter(({ kind }) => kind !== 'notChecked').flatMap(({ keys }) => (keys.size > 0 ? [...keys] : ['stackSet']))).size;
}
