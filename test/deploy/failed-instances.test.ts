// A listing shows a failed create and a failed update alike: FAILED, with a StackId.
import { Canary, type OrderedStackSetsProps } from '../../lib';
import {
  createDeterministicOrganization, createRolesStack, deployAndExpectConfirmationRequest, deployAndExpectRollback, getAccountIds, getParameterValues,
  PERMISSION_MODELS,
} from '../support/deployments';
import {
  createStack, createTemplate, deployAndExpectSuccess, getAccountId, listCalls, listInstanceAccounts, listStackIds, listTemplateVersions,
} from '../support/fixtures';

const SECOND_ACCOUNT = getAccountId(2);
const TOLERANT = { allowedFailures: 1 };

/** The stack set reads the SSM parameter that `Input` names. `secondInput` overrides that name in account 2. */
function createReaderStack(secondInput: string | undefined, props: OrderedStackSetsProps, version = 1) {
  const parameterOverrides = secondInput ? [{ targets: { accounts: [SECOND_ACCOUNT] }, parameters: { Input: secondInput } }] : [];
  return createStack([{ name: 'reader', template: createTemplate({ reads: '/base', version }), parameterOverrides }], props);
}

function createOrganizationWithInputs(unknowns = {}) {
  const assumeExternalValues = (_kind, name) => (name === '/wrong' ? undefined : 'value');
  return createDeterministicOrganization(undefined, { unknowns, assumeExternalValues });
}

describe.each(PERMISSION_MODELS)('%s', (_, permissionModel) => {
  describe.each([true, false])('failedCreateHasStackId %s: correcting the override of a failed create creates the stack', (failedCreateHasStackId) => {
    test.each([
      ['with allowedFailures', TOLERANT, 'CREATE_COMPLETE', '/right', 1],
      ['with rollback disabled', {}, 'CREATE_FAILED', '/right', 1],
      ['by removing it', TOLERANT, 'CREATE_COMPLETE', undefined, 1],
      ['together with a template change', TOLERANT, 'CREATE_COMPLETE', '/right', 2],
    ])('%s', async (_title, props, firstStatus, correctedInput, version) => {
      const org = createOrganizationWithInputs({ failedCreateHasStackId });
      const firstRun = await org.deploy(createReaderStack('/wrong', { ...props, permissionModel }), { rollback: false });
      expect([firstRun.status, org.stacks().length]).toEqual([firstStatus, 1]);

      await deployAndExpectSuccess(org, createReaderStack(correctedInput, { ...props, permissionModel }, version), { rollback: false });
      expect(getParameterValues(org, 'reader', 'Input')).toEqual({ 1: '/base', 2: correctedInput ?? '/base' });
      expect(listTemplateVersions(org, 'reader')).toEqual([version, version]);
    });
  });

  test('correcting the override of a failed create creates the stack after an external operation retried it', async () => {
    const org = createOrganizationWithInputs();
    await deployAndExpectSuccess(org, createReaderStack('/wrong', { ...TOLERANT, permissionModel }));
    org.startForeignOperation('reader');
    await org.advance(120);
    await deployAndExpectSuccess(org, createReaderStack('/right', { ...TOLERANT, permissionModel }));
    expect(getParameterValues(org, 'reader', 'Input')).toEqual({ 1: '/base', 2: '/right' });
  });

  test('correcting the override of a failed update keeps the stack', async () => {
    const org = createOrganizationWithInputs();
    await deployAndExpectSuccess(org, createReaderStack(undefined, { ...TOLERANT, permissionModel }));
    const stackIds = listStackIds(org);
    await deployAndExpectSuccess(org, createReaderStack('/wrong', { ...TOLERANT, permissionModel }));
    await deployAndExpectSuccess(org, createReaderStack('/right', { ...TOLERANT, permissionModel }));
    expect([getParameterValues(org, 'reader', 'Input'), listStackIds(org)]).toEqual([{ 1: '/base', 2: '/right' }, stackIds]);
  });
});

test('an instance that fails a new template with its old override is retried with its new override', async () => {
  const org = createDeterministicOrganization(undefined, { assumeExternalValues: () => 'value' });
  await deployAndExpectSuccess(org, createReaderStack('/old', {}));
  org.failing = { account: SECOND_ACCOUNT, action: 'UPDATE', number: 1 };
  await deployAndExpectSuccess(org, createReaderStack('/new', {}, 2));
  expect([getParameterValues(org, 'reader', 'Input'), listTemplateVersions(org, 'reader')]).toEqual([{ 1: '/base', 2: '/new' }, [2, 2]]);
});

test('a template change that makes a failed override work is deployed, although the override fails with the previous template', async () => {
  const org = createOrganizationWithInputs();
  await deployAndExpectSuccess(org, createReaderStack(undefined, {}));
  expect((await org.deploy(createReaderStack('/wrong', {}), { rollback: false })).status).toBe('UPDATE_FAILED');
  await deployAndExpectSuccess(org, createStack([{
    name: 'reader',
    template: createTemplate({ version: 2, parameters: { Input: { Default: '/base' } } }),
    parameterOverrides: [{ targets: { accounts: [SECOND_ACCOUNT] }, parameters: { Input: '/wrong' } }],
  }], { canary: Canary.none() }), { rollback: false });
  expect([getParameterValues(org, 'reader', 'Input'), listTemplateVersions(org, 'reader')]).toEqual([{ 1: '/base', 2: '/wrong' }, [2, 2]]);
});

test('excluding an account counts a failed update against maxDeletedStacks, but not a failed create', async () => {
  const org = createDeterministicOrganization({ Prod: 3 });
  const createExcludingStack = (version, ...indexes) => createRolesStack(version, {
    allowedFailures: 2, maxDeletedStacks: 0, targets: { organizationalUnits: ['Prod'], excludedAccounts: getAccountIds(...indexes) },
  });
  org.failing = { account: getAccountId(3) };
  await deployAndExpectSuccess(org, createExcludingStack(1));
  org.failing = { account: getAccountIds(2, 3), action: ['CREATE', 'UPDATE'] };
  await deployAndExpectSuccess(org, createExcludingStack(2));
  await deployAndExpectSuccess(org, createExcludingStack(2, 3));
  expect(listInstanceAccounts(org, 'roles')).toEqual(getAccountIds(1, 2));
  await deployAndExpectConfirmationRequest(org, createExcludingStack(2, 2, 3));
});

describe('when the account of a failed instance moves out of the targets', () => {
  test('the instance of a create that failed repeatedly is removed without approval', async () => {
    const org = createDeterministicOrganization();
    org.failing = { account: SECOND_ACCOUNT };
    await deployAndExpectSuccess(org, createRolesStack(1, TOLERANT));
    await deployAndExpectSuccess(org, createRolesStack(2, TOLERANT));
    org.moveAccount(SECOND_ACCOUNT, 'Dev');
    await org.advance(3600);
    expect(listInstanceAccounts(org, 'roles')).toEqual(getAccountIds(1));
  });

  test.each([
    ['its first create succeeded', undefined],
    ['its first create failed', { account: SECOND_ACCOUNT }],
  ])('the instance of a failed update waits for approval if %s', async (_title, firstFailure) => {
    const org = createDeterministicOrganization();
    for (const [index, failing] of [firstFailure, undefined, { account: SECOND_ACCOUNT }].entries()) {
      org.failing = failing;
      await deployAndExpectSuccess(org, createRolesStack(index, TOLERANT));
    }
    org.moveAccount(SECOND_ACCOUNT, 'Dev');
    await org.advance(3600);
    expect([listInstanceAccounts(org, 'roles'), org.stacks().length]).toEqual([getAccountIds(1, 2), 2]);
  });

  test('the instance waits for approval if an external operation created its stack', async () => {
    const org = createDeterministicOrganization();
    org.failing = { account: SECOND_ACCOUNT };
    await deployAndExpectSuccess(org, createRolesStack(1, TOLERANT));
    org.failing = undefined;
    org.startForeignOperation('roles');
    await org.advance(60);
    org.failing = { account: SECOND_ACCOUNT };
    await deployAndExpectSuccess(org, createRolesStack(2, TOLERANT));
    org.moveAccount(SECOND_ACCOUNT, 'Dev');
    await org.advance(3600);
    expect([listInstanceAccounts(org, 'roles'), org.stacks().length]).toEqual([getAccountIds(1, 2), 2]);
  });
});

test.each([true, false])('a stack that was deleted in its account is created again; deletedStackReportedByStatus %s', async (deletedStackReportedByStatus) => {
  const org = createDeterministicOrganization(undefined, { unknowns: { deletedStackReportedByStatus } });
  await deployAndExpectSuccess(org, createRolesStack(1));
  org.deleteStack('roles', SECOND_ACCOUNT, 'us-east-1');
  await deployAndExpectSuccess(org, createRolesStack(2));
  expect(listTemplateVersions(org, 'roles')).toEqual([2, 2]);
});

test.each([
  'Stack with id network does not exist',
  'ResourceLogicalId:Nested, ResourceStatusReason:Stack:arn:aws:cloudformation:us-east-1:100000000002:stack/other/1 is in DELETE_COMPLETE state',
])('an update that fails because of another stack does not detach the instance: %s', async (reason) => {
  const org = createDeterministicOrganization();
  await deployAndExpectSuccess(org, createRolesStack(1));
  org.failing = { account: SECOND_ACCOUNT, action: 'UPDATE', number: 1, reason };
  const run = await deployAndExpectRollback(org, createRolesStack(2));
  expect([listCalls(run, 'DeleteStackInstances'), listTemplateVersions(org, 'roles')]).toEqual([[], [1, 1]]);
});
