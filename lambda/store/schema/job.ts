// The stored names of schema version 1. Deployed stacks and the released provider read them: add optional fields, but rename none.

import { computeHash } from '../../../lib/contract/hash';
import { JobInput, JobQueueEntry, JobRecord, JobResult, ReconciliationTrigger } from '../../model/records/job';
import { ResourceRequest } from '../../model/request';
import { arrayCodec, Codec, enumCodec, mapField, objectCodec } from '../codec';

const requestCodec = objectCodec<ResourceRequest>({
  RequestType: 'RequestType',
  ResponseURL: 'ResponseURL',
  StackId: 'StackId',
  RequestId: 'RequestId',
  ResourceType: 'ResourceType',
  LogicalResourceId: 'LogicalResourceId',
  PhysicalResourceId: 'PhysicalResourceId',
  ResourceProperties: mapField('ResourceProperties'),
  propertiesHash: 'propertiesHash',
  oldPropertyHashes: mapField('replaces', objectCodec<NonNullable<ResourceRequest['oldPropertyHashes']>>({
    revision: 'revision', propertiesHash: 'properties',
  })),
});

interface JobInputFields {
  readonly kind: Exclude<JobInput['kind'], 'encryptRecords' | 'detectDrift'>;
  readonly request?: ResourceRequest;
  readonly trigger?: ReconciliationTrigger;
  readonly planId?: string;
  readonly revision?: string;
}

const inputFieldsCodec = objectCodec<JobInputFields>({
  kind: mapField('kind', enumCodec({ request: 'request', reconcile: 'reconcile', pruneAfterCreate: 'settle' })),
  request: mapField('request', requestCodec),
  trigger: {
    toFields: (trigger) => (trigger ? { byHand: trigger === 'manual', approval: trigger === 'approval' || undefined } : {}),
    fromFields: ({ byHand, approval }) => (byHand === undefined ? undefined : byHand ? 'manual' : approval ? 'approval' : 'schedule'),
  },
  planId: 'planId',
  revision: 'revision',
}) as Codec<JobInput>;

/** A release that lacks a kind of job reads this as the prune of a plan that does not exist, and ends the job without a change. */
const NO_OP_INPUT = { kind: 'settle', planId: 'none', revision: 'none' };

const jobInputCodec: Codec<JobInput> = {
  encode(input) {
    if (input.kind === 'detectDrift') return { ...NO_OP_INPUT, detectsDrift: { planId: input.planId } };
    return input.kind === 'encryptRecords' ? { ...NO_OP_INPUT, encryptsRecords: true } : inputFieldsCodec.encode(input);
  },
  decode(stored) {
    if (stored.detectsDrift) return { kind: 'detectDrift', planId: stored.detectsDrift.planId };
    return stored.encryptsRecords ? { kind: 'encryptRecords' } : inputFieldsCodec.decode(stored);
  },
};

export const jobRecordCodec = objectCodec<JobRecord>({
  id: 'id',
  input: mapField('order', jobInputCodec),
  startedAt: 'startedAt',
  heartbeatAt: 'seenAt',
  phase: 'phase',
  deploymentKey: 'deploymentKey',
  rolloutId: 'rolloutId',
  isHandedOver: 'isHandedOver',
  timeoutMs: 'deadline',
  holdsLock: 'hasTurn',
  cancellationReason: 'stop',
  crashCount: 'crashes',
  usesSharedRateLimit: 'pooled',
  memoizedResults: mapField('memo'),
  failureReasons: 'reasons',
  waitHandle: 'waitHandle',
  isExpressMode: 'express',
  responseSent: 'answered',
  canHandOver: 'canHandOver',
  isInBackground: 'isInBackground',
  result: mapField('result', objectCodec<JobResult>({ failure: 'failure', attributes: 'attributes' })),
  finished: 'finished',
});

export const jobQueueCodec = arrayCodec(objectCodec<JobQueueEntry>({
  jobId: 'jobId',
  category: mapField('lane', enumCodec({ deploy: 'deploy', rollback: 'restore', destroy: 'teardown', prune: 'cleanup', reconcile: 'reconcile' })),
  lockKey: 'turnKey',
  deploymentKey: 'deploymentKey',
}));

/** Returns the id of the `pruneAfterCreate` job that the job `parentJobId` starts. */
export function getPruneJobId(parentJobId: string): string {
  return `settle-${parentJobId}`;
}

/** Returns the id of the `encryptRecords` job that the job `parentJobId` starts. */
export function getEncryptionJobId(parentJobId: string): string {
  return `encrypt-${computeHash(parentJobId)}`;
}

export const DRIFT_JOB_PREFIX = 'drift-';
