import { App, aws_ssm as ssm, CfnOutput, CfnParameter, CfnStackSet, Stack } from 'aws-cdk-lib';
import { createAssembly, createOrganization, MANAGEMENT, MEMBERS, TOPIC_TEMPLATE } from './support/probe';

describe('CDK stacks', () => {
  test('take parameters, and can be changed and deployed again', async () => {
    const org = createOrganization();
    const stack = new Stack(new App(), 'Plain');
    new ssm.StringParameter(stack, 'Size', { parameterName: '/size', stringValue: new CfnParameter(stack, 'InstanceSize').valueAsString });
    await expect(org.deploy(stack)).rejects.toThrow('Parameters: [InstanceSize] must have values');
    await org.deploy(stack, { parameters: { InstanceSize: 'large' } });
    new CfnOutput(stack, 'Where', { value: `${stack.account}/${stack.region}` });
    expect(await org.deploy(stack)).toMatchObject({ status: 'UPDATE_COMPLETE', outputs: { Where: `${MANAGEMENT}/us-east-1` } });
    expect(org.getParameter('/size')).toBe('large');
    await org.destroy(stack);
    expect(org.getParameter('/size')).toBeUndefined();
  });

  test('run the native stack set resource', async () => {
    const org = createOrganization();
    const stack = new Stack(new App(), 'Native');
    org.putObject('templates', 'topic.json', TOPIC_TEMPLATE);
    new CfnStackSet(stack, 'Set', {
      stackSetName: 'topic',
      permissionModel: 'SELF_MANAGED',
      templateUrl: 'https://templates.s3.us-east-1.amazonaws.com/topic.json',
      stackInstancesGroup: [{ deploymentTargets: { accounts: MEMBERS }, regions: ['us-east-1'] }],
    });
    const run = await org.deploy(stack);
    expect(run.attempts.map(({ account, status }) => [account, status]).sort()).toEqual(MEMBERS.map((id) => [id, 'SUCCEEDED']));
    expect(run.calls.map(({ operation }) => operation)).toContain('CreateStackInstances');
    expect((await org.destroy(stack)).status).toBe('DELETE_COMPLETE');
    expect(org.stackSetNames()).toEqual([]);
  });

  test('native stack sets retry throttled calls', async () => {
    const org = createOrganization();
    const stack = new Stack(new App(), 'Native');
    for (const name of 'abcdefghij') {
      new CfnStackSet(stack, name, { stackSetName: name, permissionModel: 'SELF_MANAGED', templateBody: TOPIC_TEMPLATE });
    }
    const run = await org.deploy(stack);
    expect(run.calls.map(({ error }) => error)).toContain('Throttling');
    expect([run.status, org.stackSetNames().length]).toEqual(['CREATE_COMPLETE', 10]);
  });

  test('an unknown stack name is rejected with the valid names', async () => {
    await expect(createOrganization().deploy({ ...createAssembly({}), stackName: 'Tset' })).rejects.toThrow(
      /^\[StackNotFound\] .* no stack named 'Tset'\. Set stackName to one of: Test\.$/,
    );
  });
});
