// The stored names of schema version 1. Deployed stacks and the released provider read them: add optional fields, but rename none.

import { AppliedDefinition, AutoDeployment, DefinitionHashes } from '../../model/definition';
import { FailureCause, Instance, InstanceDefinition } from '../../model/inventory';
import { Action, Operation, OperationBatch, OperationResult, OperationTargets, RoleUpdate } from '../../model/operation';
import { DesiredInstances } from '../../model/overrides';
import { AdoptionScan } from '../../model/records/adoption-scan';
import {
  ApplyState, ImportState, InstanceResults, ObservationState, RetentionState, RunState, StallDetectionState, TargetingState,
} from '../../model/records/run-state';
import { AdoptedSecrets, AdoptionBackup, SecretDigest, StackSetRecord, UndoLog } from '../../model/records/stack-set';
import { arrayCodec, Codec, enumCodec, inlineFields, mapCodec, mapField, objectCodec, setCodec } from '../codec';
import { definitionCodec } from './plan';

const definitionHashesCodec = objectCodec<DefinitionHashes>({ template: 'template', parameters: 'parameters', secrets: 'secrets', settings: 'settings' });

const inventoryCodec = mapCodec(objectCodec<Instance>({
  state: mapField('state', enumCodec({
    current: 'current', outdated: 'pending', running: 'running', failed: 'failed', cancelled: 'cancelled', inoperable: 'inoperable', skipped: 'skipped',
  })),
  hasStack: 'hasStack',
  createFailed: 'createFailed',
  ouId: 'unit',
  overridesId: 'overrides',
  definition: mapField('definition', objectCodec<InstanceDefinition>({
    hashes: mapField('hashes', definitionHashesCodec), parameterNames: 'parameterNames',
  })),
  operationId: 'operation',
  reason: 'reason',
  failureCause: mapField('cause', enumCodec<FailureCause>({
    transient: 'transient', stackNotFound: 'lostStack', retainedStackConflict: 'retainedStackConflict', importFailed: 'importFailed',
  })),
}));

const actionCodec = objectCodec<Pick<Action, 'kind' | 'targets'> & {
  overridesId?: string; retainStacks?: boolean; stackIds?: string[]; roleUpdate?: RoleUpdate;
}>({
  kind: mapField('kind', enumCodec({
    create: 'create', updateInstances: 'updateInstances', updateStackSet: 'updateSet', delete: 'delete', import: 'import',
  })),
  targets: mapField('batch', objectCodec<OperationTargets>({ ouId: 'unit', accountIds: 'accounts', regions: 'regions' })),
  overridesId: 'overrides',
  retainStacks: 'retain',
  stackIds: 'stackIds',
  roleUpdate: mapField('roleUpdate', objectCodec<RoleUpdate>({ executionRoleHash: 'executionRoleHash', isSerial: 'isSerial' })),
}) as Codec<Action>;

const operationCodec = objectCodec<Operation>({
  id: 'id',
  action: mapField('action', actionCodec),
  addedAt: 'addedAt',
  isWithdrawn: 'isWithdrawn',
  result: mapField('ending', objectCodec<OperationResult>({
    status: 'status', reason: 'reason', succeededCount: 'succeeded', cancelledCount: 'cancelled', failedCount: 'failed',
  })),
});

const operationBatchCodec = objectCodec<OperationBatch>({
  runId: 'task',
  startedAt: 'startedAt',
  operations: mapField('operations', arrayCodec(operationCodec)),
  definitionHashes: mapField('sends', definitionHashesCodec),
  keysWithoutStack: mapField('keysWithoutStack', setCodec),
  expectedResultApplied: 'booked',
  staleListingCount: 'listings',
  progressReportedAt: 'reportedAt',
});

const runStateCodec = objectCodec<RunState>({
  runId: 'task',
  wait: {
    toFields: (wait) => ({ notBefore: wait?.until, waitReason: wait?.reason }),
    fromFields: ({ notBefore, waitReason = 'retryBackoff' }) => (notBefore === undefined ? undefined : { reason: waitReason, until: notBefore }),
  },
  error: {
    toFields: (error) => ({ problem: error?.message, denied: error?.accessDenied }),
    fromFields: ({ problem, denied }) => (problem === undefined ? undefined : { message: problem, accessDenied: denied }),
  },
  observation: inlineFields(objectCodec<ObservationState>({
    externalOperationsChecked: 'looked',
    inventoryRefreshed: 'listed',
    blockingOperationId: 'waitingFor',
    driftOperationIds: 'driftOperationIds',
    needsOperationsRecheck: 'needsOperationsRecheck',
    listingMayLag: 'listingMayLag',
  })),
  instances: inlineFields(objectCodec<InstanceResults>({
    failedAttemptCounts: mapField('attempts', mapCodec<number>()),
    failures: mapField('failures', mapCodec<string>()),
    skippedAccounts: 'excused',
    detachedKeys: mapField('detached', setCodec),
    removedCount: 'removed',
    reportedAccounts: 'logged',
  })),
  stallDetection: inlineFields(objectCodec<StallDetectionState>({
    minRemainingCount: 'leastRemaining', stalledIterationCount: 'idleRounds', lastOperationReason: 'lastReason',
  })),
  apply: inlineFields(objectCodec<ApplyState>({
    createAttemptCount: 'creations',
    changedKeys: mapField('changedKeys', setCodec),
    canaryCandidates: mapField('canaryCandidates', setCodec),
    canaryKeys: mapField('canaryKeys', setCodec),
    hadWaitingAccounts: 'hadWaitingAccounts',
    stackSetUpdated: 'setUpdated',
    executionRoleUpdated: 'executionRoleUpdated',
  })),
  targeting: inlineFields(objectCodec<TargetingState>({ targetRootOu: 'viaRoot', rootTargetMissing: 'unregistered' })),
  imports: inlineFields(objectCodec<ImportState>({
    conflictKeys: mapField('conflictKeys', setCodec),
    obsoleteKeys: mapField('obsoleteKeys', setCodec),
    detachAttemptCounts: mapField('detachAttemptCounts', mapCodec<number>()),
    importsIndividually: 'importsIndividually',
  })),
  retention: inlineFields(objectCodec<RetentionState>({
    recordedKeys: mapField('recordedKeys', setCodec), nextToken: 'stackIdsToken', isListed: 'stackIdsListed',
  })),
});

const autoDeploymentCodec = objectCodec<AutoDeployment>({ retainStacks: 'retainStacks', dependsOn: 'dependsOn' });

const undoLogCodec = objectCodec<UndoLog>({
  revision: 'revision',
  origin: mapField('origin', enumCodec({ created: 'created', adopted: 'adopted', managed: 'known' })),
  createdInstances: mapField('added', setCodec),
  importedInstances: mapField('importedInstances', setCodec),
  previouslyOutdatedInstances: mapField('behind', setCodec),
  hasUpdates: 'updated',
  provenChangeHash: 'provenChangeHash',
  rollbackAttempted: 'restoreTried',
  adoptionBackup: mapField('backup', objectCodec<AdoptionBackup>({
    definition: mapField('definition', definitionCodec),
    autoDeployment: mapField('autoDeployment', autoDeploymentCodec),
    lossyTemplateHash: 'lossyTemplateHash',
    instances: mapField('overrides', objectCodec<DesiredInstances>({
      overridesIdByKey: mapField('instances', mapCodec<string>()),
      valuesByOverridesId: mapField('overrides'),
    })),
  })),
  isRevertingAdoption: 'releasing',
});

export const stackSetRecordCodec = objectCodec<StackSetRecord>({
  name: 'name',
  stackSetId: 'stackSetId',
  arn: 'arn',
  appliedDefinition: mapField('applied', objectCodec<AppliedDefinition>({
    requestHashes: mapField('sent', definitionHashesCodec), observedHash: 'shown', executionRoleHash: 'executionRoleHash',
  })),
  inventory: mapField('inventory', inventoryCodec),
  inventoryConfirmed: 'inventoryConfirmed',
  externalOperationsHash: 'foreignOperations',
  lastOperationEndedAt: 'changedAt',
  partialListing: mapField('listing', objectCodec<NonNullable<StackSetRecord['partialListing']>>({
    nextToken: 'token', instances: mapField('instances', inventoryCodec),
  })),
  operationCount: 'sequence',
  activeBatch: mapField('round', operationBatchCodec),
  unconfirmedImports: mapField('unconfirmedImports', setCodec),
  run: mapField('progress', runStateCodec),
  undoLog: mapField('journal', undoLogCodec),
  adoptedSecrets: mapField('adoptedSecrets', objectCodec<AdoptedSecrets>({
    parameterNames: 'parameterNames', overriddenNamesByKey: mapField('overriddenNames', mapCodec<string[]>()),
  })),
  terminationProtectionOverridden: 'protectionLifted',
  redactedValues: 'hidden',
  encryptedDigests: 'encryptedDigests',
  secretDigests: mapField('traces', arrayCodec(objectCodec<SecretDigest>({ length: 'length', checksum: 'checksum', hash: 'hash' }))),
});

export const adoptionScanCodec = objectCodec<AdoptionScan>({
  parameters: 'parameters',
  tags: 'tags',
  autoDeployment: mapField('autoDeployment', autoDeploymentCodec),
  lossyTemplateHash: 'lossyTemplateHash',
  permissionModel: 'permissionModel',
  observedHash: 'observedHash',
  record: mapField('record', stackSetRecordCodec),
  valuesByOverridesId: mapField('valuesByOverridesId'),
  completedByJobId: 'completedByJobId',
});
