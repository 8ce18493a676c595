/** The codes of the provider's errors. docs/troubleshooting.md has an entry for each. */
export const PROVIDER_ERROR_CODES = [
  // Checks before any change
  'DeploymentRejected',
  'SelectorNotFound',
  'SelectorAmbiguous',
  'ManagementAccountTargeted',
  'TooManyInstances',
  'StackSetNotOwned',
  'StackSetProtected',
  'ImmutableSettingChanged',
  'ProtectedRegionInUse',
  'NativeResourceNotRetained',
  'OrganizationUnreadable',
  // Workflows
  'WaveFailed',
  'RemovalFailed',
  'RollbackFailed',
  'ReconciliationFailed',
  'RemovalBlockedByProtection',
  'StackNotStable',
  // Instances
  'InstanceFailed',
  'InstanceInputMissing',
  'ExecutionRoleMissing',
  'ResourceNameConflict',
  'RenamedStackSetConflict',
  'InstanceInoperable',
  'InstanceDeleteFailed',
  // Stack sets
  'StackSetMoved',
  'StackSetNotCreated',
  'StackSetSettingsNotApplied',
  'OperationStoppedExternally',
  'UpdateBlockedByFailures',
  'ReferenceUnreadable',
  'SecretValueMissing',
  'AdoptionNotReverted',
  // Timeouts
  'ResponseTimeout',
  'OperationsNotDrained',
  'WaitHandleExpired',
  // Outputs and assets
  'OutputNotFound',
  'OutputUnreadable',
  'OutputTooLarge',
  'AssetBucketUnwritable',
  'AssetCopyCancelled',
  'AssetsNeedOrganization',
  // The provider
  'AwsCallFailed',
  'DeploymentEnded',
  'ProviderStartFailed',
  'ProviderCrashed',
  'JobUnresponsive',
  'ProviderStackMismatch',
  'ResponseNotDelivered',
  'OrganizationChanged',
  'StateRecordMissing',
  'InvalidResourceProperties',
  'UnsupportedSchemaVersion',
] as const;

export type ProviderErrorCode = typeof PROVIDER_ERROR_CODES[number];
