import { join } from 'node:path';
import { aws_iam as iam, Duration, Stack, StackProps } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { OrderedStackSets, StackSetTemplate } from '../../lib';

/** Declares a stack set whose changes reach the OU `Sandbox` first, and a role that can approve them for the other accounts. */
export function createStagedStack(scope: Construct, props?: StackProps): Stack {
  const stack = new Stack(scope, 'Baseline', { stackName: 'Baseline', ...props });
  const baseline = new OrderedStackSets(stack, 'StackSets', {
    targets: { organizationalUnits: ['Root'] },
    stages: [
      { name: 'sandbox', targets: { organizationalUnits: ['Sandbox'] }, bakeTime: Duration.minutes(30) },
      { name: 'prod', requireApproval: true },
    ],
  });
  baseline.addStackSet({ name: 'alerting', template: StackSetTemplate.fromFile(join(__dirname, '..', 'lza', 'templates', 'alerting.yaml')) });
  baseline.grantApprove(new iam.Role(stack, 'Approver', { roleName: 'BaselineApprover', assumedBy: new iam.AccountRootPrincipal() }));
  return stack;
}
