/** Behaviour that AWS does not document. A deployment should be correct with either value of each flag. */
export interface Unknowns {
  /** A repeated OperationId returns status 409. Otherwise the response has the id of the existing operation. */
  readonly repeatedOperationIdRejected: boolean;
  /** After a failed create, the instance has the StackId of the deleted stack, unless no stack was started. Otherwise it has none. */
  readonly failedCreateHasStackId: boolean;
  /** An update of a deleted stack fails with `is in DELETE_COMPLETE state`. Otherwise with `does not exist`. */
  readonly deletedStackReportedByStatus: boolean;
  /** An update that changes nothing is an attempt, and can fail. Otherwise it is faster and does not touch the stack. */
  readonly noChangeUpdateTouchesStacks: boolean;
  /** UpdateStackSet keeps an omitted Description, Capabilities, self-managed ExecutionRoleName and DependsOn. */
  readonly omittedSettingsKept: boolean;
  /** A custom execution role cannot be created in an account where another stack set, even a deleted one, created that name. */
  readonly executionRoleNameConflicts: boolean;
  /** UpdateStackSet applies an INTERSECTION filter. Otherwise it updates the whole OU, which the provider detects and stops. */
  readonly updateStackSetHonorsAccountFilter: boolean;
  /** CreateStackSet and UpdateStackSet also look up SSM-typed parameters in the administrator's account. */
  readonly ssmCheckedInAdministrator: boolean;
  /** An update detects a changed value of an unchanged `{{resolve:ssm}}` reference. */
  readonly changedSsmReferenceNoticed: boolean;
  /** RegionOrder is rejected together with PARALLEL, or if it has a region that is not in the request. */
  readonly strayRegionOrderRejected: boolean;
  /** With PARALLEL, a region that exceeds its failure tolerance cancels the pending instances of the other regions. */
  readonly failedRegionHaltsOthers: boolean;
  /** With STRICT_FAILURE_TOLERANCE, a MaxConcurrentCount above FailureToleranceCount + 1 is rejected. Otherwise it is clamped. */
  readonly excessConcurrencyRejected: boolean;
  /** Percentages apply to all instances of the stack set in a region. Otherwise they apply to the instances in the operation. */
  readonly percentagesOfWholeSet: boolean;
  /** An instance that was skipped because its account is closed has the status CURRENT. Otherwise it is OUTDATED. */
  readonly skippedInstanceIsCurrent: boolean;
  /** A delete that skips a closed account keeps the instance record. A delete with RetainStacks always removes the record. */
  readonly skippedDeleteKeepsRecord: boolean;
  /** A service-managed delete in a closed account fails and leaves the instance INOPERABLE. Otherwise the account is skipped. */
  readonly closedAccountDeleteInoperable: boolean;
  /** Closed accounts are skipped under self-managed permissions too. Otherwise they fail. */
  readonly selfManagedSkipsClosedAccounts: boolean;
  /** A request that has both an OU and one of its ancestors is rejected. */
  readonly overlappingUnitsRejected: boolean;
  /** Updates and deletes reject an OU that has been deleted. */
  readonly deletedUnitRejected: boolean;
  /** An OU also matches the instances of accounts that it now contains. Otherwise only an instance's recorded OU and the root match. */
  readonly instancesMatchedByCurrentUnit: boolean;
  /** A delete with an account filter removes the OU from the auto-deployment targets, even if instances remain. */
  readonly filteredDeleteUnregistersUnit: boolean;
  /** A request that lists more than 1,000 accounts is rejected. */
  readonly accountListLimited: boolean;
  /** A stack set cannot be deleted while another lists it in AutoDeployment.DependsOn. */
  readonly dependedOnSetUndeletable: boolean;
  /** An auto-deployment fails if a dependency did not succeed. Otherwise it only waits for the dependency to end. */
  readonly failedDependencyBlocks: boolean;
  /** Auto-deployment removes dependents first. Otherwise removals are unordered. */
  readonly autoRemovalInReverseOrder: boolean;
  /** A rollback updates resources in reverse dependency order. */
  readonly rollbackInReverseOrder: boolean;
  /** A resource is updated when an attribute that it reads with `Fn::GetAtt` changes. */
  readonly getAttChangesPropagate: boolean;
  /** After a failure with rollback disabled, the failed resource is deleted before it is created again. Otherwise during cleanup. */
  readonly failedResourceDeletedFirst: boolean;
  /** ListStackInstances returns the state of five seconds ago. */
  readonly instanceListLags: boolean;
  /** ListStackSetOperations and ListStackSetOperationResults return the state of five seconds ago. */
  readonly operationListsLag: boolean;
  /** ListStackSetOperations starts with the newest operation. */
  readonly operationsListedNewestFirst: boolean;
  /** All StackSets API operations share one limit of 2 calls per second. Otherwise each API operation has its own limit. */
  readonly pooledRateLimit: boolean;
  /** With managed execution, operations on different instances run concurrently. Otherwise they run one at a time. */
  readonly concurrentManagedExecution: boolean;
  /** A QUEUED operation can be stopped. Otherwise the call returns InvalidOperationException. */
  readonly queuedOperationStoppable: boolean;
  /** A wait condition handle stops working after six hours, with status 400, because its credentials expire. Otherwise after 12. */
  readonly waitHandlesExpireEarly: boolean;
  /** ImportStacksToStackSet rejects the whole request if a stack does not exist. Otherwise that instance ends FAILED_IMPORT. */
  readonly missingImportRejected: boolean;
  /** An import ends FAILED_IMPORT if the template or the tags of the stack differ from those of the stack set. */
  readonly importRequiresSameDefinition: boolean;
  /** After a resource fails to delete, CloudFormation still deletes the resources that it depends on. Otherwise it keeps them. */
  readonly deleteContinuesAfterFailure: boolean;
  /** A new or changed IAM policy takes effect after three minutes, and a new table or state machine exists after as long. Otherwise at once. */
  readonly slowPropagation: boolean;
  /** In express mode, a wait condition completes without a signal. Otherwise it waits. */
  readonly expressSkipsWaitConditions: boolean;
  /** A custom resource request omits each property that is `{}` or `[]`, at any depth. Otherwise it keeps them. */
  readonly emptyCollectionsDropped: boolean;
  /** A custom resource request over 256 KB fails. Otherwise the limit is 1 MB. */
  readonly largeRequestsRejected: boolean;
  /** CopyObject needs the permissions for tags and annotations unless its directives exclude them. Otherwise it needs none. */
  readonly copyNeedsMetadataPermissions: boolean;
}

/** The most likely behaviour of AWS. */
export const DEFAULT_UNKNOWNS: Unknowns = {
  repeatedOperationIdRejected: true,
  failedCreateHasStackId: true,
  deletedStackReportedByStatus: false,
  noChangeUpdateTouchesStacks: false,
  omittedSettingsKept: true,
  executionRoleNameConflicts: true,
  updateStackSetHonorsAccountFilter: true,
  ssmCheckedInAdministrator: false,
  changedSsmReferenceNoticed: true,
  strayRegionOrderRejected: false,
  failedRegionHaltsOthers: false,
  excessConcurrencyRejected: false,
  percentagesOfWholeSet: false,
  skippedInstanceIsCurrent: false,
  skippedDeleteKeepsRecord: true,
  closedAccountDeleteInoperable: false,
  selfManagedSkipsClosedAccounts: true,
  overlappingUnitsRejected: false,
  deletedUnitRejected: false,
  instancesMatchedByCurrentUnit: true,
  filteredDeleteUnregistersUnit: false,
  accountListLimited: false,
  dependedOnSetUndeletable: false,
  failedDependencyBlocks: true,
  autoRemovalInReverseOrder: false,
  rollbackInReverseOrder: false,
  getAttChangesPropagate: true,
  failedResourceDeletedFirst: true,
  instanceListLags: false,
  operationListsLag: false,
  operationsListedNewestFirst: true,
  pooledRateLimit: false,
  concurrentManagedExecution: true,
  queuedOperationStoppable: true,
  waitHandlesExpireEarly: false,
  missingImportRejected: true,
  importRequiresSameDefinition: false,
  deleteContinuesAfterFailure: true,
  slowPropagation: false,
  expressSkipsWaitConditions: false,
  emptyCollectionsDropped: false,
  largeRequestsRejected: false,
  copyNeedsMetadataPermissions: false,
};
