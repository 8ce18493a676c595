// The stored names of schema version 1. Deployed stacks read them: add optional fields, but rename none.

import { GateWait, RolloutRecord, StageApproval, StageProgress } from '../../model/records/rollout';
import { WaveDefinitions } from '../../model/specs';
import { arrayCodec, mapCodec, mapField, objectCodec, recordCodec } from '../codec';
import { definitionSpecCodec } from './plan';
import { stackSetResultCodec } from './wave';

export const stageApprovalCodec = objectCodec<StageApproval>({ rolloutId: 'rolloutId', approver: 'approver', approvedAt: 'approvedAt' });

const stageProgressCodec = objectCodec<StageProgress>({
  name: 'name',
  hasWork: 'hasWork',
  approval: mapField('approval', stageApprovalCodec),
  startedAt: 'startedAt',
  needsBake: 'needsBake',
  wait: mapField('wait', objectCodec<GateWait>({ gate: 'gate', until: 'until' })),
});

export const rolloutRecordCodec = objectCodec<RolloutRecord>({
  id: 'id',
  planId: 'planId',
  deploymentKey: 'deploymentKey',
  passedRunOrders: 'passedRunOrders',
  catchUpAccounts: 'catchUpAccounts',
  lookahead: mapField('lookahead', arrayCodec(objectCodec<WaveDefinitions>({
    runOrder: 'runOrder', stackSets: mapField('stackSets', arrayCodec(definitionSpecCodec)),
  }))),
  stages: mapField('stages', arrayCodec(stageProgressCodec)),
  stepStates: 'stepStates',
  results: mapField('results', recordCodec(stackSetResultCodec)),
  finishedAccounts: 'finishedAccounts',
  isSerial: 'isSerial',
  delayedInstances: mapField('delayedInstances', mapCodec<number>()),
  mayOrganizationHaveChanged: 'mayOrganizationHaveChanged',
  failureReasons: 'failureReasons',
  failure: 'failure',
  isFailureReported: 'isFailureReported',
});
