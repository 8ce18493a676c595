import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Annotations, App, aws_s3 as s3, aws_ssm as ssm, CfnParameter, Stack } from 'aws-cdk-lib';
import { createBaselineStack } from '../../examples/baseline/app';
import { PermissionModel, SecretReference, StackSetTemplate } from '../../lib';
import { writeConfigDirectory, buildCustomizations } from '../lza/config-directory';
import { createEmptyStack, createStack, createTemplate } from '../support/fixtures';
import { synthesizeAssembly, expectOneLineError, writeTemporaryFile, runCommand, createTemporaryPath } from './command';
import { listReportedAttempts, runRehearsal } from './rehearsal';

const EXAMPLES_DIRECTORY = join(__dirname, '..', '..', 'examples');

describe('the bundled command', () => {
  test('deploys the baseline example in wave order, and destroy deletes every instance', async () => {
    const { code, stdout } = await runCommand(['rehearse', synthesizeAssembly(createBaselineStack()), 'destroy', '--organization', join(EXAMPLES_DIRECTORY, 'baseline', 'organization.yaml')]);
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /times are simulated[^]*Wave 1 passed[^]*Wave 2 started[^]*alerting-validator .* 20 created[^]*CREATE_COMPLETE.* 365 instances/,
    );
    expect(stdout).toMatch(/Removal from wave 2[^]*Removal from wave 1[^]*DELETE_COMPLETE.* 0 instances/);
  });

  test('rolls back an update that fails in one account, and escapes the account name in the terminal and the timeline', async () => {
    const name = '<script>alert(1)</script>\x1b[2J';
    const accounts = [{ id: '100000000000', name: 'M' }, ...['One', name].map((accountName, index) => ({ id: `10000000000${index + 1}`, name: accountName, organizationalUnit: 'Prod' }))];
    const versions = [1, 2].map((version) => synthesizeAssembly(createStack([{ name: 'a', template: createTemplate({ version }) }])));
    const html = createTemporaryPath('timeline.html');
    const { code, stdout } = await runCommand([
      'rehearse', ...versions, '--organization', writeTemporaryFile('organization.json', JSON.stringify({ accounts })), '--fail', '100000000002', '--html', html,
    ]);
    expect(code).toBe(1);
    expect(stdout).toMatch(/CREATE_COMPLETE[^]*1 updated, 1 failed[^]*Rollback of wave 1[^]*UPDATE_ROLLBACK_COMPLETE/);
    expect(stdout).not.toContain('\x1b');
    const page = readFileSync(html, 'utf8');
    expect(page).toContain('100000000002 (&#60;script&#62;alert(1)');
    expect(page).not.toMatch(/<script|src=|href=/);
  });

  test('limits the timeline to 200 rows for each stack set', async () => {
    const html = createTemporaryPath('timeline.html');
    await runCommand(['rehearse', synthesizeAssembly(createStack([{ name: 'a' }])), '--accounts', '203', '--html', html]);
    const page = readFileSync(html, 'utf8');
    expect(page.match(/<tr><td>/g)).toHaveLength(200);
    expect(page).toContain('Not shown: 3 attempts.');
  });

  test('reads the organization from a configuration directory, and requires the SSM values that synthesis needs', async () => {
    const directory = writeConfigDirectory(buildCustomizations({ deploymentTargets: '{ organizationalUnits: [Work] }', regions: '["{{ Stored }}"]', executionRoleName: 'Custom' }));
    expectOneLineError(await runCommand(['rehearse', directory]), /\[MissingSsmValue\] .*--ssm \/config\/stored=VALUE/);

    const rehearsal = (await runCommand(['rehearse', directory, '--ssm', '/config/stored=eu-west-1', '--json'])).json();
    expect(listReportedAttempts(rehearsal.runs[0])).toMatchObject([{ accountName: 'Shop', region: 'eu-west-1', status: 'SUCCEEDED' }]);
    expect(rehearsal.assumptions).toEqual([expect.stringMatching(/^Roles .*Custom/)]);
  });
});

test('a generated organization has every account and OU in the targets', async () => {
  const targets = { organizationalUnits: ['Root/Work/Prod', 'ou-ab12-cdef3456'], accounts: ['Audit', 'log@example.com', '111122223333'] };
  const { succeeded, runs } = await runRehearsal([createStack([{ name: 'a', targets }])], { accounts: 2 });
  expect(succeeded).toBe(true);
  expect(listReportedAttempts(runs[0]).map(({ accountName }) => accountName).sort()).toEqual(['Account-111122223333', 'Audit', 'Prod-1', 'log', 'ou-ab12-cdef3456-1']);
});

test('OU ids in the targets resolve to the OUs of the organization file, and closed accounts are skipped', async () => {
  const organization = writeTemporaryFile('organization.yaml', `accounts:
  - { id: 100000000000, name: Management }
  - { id: 100000000001, name: Open, organizationalUnit: Prod }
  - { id: 100000000002, name: Closed, organizationalUnit: Prod, closed: true }
organizationalUnits: [{ path: Prod, id: ou-ab12-cdef3456 }]`);
  const { runs } = await runRehearsal([createStack([{ name: 'a', targets: { organizationalUnits: ['ou-ab12-cdef3456'] } }])], { organization });
  expect(listReportedAttempts(runs[0])).toMatchObject([{ accountName: 'Open', status: 'SUCCEEDED' }]);
  await expect(runRehearsal([createStack([{ name: 'a' }])], { organization, fail: ['x'] })).rejects.toThrow('for example, Open');
});

test.each([
  ['a delegated administrator', undefined, { permissionModel: PermissionModel.serviceManaged({ delegatedAdmin: true }) }],
  ['a delegated administrator with an env', { account: '222233334444', region: 'eu-west-1' }, { permissionModel: PermissionModel.serviceManaged({ delegatedAdmin: true }) }],
  ['GovCloud', { account: '222233334444', region: 'us-gov-west-1' }, { permissionModel: PermissionModel.selfManaged({ executionRoleName: 'Custom' }) }],
])('%s can be rehearsed', async (_title, env, props) => {
  const { runs } = await runRehearsal([createStack([{ name: 'a' }], props, createEmptyStack('Baseline', { env }))], { accounts: 1 });
  expect([runs[0].reason, listReportedAttempts(runs[0])]).toMatchObject([undefined, [{ region: env?.region ?? 'us-east-1', status: 'SUCCEEDED' }]]);
});

test('external parameters, exports, secrets and templates get placeholders, and are listed as assumptions', async () => {
  const stack = createEmptyStack();
  const { runs, assumptions } = await runRehearsal([createStack([
    { name: 'a', template: createTemplate({ reads: '/outside', imports: 'Outside' }) },
    {
      name: 'b',
      template: StackSetTemplate.fromBucket(s3.Bucket.fromBucketName(stack, 'Bucket', 'templates'), 'dir/b.yaml', 'v1'),
      parameters: { One: ssm.StringParameter.valueForStringParameter(stack, '/parent'), Two: new CfnParameter(stack, 'Required').valueAsString },
      secretParameters: { Key: SecretReference.fromSecretsManager('key', { jsonField: 'token' }), Other: SecretReference.fromSecureString('/secure') },
    },
  ], {}, stack)], { accounts: 1 });
  expect([runs[0].status, runs[0].reason]).toEqual(['CREATE_COMPLETE', undefined]);
  expect(assumptions.map((line) => line.split(': ').pop()).sort()).toEqual(['/outside, /parent, /secure', 'Outside', 'Required', 'key', 's3://templates/dir/b.yaml']);
});

test('an SSM parameter that a stack set writes is never assumed to exist', async () => {
  const name = { 'Fn::Sub': '/topic/${AWS::Region}' };
  const { succeeded, runs } = await runRehearsal([createStack([
    { name: 'writer', template: createTemplate({ writes: name }), targets: { organizationalUnits: ['Dev'] } },
    { name: 'reader', runOrder: 2, template: createTemplate({ reads: '/topic/us-east-1' }) },
  ])], { accounts: 2 });
  expect([succeeded, runs[0].reason]).toEqual([false, expect.stringContaining('Unable to fetch parameters [/topic/us-east-1]')]);
});

test('the dependencies of a stack are deployed before it', async () => {
  const app = new App();
  const stack = new Stack(app, 'Baseline');
  const bucket = new s3.Bucket(new Stack(app, 'Shared'), 'Bucket');
  createStack([{ name: 'a', template: createTemplate({ parameters: { Bucket: {} } }), parameters: { Bucket: bucket.bucketName } }], {}, stack);
  const { runs } = await runRehearsal([stack], { accounts: 1 });
  expect(runs.map((run) => `${run.stack} ${run.status}`)).toEqual(['Shared CREATE_COMPLETE', 'Baseline CREATE_COMPLETE']);
});

test('a failed removal fails the run, although CloudFormation reports UPDATE_COMPLETE', async () => {
  const { runs } = await runRehearsal([createStack([{ name: 'a' }, { name: 'b' }]), createStack([{ name: 'a' }])], { accounts: 1, fail: ['Prod-1'] });
  expect(runs[1]).toMatchObject({ status: 'UPDATE_COMPLETE', succeeded: false, reason: expect.stringContaining('Removal failed') });
});

test('a step without changes reports NO_CHANGES after a failed step', async () => {
  const createVersion = (version) => createStack([{ name: 'a', template: createTemplate({ version }) }]);
  const { runs } = await runRehearsal([createVersion(1), createVersion(2), createVersion(1)], { accounts: 1, fail: ['Prod-1'], failAt: 2 });
  expect(runs.map(({ status }) => status)).toEqual(['CREATE_COMPLETE', 'UPDATE_ROLLBACK_COMPLETE', 'NO_CHANGES']);
});

describe('a rehearsal rejects', () => {
  const createSimpleStack = () => createStack([{ name: 'a' }]);

  test('an error annotation', async () => {
    const stack = createSimpleStack();
    Annotations.of(stack).addError('invalid configuration');
    await expect(runRehearsal([stack])).rejects.toThrow(/\[AssemblyHasErrors\] .*\/Baseline: invalid configuration/);
  });

  test('missing context', async () => {
    const stack = createStack([{ name: 'a' }], {}, createEmptyStack('Baseline', { env: { account: '222233334444', region: 'us-east-1' } }));
    ssm.StringParameter.valueFromLookup(stack, '/looked-up');
    await expect(runRehearsal([stack])).rejects.toThrow(/\[MissingContext\] .*lacks the context value .*\/looked-up/);
  });

  test.each([
    [{ fail: ['Prod-9'] }, /\[AccountNotInOrganization\] .*no account Prod-9/],
    [{ fail: ['Prod-1'], failIn: 'z' }, /\[InvalidArgument\] .*no stack set is named z/],
    [{ fail: ['Prod-1'], failAt: 2 }, /\[InvalidArgument\] .*last step is number 1/],
    [{ fail: ['Management'], accounts: 1 }, /\[FailureNotInjected\] --fail had no effect.*Management/],
    [{ failIn: 'a' }, /\[InvalidArgument\] .*Specify the account with --fail/],
    [{ stack: 'Baselin' }, /\[UnknownStack\] .*no stack Baselin.*Baseline/],
    [{ parameter: { Nope: '1' } }, /\[UnknownStackParameter\] No stack has a parameter Nope/],
  ])('the options %j', (options, message) => expect(runRehearsal([createSimpleStack()], options)).rejects.toThrow(message));
});
