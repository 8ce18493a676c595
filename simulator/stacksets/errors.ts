import { ServiceError } from '../service';
import { checkPattern } from '../validation';

export function createNotFoundError(resourceKind: 'Stack' | 'StackSet' | 'StackInstance' | 'Operation', message: string): ServiceError {
  return new ServiceError(`${resourceKind}NotFoundException`, message, 404);
}

export function createConflictError(name: string, message: string): ServiceError {
  return new ServiceError(`${name}Exception`, message, 409);
}

export function createOperationInProgressError(set: { arn: string }): ServiceError {
  return createConflictError('OperationInProgress', `Another Operation on StackSet ${set.arn} is in progress`);
}

export function createLimitExceededError(message: string): ServiceError {
  return new ServiceError('LimitExceededException', message);
}

export function checkToken(value: string | undefined, member: string): void {
  if (value !== undefined) checkPattern(value, /^[a-zA-Z0-9][-a-zA-Z0-9]{0,127}$/, member);
}
