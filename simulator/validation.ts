import { ServiceError } from './service';
import { StackFailure } from './template';

export function createValidationError(message: string): ServiceError {
  return new ServiceError('ValidationError', message);
}

export function checkAtMost(count: number, limit: number, itemName: string): void {
  if (count > limit) throw createValidationError(`The number of ${itemName} must be at most ${limit}, not ${count}`);
}

export function checkPattern(value: string | undefined, pattern: RegExp, member: string): void {
  if (value === undefined || !pattern.test(value)) {
    throw createValidationError(
      `Value '${value}' at '${member}' failed to satisfy constraint: Member must satisfy regular expression pattern: ${pattern.source}`,
    );
  }
}

/** Runs `check`, and converts a StackFailure to the API's ValidationError. */
export function rethrowAsValidationError<T>(check: () => T): T {
  try {
    return check();
  } catch (error) {
    throw error instanceof StackFailure ? createValidationError(error.message) : error;
  }
}
