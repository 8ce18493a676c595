import { CfnStackSet, type CfnStackSetProps, RemovalPolicy, type Stack } from 'aws-cdk-lib';
import { formatPreview } from '../../cli/plan/format-preview';
import { type OrderedStackSetsProps, PermissionModel } from '../../lib';
import { writeConfigDirectory, buildCustomizations } from '../lza/config-directory';
import { createUnmanagedStackSet } from '../support/adoption';
import { deployAndExpectConfirmationRequest, PERMISSION_MODELS } from '../support/deployments';
import {
  deployAndExpectSuccess, createEmptyStack, createOrganization, createStack, createTemplate, createTemplateText, listAttempts, type StackSetFixture,
} from '../support/fixtures';
import { synthesizeAssembly, expectOneLineError, runCommand } from './command';
import { listActions, previewAndExpectReadOnly } from './preview';
import { listReportedAttempts, runRehearsal } from './rehearsal';

const OU_ID = 'ou-ab12-cdef3456';
const WRITER_TEMPLATE = { Resources: { Topic: { Type: 'AWS::SSM::Parameter', Properties: { Name: '/topic', Type: 'String', Value: 'arn' } } } };

interface NativeStackOptions extends Partial<CfnStackSetProps> {
  readonly retained?: boolean;
  readonly ouId?: string;
  readonly stackName?: string;
}

function createNativeStack({ retained = true, ouId = OU_ID, stackName = 'Baseline', ...props }: NativeStackOptions = {}): Stack {
  const stack = createEmptyStack(stackName);
  const resource = new CfnStackSet(stack, 'Old', {
    stackSetName: 'a',
    permissionModel: 'SERVICE_MANAGED',
    autoDeployment: { enabled: false },
    templateBody: JSON.stringify(WRITER_TEMPLATE),
    stackInstancesGroup: [{ deploymentTargets: { organizationalUnitIds: [ouId] }, regions: ['us-east-1'] }],
    ...props,
  });
  if (retained) resource.applyRemovalPolicy(RemovalPolicy.RETAIN);
  return stack;
}

function buildSelfManagedProps(accounts: string[]): Partial<CfnStackSetProps> {
  return { permissionModel: 'SELF_MANAGED', autoDeployment: undefined, stackInstancesGroup: [{ deploymentTargets: { accounts }, regions: ['us-east-1'] }] };
}

function createAdoptingStack(props: OrderedStackSetsProps = {}, stackSets: StackSetFixture[] = [{ name: 'a' }]): Stack {
  return createStack(stackSets, { adopt: true, targets: { organizationalUnits: [OU_ID] }, ...props });
}

function summarizeRuns({ runs }: Awaited<ReturnType<typeof runRehearsal>>): string[] {
  return runs.map((run) => [run.reason ?? run.status, ...listReportedAttempts(run).map(({ action }) => action)].join(' '));
}

describe('rehearse', () => {
  test('simulates the migration: native sets, their retention, the adoption and a destroy', async () => {
    const steps = [createNativeStack({ retained: false }), createNativeStack(), createAdoptingStack()].map(synthesizeAssembly);
    const { code, stdout } = await runCommand(['rehearse', ...steps, 'destroy']);
    expect(code).toBe(0);
    expect(stdout).toMatch(/Native stack sets\n +a .* 3 created[^]*No instance was created, updated or deleted[^]*Wave 1\n +a .* 3 updated[^]*3 deleted[^]* 0 instances/);
  });

  test.each([
    ['from another stack', { stackName: 'Other' }, {}],
    ['by a delegated administrator', { callAs: 'DELEGATED_ADMIN' }, { permissionModel: PermissionModel.serviceManaged({ delegatedAdmin: true }) }],
    ['of a template in a bucket', { templateBody: undefined, templateUrl: 'https://s3.us-east-1.amazonaws.com/templates/a.yaml' }, {}],
    ['of a template in a bucket with a virtual-hosted URL', { templateBody: undefined, templateUrl: 'https://templates.s3.amazonaws.com/a.yaml' }, {}],
    [
      'of a self-managed set',
      { ...buildSelfManagedProps(['111122223333']), executionRoleName: 'Custom' },
      { permissionModel: PermissionModel.selfManaged(), targets: { accounts: ['111122223333'] } },
    ],
  ])('simulates an adoption %s', async (_title, before, after) => {
    const rehearsal = await runRehearsal([createNativeStack(before), createAdoptingStack(after)], { accounts: 1 });
    expect(summarizeRuns(rehearsal)).toEqual(['CREATE_COMPLETE CREATE', expect.stringMatching(/^(CREATE|UPDATE)_COMPLETE UPDATE$/)]);
  });

  test('adopts into a config directory only with --adopt', async () => {
    const directory = writeConfigDirectory(buildCustomizations({ name: 'a', deploymentTargets: '{ accounts: ["111122223333"] }', regions: '[us-east-1]' }), {
      'accounts-config.yaml': undefined,
    });
    const nativeAssembly = synthesizeAssembly(createNativeStack(buildSelfManagedProps(['111122223333'])));
    expect(summarizeRuns((await runCommand(['rehearse', nativeAssembly, directory, '--json'])).json())[1]).toContain('a already exists');
    expect(summarizeRuns((await runCommand(['rehearse', nativeAssembly, directory, '--json', '--adopt'])).json())[1]).toBe('CREATE_COMPLETE UPDATE');
    expectOneLineError(await runCommand(['rehearse', nativeAssembly, '--adopt']), /Set adopt in the app/);
  });

  test('reports the removal of adopted instances outside the targets, after the deployment', async () => {
    const [targetedAccountId, untargetedAccountId] = ['111122223333', '444455556666'];
    const adoptingStack = createAdoptingStack({
      permissionModel: PermissionModel.selfManaged(), targets: { accounts: [targetedAccountId] }, confirmationToken: 'from-plan',
    });
    const { runs } = await runRehearsal([createNativeStack(buildSelfManagedProps([targetedAccountId, untargetedAccountId])), adoptingStack]);
    expect(runs[1]).toMatchObject({ succeeded: true, instances: 1 });
    expect(runs[1].waves.at(-1)).toMatchObject({ phase: 'removal', stackSets: [{ attempts: [{ account: untargetedAccountId, action: 'DELETE' }] }] });
  });

  test('reports what an adoption would reset, and continues if the construct has a token', async () => {
    const tags = [{ key: 'team', value: 'audit' }];
    const steps = [createNativeStack({ tags }), createAdoptingStack(), createAdoptingStack({ confirmationToken: 'from-plan' })];
    const { runs } = await runRehearsal(steps, { accounts: 1 });
    expect(runs[1].reason).toMatch(/\[ConfirmationRequired\].*The tag team is "audit", and would be removed/);
    expect(runs[2].status).toBe('UPDATE_COMPLETE');
  });

  test('names a native set whose template is invalid', () => (
    expect(runRehearsal([createNativeStack({ templateBody: '{"Resources": [' })])).rejects.toThrow('template of stack set a cannot be read')
  ));

  test('reverts the adoption when the deployment fails', async () => {
    const rehearsal = await runRehearsal([createNativeStack(), createAdoptingStack({}, [{ name: 'a' }, { name: 'b', runOrder: 2 }])], { accounts: 1, fail: [`${OU_ID}-1`], failIn: 'b' });
    expect(rehearsal.runs[1]).toMatchObject({ status: 'UPDATE_ROLLBACK_COMPLETE', instances: 1 });
  });

  test('reports the rejection if the native resource was not retained', async () => {
    const { runs } = await runRehearsal([createNativeStack({ retained: false }), createAdoptingStack()], { accounts: 1 });
    expect(runs[1]).toMatchObject({ status: 'UPDATE_ROLLBACK_COMPLETE', instances: 1, reason: expect.stringMatching(/a would be deleted along with .* Old\. Retain/) });
  });

  test('does not assume that an SSM parameter exists if a native stack set creates it', async () => {
    const reader = createStack([{ name: 'reader', template: createTemplate({ reads: '/topic' }) }]);
    const { runs, assumptions } = await runRehearsal([createNativeStack({ stackName: 'Other' }), reader], { accounts: 2 });
    expect(runs[1].reason).toContain('Unable to fetch parameters [/topic]');
    expect(assumptions).toEqual([expect.stringContaining('specified by id differs from all that are specified by name')]);
  });
});

test.each([[true, ['update a 1']], [false, []]])('plan, with the old resource retained: %s', async (retained, expected) => {
  const org = createOrganization({ Prod: 1 }, { instanceSeconds: () => 1 });
  try {
    await deployAndExpectSuccess(org, createNativeStack({ retained, ouId: org.organizationalUnitId('Prod') }));
    const nextStack = createAdoptingStack({ targets: { organizationalUnits: ['Prod'] } });
    const plan = await previewAndExpectReadOnly(org, nextStack);
    expect(listActions(plan)).toEqual(expected);
    expect(plan.errors).toEqual(retained ? [] : [expect.stringContaining('Retain that resource first')]);
    expect(listAttempts(await org.deploy(nextStack)).map((line) => line.toLowerCase())).toEqual(expected);
  } finally {
    await org.close();
  }
});

test.each(PERMISSION_MODELS)('plan lists the resets of a %s adoption, and prints the token that the deployment asks for', async (_, permissionModel) => {
  const org = createOrganization({ Prod: 2 }, { instanceSeconds: () => 1 });
  const parameters = { Retention: { Default: '7' }, Key: { Default: 'new-key' } };
  const template = createTemplate({ parameters: { ...parameters, Key: { ...parameters.Key, NoEcho: true } } });
  const createNextStack = (props = {}) => createStack([{ name: 'roles', adopt: true, permissionModel, template }], props);
  try {
    await createUnmanagedStackSet(org, {
      permissionModel, templateBody: createTemplateText({ parameters }), parameters: { Retention: '365', Key: 'old-key' }, overrides: { Retention: '30' },
    });
    const { confirmationTokens: [confirmationToken] } = await previewAndExpectReadOnly(org, createNextStack());
    expect(await deployAndExpectConfirmationRequest(org, createNextStack())).toBe(confirmationToken);

    const plan = await previewAndExpectReadOnly(org, createNextStack({ confirmationToken }));
    expect(plan.errors).toEqual([]);
    expect(formatPreview(plan, false)).toEqual(expect.arrayContaining([
      'The parameter Retention is "365", and would become the default "7".',
      'The parameter Key is ****, and would become the default ****.',
      'The override of Retention in 100000000001 (Account1) is "30", and would become the default "7".',
    ].map((loss) => ({ text: `    ! ${loss}`, style: 'error' }))));
  } finally {
    await org.close();
  }
});
