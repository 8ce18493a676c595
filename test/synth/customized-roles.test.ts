import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, aws_iam as iam, Stack } from 'aws-cdk-lib';
import { OrderedStackSets, PermissionModel } from '../../lib';
import { createTemplate } from '../support/fixtures';

test('with Role.customizeRoles, the template has no IAM resource, and the policy report has every grant', () => {
  const app = new App();
  const rolePaths = ['OrderedStackSetsProvider/Role', 'OrderedStackSetsProvider/LoopRole', 'Sets/Administration/Role'];
  iam.Role.customizeRoles(app, { usePrecreatedRoles: Object.fromEntries(rolePaths.map((path, index) => [`Baseline/${path}`, `role${index}`])) });
  new OrderedStackSets(new Stack(app, 'Baseline'), 'Sets', {
    permissionModel: PermissionModel.selfManaged({ createAdministrationRole: true }),
    stackSets: [{ name: 'alarms', template: createTemplate(), adopt: true, targets: { accounts: ['Audit'] } }],
  });

  const assembly = app.synth();
  const resourceTypes = Object.values<any>(assembly.stacks[0].template.Resources).map(({ Type }) => Type);
  expect(resourceTypes.filter((type) => type.startsWith('AWS::IAM::'))).toEqual([]);
  const report = readFileSync(join(assembly.directory, 'iam-policy-report.txt'), 'utf8');
  for (const expected of ['dynamodb:PutItem', 'lambda:InvokeFunction', 'stackset/alarms', '.template', 'StackSetExecutionRole']) {
    expect(report).toContain(expected);
  }
});
