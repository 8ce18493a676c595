import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { aws_iam as iam, aws_s3_assets as assets, aws_ssm as ssm, CfnStackSet } from 'aws-cdk-lib';
import { load } from 'js-yaml';
import { SimulatedOrganization } from '../../simulator';
import { getAccountId, MANAGEMENT_ACCOUNT_ID, createEmptyStack } from '../support/fixtures';

// A model of how LZA deploys the example configuration. It does not use the library's loader, so that tests can compare the two.

export const EXAMPLE_DIRECTORY = join(__dirname, '..', '..', 'examples', 'lza');
export const HOME_ENVIRONMENT = { account: MANAGEMENT_ACCOUNT_ID, region: 'us-east-1' };

export function readLzaAccounts(directory) {
  const { mandatoryAccounts, workloadAccounts } = load(readFileSync(join(directory, 'accounts-config.yaml'), 'utf8')) as any;
  return [...mandatoryAccounts, ...workloadAccounts].map((account, index) => ({ ...account, id: getAccountId(index) }));
}

export function createLzaOrganization(directory, options = {}) {
  return new SimulatedOrganization({ accounts: readLzaAccounts(directory), instanceSeconds: () => 5, ...options });
}

/** Returns `undefined` if the file has no `cloudFormationStackSets`. */
function readLzaStackSets(directory) {
  const accounts = readLzaAccounts(directory);
  const { globalReplacements } = load(readFileSync(join(directory, 'replacements-config.yaml'), 'utf8')) as any;
  const values = new Map<string, string>([
    ...globalReplacements.map(({ key, value }) => [key, value]),
    ...accounts.map((account) => [`account ${account.name}`, account.id]),
  ]);
  const text = readFileSync(join(directory, 'customizations-config.yaml'), 'utf8').replace(/{{ (.+?) }}/g, (_token, key) => values.get(key)!);
  return (load(text) as any).customizations.cloudFormationStackSets?.map((set) => ({
    ...set,
    parameters: set.parameters.map(({ name, value }) => ({ parameterKey: name, parameterValue: String(value) })),
    accounts: accounts
      .filter(({ organizationalUnit }) => set.deploymentTargets.organizationalUnits.some((unit) => unit === 'Root' || unit === organizationalUnit))
      .map((account) => account.id),
  }));
}

/** Returns the instances that LZA would deploy, as sorted `stackSet account region` strings. */
export function listExpectedInstances(directory) {
  return readLzaStackSets(directory).flatMap((set) => set.accounts.flatMap((account) => set.regions.map((region) => `${set.name} ${account} ${region}`))).sort();
}

export function listActualInstances(org) {
  return org.instances().map(({ stackSet, account, region }) => `${stackSet} ${account} ${region}`).sort();
}

function createLzaStack(stage) {
  const stack = createEmptyStack(`AWSAccelerator-${stage}Stack-${HOME_ENVIRONMENT.account}-${HOME_ENVIRONMENT.region}`, { env: HOME_ENVIRONMENT });
  new ssm.StringParameter(stack, 'SsmParamStackId', { parameterName: `/accelerator/${stack.stackName}/stack-id`, stringValue: stack.stackId });
  return stack;
}

/** Deploys the Operations and Customizations stacks of LZA's pipeline. Returns the run of the Customizations stack. */
export async function runLzaPipeline(org, directory) {
  const sets = readLzaStackSets(directory);
  const operations = createLzaStack('Operations');
  if (sets) {
    new iam.Role(operations, 'StackSetAdminRole', {
      roleName: 'AWSCloudFormationStackSetAdministrationRole',
      assumedBy: new iam.ServicePrincipal('cloudformation.amazonaws.com'),
    });
  }
  expect((await org.deploy(operations)).reason).toBeUndefined();

  const stack = createLzaStack('Customizations');
  const resources = new Map<string, CfnStackSet>((sets ?? []).map((set) => [set.name, new CfnStackSet(stack, `AwsAcceleratorCustom-${set.name}`, {
    permissionModel: 'SELF_MANAGED',
    stackSetName: set.name,
    capabilities: set.capabilities,
    description: set.description,
    operationPreferences: {},
    stackInstancesGroup: [{ deploymentTargets: { accounts: set.accounts }, regions: set.regions }],
    templateUrl: new assets.Asset(stack, `${set.name}Asset`, { path: join(directory, set.template) }).httpUrl,
    parameters: set.parameters,
  })]));
  sets?.forEach((set) => set.dependsOn?.forEach((name) => resources.get(set.name)!.node.addDependency(resources.get(name)!)));
  return org.deploy(stack);
}
