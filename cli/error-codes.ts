import { CodedError, formatErrorMessage } from '../lib/contract/errors';

/** The codes of the errors that the `ordered-stacksets` command prints. docs/errors/command.md describes each. */
export const COMMAND_ERROR_CODES = [
  'AccountMismatch',
  'AccountNotInOrganization',
  'AssemblyHasErrors',
  'AwsCallFailed',
  'AwsUnreachable',
  'CdkNotInstalled',
  'ConflictingOptions',
  'DestroyBlocked',
  'DestroyNotFailed',
  'DriftNotSupported',
  'FailureNotInjected',
  'InvalidArgument',
  'InvalidCredentials',
  'InvalidSourceDirectory',
  'MissingContext',
  'MissingRegion',
  'MissingSsmValue',
  'MissingStackParameter',
  'NoStackSets',
  'NotDelegatedAdministrator',
  'OutputFileExists',
  'ProviderDeleted',
  'ProviderStillExists',
  'StackInProgress',
  'StackNotDeleted',
  'StackNotFound',
  'StackNotUpdatable',
  'StackProtected',
  'UnknownStack',
  'UnknownStackParameter',
  'UnknownStackSet',
  'UnreadableAssembly',
  'UnreadableTemplate',
] as const;

export type CommandErrorCode = typeof COMMAND_ERROR_CODES[number];

export class CommandError extends CodedError<CommandErrorCode> {}

export function formatCommandError(code: CommandErrorCode, message: string): string {
  return formatErrorMessage(code, message);
}
