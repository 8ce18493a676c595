import { join } from 'node:path';
import type { SimulatedOrganization } from '../../simulator';
import { getAccountIds, getParameterValues, REGIONS } from '../support/deployments';
import { createOrganization, createTemplateText, deployAndExpectSuccess, getAccountId, MANAGEMENT_ACCOUNT_ID } from '../support/fixtures';
import { createTemporaryPath, runCommandOnSimulator, synthesizeAssembly } from './command';
import { createImportedStack, createUnmanagedStackSets, listTypeErrors, readConstruct, runImport } from './import-support';

const SPECIAL_TEXT = 'it\'s "quoted" \\ `${process.exit(7)}` */ \'); throw 1; //';
const SECRET_TEMPLATE = createTemplateText({ parameters: { ApiKey: { NoEcho: true }, Level: { Default: 'info' } } });
const YAML_TEMPLATE = '# The audit queue\nResources:\n  Queue:\n    Type: AWS::SQS::Queue\n    Properties:\n      KmsMasterKeyId: !ImportValue key\n';

let org: SimulatedOrganization;
beforeEach(() => {
  org = createOrganization({ 'Work/Prod': 2, 'Work/Dev': 2, 'Security': 1 }, {
    instanceSeconds: () => 1, organizationalUnits: ['Staging'], executionRoles: ['Deployer'],
  });
});
afterEach(() => org.close());

function describeStacks() {
  return org.instances().map(({ stackSet, account, region, stackId, parameters }) => (
    { stackSet, account, region, stackId, parameters, template: org.stacks().find((stack) => stack.stackId === stackId)!.template }
  ));
}

test('a varied organization is imported, compiled, planned without a change, and deployed with every stack id and value kept', async () => {
  org.addAccount({ id: getAccountId(6), name: '@ts-expect-error\u2028throw 1;', organizationalUnit: 'Security' });
  await createUnmanagedStackSets(org, {
    roles: { templateBody: createTemplateText({ role: 'Deployer' }), capabilities: ['CAPABILITY_NAMED_IAM'], groups: [{ ous: ['Security'] }] },
    topics: {
      templateBody: createTemplateText({ writes: '/topic' }),
      autoDeployment: { enabled: true, retainStacksOnAccountRemoval: true },
      groups: [{ ous: ['Work', 'Staging'], regions: REGIONS }],
    },
    alarms: {
      description: SPECIAL_TEXT,
      tags: [{ key: 'cost center', value: '42' }],
      templateBody: createTemplateText({ reads: '/topic', exports: 'key', parameters: { Threshold: {}, Days: { Default: '7' }, Note: {} } }),
      parameters: { Threshold: '80', Note: SPECIAL_TEXT },
      groups: [
        { ous: ['Work/Prod'], regions: REGIONS, overrides: { Threshold: '60', Days: '30' } },
        { accounts: getAccountIds(3), overrides: { Note: '' } },
        { accounts: getAccountIds(4) },
      ],
    },
    audit: { templateBody: YAML_TEMPLATE, groups: [{ accounts: getAccountIds(1) }] },
    forwarder: {
      templateBody: SECRET_TEMPLATE,
      parameters: { ApiKey: 'base-secret' },
      groups: [{ accounts: getAccountIds(5), overrides: { ApiKey: 'other-secret', Level: 'debug' } }, { accounts: getAccountIds(2) }],
    },
    legacy: {
      permissionModel: 'SELF_MANAGED',
      administrationRoleArn: `arn:aws:iam::${MANAGEMENT_ACCOUNT_ID}:role/service-role/Administrator`,
      executionRoleName: 'Deployer',
      groups: [{ accounts: getAccountIds(0, 1, 6) }],
    },
    unused: { groups: [] },
  });
  const stacksBefore = describeStacks();
  const outputDirectory = createTemporaryPath('imported');

  const importResult = await runCommandOnSimulator(org, ['import', '--all', '--output-directory', outputDirectory]);
  expect([importResult.code, importResult.stdout]).toEqual([0, expect.stringContaining('Imported 7 stack sets')]);
  expect(importResult.stderr).toContain('Reading parameter overrides: 0 of 8 instances, about 0:04 left');
  expect(readConstruct(outputDirectory)).toMatchSnapshot();
  expect(listTypeErrors(join(outputDirectory, 'imported-stack-sets.ts'))).toEqual([]);

  const stack = createImportedStack(outputDirectory);
  const planResult = await runCommandOnSimulator(org, ['plan', synthesizeAssembly(stack), '--expect-no-changes']);
  expect(planResult).toMatchObject({ code: 0 });
  const run = await deployAndExpectSuccess(org, stack);
  expect(new Set(run.attempts.map(({ action }) => action))).toEqual(new Set(['UPDATE']));
  expect(describeStacks()).toEqual(stacksBefore);
  expect(getParameterValues(org, 'forwarder', 'ApiKey')).toEqual({ 2: 'base-secret', 5: 'other-secret' });

  org.addAccount({ id: getAccountId(7), name: 'New', organizationalUnit: 'Staging' });
  await org.advance(900);
  expect(org.instances().filter(({ account }) => account === getAccountId(7)).map(({ stackSet }) => stackSet)).toEqual(['topics', 'topics']);
});

test('a NoEcho reference that is uncommented and filled in sets the value', async () => {
  await createUnmanagedStackSets(org, {
    forwarder: { templateBody: SECRET_TEMPLATE, parameters: { ApiKey: 'old' }, groups: [{ ous: ['Security'] }] },
  });
  const { outputDirectory } = await runImport(org);
  const source = readConstruct(outputDirectory).replace(/\/\/ (?=import|secretParameters| +ApiKey|\},)/g, '').replace('FILL_IN', 'api-key');
  org.putSecret('api-key', 'new');
  await deployAndExpectSuccess(org, createImportedStack(outputDirectory, source));
  expect(getParameterValues(org, 'forwarder', 'ApiKey')).toEqual({ 5: 'new' });
});
