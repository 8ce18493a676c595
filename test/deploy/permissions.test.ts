import { aws_iam as iam } from 'aws-cdk-lib';
import { OrderedStackSets, PermissionModel } from '../../lib';
import {
  createDeterministicOrganization, createNativeStack, createRolesStack, deployAndExpectRollback, filterAttempts, getAccountIds,
  targetOus,
} from '../support/deployments';
import {
  createEmptyStack, createStack, createTemplate, deployAndExpectSuccess, destroyAndExpectSuccess, expectFinishedBeforeStart, getAccountId,
  listAttempts, listCalls, listInstanceAccounts, listTemplateVersions,
} from '../support/fixtures';

describe('a delegated administrator', () => {
  const createDelegatedStack = (version) => createStack(
    [{ name: 'roles', template: createTemplate({ version }) }],
    { permissionModel: PermissionModel.serviceManaged({ delegatedAdmin: true }) },
    createEmptyStack('Baseline', { env: { account: getAccountId(3), region: 'us-east-1' } }),
  );

  test('creates, updates, follows new accounts and destroys', async () => {
    const org = createDeterministicOrganization(undefined, { delegatedAdministrators: getAccountIds(3) });
    await deployAndExpectSuccess(org, createDelegatedStack(1));
    await deployAndExpectSuccess(org, createDelegatedStack(2));
    org.addAccount({ id: getAccountId(9), name: 'New', organizationalUnit: 'Prod' });
    await org.advance(900);
    expect(listTemplateVersions(org, 'roles')).toEqual([2, 2, 2]);
    await destroyAndExpectSuccess(org);
  });

  test('that is not registered gets an error that names the cause', async () => {
    expect((await deployAndExpectRollback(createDeterministicOrganization(), createDelegatedStack(1))).reason).toMatch(/delegated administrator/i);
  });
});

test.each([
  ['aws-us-gov', PermissionModel.serviceManaged(), ['us-gov-west-1', 'us-gov-east-1']],
  ['aws-cn', PermissionModel.selfManaged({ createAdministrationRole: true }), ['cn-north-1', 'cn-northwest-1']],
])('a stack without env deploys in the partition %s', async (partition, permissionModel, regions) => {
  const org = createDeterministicOrganization({ Prod: 1 }, { partition });
  const run = await deployAndExpectSuccess(org, createRolesStack(1, { permissionModel, regions }));
  expect(org.instances().map(({ stackId }) => stackId!.split(':')[1])).toEqual([partition, partition]);
  expect(JSON.stringify(run.allCalls)).not.toContain('arn:aws:');
  await destroyAndExpectSuccess(org);
});

describe('self-managed permissions', () => {
  test('reach the management account', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createRolesStack(1, { permissionModel: PermissionModel.selfManaged(), targets: { accounts: ['Management'] } }));
    expect(listInstanceAccounts(org, 'roles')).toEqual(getAccountIds(0));
  });

  test('use the given administration and execution roles', async () => {
    const org = createDeterministicOrganization({ Prod: 1 }, { executionRoles: ['Deployer'] });
    const stack = createEmptyStack();
    const administrationRole = new iam.Role(stack, 'Admin', {
      roleName: 'Admin', assumedBy: new iam.ServicePrincipal('cloudformation.amazonaws.com'),
    });
    const run = await deployAndExpectSuccess(org, createStack([{ name: 'roles' }], {
      permissionModel: PermissionModel.selfManaged({ administrationRole, executionRoleName: 'Deployer' }),
    }, stack));
    expect(listCalls(run, 'CreateStackSet')[0].input)
      .toMatchObject({ AdministrationRoleARN: `arn:aws:iam::${getAccountId(0)}:role/Admin`, ExecutionRoleName: 'Deployer' });
    await destroyAndExpectSuccess(org);
  });

  test('without the execution role fail with instructions to create it, and roll back', async () => {
    const org = createDeterministicOrganization({ Prod: 1 });
    const run = await deployAndExpectRollback(org, createRolesStack(1, {
      permissionModel: PermissionModel.selfManaged({ executionRoleName: 'Deployer' }),
    }));
    expect(run.reason).toMatch(/Account1.*Deployer.*addExecutionRole/);
    expect(org.stackSetNames()).toEqual([]);
  });

  test('are set up by a created administration role and addExecutionRole, for later accounts too', async () => {
    const org = createDeterministicOrganization({ Prod: 1 });
    const stack = createEmptyStack();
    const permissionModel = PermissionModel.selfManaged({ createAdministrationRole: true, executionRoleName: 'Deployer' });
    const sets = new OrderedStackSets(stack, 'Sets', {
      permissionModel, ...targetOus('Prod'), stackSets: [{ name: 'alarms', runOrder: 2, template: createTemplate() }],
    });
    sets.addExecutionRole({ name: 'role' });
    const run = await deployAndExpectSuccess(org, stack);
    const { AdministrationRoleARN } = listCalls(run, 'CreateStackSet').find(({ input }) => input.StackSetName === 'alarms')!.input;
    expect(org.instances().find(({ stackSet }) => stackSet === 'role')!.parameters.AdministrationRoleArn).toBe(AdministrationRoleARN);

    org.addAccount({ id: getAccountId(9), name: 'New', organizationalUnit: 'Prod' });
    expect(listAttempts(await org.advance(900))).toEqual(['CREATE alarms 9', 'CREATE role 9']);
    expectFinishedBeforeStart(await destroyAndExpectSuccess(org), 'alarms', 'role');
  });
});

describe('the provider\'s policy', () => {
  /** Makes the provider act on a `name` that its IAM policy does not list. */
  function createRedirectedStack(name, props = {}) {
    const stack = createRolesStack(1, props);
    for (const resource of stack.node.findAll() as any[]) {
      if (['Custom::StackSetPlan', 'Custom::StackSetWave'].includes(resource.cfnResourceType)) resource.addPropertyOverride('stackSets.0.name', name);
    }
    return stack;
  }

  test('does not let it change a stack set of another name', async () => {
    const org = createDeterministicOrganization();
    await deployAndExpectSuccess(org, createNativeStack(org, 'unlisted'));
    const run = await org.deploy(createRedirectedStack('unlisted', { adopt: true }), { rollback: false });
    expect(run.reason).toContain('AccessDenied');
    expect(filterAttempts(run, { stackSet: 'unlisted' })).toEqual([]);
  });

  test('does not let it read a template that the stack does not name', async () => {
    const org = createDeterministicOrganization();
    org.putObject('private', 'other.json', JSON.stringify({ Resources: { Queue: { Type: 'AWS::SQS::Queue' } } }));
    const stack = createRolesStack();
    const wave = stack.node.findAll().find((resource: any) => resource.cfnResourceType === 'Custom::StackSetWave') as any;
    wave.addPropertyOverride('stackSets.0.template.url', 'https://s3.us-east-1.amazonaws.com/private/other.json');
    const run = await deployAndExpectRollback(org, stack);
    expect(run.reason).toMatch(/Access ?Denied/);
    expect(run.attempts).toEqual([]);
  });
});
