import { CodedError, formatErrorMessage } from '../../lib/contract/errors';
import { SCHEMA_VERSION } from '../../lib/contract/resource-properties';
import { ProviderErrorCode } from './error-codes';

/** An error that a retry cannot fix. Its message is written for the user. */
export class TerminalError extends CodedError<ProviderErrorCode> {}

export class UnsupportedSchemaVersionError extends TerminalError {}

/** An error that a retry may fix. */
export class RetryableError extends CodedError<ProviderErrorCode> {}

/** Ends the current Lambda invocation of a job. The state machine invokes the job again, at `resumeAt` at the latest. */
export class RequeueSignal extends Error {
  constructor(public readonly resumeAt: number) {
    super('The job continues in its next invocation.');
  }
}

export function formatProviderError(code: ProviderErrorCode, message: string): string {
  return formatErrorMessage(code, message);
}

export function assertSupportedSchemaVersion(source: 'request' | 'state record', version: number): void {
  if (version > SCHEMA_VERSION) {
    throw new UnsupportedSchemaVersionError('UnsupportedSchemaVersion', `A ${source} has format ${version}, `
      + `and this version of cdk-ordered-stacksets reads up to format ${SCHEMA_VERSION}. Nothing was changed. Deploy the newer version again.`);
  }
}

interface SdkError extends Error {
  readonly $metadata?: { readonly httpStatusCode?: number };
}

export function hasErrorName(error: unknown, ...names: string[]): boolean {
  return names.includes((error as Error).name);
}

export function isThrottlingError(error: unknown): boolean {
  return /Throttl|TooManyRequests|ProvisionedThroughputExceeded|RequestLimitExceeded|SlowDown/.test((error as Error).name);
}

/** Returns true if IAM denied the call that caused `error`. */
export function isAccessDeniedError(error: unknown): boolean {
  if (error instanceof TerminalError) return error.cause !== undefined && isAccessDeniedError(error.cause);
  return /AccessDenied/.test((error as Error).name) || (error as SdkError).$metadata?.httpStatusCode === 403;
}

/** How long a grant or resource may be unusable after CloudFormation has reported it complete. Public reports show three minutes. */
export const PROPAGATION_MS = 5 * 60_000;

/** Returns true if `error` is what AWS returns while a new role, grant, table or state machine propagates. */
export function isPropagationError(error: unknown): boolean {
  return isAccessDeniedError(error)
    || hasErrorName(error, 'ResourceNotFoundException', 'StateMachineDoesNotExist', 'UnrecognizedClientException')
    // StackSets reports a missing organizations:ListDelegatedAdministrators in this way.
    || (hasErrorName(error, 'ValidationError') && (error as Error).message.includes('not a delegated administrator'));
}

/** Returns true if repeating the call that threw `error` would fail in the same way. */
export function isTerminalError(error: unknown): boolean {
  const status = (error as SdkError).$metadata?.httpStatusCode ?? 0;
  return error instanceof TerminalError || (status >= 400 && status < 500 && !isThrottlingError(error));
}

/** Returns `error` as text for use inside another message. */
export function describeError(error: unknown): string {
  const { name, message } = error as Error;
  return error instanceof CodedError ? message : `${name}: ${message}`;
}

/** Returns `error` as a message of its own, which always starts with an error code. */
export function formatError(error: unknown): string {
  return error instanceof CodedError ? error.message : formatProviderError('AwsCallFailed', describeError(error));
}

/** Returns the result of `call`, or undefined if it rejects with an error whose name is in `errorNames`. */
export async function ignoreErrors<T>(errorNames: string[], call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (hasErrorName(error, ...errorNames)) return undefined;
    throw error;
  }
}
