import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { EPOCH_MS, useEndpoint } from './support/endpoint';
import { createAssembly } from './support/probe';

const fixture = useEndpoint();

test('LastUpdatedTime is absent after the creation, and is then the start of the latest update', async () => {
  for (const version of [0, 1, 2]) {
    const { start } = await fixture.org.deploy(createAssembly({ Topic: { Type: 'AWS::SNS::Topic', Properties: { DisplayName: `v${version}` } } }));
    const [stack] = (await new CloudFormation(fixture.config).describeStacks({ StackName: 'Test' })).Stacks!;
    expect(stack.CreationTime).toEqual(new Date(EPOCH_MS));
    expect(stack.LastUpdatedTime).toEqual(version === 0 ? undefined : new Date(EPOCH_MS + Math.round(start * 1000)));
  }
});
