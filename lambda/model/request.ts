import type { CloudFormationCustomResourceEvent } from 'aws-lambda';
import { computeHash } from '../../lib/contract/hash';
import { RESOURCE_TYPES } from '../../lib/contract/resource-properties';
import { getRevision } from './specs';

/** Resource properties as CloudFormation sends them: with stored names, and with every scalar converted to a string. */
export type RawProperties = Record<string, unknown>;

type EventField = 'RequestType' | 'ResponseURL' | 'StackId' | 'RequestId' | 'ResourceType' | 'LogicalResourceId';

/** A custom resource request, as its job stores it. */
export interface ResourceRequest extends Readonly<Pick<CloudFormationCustomResourceEvent, EventField>> {
  readonly PhysicalResourceId?: string;
  /** NoEcho values are encrypted, and the property `inputs` is omitted. */
  readonly ResourceProperties: RawProperties;
  /** The hash of the properties as CloudFormation sent them. See `getPropertiesHash`. */
  readonly propertiesHash?: string;
  /** Replaces `OldResourceProperties`, which would double the size of the job record. Update requests only. */
  readonly oldPropertyHashes?: { readonly revision: string; readonly propertiesHash: string };
}

/** The physical id of every resource except the cleanup resource. */
export const PHYSICAL_ID = 'ordered-stacksets';

const CLEANUP_ID_PREFIX = 'revision-';

/** Returns the physical id to send in the response to `request`. */
export function getPhysicalId(request: ResourceRequest, failed: boolean): string {
  // A new revision replaces the cleanup resource even if only a deploy-time value changed, so CloudFormation deletes the old one.
  if (request.ResourceType === RESOURCE_TYPES.cleanup && request.RequestType !== 'Delete') {
    return CLEANUP_ID_PREFIX + getPropertiesRevision(request.ResourceProperties);
  }
  // The Delete that follows a failed Create can arrive after the next Create has succeeded, so the two need different ids.
  return request.PhysicalResourceId ?? (failed ? `${PHYSICAL_ID}-failed` : PHYSICAL_ID);
}

/** Returns the revision of the cleanup resource of `request`. If its Create was cancelled, CloudFormation generated the physical id. */
export function getCleanupRevision({ PhysicalResourceId: id = '', ResourceProperties }: ResourceRequest): string {
  return id.startsWith(CLEANUP_ID_PREFIX) ? id.slice(CLEANUP_ID_PREFIX.length) : getPropertiesRevision(ResourceProperties);
}

/** A job that the release without encryption started has no `propertiesHash`, and its properties are as CloudFormation sent them. */
export function getPropertiesHash({ propertiesHash, ResourceProperties }: ResourceRequest): string {
  return propertiesHash ?? computeHash(ResourceProperties);
}

/** Like `getRevision`, without parsing, so that it also works on properties of a newer schema version. */
export function getPropertiesRevision({ planId, revision }: RawProperties): string {
  return getRevision({ planId: planId as string, revisionInputs: revision as unknown[] });
}
