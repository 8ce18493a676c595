// The stored names of schema version 1. Deployed stacks and the released provider read them: add optional fields, but rename none.

import { crc32 } from 'node:zlib';
import { InstanceKey } from '../../model/instance-key';
import { SentTimes } from '../../model/notification';
import { Organization } from '../../model/organization';
import { AdoptionScan } from '../../model/records/adoption-scan';
import { AssetBucketRecord, AssetBucketUser } from '../../model/records/asset-bucket';
import { DeletionApproval } from '../../model/records/deletion-state';
import { DriftProgress, DriftRecord } from '../../model/records/drift';
import { EncryptionRecord } from '../../model/records/encryption';
import { JobQueueEntry, JobRecord } from '../../model/records/job';
import { OperatorInput } from '../../model/records/operator-input';
import { PlanRecord } from '../../model/records/plan';
import { RolloutRecord, StageApproval } from '../../model/records/rollout';
import { StackSetRecord } from '../../model/records/stack-set';
import { WaveRecord } from '../../model/records/wave';
import { Codec, identityCodec, mapCodec, mapField, objectCodec, recordCodec, setCodec } from '../codec';
import { driftProgressCodec, driftRecordCodec } from './drift';
import { jobQueueCodec, jobRecordCodec } from './job';
import { organizationCodec, planRecordCodec } from './plan';
import { rolloutRecordCodec, stageApprovalCodec } from './rollout';
import { adoptionScanCodec, stackSetRecordCodec } from './stack-set';
import { waveRecordCodec } from './wave';

/** The type of each kind of record. The comments give its id. */
export interface RecordTypes {
  /** The plan id. */
  plan: PlanRecord;
  /** `getOrganizationRecordId`. The snapshot that all waves of the revision use. */
  organization: Organization;
  /** `getWaveRecordId`. */
  wave: WaveRecord;
  /** The plan id. The revision of the latest deployment that has begun. */
  attemptedRevision: string;
  /** The plan id. Its latest rollout. */
  rollout: RolloutRecord;
  /** `getStageApprovalId`. */
  stageApproval: StageApproval;
  /** The stack set name. */
  stackSet: StackSetRecord;
  /** `getRetainedStacksRecordId`. Stack ids by instance key. It outlives the record of its stack set. */
  retainedStacks: Record<string, string>;
  /** The stack set name. */
  adoptionScan: AdoptionScan;
  /** The hash of the wait handle's URL. */
  usedWaitHandle: Record<string, never>;
  /** The logical id of the output resource. Its recent values, newest first. */
  outputHistory: [propertiesHash: string, value: string][];
  /** The stack set name. */
  drift: DriftRecord;
  /** The stack set name. */
  driftProgress: DriftProgress;
  /** The notification type, followed by the plan id if it concerns one construct. */
  sentNotifications: SentTimes;
  /** `LAST_DEPLOYMENT_ID`. The last stack operation that sent a notification. */
  notifiedDeployment: { readonly startedAt: number };
  /** The region. */
  assetBucket: AssetBucketRecord;
  /** `ENCRYPTION_RECORD_ID`. */
  encryption: EncryptionRecord;
  /** The job id. */
  job: JobRecord;
  /** `JOB_QUEUE_ID`. Oldest first. */
  jobQueue: JobQueueEntry[];
  /** `OPERATOR_INPUT_ID`. */
  operatorInput: OperatorInput;
}

export type RecordKind = keyof RecordTypes;

export const RECORD_KINDS: { readonly [K in RecordKind]: { readonly storedKind: string; readonly codec: Codec<RecordTypes[K]> } } = {
  plan: { storedKind: 'plan', codec: planRecordCodec },
  organization: { storedKind: 'organization', codec: organizationCodec },
  wave: { storedKind: 'wave', codec: waveRecordCodec },
  attemptedRevision: { storedKind: 'attemptedRevision', codec: identityCodec() },
  rollout: { storedKind: 'rollout', codec: rolloutRecordCodec },
  stageApproval: { storedKind: 'stageApproval', codec: stageApprovalCodec },
  stackSet: { storedKind: 'set', codec: stackSetRecordCodec },
  retainedStacks: { storedKind: 'retainedStacks', codec: identityCodec() },
  adoptionScan: { storedKind: 'adoptionScan', codec: adoptionScanCodec },
  usedWaitHandle: { storedKind: 'handle', codec: identityCodec() },
  outputHistory: { storedKind: 'output', codec: identityCodec() },
  drift: { storedKind: 'drift', codec: driftRecordCodec },
  driftProgress: { storedKind: 'driftProgress', codec: driftProgressCodec },
  sentNotifications: { storedKind: 'sentNotifications', codec: identityCodec() },
  notifiedDeployment: { storedKind: 'notifiedDeployment', codec: identityCodec() },
  assetBucket: {
    storedKind: 'bucket',
    codec: objectCodec<AssetBucketRecord>({
      name: 'name',
      region: 'region',
      users: mapField('users', recordCodec(objectCodec<AssetBucketUser>({ firstRevision: 'since', retained: 'retained' }))),
    }),
  },
  encryption: {
    storedKind: 'encryption',
    codec: objectCodec<EncryptionRecord>({ keyArn: 'keyArn', status: 'status', clearTextIds: 'clearTextIds' }),
  },
  job: { storedKind: 'job', codec: jobRecordCodec },
  jobQueue: { storedKind: 'roster', codec: jobQueueCodec },
  operatorInput: {
    storedKind: 'operatorInput',
    codec: objectCodec<OperatorInput>({
      protectionOverrides: 'protectionOverrides',
      deletionApproval: mapField('deletionApproval', objectCodec<DeletionApproval>({ id: 'id', instances: mapField('instances', mapCodec(setCodec)) })),
    }),
  },
};

export const ENCRYPTION_RECORD_ID = 'encryption';
export const JOB_QUEUE_ID = 'roster';
export const LAST_DEPLOYMENT_ID = 'last';
export const OPERATOR_INPUT_ID = 'operatorInput';

/** A compressed stack id takes about 60 bytes, so 100,000 of them fill each of this many items to half of its 400 KB. */
const RETAINED_STACKS_SHARD_COUNT = 32;

export function getRetainedStacksRecordId(stackSetName: string, key: InstanceKey): string {
  return `${stackSetName}/${crc32(key) % RETAINED_STACKS_SHARD_COUNT}`;
}

export function getOrganizationRecordId(planId: string, revision: string): string {
  return `${planId}/${revision}`;
}

export function getWaveRecordId({ planId, runOrder }: Pick<WaveRecord, 'planId' | 'runOrder'>): string {
  return `${planId}/${runOrder}`;
}

export function getStageApprovalId(planId: string, stageName: string): string {
  return `${planId}/${stageName}`;
}
