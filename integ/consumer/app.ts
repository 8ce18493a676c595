// A user's app. The packaging test copies it into a project outside the checkout.
import { App, Stack } from 'aws-cdk-lib';
import { OrderedStackSets, StackSetTemplate } from 'cdk-ordered-stacksets';
import { Run, SimulatedOrganization } from 'cdk-ordered-stacksets/testing';

const stack = new Stack(new App({ outdir: 'cdk.out' }), 'Consumer');
const template = StackSetTemplate.fromString('Resources: { Topic: { Type: "AWS::SNS::Topic" } }');
new OrderedStackSets(stack, 'Sets', {
  targets: { organizationalUnits: ['Prod'] },
  stackSets: [{ name: 'second', runOrder: 2, template }, { name: 'first', runOrder: 1, template }],
});

const org = new SimulatedOrganization({
  accounts: [
    { id: '111111111111', name: 'Management', organizationalUnit: 'Root' },
    { id: '222222222222', name: 'Shop', organizationalUnit: 'Prod' },
  ],
  seed: 1,
});

void org.deploy(stack).then((run: Run) => {
  console.log(run.status, ...run.attempts.map(({ stackSet }) => stackSet));
  // @ts-expect-error This would compile if the declarations had degraded to `any`.
  return run.attempts[0].missing;
});
