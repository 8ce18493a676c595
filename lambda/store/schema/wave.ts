// The stored names of schema version 1. Deployed stacks and the released provider read them: add optional fields, but rename none.

import { WaveRecord } from '../../model/records/wave';
import { StackSetResult } from '../../model/stack-set-result';
import { arrayCodec, mapCodec, mapField, objectCodec } from '../codec';
import { definitionSpecCodec } from './plan';

export const stackSetResultCodec = objectCodec<StackSetResult>({
  name: 'name',
  succeededCount: 'done',
  remainingCount: 'remaining',
  hasChanges: 'hasChanges',
  failures: mapField('failures', mapCodec<string>()),
  skippedAccounts: 'excused',
  errorMessage: 'problem',
  blockingOperationId: 'waitingFor',
  passed: 'passed',
});

export const waveRecordCodec = objectCodec<WaveRecord>({
  planId: 'planId',
  runOrder: 'runOrder',
  revision: 'revision',
  stackSets: mapField('stackSets', arrayCodec(definitionSpecCodec)),
  backup: mapField('backup'),
  succeededPlanTimestamp: 'passedFor',
  heldBackAccounts: 'heldBack',
  previousHeldBackAccounts: 'heldBefore',
  rolledBackPropertiesHash: 'undone',
  results: mapField('outcomes', arrayCodec(stackSetResultCodec)),
});
