import { App, CfnStackSet, Stack } from 'aws-cdk-lib';
import { SimulatedOrganization } from '../../simulator';
import { SimulatorErrorCode } from '../../simulator/usage-errors';
import { createAssembly, createOrganization, MEMBERS, TOPIC_TEMPLATE } from './support/probe';

async function deployStackSet(org: SimulatedOrganization, region = 'us-east-1'): Promise<void> {
  const stack = new Stack(new App(), 'Native', { env: { region } });
  new CfnStackSet(stack, 'Set', { stackSetName: 'topic', permissionModel: 'SELF_MANAGED', templateBody: TOPIC_TEMPLATE });
  await org.deploy(stack);
}

test.each<[SimulatorErrorCode, string, (org: SimulatedOrganization) => unknown]>([
  ['NoAccounts', 'accounts', () => createOrganization({ accounts: [] })],
  ['UnknownPartition', 'aws-moon', () => createOrganization({ partition: 'aws-moon' })],
  ['InvalidFaultRate', 'faults.throttling is -1', (org) => { org.faults = { throttling: -1 }; }],
  ['InvalidAccountId', "'123'", (org) => org.addAccount({ id: '123', name: 'Short' })],
  ['DuplicateAccount', MEMBERS[0], (org) => org.addAccount({ id: MEMBERS[0], name: 'Duplicate' })],
  ['AccountNotFound', '999999999999', (org) => org.closeAccount('999999999999')],
  ['OrganizationalUnitNotFound', 'Sandbox', (org) => org.organizationalUnitId('Sandbox')],
  ['OrganizationalUnitTooDeep', 'a/b/c/d/e/f', (org) => org.addOrganizationalUnit('a/b/c/d/e/f')],
  ['InvalidOrganizationalUnitRename', "'Root'", (org) => org.renameOrganizationalUnit('Root', 'Top')],
  ['OrganizationalUnitNotDeletable', 'Workloads', (org) => org.deleteOrganizationalUnit('Workloads')],
  ['InvalidDuration', '-5', (org) => org.advance(-5)],
  ['CloudAssemblyNotFound', __dirname, (org) => org.deploy({ assemblyDirectory: __dirname })],
  ['StackNotFound', 'Missing', (org) => org.continueRollback('Missing')],
  ['StackSetNotFound', 'missing', (org) => org.deleteStackSet('missing')],
  ['ResourceNotFound', "'Missing'. Use one of: Role, Handler", async (org) => {
    await org.deploy(createAssembly({}));
    org.resourceAttributes('Test', 'Missing');
  }],
  ['AmbiguousStackName', 'Native', async (org) => {
    await deployStackSet(org, 'us-east-1');
    await deployStackSet(org, 'eu-west-1');
    await org.destroy('Native');
  }],
  ['StackInstanceNotFound', MEMBERS[0], async (org) => {
    await deployStackSet(org);
    org.deleteStack('topic', MEMBERS[0], 'us-east-1');
  }],
  ['StackSetOperationInProgress', 'topic', async (org) => {
    await deployStackSet(org);
    org.startForeignOperation('topic');
    org.deleteStackSet('topic');
  }],
])('%s names the invalid value', async (code, expectedText, action) => {
  const result = Promise.try(action, createOrganization());
  await expect(result).rejects.toThrow(`[${code}] `);
  await expect(result).rejects.toThrow(expectedText);
});
