import { NamedError } from '../lambda/named-error';
import { ServiceError } from '../service';
import { StackFailure } from '../template';
import type { ParentStack, Resource } from './parent-stack';

/** The time that CloudFormation adds to each create, update or delete of a resource. */
export const RESOURCE_SECONDS = 3;

export interface ResourceChange {
  readonly stack: ParentStack;
  readonly logicalId: string;
  readonly type: string;
  readonly properties: Record<string, any>;
  /** The existing resource in an update. Undefined in a create. */
  readonly previous?: Resource;
  /** Settles when CloudFormation stops waiting for this change. */
  readonly cancelled: Promise<void>;
  /** Sets the physical id that the Delete request uses if this create fails. */
  setPhysicalId(physicalId: string): void;
}

export type ProvisionResult = Pick<Resource, 'attributes' | 'attributesAreComplete'> & { readonly physicalId: string };

export interface ResourceType {
  /** Creates or updates the resource. Returning a new physical id means that the resource was replaced. */
  put(change: ResourceChange): ProvisionResult | Promise<ProvisionResult>;
  delete?(resource: Resource & ProvisionResult, stack: ParentStack): unknown;
}

export type ResourceTypes = Record<string, ResourceType>;

/** Returns the value of the name property `property` if it is set, or else a generated name, which updates keep. */
export function getPhysicalName({ stack, logicalId, properties, previous }: ResourceChange, property: string): string {
  // A new name replaces the resource (User Guide, "Stack failure options").
  if (previous?.status.endsWith('_COMPLETE') && stack.isRollbackDisabled && properties[property] !== previous.properties[property]) {
    throw new StackFailure('Replacement type updates not supported on stack with disable-rollback.');
  }
  if (properties[property]) return properties[property];
  return previous?.physicalId && !previous.properties[property] ? previous.physicalId : stack.generatePhysicalName(logicalId);
}

/** Returns the result of `promise`, or throws a StackFailure if `change` is cancelled first. */
export function raceWithCancellation<T>(change: ResourceChange, promise: Promise<T>): Promise<T> {
  const cancellation = change.cancelled.then(() => {
    throw new StackFailure(`Resource ${change.previous ? 'update' : 'creation'} cancelled`);
  });
  return Promise.race([promise, cancellation]);
}

/** Returns the status reason for a simulated AWS error. Rethrows any other error, since that is a bug in the simulator or a hook. */
export function getFailureReason(error: unknown): string {
  if (error instanceof StackFailure || error instanceof ServiceError || error instanceof NamedError) return error.message;
  throw error;
}
