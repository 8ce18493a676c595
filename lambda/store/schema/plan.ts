// The stored names of schema version 1. Deployed stacks and the released provider read them: add optional fields, but rename none.

import { OperationPreferencesProperties, SecretSource, TemplateSource } from '../../../lib/contract/resource-properties';
import { Definition } from '../../model/definition';
import { Account, Organization, OrganizationalUnit, ResolvedSelectors } from '../../model/organization';
import { DeletionState, PendingDeletion } from '../../model/records/deletion-state';
import { ActivePlan, PlanRecord, PlanRevision, RetrySchedule } from '../../model/records/plan';
import { PlanSpec, StackSetDefinitionSpec, StackSetTargetSpec } from '../../model/specs';
import { arrayCodec, mapCodec, mapField, objectCodec, recordCodec, setCodec } from '../codec';

const CALL_OPTION_FIELDS = {
  name: 'name',
  permissionModel: 'permissionModel',
  callAs: 'callAs',
  preferences: mapField<OperationPreferencesProperties>('preferences'),
  dependsOn: 'dependsOn',
};

const DEFINITION_FIELDS = {
  template: mapField<TemplateSource>('template'),
  parameters: 'parameters',
  secretParameters: mapField<Record<string, SecretSource>>('secretParameters'),
  noEcho: 'noEcho',
  capabilities: 'capabilities',
  description: 'description',
  tags: 'tags',
  administrationRoleArn: 'administrationRoleArn',
  executionRoleName: 'executionRoleName',
  executionRoleTemplate: mapField<TemplateSource>('executionRoleTemplate'),
};

export const definitionCodec = objectCodec<Definition>(DEFINITION_FIELDS);

const targetSpecCodec = objectCodec<StackSetTargetSpec>({
  ...CALL_OPTION_FIELDS,
  runOrder: 'runOrder',
  targets: mapField('targets'),
  regions: 'regions',
  restrictions: mapField('restrictions'),
  secondarySelectors: mapField('otherTargets'),
  retain: 'retain',
  terminationProtection: 'terminationProtection',
  adopt: 'adopt',
  protectedRegions: 'protectedRegions',
  stated: mapField('stated'),
  barrier: 'barrier',
});

export const definitionSpecCodec = objectCodec<StackSetDefinitionSpec>({
  ...CALL_OPTION_FIELDS,
  ...DEFINITION_FIELDS,
  overrides: mapField('overrides'),
  canary: mapField('canary'),
  allowedFailures: 'allowedFailures',
});

const planSpecCodec = objectCodec<PlanSpec>({
  format: 'format',
  planId: 'planId',
  revisionInputs: mapField('revision'),
  timeoutSeconds: 'timeoutSeconds',
  stackSets: mapField('stackSets', arrayCodec(targetSpecCodec)),
  siblingStackSetNames: 'neighbours',
  followAccounts: 'followAccounts',
  retainOnAccountRemoval: 'retainOnAccountRemoval',
  deleteAfterSeconds: 'deleteAfterSeconds',
  maxDeletedStacks: 'maxDeletedStacks',
  confirmationToken: 'confirmationToken',
  retainByDefault: 'retainByDefault',
  stages: mapField('stages'),
  changeCalendars: 'changeCalendars',
  isPerAccount: 'isPerAccount',
  alarmRoleName: 'alarmRoleName',
  writtenValueHashes: 'writtenValueHashes',
  externalReads: 'externalReads',
  accountLookups: 'accountLookups',
});

const deletionStateCodec = objectCodec<DeletionState>({
  approved: mapField('approved', mapCodec(setCodec)),
  pending: mapField('pending', mapCodec(mapCodec(objectCodec<PendingDeletion>({ since: 'since', requiresApproval: 'requiresApproval' })))),
  recentExpirations: mapField('recentExpirations', arrayCodec(objectCodec<DeletionState['recentExpirations'][number]>({
    time: 'time', stackCount: 'stackCount',
  }))),
  appliedApprovalId: 'appliedApprovalId',
  isConfirmed: 'isConfirmed',
});

const REVISION_FIELDS = {
  revision: 'revision',
  deploymentNumber: 'deploymentNumber',
  confirmedAlarmArns: 'confirmedAlarmArns',
  deletions: mapField('deletions', deletionStateCodec),
  resolvedSelectors: mapField('pins', objectCodec<ResolvedSelectors>({ ouIds: 'units', accountIds: 'accounts' })),
};

export const planRecordCodec = objectCodec<PlanRecord>({
  id: 'id',
  createdAt: 'createdAt',
  updatedAt: 'changedAt',
  current: mapField('current', objectCodec<ActivePlan['current']>({ ...REVISION_FIELDS, spec: mapField('spec', planSpecCodec) })),
  previous: mapField('previous', objectCodec<PlanRevision>(REVISION_FIELDS)),
  previousStackSets: mapField('outgoing', recordCodec(targetSpecCodec)),
  status: {
    toFields: (status) => ({ settled: status === 'succeeded', abandoned: status === 'createRolledBack' || undefined }),
    fromFields: ({ settled, abandoned }) => (abandoned ? 'createRolledBack' : settled ? 'succeeded' : 'inProgress'),
  },
  rolledBackRevision: 'undone',
  retry: mapField('retry', objectCodec<RetrySchedule>({ dueAt: 'at', attemptCount: 'count', membershipHash: 'placement' })),
});

export const organizationCodec = objectCodec<Organization>({
  rootId: 'rootId',
  managementAccountId: 'managementAccount',
  accounts: mapField('accounts', arrayCodec(objectCodec<Account>({ id: 'id', name: 'name', email: 'email', state: 'state', parentId: 'parent' }))),
  organizationalUnits: mapField('units', arrayCodec(objectCodec<OrganizationalUnit>({ id: 'id', path: 'path', parentId: 'parent' }))),
});
