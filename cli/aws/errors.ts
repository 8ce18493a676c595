import { describeError } from '../../lambda/api';
import { CommandError } from '../error-codes';

interface SdkError extends NodeJS.ErrnoException {
  readonly $metadata?: { readonly httpStatusCode?: number };
}

/** Returns the result of `command`. Converts an error of the AWS SDK to a `CommandError` that names the fix. */
export async function convertAwsErrors<T>(command: Promise<T>): Promise<T> {
  try {
    return await command;
  } catch (error) {
    throw convertAwsError(error as SdkError) ?? error;
  }
}

function convertAwsError(error: SdkError): CommandError | undefined {
  const message = error.message.replace(/\s+/g, ' ');
  if (/^(Credentials|Token)ProviderError$/.test(error.name)) {
    return new CommandError('InvalidCredentials', `No usable AWS credentials were found (${message}). Sign in, or give --profile.`);
  }
  if (/ExpiredToken|InvalidClientTokenId|UnrecognizedClient/.test(error.name)) {
    return new CommandError('InvalidCredentials', `AWS rejects the credentials (${message}). Sign in again, or give --profile.`);
  }
  if (message === 'Region is missing') return new CommandError('MissingRegion', 'No AWS region is set. Give --region, or set AWS_REGION.');
  if (message.includes('not a delegated administrator')) {
    return new CommandError('NotDelegatedAdministrator',
      `${message}. Check that it is registered for StackSets, and that you may call organizations:ListDelegatedAdministrators.`);
  }
  if (!error.$metadata) return undefined;
  if (error.$metadata.httpStatusCode) return new CommandError('AwsCallFailed', describeError(error).replace(/\s+/g, ' '));
  return new CommandError('AwsUnreachable', `AWS cannot be reached (${message || error.code}). Check the network, the region and the endpoint.`);
}
