import { createAssembly, createOrganization, createProbe, getLoggedValues, MEMBERS, SdkCall, TOPIC_TEMPLATE, withSdkCalls } from './support/probe';

const createAllowStatement = (Action: string | string[], Resource: string | string[] = '*', Condition?: object) =>
  ({ Effect: 'Allow', Action, Resource, Condition });
const createSetCall = (more = {}): SdkCall => ['CloudFormation', 'createStackSet', { StackSetName: 'topic', TemplateBody: TOPIC_TEMPLATE, ...more }];
const Tags = [{ Key: 'owner', Value: 'us' }];

/** Returns the denied action and resource of each call, or undefined if the call was allowed. */
async function listDeniedActions(statements: object[], ...calls: SdkCall[]) {
  const org = createOrganization({ executionRoles: ['Reader'] });
  org.putObject('templates', 'topic.json', TOPIC_TEMPLATE);
  const run = await org.deploy(createAssembly({ A: createProbe(withSdkCalls(...calls)) }, { statements }));
  return getLoggedValues(run, 'result').map(({ message }) => message?.replace(/.*to perform: /, ''));
}

test.each([
  ['tags', { Tags }, 'cloudformation:TagResource'],
  ['a role', { AdministrationRoleARN: 'arn:aws:iam::111111111111:role/Admin' }, 'iam:PassRole'],
  [
    'a template URL',
    { TemplateBody: undefined, TemplateURL: 'https://s3.us-east-1.amazonaws.com/templates/topic.json' },
    's3:GetObject on resource: arn:aws:s3:::templates/topic.json',
  ],
  ['CallAs', { CallAs: 'DELEGATED_ADMIN' }, 'not a delegated administrator'],
])('creating a set with %s needs more than CreateStackSet', async (_name, input, expectedError) => {
  expect(await listDeniedActions([createAllowStatement('cloudformation:CreateStackSet')], createSetCall(input), createSetCall()))
    .toEqual([expect.stringContaining(expectedError), undefined]);
});

test('CreateStackSet cannot be scoped to a set, and an explicit deny wins', async () => {
  const expectedDenials = ['cloudformation:CreateStackSet on resource: *'];
  expect(await listDeniedActions([createAllowStatement('*', 'arn:aws:cloudformation:*:*:stackset/*')], createSetCall())).toEqual(expectedDenials);
  expect(await listDeniedActions([createAllowStatement('*'), { ...createAllowStatement('cloudformation:Create*'), Effect: 'Deny' }], createSetCall()))
    .toEqual(expectedDenials);
});

test.each([
  [['stackset/topic:*'], expect.stringContaining('stackset-target/topic:')],
  [['stackset/topic:*', 'stackset-target/*'], expect.stringContaining('type/resource/AWS-SNS-Topic')],
  [['stackset/topic:*', 'stackset-target/*', 'type/resource/*'], undefined],
])('CreateStackInstances requires the stack set, target and type resources: %j', async (resources, expectedError) => {
  const statements = [
    createAllowStatement('cloudformation:CreateStackSet'),
    createAllowStatement('cloudformation:*', resources.map((resource) => `arn:aws:cloudformation:*:*:${resource}`)),
  ];
  const input = { StackSetName: 'topic', Accounts: MEMBERS, Regions: ['us-east-1'] };
  expect(await listDeniedActions(statements, createSetCall(), ['CloudFormation', 'createStackInstances', input])).toEqual([undefined, expectedError]);
});

test.each(
  [['us', undefined], ['them', expect.stringContaining('DeleteStackSet')]],
)('a condition on the owner tag is enforced: %s', async (owner, expectedError) => {
  const statements = [
    createAllowStatement(['cloudformation:CreateStackSet', 'cloudformation:TagResource'], '*', { Null: { 'aws:RequestTag/owner': false } }),
    createAllowStatement('cloudformation:DeleteStackSet', '*', { StringEquals: { 'aws:ResourceTag/owner': owner } }),
  ];
  expect(await listDeniedActions(statements, createSetCall({ Tags }), ['CloudFormation', 'deleteStackSet', { StackSetName: 'topic' }]))
    .toEqual([undefined, expectedError]);
});

test('only an existing role can be assumed, and its session policy is enforced', async () => {
  const assumeRoleCall = (name: string): SdkCall => ['STS', 'assumeRole', {
    RoleArn: `arn:aws:iam::${MEMBERS[0]}:role/${name}`,
    RoleSessionName: 'probe',
    Policy: JSON.stringify({
      Statement: [createAllowStatement('cloudformation:DescribeStacks')],
    }),
  }];
  expect(
    await listDeniedActions(
      [createAllowStatement('sts:AssumeRole')],
      assumeRoleCall('Missing'),
      assumeRoleCall('Reader'),
      ['CloudFormation', 'describeStacks', {}],
      ['SSM', 'getParameter', { Name: '/a' }],
    ),
  )
    .toEqual([
      expect.stringContaining('role/Missing'), undefined, undefined, `ssm:GetParameter on resource: arn:aws:ssm:us-east-1:${MEMBERS[0]}:parameter/a`,
    ]);
});

test("a role's inline policies are limited to 10,240 characters in total", async () => {
  const statements = [createAllowStatement('s3:GetObject', 'x'.repeat(6000))];
  const Policy = { Type: 'AWS::IAM::Policy', Properties: { Roles: [{ Ref: 'Role' }], PolicyDocument: { Statement: statements } } };
  expect((await createOrganization().deploy(createAssembly({ Policy }, { statements }))).reason)
    .toContain('Maximum policy size of 10240 bytes exceeded');
});
