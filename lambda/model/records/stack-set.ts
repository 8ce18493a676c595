import { AppliedDefinition, AutoDeployment, Definition, listDefinitionChanges } from '../definition';
import { getAccountIds, InstanceKey } from '../instance-key';
import { Instance, Inventory } from '../inventory';
import { OperationBatch } from '../operation';
import { DesiredInstances } from '../overrides';
import { createRunState, RunState } from './run-state';

/** The state of one stack set that this stack manages. */
export interface StackSetRecord {
  readonly name: string;
  /** Absent until the stack set has been described. */
  stackSetId?: string;
  arn?: string;
  appliedDefinition?: AppliedDefinition;
  inventory: Inventory;
  /** A hash of the ids of other callers' operations when `inventory` was listed. `inventory` is valid while that hash is unchanged. */
  externalOperationsHash?: string;
  /** True if the last listing of `inventory` was too long after any operation to be stale, or if the stack set has never needed one. */
  inventoryConfirmed?: boolean;
  /** The end time of this stack's last operations on the stack set. */
  lastOperationEndedAt?: number;
  /** A listing of instances that continues in the next invocation. */
  partialListing?: { readonly nextToken: string; readonly instances: Inventory };
  /** The number of operation ids generated so far. */
  operationCount: number;
  activeBatch?: OperationBatch;
  /** Instances whose import has started or is due, and is not known to have succeeded. They are detached, and never deleted. */
  unconfirmedImports?: Set<InstanceKey>;
  run: RunState;
  undoLog?: UndoLog;
  adoptedSecrets?: AdoptedSecrets;
  /** See `isProtectionOverridden`. */
  terminationProtectionOverridden?: boolean;
  /** The ciphertexts of the NoEcho values that an instance may have, which AWS may quote in any later operation. */
  redactedValues?: string[];
  /** Digests of the values of secret parameters, for the same purpose. Only the release without encryption writes them. */
  secretDigests?: SecretDigest[];
  /** The ciphertext of the JSON of `secretDigests`, which it replaces after an upgrade. */
  encryptedDigests?: string;
}

/** Identifies a secret in a text without storing the secret. AWS can quote a value after it was rotated or became unreadable. */
export interface SecretDigest {
  readonly length: number;
  readonly checksum: number;
  readonly hash: string;
}

/** The changes that one deployment made to a stack set. It is deleted when the deployment has succeeded or been rolled back. */
export interface UndoLog {
  revision: string;
  /** Whether the deployment created the stack set, adopted it, or found it already managed. */
  origin: 'created' | 'adopted' | 'managed';
  readonly createdInstances: Set<InstanceKey>;
  /** Instances whose retained stacks the deployment imported. None is in `createdInstances`. */
  importedInstances?: Set<InstanceKey>;
  /** Instances that were outdated or pending deletion before the deployment, and that it did not update. A rollback skips them. */
  readonly previouslyOutdatedInstances: Set<InstanceKey>;
  /** Whether the deployment changed the definition or any overrides. */
  hasUpdates?: boolean;
  /** Identifies the change whose canary has finished its bake time. A retry with rollback disabled repeats any other canary. */
  provenChangeHash?: string;
  /** Whether a rollback has already tried to restore the previous definition. */
  rollbackAttempted?: boolean;
  adoptionBackup?: AdoptionBackup;
  /** Whether a rollback has started to restore `adoptionBackup`. The owner tag may already be removed. */
  isRevertingAdoption?: boolean;
}

/** The state of a stack set before it was adopted. */
export interface AdoptionBackup {
  readonly definition: Definition;
  readonly autoDeployment?: AutoDeployment;
  readonly instances: DesiredInstances;
  /** See `computeLossyTemplateHash`. */
  readonly lossyTemplateHash?: string;
}

/** The NoEcho parameters of a stack set at its adoption, and the instances that overrode them. */
export interface AdoptedSecrets {
  readonly parameterNames: string[];
  readonly overriddenNamesByKey: Map<InstanceKey, string[]>;
}

export function createStackSetRecord(name: string, runId: string): StackSetRecord {
  return { name, inventory: new Map(), operationCount: 0, run: createRunState(runId) };
}

/** Returns true if the instance `key` is left over from an import that failed, or whose result is unknown. */
export function isUnconfirmedImport({ unconfirmedImports, inventory }: StackSetRecord, key: InstanceKey): boolean {
  return unconfirmedImports?.has(key) === true || inventory.get(key)?.failureCause === 'importFailed';
}

export function listAccountsWithInstances(records: StackSetRecord[]): string[] {
  return [...getAccountIds(records.flatMap((record) => [...record.inventory.keys()]))];
}

/** Returns true if `instance` runs the definition of its stack set. After a rollback, AWS can show such an instance as OUTDATED. */
export function runsAppliedDefinition({ appliedDefinition }: StackSetRecord, { state, definition }: Instance): boolean {
  if (state !== 'outdated') return state === 'current';
  return definition?.hashes !== undefined && listDefinitionChanges(definition.hashes, appliedDefinition).length === 0;
}
