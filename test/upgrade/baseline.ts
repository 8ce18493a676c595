// A configuration that makes the provider store every kind of record. Any release can synthesize it.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { aws_lambda as lambda, Duration, RemovalPolicy, type Stack } from 'aws-cdk-lib';
import type { Run, SimulatedOrganization, SimulatedOrganizationOptions } from '../../simulator';
import { createDeterministicOrganization, createNativeStack, type DeterministicOrganization, getAccountIds, REGIONS } from '../support/deployments';
import {
  createEmptyStack, createTemplateText, deployAndExpectSuccess, getAccountId, listAttempts, listLogEvents, type TemplateOptions,
} from '../support/fixtures';
import type { Release } from './releases';

export const PERMISSION_MODEL_NAMES = ['serviceManaged', 'selfManaged'] as const;
export type PermissionModelName = typeof PERMISSION_MODEL_NAMES[number];

export const SECRET_VALUE = 'value-of-the-secret';
export const NEW_ACCOUNT_INDEX = 9;

export interface BaselineOptions {
  /** Changes the templates of `roles` and `alarms`, an override, an output and the function's code. */
  readonly version?: number;
  /** Adds the stack set `added`, drops `dropped`, adopts `legacy`, and adds the OU `Dev` to the targets of `roles`. */
  readonly isRestructured?: boolean;
  /** Adds a last wave that fails. */
  readonly fails?: boolean;
}

const codeDirectories = new Map([1, 2].map((version) => {
  const directory = mkdtempSync(join(tmpdir(), 'asset-'));
  writeFileSync(join(directory, 'index.js'), `exports.handler = async () => ${version};`);
  return [version, directory];
}));

export function createBaselineStack({ library }: Release, model: PermissionModelName, options: BaselineOptions = {}): Stack {
  const { version = 1, isRestructured, fails } = options;
  const createTemplate = (templateOptions?: TemplateOptions) => library.StackSetTemplate.fromString(createTemplateText(templateOptions));
  const stack = createEmptyStack();
  const commonProps = { permissionModel: library.PermissionModel[model](), targets: { organizationalUnits: ['Prod'] } };

  const sets = new library.OrderedStackSets(stack, 'Sets', { ...commonProps, outputRoleName: 'OutputReader' });
  sets.addStackSet({
    name: 'roles',
    regions: REGIONS,
    targets: { organizationalUnits: isRestructured ? ['Prod', 'Dev'] : ['Prod'] },
    template: createTemplate({ version, parameters: { Size: {}, Password: { NoEcho: true }, Token: { NoEcho: true } } }),
    parameters: { Size: 'small', Password: `password-${version}` },
    secretParameters: { Token: library.SecretReference.fromSecretsManager('token') },
    parameterOverrides: [{ targets: { accounts: ['Account2'] }, parameters: { Size: `large-${version}` } }],
    canary: library.Canary.targets({ accounts: getAccountIds(1) }, { bakeTime: Duration.minutes(1) }),
  });
  const hub = sets.addStackSet({
    name: 'hub',
    targets: { accounts: getAccountIds(4) },
    template: createTemplate({ outputs: { GatewayId: { Value: `gateway-${version}` } } }),
  });
  sets.addStackSet({ name: 'adopted', adopt: true, template: createTemplate() });
  sets.addStackSet({ name: 'retained', runOrder: 2, removalPolicy: RemovalPolicy.RETAIN, template: createTemplate() });
  sets.addStackSet({
    name: 'spokes',
    runOrder: 2,
    dependsOn: ['retained'],
    template: createTemplate({ parameters: { Gateway: {} } }),
    parameters: { Gateway: hub.output('GatewayId', { account: 'Account4' }) },
  });
  const workerStack = new library.StackSetStack(stack, 'Worker');
  const code = lambda.Code.fromAsset(codeDirectories.get(version)!);
  new lambda.Function(workerStack, 'Function', { runtime: lambda.Runtime.NODEJS_24_X, handler: 'index.handler', code });
  sets.addStackSet({
    name: 'worker',
    runOrder: 3,
    regions: isRestructured ? REGIONS : [REGIONS[0]],
    template: library.StackSetTemplate.fromStack(workerStack),
    capabilities: [library.Capability.IAM],
  });
  sets.addStackSet({ name: isRestructured ? 'added' : 'dropped', runOrder: 3, template: createTemplate() });
  if (isRestructured) sets.addStackSet({ name: 'legacy', runOrder: 3, adopt: true, template: createTemplate() });

  // `alarms` fails in account 3, which is therefore held back from `dashboards`.
  const monitoring = new library.OrderedStackSets(stack, 'Monitoring', { ...commonProps, allowedFailures: 1 });
  monitoring.node.addDependency(sets);
  monitoring.addStackSet({ name: 'alarms', template: createTemplate({ version }) });
  monitoring.addStackSet({ name: 'dashboards', runOrder: 2, template: createTemplate() });
  if (fails) monitoring.addStackSet({ name: 'broken', runOrder: 3, template: createTemplate({ reads: '/missing' }) });
  return stack;
}

/** Returns an organization with accounts 1 to 3 in `Prod` and 4 in `Dev`, and the unmanaged stack sets `adopted` and `legacy`. */
export async function createBaselineOrganization(
  model: PermissionModelName,
  options: Partial<SimulatedOrganizationOptions> = {},
): Promise<DeterministicOrganization> {
  const org = createDeterministicOrganization({ Prod: 3, Dev: 1 }, {
    executionRoles: ['OutputReader', 'AWSCloudFormationStackSetExecutionRole'], ...options,
  });
  org.putSecret('token', SECRET_VALUE);
  org.failing = { stackSet: 'alarms', account: getAccountId(3), action: ['CREATE', 'UPDATE'] };
  const isSelfManaged = model === 'selfManaged';
  for (const name of ['adopted', 'legacy']) {
    await deployAndExpectSuccess(org, createNativeStack(org, name, {
      ...isSelfManaged && { permissionModel: 'SELF_MANAGED', autoDeployment: undefined },
      stackInstancesGroup: [{
        regions: [REGIONS[0]],
        deploymentTargets: isSelfManaged ? { accounts: getAccountIds(1, 2, 3) } : { organizationalUnitIds: [org.organizationalUnitId('Prod')] },
        parameterOverrides: [{ parameterKey: 'Size', parameterValue: 'large' }],
      }],
    }));
    await org.destroy('Native');
  }
  return org;
}

/** Returns the id, template and parameters of every stack in the target accounts, and the names of the stack sets. */
export function getDeployedState(org: SimulatedOrganization): object {
  const stacks = org.stacks().map(({ stackId, template, parameters }) => [stackId, { template, parameters }]);
  return { stackSetNames: org.stackSetNames().toSorted(), stacks: Object.fromEntries(stacks) };
}

/** Returns the attempts of `run`, except the retries of `alarms` in the held-back account, which any job may make. */
export function listAttemptsExceptRetries(run: Run): string[] {
  return listAttempts(run).filter((attempt) => attempt !== 'CREATE alarms 3');
}

export function addAccount(org: SimulatedOrganization): void {
  org.addAccount({ id: getAccountId(NEW_ACCOUNT_INDEX), name: 'NewAccount', organizationalUnit: 'Prod' });
}

/** Returns the attempts that give the account of `addAccount` each of its stacks once. */
export function listExpectedNewAccountAttempts({ isRestructured }: BaselineOptions = {}): string[] {
  const names = ['roles', 'roles', 'adopted', 'retained', 'spokes', 'worker', 'alarms', 'dashboards'];
  return [...names, ...isRestructured ? ['added', 'legacy', 'worker'] : ['dropped']].map((name) => `CREATE ${name} ${NEW_ACCOUNT_INDEX}`).sort();
}

/** Adds an account, and asserts that it gets the stacks of the configuration with `options` and that no other instance changes. */
export async function expectNewAccountDeployed(org: SimulatedOrganization, options: BaselineOptions = {}): Promise<Run> {
  addAccount(org);
  const run = await org.advance(1800);
  expect(listAttemptsExceptRetries(run)).toEqual(listExpectedNewAccountAttempts(options));
  const version = options.version ?? 1;
  const getParameters = (name: string) => org.stacks()
    .find(({ stackSet, account }) => stackSet === name && account === getAccountId(NEW_ACCOUNT_INDEX))?.parameters;
  expect(getParameters('roles')).toEqual({ Size: 'small', Password: `password-${version}`, Token: SECRET_VALUE });
  expect(getParameters('spokes')).toEqual({ Gateway: `gateway-${version}` });
  return run;
}

/** Destroys the stack, and asserts that only `remainingStackSets` still exist or have stacks. */
export async function expectCleanDestroy(org: SimulatedOrganization, remainingStackSets: string[]): Promise<Run> {
  const run = await org.destroy('Baseline');
  expect([run.status, run.reason, listLogEvents(run, 'job-failed')]).toEqual(['DELETE_COMPLETE', undefined, []]);
  expect(org.stackSetNames().toSorted()).toEqual(remainingStackSets);
  expect(new Set(org.stacks().map(({ stackSet }) => stackSet))).toEqual(new Set(remainingStackSets));
  const bucketDeletions = run.allCalls.filter(({ operation, error }) => operation === 'DeleteBucket' && !error);
  expect(bucketDeletions.map(({ region }) => region)).toContain(REGIONS[0]);
  return run;
}
