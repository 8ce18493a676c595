// The stored names of schema version 1. Deployed stacks and the command read them: add optional fields, but rename none.

import { DriftFinding, DriftProgress, DriftRecord } from '../../model/records/drift';
import { arrayCodec, mapField, objectCodec, setCodec } from '../codec';

const findingsCodec = arrayCodec(objectCodec<DriftFinding>({
  kind: 'kind', resource: 'resource', resourceType: 'resourceType', properties: 'properties', reason: 'reason', keys: mapField('keys', setCodec),
}));

export const driftRecordCodec = objectCodec<DriftRecord>({
  name: 'name', jobId: 'jobId', checkedAt: 'checkedAt', instanceCount: 'instanceCount', findings: mapField('findings', findingsCodec),
});

export const driftProgressCodec = objectCodec<DriftProgress>({
  jobId: 'jobId',
  step: 'step',
  findings: mapField('findings', findingsCodec),
  driftedKeys: mapField('driftedKeys', setCodec),
  resourceReadCount: 'resourceReadCount',
});
