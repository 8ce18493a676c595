import { randomUUID } from 'node:crypto';
import type { CreateStackSetInput, StackSetOperationPreferences } from '@aws-sdk/client-cloudformation';
import { buildParameters, ProbeEnvironment, ProbeSession } from './session';

export interface Answer {
  readonly value: boolean;
  /** The part of AWS's response from which `value` follows. */
  readonly evidence: string;
}

/** The answers are keyed by a flag of `DEFAULT_UNKNOWNS`, or by the name of a behaviour that the provider assumes to be true. */
export type Probe = (session: ProbeSession, environment: ProbeEnvironment) => AsyncIterable<[name: string, answer: Answer]>;

const ROLE_CAPABILITIES: CreateStackSetInput['Capabilities'] = ['CAPABILITY_NAMED_IAM', 'CAPABILITY_AUTO_EXPAND'];

/** Answers true if `request` fails with an error that matches `pattern`. Any other error is no answer, and is thrown. */
async function checkRejection(request: Promise<unknown>, pattern: RegExp): Promise<Answer> {
  try {
    await request;
    return { value: false, evidence: 'accepted' };
  } catch (error) {
    if (!pattern.test(String(error))) throw error;
    return { value: true, evidence: String(error) };
  }
}

const probeTargetedUpdate: Probe = async function* (session, { cloudFormation, accountIds: [first, second] }) {
  const stackSet = await session.createStackSet({ Description: 'probe' });
  await stackSet.createInstances(first, second);
  const update = await stackSet.updateValue('second', stackSet.buildTargets(first));
  const { Status } = await stackSet.describeInstance(second);
  const evidence = `the other instance is ${Status}; TotalStackInstancesCount is ${update.StatusDetails?.TotalStackInstancesCount}`;
  yield ['updateStackSetHonorsAccountFilter', { value: Status === 'OUTDATED', evidence }];

  const { Description, ManagedExecution } = await stackSet.describeStackSet();
  yield ['omittedSettingsKept', { value: Description === 'probe', evidence: `Description is ${Description}` }];
  yield ['omittedManagedExecutionKept', { value: ManagedExecution?.Active === true, evidence: `Active is ${ManagedExecution?.Active}` }];

  await stackSet.waitForOperation(cloudFormation.updateStackInstances(stackSet.buildTargets(second)));
  const updated = await stackSet.describeInstance(second);
  yield ['updateStackInstancesAppliesDefinition', { value: updated.Status === 'CURRENT', evidence: `the instance is ${updated.Status}` }];

  const detection = await stackSet.waitForOperation(cloudFormation.detectStackSetDrift(stackSet.input));
  const checked = await stackSet.describeInstance(second);
  yield ['driftDetectionKeepsStatus', {
    value: checked.Status === updated.Status && detection.Action === 'DETECT_DRIFT',
    evidence: `the instance is ${checked.Status}; LastOperationId is ${checked.LastOperationId === detection.OperationId ? 'overwritten' : 'kept'}`,
  }];
};

const probeFailedCreate: Probe = async function* (session, { cloudFormation, deleteMemberStack, accountIds: [accountId] }) {
  const stackSet = await session.createStackSet();
  const targets = stackSet.buildTargets(accountId);
  await stackSet.waitForOperation(cloudFormation.createStackInstances({ ...targets, ParameterOverrides: buildParameters('fail') }));
  const failed = await stackSet.describeInstance(accountId);
  if (failed.StackInstanceStatus?.DetailedStatus !== 'FAILED') throw new Error(`The create did not fail: the instance is ${failed.Status}.`);
  yield ['failedCreateHasStackId', { value: Boolean(failed.StackId), evidence: `StackId is ${failed.StackId}; ${failed.StatusReason}` }];

  await stackSet.waitForOperation(cloudFormation.updateStackInstances({ ...targets, ParameterOverrides: [] }));
  const repaired = await stackSet.describeInstance(accountId);
  yield ['clearedOverridesRepairFailedCreate', { value: repaired.Status === 'CURRENT', evidence: `the instance is ${repaired.Status}` }];

  await deleteMemberStack(repaired);
  await stackSet.updateValue('second');
  const { StatusReason = '' } = await stackSet.describeInstance(accountId);
  yield ['deletedStackReportedByStatus', { value: StatusReason.includes('DELETE_COMPLETE'), evidence: StatusReason }];
  yield ['deletedStackNamedInReason', { value: StatusReason.includes(repaired.StackId!.split('/')[1]), evidence: StatusReason }];
};

const probeConcurrentOperations: Probe = async function* (session, { cloudFormation, sleep, accountIds }) {
  const stackSet = await session.createStackSet();
  const requests = accountIds.map((accountId) => ({ ...stackSet.buildTargets(accountId), OperationId: `probe-${randomUUID()}` }));
  for (const request of requests) await cloudFormation.createStackInstances(request);
  yield ['repeatedOperationIdRejected', await checkRejection(cloudFormation.createStackInstances(requests[1]), /OperationIdAlreadyExists/)];

  // UpdateStackSet conflicts with the creates, so it is queued.
  const { OperationId } = await cloudFormation.updateStackSet({ ...stackSet.input, UsePreviousTemplate: true });
  const rejection = await checkRejection(cloudFormation.stopStackSetOperation({ ...stackSet.input, OperationId }), /InvalidOperation/);
  yield ['queuedOperationStoppable', { ...rejection, value: !rejection.value }];

  // The second operation is read first, so two RUNNING statuses prove an overlap.
  const readStatus = async (index: number): Promise<string> => (await stackSet.describeOperation(requests[index].OperationId)).Status!;
  let secondStatus;
  while ((secondStatus = await readStatus(1)) === 'QUEUED') await sleep(1);
  const firstStatus = await readStatus(0);
  yield ['concurrentManagedExecution', { value: firstStatus === 'RUNNING', evidence: `when the second was ${secondStatus}, the first was ${firstStatus}` }];
};

const probeFilteredDelete: Probe = async function* (session, { cloudFormation, accountIds }) {
  const stackSet = await session.createStackSet();
  await stackSet.createInstances(...accountIds);
  await stackSet.waitForOperation(cloudFormation.deleteStackInstances({ ...stackSet.buildTargets(accountIds[1]), RetainStacks: false }));
  const remaining = await checkRejection(stackSet.describeInstance(accountIds[0]), /StackInstanceNotFound/);
  yield ['deleteHonorsAccountFilter', { value: !remaining.value, evidence: `the other instance ${remaining.value ? 'was deleted' : 'exists'}` }];
  const { Summaries = [] } = await cloudFormation.listStackSetAutoDeploymentTargets(stackSet.input);
  yield ['filteredDeleteUnregistersUnit', { value: Summaries.length === 0, evidence: `the stack set has ${Summaries.length} target OU(s)` }];
};

const probeValidation: Probe = async function* (session, { cloudFormation, region, accountIds: [accountId] }) {
  const TemplateBody = JSON.stringify({
    Parameters: { Value: { Type: 'AWS::SSM::Parameter::Value<String>', Default: '/ordered-stacksets-probe/missing' } },
    Resources: { Handle: { Type: 'AWS::CloudFormation::WaitConditionHandle' } },
  });
  yield ['ssmCheckedInAdministrator', await checkRejection(session.createStackSet({ TemplateBody }), /ordered-stacksets-probe\/missing/)];

  const stackSet = await session.createStackSet();
  const checkPreferences = (OperationPreferences: StackSetOperationPreferences): Promise<Answer> => checkRejection(
    stackSet.waitForOperation(cloudFormation.createStackInstances({ ...stackSet.buildTargets(accountId), OperationPreferences })), /ValidationError/,
  );
  yield ['strayRegionOrderRejected', await checkPreferences({ RegionConcurrencyType: 'PARALLEL', RegionOrder: [region] })];
  yield ['excessConcurrencyRejected', await checkPreferences({ MaxConcurrentCount: 5, FailureToleranceCount: 0 })];
};

/** Leaves a role stack in the first account, because StackSets never deletes one. */
const probeExecutionRole: Probe = async function* (session, { cloudFormation, partition, managementAccountId, accountIds: [accountId] }) {
  const ExecutionRoleName = `stacksets-exec-custom-probe-${randomUUID().slice(0, 8)}`;
  const AWS = `arn:${partition}:iam::${managementAccountId}:role/aws-service-role/stacksets.cloudformation.amazonaws.com/`
    + 'AWSServiceRoleForCloudFormationStackSetsOrgAdmin';
  const buildPolicy = (statement: object): object => ({ Version: '2012-10-17', Statement: [{ Effect: 'Allow', ...statement }] });
  const Properties = {
    RoleName: ExecutionRoleName,
    AssumeRolePolicyDocument: buildPolicy({ Action: 'sts:AssumeRole', Principal: { AWS } }),
    Policies: [{ PolicyName: 'Deploy', PolicyDocument: buildPolicy({ Action: ['cloudformation:*', 's3:GetObject', 'sns:Publish'], Resource: '*' }) }],
  };
  const ExecutionRoleTemplateBody = JSON.stringify({
    Resources: { Role: { Type: 'AWS::IAM::Role', Properties } }, Outputs: { StackSetExecutionRoleName: { Value: { Ref: 'Role' } } },
  });
  const roleInput = { ExecutionRoleName, ExecutionRoleTemplateBody, Capabilities: ROLE_CAPABILITIES };
  const stackSet = await session.createStackSet(roleInput);
  await stackSet.createInstances(accountId);
  await stackSet.updateValue('second', { ...stackSet.buildTargets(accountId), Capabilities: ROLE_CAPABILITIES });
  const keptName = (await stackSet.describeStackSet()).ExecutionRoleName;
  yield ['omittedExecutionRoleKept', { value: keptName === ExecutionRoleName, evidence: `ExecutionRoleName is ${keptName}` }];

  const other = await session.createStackSet(roleInput);
  const { StatusDetails } = await other.waitForOperation(cloudFormation.createStackInstances(other.buildTargets(accountId)));
  const failedCount = StatusDetails?.Stages?.RoleProvisioning?.FailedAccountsCount ?? 0;
  const { StatusReason } = await other.describeInstance(accountId);
  yield ['executionRoleNameConflicts', { value: failedCount > 0, evidence: `role provisioning failed in ${failedCount} account(s); ${StatusReason}` }];
};

/** The most important comes first: every canary of a changed stack set relies on a targeted update. */
export const PROBES = { probeTargetedUpdate, probeFailedCreate, probeConcurrentOperations, probeFilteredDelete, probeValidation, probeExecutionRole };
