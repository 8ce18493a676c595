// The provider's interface for the `ordered-stacksets` command. It is the only module of lambda/ that cli/ imports.

export { type Clients, createClients } from './aws/clients';
export { readTemplateBody } from './aws/definition-references';
export { readOrganization } from './aws/organizations';
export { Encryption } from './controller/encryption';
export type { ProviderContext } from './controller/job-context';
export { hasCiphertext } from './model/cipher';
export { MASKED_VALUE } from './model/definition';
export { describeError, hasErrorName, ignoreErrors, isAccessDeniedError, TerminalError } from './model/errors';
export type { ProviderEvent } from './model/events';
export type { OrganizationIndex } from './model/organization';
export { getPlanAttributes, isActivePlan } from './model/records/plan';
export { EMPTY_SNAPSHOT, type StateSnapshot } from './model/records/state-snapshot';
export { listPlanWaves } from './model/records/wave';
export type { RawProperties } from './model/request';
export { parsePlanProperties, parseWaveProperties } from './model/request-schema';
export { listSelectors } from './model/selectors';
export type { PlanSpec, StackSetDefinitionSpec, StageSpec } from './model/specs';
export { hasFailedDestroy, isProviderResourceType, isStackInProgress, isStackStable, type NativeStackSetResource, parseArn } from './model/stack';
export { createUnknown, hasUnknown, replaceUnknowns } from './model/unknown-values';
export type { OrphanBlocker, OrphanDecision } from './planner/orphan-actions';
export { approveDeletions } from './queries/approve-deletions';
export { approveStage } from './queries/approve-stage';
export { getInstanceLocation, type InstanceLocation } from './queries/instance-location';
export { readDriftResults, type StackSetDrift, startDriftCheck } from './queries/drift';
export { overrideProtection, putOperatorInput, startReconciliation, waitForJob } from './queries/operator-actions';
export { listOrphans, type Orphan, readOrphanOrganization, type StackSetDeclaration } from './queries/orphans';
export type { OutstandingRemovals, PendingRemoval, StackSetPendingDeletions } from './queries/outstanding-removals';
export { ASSUMED_INSTANCE_SECONDS } from './queries/preview/duration-estimate';
export { previewDeployment } from './queries/preview/preview-deployment';
export * from './queries/preview/types';
export { findProvider, readSnapshot } from './queries/provider';
export { getStatus } from './queries/status/get-status';
export type * from './queries/status/types';
export { normalizeReason } from './reporting/reason-limits';
export { getDeletedProviderRemediation } from './reporting/remediation';
export { runOrphanDeletion } from './runtime/local-job';
export type { OrphanDeletion } from './workflows/delete-orphans';

// For `import`, which reads stack sets that have no provider.
export { listNativeResources } from './aws/native-resources';
export { listStackSetIds, StackSetReader } from './aws/stack-set-reader';
export { computeLossyTemplateHash } from './controller/lossy-template';
export { getCustomRoleName, getOwnerStackId, type LiveStackSet } from './model/definition';
export { expandMatrix, getAccountId, getAccountIds, getRegion, type InstanceKey } from './model/instance-key';
export type { Organization } from './model/organization';
export type { OverrideValues } from './model/overrides';
export { getStackName } from './model/stack';
