/** docs/testing.md lists the cause and the fix of each code. */
export const SIMULATOR_ERROR_CODES = [
  'AccountNotFound',
  'AlarmNotFound',
  'AmbiguousStackName',
  'CloudAssemblyNotFound',
  'DuplicateAccount',
  'InvalidAccountId',
  'InvalidApproval',
  'InvalidDuration',
  'InvalidFaultRate',
  'InvalidOrganizationalUnitRename',
  'InvalidState',
  'InvalidTimeScale',
  'NoAccounts',
  'OrganizationalUnitNotDeletable',
  'OrganizationalUnitNotFound',
  'OrganizationalUnitTooDeep',
  'ResourceNotFound',
  'SimulationStalled',
  'StackInstanceNotFound',
  'StackNotFound',
  'StackSetNotFound',
  'StackSetOperationInProgress',
  'UnknownPartition',
] as const;

export type SimulatorErrorCode = typeof SIMULATOR_ERROR_CODES[number];

/** An incorrect use of the testing API. Errors that imitate AWS are a `ServiceError` or a `StackFailure`, and have no such code. */
export class UsageError extends Error {
  constructor(public readonly code: SimulatorErrorCode, message: string) {
    super(`[${code}] ${message}`);
  }
}
