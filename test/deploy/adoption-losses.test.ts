import { AccountChanges, StackSetTemplate } from '../../lib';
import { createUnmanagedStackSet } from '../support/adoption';
import {
  createDeterministicOrganization, createFailingStackSet, deployAndExpectConfirmationRequest,
  deployAndExpectRollback, expectNoWrites, getAccountIds,
  getParameterValues, PERMISSION_MODELS,
} from '../support/deployments';
import {
  createEmptyStack, createStack, createTemplate, createTemplateText, deployAndExpectSuccess, listAttempts, listCalls, listStackIds,
  listTemplateVersions,
} from '../support/fixtures';

describe.each(PERMISSION_MODELS)('%s', (_, permissionModel) => {
  describe('unstated settings', () => {
    const parameters = { Retention: { Default: '7' }, Size: { Default: 'small' } };
    const roles = { name: 'roles', permissionModel, adopt: true, template: createTemplate({ parameters }) };
    const existing = {
      permissionModel,
      templateBody: createTemplateText({ version: 0, parameters }),
      parameters: { Retention: '365' },
      overrides: { Size: 'large' },
      tags: [{ key: 'team', value: 'audit' }],
    };

    test('are listed with their old and new values, and reset only with the token', async () => {
      const org = createDeterministicOrganization();
      await createUnmanagedStackSet(org, existing);
      const { reason } = await deployAndExpectRollback(org, createStack([{ name: 'first' }, { ...roles, runOrder: 2 }]));
      expect(reason).toContain('The parameter Retention is "365", and would become the default "7".');
      expect(reason).toMatch(/The override of Size in .*100000000001.* is "large", and would become the default "small"\./);
      expect(reason).toContain('The tag team is "audit", and would be removed.');
      expect(org.stackSetNames()).toEqual(['roles']);

      const confirmationToken = await deployAndExpectConfirmationRequest(org, createStack([roles]));
      const run = await deployAndExpectSuccess(org, createStack([roles], { confirmationToken }));
      expect(getParameterValues(org, 'roles', 'Retention')).toEqual({ 1: '7', 2: '7' });
      expect(listCalls(run, 'DescribeStackInstance')).toHaveLength(2);
    });

    test('need no token once they are stated', async () => {
      const org = createDeterministicOrganization();
      await createUnmanagedStackSet(org, existing);
      const parameterOverrides = [{ targets: { accounts: getAccountIds(1) }, parameters: { Size: 'medium' } }];
      await deployAndExpectSuccess(org, createStack([{ ...roles, parameters: { Retention: '365' }, parameterOverrides, tags: { team: 'audit' } }]));
      expect(getParameterValues(org, 'roles', 'Size')).toEqual({ 1: 'medium', 2: 'small' });
    });

    test('keep their token through a rollback, a joining account and a failure with rollback disabled', async () => {
      const org = createDeterministicOrganization();
      await createUnmanagedStackSet(org, existing);
      await createUnmanagedStackSet(org, { ...existing, name: 'later' });
      const stackSets = [roles, { name: 'middle', runOrder: 2 }, { ...roles, name: 'later', runOrder: 3 }];
      const confirmationToken = await deployAndExpectConfirmationRequest(org, createStack(stackSets));
      org.failing = { stackSet: 'middle', action: 'CREATE' };
      expect((await deployAndExpectRollback(org, createStack(stackSets, { confirmationToken }))).reason).toContain('[WaveFailed]');
      expect(getParameterValues(org, 'roles', 'Size')).toEqual({ 1: 'large', 2: 'small' });
      org.moveAccount(getAccountIds(3)[0], 'Prod');
      expect((await org.deploy(createStack(stackSets, { confirmationToken }), { rollback: false })).reason).toContain('[WaveFailed]');
      org.failing = undefined;
      await deployAndExpectSuccess(org, createStack(stackSets, { confirmationToken, revision: 'retry' }));
    });

    test('are not covered by the token of other values', async () => {
      const org = createDeterministicOrganization();
      await createUnmanagedStackSet(org, existing);
      const confirmationToken = await deployAndExpectConfirmationRequest(org, createStack([{ ...roles, parameters: { Retention: '365' } }]));
      expect(await deployAndExpectConfirmationRequest(org, createStack([roles], { confirmationToken }))).not.toBe(confirmationToken);
    });

    test('are checked in a stack set that replaced a managed one', async () => {
      const org = createDeterministicOrganization();
      await deployAndExpectSuccess(org, createStack([roles]));
      org.deleteStackSet('roles');
      await createUnmanagedStackSet(org, existing);
      await deployAndExpectConfirmationRequest(org, createStack([roles], { revision: 'next' }));
    });
  });

  describe('an unstated NoEcho value', () => {
    const parameters = { Password: { NoEcho: true, Default: 'default-secret' }, Size: { Default: 'small' } };
    const createRoles = (version, options = {}) => (
      { name: 'roles', permissionModel, adopt: true, template: createTemplate({ version, parameters }), ...options }
    );
    const expectedPasswords = { 1: 'override-secret', 2: 'base-secret' };
    async function createOrganizationWithSecrets() {
      const org = createDeterministicOrganization();
      const templateBody = createTemplateText({ version: 0, parameters });
      await createUnmanagedStackSet(org, { permissionModel, templateBody, parameters: { Password: 'base-secret' }, overrides: { Password: 'override-secret' } });
      return org;
    }

    test('is kept by the adoption, by later updates and by their rollback', async () => {
      const org = await createOrganizationWithSecrets();
      await deployAndExpectSuccess(org, createStack([createRoles(1)]));
      expect(getParameterValues(org, 'roles', 'Password')).toEqual(expectedPasswords);
      const updated = createRoles(2, { adopt: false, parameterOverrides: [{ parameters: { Size: 'large' } }] });
      await deployAndExpectRollback(org, createStack([updated, createFailingStackSet(2)]));
      expect(getParameterValues(org, 'roles', 'Password')).toEqual(expectedPasswords);
      await deployAndExpectSuccess(org, createStack([updated]));
      expect(getParameterValues(org, 'roles', 'Size')).toEqual({ 1: 'large', 2: 'large' });
      expect(listAttempts(await deployAndExpectSuccess(org, createStack([updated], { revision: 'next' })))).toEqual([]);
      org.moveAccount(getAccountIds(3)[0], 'Prod');
      await org.advance(900);
      expect(getParameterValues(org, 'roles', 'Password')).toEqual({ ...expectedPasswords, 3: 'base-secret' });
    });

    test('is kept when the adoption is rolled back', async () => {
      const org = await createOrganizationWithSecrets();
      const roles = createRoles(1, { parameterOverrides: [{ parameters: { Size: 'large' } }] });
      expect((await deployAndExpectRollback(org, createStack([roles, createFailingStackSet(2)]))).reason).toContain('[WaveFailed]');
      expect([getParameterValues(org, 'roles', 'Password'), listTemplateVersions(org, 'roles')]).toEqual([expectedPasswords, [0, 0]]);
    });

    test('is not replaced by the default when a later update that states it is rolled back', async () => {
      const org = await createOrganizationWithSecrets();
      await deployAndExpectSuccess(org, createStack([createRoles(1)]));
      await deployAndExpectRollback(org, createStack([createRoles(1, { parameters: { Password: 'new-secret' } }), createFailingStackSet(2)]));
      expect(getParameterValues(org, 'roles', 'Password')).toEqual({ 1: 'override-secret', 2: 'new-secret' });
    });

    test('is dropped from the template only with a token, and a rollback does not restore its default', async () => {
      const org = await createOrganizationWithSecrets();
      const stackSets = [createRoles(1, { template: createTemplate() }), createFailingStackSet(2)];
      const confirmationToken = await deployAndExpectConfirmationRequest(org, createStack(stackSets));
      await deployAndExpectRollback(org, createStack(stackSets, { confirmationToken }));
      expect(getParameterValues(org, 'roles', 'Password')).toEqual({ 1: undefined, 2: undefined });
    });

    test('is not replaced by the default when a later update that drops it is rolled back', async () => {
      const org = await createOrganizationWithSecrets();
      await deployAndExpectSuccess(org, createStack([createRoles(1)]));
      const run = await deployAndExpectRollback(org, createStack([createRoles(2, { template: createTemplate() }), createFailingStackSet(2)]));
      expect(JSON.stringify(run.events)).toContain('[AdoptedSecretLost]');
      expect(getParameterValues(org, 'roles', 'Password')).toEqual({ 1: undefined, 2: undefined });
    });

    test('needs no default, unless there is no value to keep', async () => {
      const org = await createOrganizationWithSecrets();
      const template = createTemplate({ parameters: { ...parameters, Password: { NoEcho: true } } });
      const run = await deployAndExpectRollback(org, createStack([createRoles(1, { template, name: 'absent' })]));
      expect(run.reason).toContain('[AdoptedValueMissing]');
      expectNoWrites(run);
      await deployAndExpectSuccess(org, createStack([createRoles(1, { template })]));
      expect(getParameterValues(org, 'roles', 'Password')).toEqual(expectedPasswords);
    });
  });

  describe('a template with characters outside ASCII', () => {
    const createText = (version) => createTemplateText({
      version, parameters: { Retention: { Default: '7' } }, outputs: { Greeting: { Value: 'Grüße 請交' } },
    });
    const createStackSets = (version, options = {}) => [
      { name: 'roles', permissionModel, adopt: true, template: StackSetTemplate.fromString(createText(version)), ...options }, createFailingStackSet(2),
    ];
    const listGreetings = (org) => org.stacks().map(({ template }) => JSON.parse(template).Outputs.Greeting.Value);

    test('is adopted unchanged without a token, and survives the rollback', async () => {
      const org = createDeterministicOrganization();
      await createUnmanagedStackSet(org, { permissionModel, templateBody: createText(0) });
      expect((await deployAndExpectRollback(org, createStack(createStackSets(0)))).reason).toContain('[WaveFailed]');
      expect(listGreetings(org)).toEqual(['Grüße 請交', 'Grüße 請交']);
    });

    test('is replaced only with a token, and a rollback then restores everything except the template', async () => {
      const org = createDeterministicOrganization();
      await createUnmanagedStackSet(org, { permissionModel, templateBody: createText(0), parameters: { Retention: '365' } });
      const stackSets = createStackSets(1, { parameters: { Retention: '30' } });
      const confirmationToken = await deployAndExpectConfirmationRequest(org, createStack(stackSets));
      await deployAndExpectRollback(org, createStack(stackSets, { confirmationToken }));
      expect([listGreetings(org), listTemplateVersions(org, 'roles')]).toEqual([['Grüße 請交', 'Grüße 請交'], [1, 1]]);
      expect(getParameterValues(org, 'roles', 'Retention')).toEqual({ 1: '365', 2: '365' });
      expect((await deployAndExpectRollback(org, createStack([{ ...stackSets[0], adopt: false }]))).reason).toContain('is not managed by this stack');
    });
  });

  test('a protected stack set moves between stacks by the steps that both errors name', async () => {
    const org = createDeterministicOrganization();
    const roles = { name: 'roles', permissionModel, terminationProtection: true };
    const createSuccessorStack = () => createStack([roles], { adopt: true }, createEmptyStack('Successor'));
    await deployAndExpectSuccess(org, createStack([roles]));
    const before = listStackIds(org);
    for (const [stack, code] of [[createSuccessorStack(), 'ProtectedByOtherStack'], [createStack([]), 'StackSetProtected']] as const) {
      const run = await deployAndExpectRollback(org, stack);
      expect(run.reason).toMatch(new RegExp(`\\[${code}\\].*To move it.*terminationProtection: false, then.*adopt: true, and only then drop it`));
      expectNoWrites(run);
    }
    expectNoWrites(await deployAndExpectSuccess(org, createStack([{ ...roles, terminationProtection: false }])));
    await deployAndExpectSuccess(org, createSuccessorStack());
    expectNoWrites(await deployAndExpectSuccess(org, createStack([], { maxDeletedStacks: 0 })));
    expect(listStackIds(org)).toEqual(before);
  });
});

test('a question mark that reaches no resource does not prevent restoring the template', async () => {
  const org = createDeterministicOrganization();
  await createUnmanagedStackSet(org, { templateBody: createTemplateText({ version: 0, parameters: { Size: { Default: 'a', AllowedPattern: 'a?' } } }) });
  await deployAndExpectRollback(org, createStack([{ name: 'roles', adopt: true }, createFailingStackSet(2)]));
  expect(listTemplateVersions(org, 'roles')).toEqual([0, 0]);
});

test('RetainStacksOnAccountRemoval must be stated or confirmed', async () => {
  const org = createDeterministicOrganization();
  await createUnmanagedStackSet(org, { autoDeployment: { enabled: true, retainStacksOnAccountRemoval: true } });
  const stackSets = [{ name: 'roles', adopt: true }];
  expect((await deployAndExpectRollback(org, createStack(stackSets))).reason)
    .toMatch(/\[ConfirmationRequired\].*RetainStacksOnAccountRemoval is true/);
  await deployAndExpectSuccess(org, createStack(stackSets, { accountChanges: AccountChanges.follow({ retainStacksOnAccountRemoval: true }) }));
});

test('a stack set that appears after the checks is not adopted', async () => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createStack([]));
  const stackSets = [{ name: 'first' }, { name: 'roles', runOrder: 2, adopt: true }];
  org.failing = { stackSet: 'first' };
  await org.deploy(createStack(stackSets), { rollback: false });
  await createUnmanagedStackSet(org);
  org.failing = undefined;
  expect((await org.deploy(createStack(stackSets), { rollback: false })).reason).toContain('[AdoptionNotChecked]');
  expect(listTemplateVersions(org, 'roles')).toEqual([0, 0]);
});
