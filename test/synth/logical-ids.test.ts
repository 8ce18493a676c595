import { App, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { OrderedStackSets, PermissionModel, StackSetTemplate } from '../../lib';

function listLogicalIds() {
  const stack = new Stack(new App(), 'Baseline');
  const template = StackSetTemplate.fromString('{"Resources":{"Queue":{"Type":"AWS::SQS::Queue"}},"Outputs":{"Url":{"Value":{"Ref":"Queue"}}}}');
  const stackSets = new OrderedStackSets(stack, 'Sets', {
    permissionModel: PermissionModel.selfManaged({ createAdministrationRole: true }),
    targets: { organizationalUnits: ['Prod'] },
  });
  stackSets.addExecutionRole();
  stackSets.addStackSet({ name: 'queues', runOrder: 2, template }).output('Url', { account: 'Audit', roleName: 'Reader' });
  return Object.keys(Template.fromStack(stack).toJSON().Resources).sort();
}

// CloudFormation replaces a resource whose logical id changes, and a replaced state table loses every record.
// The ids of the cleanup resource, the policy and the wait conditions end in a hash, so this also pins the resource properties.
test('logical ids do not change between releases', () => {
  expect(listLogicalIds()).toEqual([
    'OrderedStackSetsNotifier1CEC5C2F',
    'OrderedStackSetsProviderAccountEventsF652EF96',
    'OrderedStackSetsProviderAccountEventsPermission93329EAC',
    'OrderedStackSetsProviderEncryptionKey456DCC85',
    'OrderedStackSetsProviderHandler81CC0B91',
    'OrderedStackSetsProviderLedger1FF7DA1C',
    'OrderedStackSetsProviderLogs7528E376',
    'OrderedStackSetsProviderLoop81FC935A',
    'OrderedStackSetsProviderLoopRole15B27841',
    'OrderedStackSetsProviderRoleE66D1537',
    'OrderedStackSetsProviderSchedule2902D047',
    'OrderedStackSetsProviderSchedulePermissionB1E3F62C',
    'OrderedStackSetsProviderUpdatePolicyE15F269F',
    'SetsAdministrationAssume89805323824826f5AC623489',
    'SetsAdministrationRole7E3598C0',
    'SetsCleanup827E693E4d762d91b4',
    'SetsGrants54E1A35Ee8933704a3',
    'SetsOutput11c4faa02adf8f627D421711',
    'SetsPlanAB514B19',
    'SetsWave17BE87260',
    'SetsWave1FinishedDAC65E014d762d91b4',
    'SetsWave1Handle97433F0D4d762d91b4',
    'SetsWave270BC143C',
    'SetsWave2FinishedC58699184d762d91b4',
    'SetsWave2Handle487C989C4d762d91b4',
  ]);
});
