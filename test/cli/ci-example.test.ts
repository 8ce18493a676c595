import { App } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { createCdkPipelineStack } from '../../examples/ci/pipeline';
import { createOrganization, MANAGEMENT_ACCOUNT_ID } from '../support/fixtures';
import { runCommandOnSimulator, synthesizeAssembly } from './command';

test('the CDK Pipelines example plans before its approval, with a command that works on its assembly', async () => {
  const env = { account: MANAGEMENT_ACCOUNT_ID, region: 'us-east-1' };
  const connectionArn = `arn:aws:codeconnections:us-east-1:${MANAGEMENT_ACCOUNT_ID}:connection/example`;
  const stack = createCdkPipelineStack(new App(), { env, repository: 'example/baseline', connectionArn });
  const assembly = synthesizeAssembly(stack);
  const template = Template.fromStack(stack);
  const [{ Properties: { Stages } }] = Object.values(template.findResources('AWS::CodePipeline::Pipeline'));
  expect(Stages.at(-1).Actions.toSorted((a, b) => a.RunOrder - b.RunOrder).map(({ Name }) => Name))
    .toEqual(['Plan', 'AcceptPlan', 'Baseline.Prepare', 'Baseline.Deploy']);

  const [, options] = /ordered-stacksets plan assembly ([\w -]+)/.exec(JSON.stringify(template.toJSON()))!;
  const org = createOrganization({ Sandbox: 1, Prod: 2 });
  const { code, stdout } = await runCommandOnSimulator(org, ['plan', assembly, ...options.split(' ')]).finally(() => org.close());
  expect([code, stdout]).toEqual([0, expect.stringContaining('Instances: 3 to create.')]);
});
