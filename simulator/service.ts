import type { InstanceLocation } from './instance-location';

/** Input and output have the shapes of the SDK's command of the same name. */
export type ApiOperation = (input: any, caller: InstanceLocation) => unknown;

/** A service's operations, by name. */
export type Service = Readonly<Record<string, ApiOperation>>;

/** An AWS error response, such as `StackSetNotFoundException` with status 404. */
export class ServiceError extends Error {
  constructor(public readonly code: string, message: string, public readonly status = 400) {
    super(message);
  }
}
