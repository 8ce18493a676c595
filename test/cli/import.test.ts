import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CloudFormationClient, CreateStackSetCommand, type CreateStackSetInput } from '@aws-sdk/client-cloudformation';
import { RemovalPolicy } from 'aws-cdk-lib';
import { readAssembly } from '../../cli/assembly/assembly';
import type { SimulatedOrganization } from '../../simulator';
import { getAccountIds } from '../support/deployments';
import {
  createEmptyStack, createOrganization, createRoleTemplateText, createStack, createTemplateText, deployAndExpectSuccess, getAccountId,
} from '../support/fixtures';
import { createTemporaryPath, expectOneLineError, runCommand, runCommandOnSimulator, synthesizeAssembly, writeTemporaryFile } from './command';
import { createImportedStack, createUnmanagedStackSets, deployNativeStackSets, readConstruct, runImport } from './import-support';

let org: SimulatedOrganization;
beforeEach(() => { org = createOrganization({ Prod: 2, Dev: 2 }, { instanceSeconds: () => 1, assumeExternalValues: () => 'value' }); });
afterEach(() => org.close());

/** Creates a stack set without instances, and without a parent stack that would interpret its values. */
async function createEmptyStackSet(name: string, input: Partial<CreateStackSetInput> = {}) {
  const credentials = { accessKeyId: 'dummy', secretAccessKey: 'dummy' };
  await org.advance(1);
  return new CloudFormationClient({ endpoint: await org.endpoint(), region: 'us-east-1', credentials })
    .send(new CreateStackSetCommand({ StackSetName: name, TemplateBody: createTemplateText(), ...input }));
}

async function importRunOrders() {
  return Object.fromEntries((await runImport(org)).imported.map(({ name, runOrder }) => [name, runOrder]));
}

describe('owners', () => {
  test('stack sets of AWS services and of existing stacks are skipped and listed, and one of a deleted stack is imported', async () => {
    await deployAndExpectSuccess(org, createStack([{ name: 'retained', removalPolicy: RemovalPolicy.RETAIN }], {}, createEmptyStack('Deleted')));
    await org.destroy('Deleted');
    await deployAndExpectSuccess(org, createStack([{ name: 'ordered' }]));
    await deployNativeStackSets(org, { native: {} });
    for (const name of ['AWSControlTowerBP-BASELINE-CONFIG', 'AWS-QuickSetup-SSMHostMgmt', 'SC-team']) await createEmptyStackSet(name);

    const { imported, skipped, outputDirectory } = await runImport(org);
    expect(imported.map(({ name }) => name)).toEqual(['SC-team', 'retained']);
    expect(skipped).toEqual([
      { name: 'AWS-QuickSetup-SSMHostMgmt', reason: 'It is managed by AWS Systems Manager Quick Setup.' },
      { name: 'AWSControlTowerBP-BASELINE-CONFIG', reason: 'It is managed by AWS Control Tower.' },
      { name: 'native', reason: 'It is managed by the stack Native.' },
      { name: 'ordered', reason: 'It is managed by the stack Baseline.' },
    ]);
    expect(readConstruct(outputDirectory)).not.toContain('ordered-stacksets:owner');
  });

  test('a stack set whose owner tag names a stack in another account is skipped', async () => {
    const stackId = `arn:aws:cloudformation:us-east-1:${getAccountId(1)}:stack/Other/1`;
    await createEmptyStackSet('a', { Tags: [{ Key: 'ordered-stacksets:owner', Value: stackId }] });
    const { skipped, files, outputDirectory } = await runImport(org);
    expect([skipped, files, existsSync(outputDirectory)]).toEqual([[{ name: 'a', reason: `It is managed by the stack ${stackId}.` }], [], false]);
  });

  test('the command imports only the named stack sets, and exits with 1 if it skips one of them', async () => {
    for (const name of ['a', 'b', 'AWSControlTowerExecutionRole']) await createEmptyStackSet(name);
    const args = ['import', 'a', 'AWSControlTowerExecutionRole', '--output-directory', createTemporaryPath('out'), '--json'];
    const result = await runCommandOnSimulator(org, args);
    expect(result.code).toBe(1);
    expect(result.json()).toMatchObject({ imported: [{ name: 'a' }], skipped: [{ name: 'AWSControlTowerExecutionRole' }] });
  });
});

describe('input and files', () => {
  test.each([
    [[], /\[InvalidArgument\] No stack set is selected/],
    [['a', '--all'], /\[ConflictingOptions\] --all cannot be combined with the name a/],
  ])('the arguments %j are an error', async (args, pattern) => {
    expectOneLineError(await runCommand(['import', ...args, '--output-directory', createTemporaryPath('out')]), pattern);
  });

  test('an unknown name is an error with a suggestion', async () => {
    await createEmptyStackSet('alarms');
    await expect(runImport(org, ['alarm'])).rejects.toThrow(/\[UnknownStackSet\].*no stack set alarm in us-east-1.*"alarms"/);
  });

  test.each([
    ['a file', (path: string) => writeFileSync(path, 'mine')],
    ['a dangling link', (path: string) => symlinkSync('missing', path)],
  ])('%s at a template\'s path stops the import before any instance is read or file is written', async (_title, createEntry) => {
    await createEmptyStackSet('a');
    const directory = createTemporaryPath('out');
    mkdirSync(join(directory, 'templates'), { recursive: true });
    createEntry(join(directory, 'templates', 'a.json'));
    org.faults = { refuseCall: ({ operation }) => { expect(operation).not.toMatch(/StackInstance/); } };
    await expect(runImport(org, [], directory)).rejects.toThrow(/\[OutputFileExists\].*a\.json/);
    expect(readdirSync(directory, { recursive: true })).toEqual(['templates', 'templates/a.json']);
  });

  test('an output directory that is a file is an error', async () => {
    await createEmptyStackSet('a');
    await expect(runImport(org, [], writeTemporaryFile('out', ''))).rejects.toThrow(/\[InvalidArgument\] --output-directory cannot write/);
  });

  test('names that differ only in case get different files', async () => {
    await createEmptyStackSet('Alarms');
    await createEmptyStackSet('alarms', { TemplateBody: createTemplateText({ version: 2 }) });
    const { outputDirectory } = await runImport(org);
    expect(readFileSync(join(outputDirectory, 'templates', 'alarms.2.json'), 'utf8')).toBe(createTemplateText({ version: 2 }));
  });
});

describe('values', () => {
  test('overrides are read only for stack sets with parameters, and each read reports progress', async () => {
    await createUnmanagedStackSets(org, { plain: {}, sized: { templateBody: createTemplateText({ parameters: { Size: { Default: 'small' } } }) } });
    const { operations, progress } = await runImport(org);
    expect(operations.filter((operation) => operation === 'DescribeStackInstanceCommand')).toHaveLength(2);
    expect(progress).toEqual([[0, 2], [1, 2], [2, 2]]);
  });

  test.each(['{{resolve:ssm:/a}}', '${Token[AWS.AccountId.1]}'])('a value %s that would not stay text skips its stack set', async (value) => {
    await createEmptyStackSet('a', {
      TemplateBody: createTemplateText({ parameters: { Size: {} } }), Parameters: [{ ParameterKey: 'Size', ParameterValue: value }],
    });
    expect((await runImport(org)).skipped).toEqual([{ name: 'a', reason: expect.stringContaining('A value of its parameter Size contains') }]);
  });

  test('a template in which AWS may have replaced characters is a synthesis error, unless they are only in comments', async () => {
    await createEmptyStackSet('comment', { TemplateBody: '# café\nResources:\n  Topic:\n    Type: AWS::SNS::Topic\n' });
    await createEmptyStackSet('value', {
      TemplateBody: 'Resources:\n  Topic:\n    Type: AWS::SNS::Topic\n    Properties:\n      DisplayName: café\n',
    });
    const { imported, outputDirectory } = await runImport(org);
    expect(imported.map(({ todos }) => todos.length)).toEqual([0, 1]);
    expect(() => readAssembly(synthesizeAssembly(createImportedStack(outputDirectory)))).toThrow(/templates\/value.yaml with your source, on line 5/);
  });

  test('a failed instance stays in the targets, with a TODO', async () => {
    await createUnmanagedStackSets(org, { a: {} });
    org.deleteStack('a', getAccountId(1), 'us-east-1');
    org.startForeignOperation('a');
    await org.advance(120);
    const { imported } = await runImport(org);
    expect(imported).toMatchObject([{ instanceCount: 2, todos: [expect.stringContaining('is not CURRENT')] }]);
  });

  test('an account that has left the organization stays in the targets, with a TODO', async () => {
    await createUnmanagedStackSets(org, { a: { permissionModel: 'SELF_MANAGED', groups: [{ accounts: getAccountIds(1, 3) }] } });
    org.removeAccount(getAccountId(3));
    const { imported: [{ todos }], outputDirectory } = await runImport(org);
    expect(todos).toEqual([expect.stringContaining(`outside the organization: ${getAccountId(3)}`)]);
    const run = await org.deploy(createImportedStack(outputDirectory));
    expect([run.reason, run.attempts]).toEqual([expect.stringContaining('[SelectorNotFound]'), []]);
  });

  test('self-managed stack sets are imported by account id if the organization cannot be read', async () => {
    await createUnmanagedStackSets(org, { a: { permissionModel: 'SELF_MANAGED', groups: [{ accounts: getAccountIds(1, 2) }] } });
    org.faults = { refuseCall: ({ service }) => (service === 'organizations' ? 'AccessDeniedException' : undefined) };
    expect(readConstruct((await runImport(org)).outputDirectory)).toContain(`targets: { accounts: ['${getAccountId(1)}', '${getAccountId(2)}'] }`);
  });
});

test('a custom execution role keeps its name, and synthesis fails until its template is supplied', async () => {
  const roleName = 'stacksets-exec-custom-api';
  await createEmptyStackSet('a', {
    PermissionModel: 'SERVICE_MANAGED',
    AutoDeployment: { Enabled: false },
    Capabilities: ['CAPABILITY_NAMED_IAM', 'CAPABILITY_AUTO_EXPAND'],
    ExecutionRoleName: roleName,
    ExecutionRoleTemplateBody: createRoleTemplateText(roleName),
  });
  const { outputDirectory } = await runImport(org);
  expect(readConstruct(outputDirectory)).toContain(`roleName: '${roleName}'`);
  expect(() => synthesizeAssembly(createImportedStack(outputDirectory))).toThrow('a.execution-role.yaml');
  writeFileSync(join(outputDirectory, 'templates', 'a.execution-role.yaml'), createRoleTemplateText(roleName));
  await deployAndExpectSuccess(org, createImportedStack(outputDirectory));
});

describe('runOrder', () => {
  test('a writer in other accounts does not come before the reader', async () => {
    await createUnmanagedStackSets(org, {
      writer: { templateBody: createTemplateText({ writes: '/a' }), groups: [{ ous: ['Dev'] }] },
      reader: { templateBody: createTemplateText({ reads: '/a' }) },
    });
    expect(await importRunOrders()).toEqual({ reader: 1, writer: 1 });
  });

  test('a name that is read only through an override orders the stack sets', async () => {
    await createUnmanagedStackSets(org, {
      writer: { templateBody: createTemplateText({ writes: '/b' }) },
      reader: { templateBody: createTemplateText({ reads: '/a' }), groups: [{ ous: ['Prod'], overrides: { Input: '/b' } }] },
    });
    expect(await importRunOrders()).toEqual({ reader: 2, writer: 1 });
  });

  test('an auto-deployment dependency orders the stack sets', async () => {
    const { StackSetId } = await createEmptyStackSet('z', { PermissionModel: 'SERVICE_MANAGED', AutoDeployment: { Enabled: true } });
    const DependsOn = [`arn:aws:cloudformation:us-east-1:${getAccountId(0)}:stackset/${StackSetId}`];
    await createEmptyStackSet('a', { PermissionModel: 'SERVICE_MANAGED', AutoDeployment: { Enabled: true, DependsOn } });
    expect(await importRunOrders()).toEqual({ z: 1, a: 2 });
  });

  test('a cycle gets a TODO, and the construct still synthesizes', async () => {
    await createUnmanagedStackSets(org, {
      a: { templateBody: createTemplateText({ writes: '/a', reads: '/b' }) }, b: { templateBody: createTemplateText({ writes: '/b', reads: '/a' }) },
    });
    const { imported, outputDirectory } = await runImport(org);
    expect(imported).toMatchObject([
      { name: 'b', runOrder: 1, todos: [expect.stringContaining('forms a cycle')] }, { name: 'a', runOrder: 2, todos: [] },
    ]);
    expect(readAssembly(synthesizeAssembly(createImportedStack(outputDirectory)))).toHaveLength(1);
  });
});
