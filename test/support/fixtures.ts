// Organizations, templates and stacks for tests, and queries on the simulator's results.
import { App, Stack, type StackProps } from 'aws-cdk-lib';
import { OrderedStackSets, type OrderedStackSetsProps, StackSetTemplate } from '../../lib';
import {
  type AccountOptions, type AssemblyStack, type Call, type DeployOptions, type Run, SimulatedOrganization, type SimulatedOrganizationOptions,
} from '../../simulator';

export const MANAGEMENT_ACCOUNT_ID = '100000000000';

/** The number of accounts in each OU, by OU path. */
export type AccountCounts = Record<string, number>;

/** The options of one stack set. Only `name` is required. */
export type StackSetFixture = Partial<NonNullable<OrderedStackSetsProps['stackSets']>[number]> & { readonly name: string };

export interface TemplateOptions {
  /** The name of an SSM parameter that the template creates. */
  readonly writes?: string;
  /** The name of an SSM parameter that the template reads. */
  readonly reads?: string;
  /** The name of an export that the template creates. */
  readonly exports?: string;
  /** The name of an export that the template imports. */
  readonly imports?: string;
  /** The name of an IAM role that the template creates. */
  readonly role?: string;
  /** The queue's `DelaySeconds`, which `listTemplateVersions` reads back. */
  readonly version?: number;
  /** Template parameters by name. `Type` defaults to `String`. */
  readonly parameters?: Record<string, object>;
  readonly outputs?: Record<string, object>;
}

/** Index 0 is the management account. */
export function getAccountId(index: number): string {
  return String(Number(MANAGEMENT_ACCOUNT_ID) + index);
}

export function getAccountIndex(accountId: string): number {
  return Number(accountId) - Number(MANAGEMENT_ACCOUNT_ID);
}

/** Returns the management account, followed by `Account1`, `Account2`, ... in the OUs of `accountCounts`. */
export function createAccounts(accountCounts: AccountCounts): AccountOptions[] {
  const ouPaths = Object.entries(accountCounts).flatMap(([path, count]) => Array<string>(count).fill(path));
  return ['Root', ...ouPaths].map((organizationalUnit, index) => ({
    id: getAccountId(index),
    name: index ? `Account${index}` : 'Management',
    organizationalUnit,
  }));
}

export function createOrganization(
  accountCounts: AccountCounts = { Prod: 3, Dev: 2 },
  options: Partial<SimulatedOrganizationOptions> = {},
): SimulatedOrganization {
  return new SimulatedOrganization({ accounts: createAccounts(accountCounts), seed: 1, ...options });
}

/** Returns a JSON template with one queue, and the resources that `options` add. */
export function createTemplateText(options: TemplateOptions = {}): string {
  const { writes, reads, exports: exportName, imports, role, version = 1, parameters = {}, outputs = {} } = options;
  return JSON.stringify({
    Parameters: {
      ...Object.fromEntries(Object.entries(parameters).map(([name, settings]) => [name, { Type: 'String', ...settings }])),
      ...reads && { Input: { Type: 'AWS::SSM::Parameter::Value<String>', Default: reads } },
    },
    Resources: {
      Queue: { Type: 'AWS::SQS::Queue', Properties: { DelaySeconds: version, ...imports && { KmsMasterKeyId: { 'Fn::ImportValue': imports } } } },
      ...writes && { Written: { Type: 'AWS::SSM::Parameter', Properties: { Name: writes, Type: 'String', Value: 'value' } } },
      ...role && { Role: { Type: 'AWS::IAM::Role', Properties: { RoleName: role, AssumeRolePolicyDocument: {} } } },
    },
    Outputs: { ...outputs, ...exportName && { Exported: { Value: 'value', Export: { Name: exportName } } } },
  });
}

export function createTemplate(options?: TemplateOptions): StackSetTemplate {
  return StackSetTemplate.fromString(createTemplateText(options));
}

export function createEmptyStack(name = 'Baseline', props: StackProps = {}): Stack {
  return new Stack(new App(), name, props);
}

/** Adds one `OrderedStackSets` to `stack`. `targets` defaults to the OU `Prod`, and each `template` to `createTemplate()`. */
export function createStack(
  stackSets: StackSetFixture[], props: OrderedStackSetsProps = {}, stack = createEmptyStack(), constructId = 'Sets',
): Stack {
  new OrderedStackSets(stack, constructId, {
    targets: { organizationalUnits: ['Prod'] },
    stackSets: stackSets.map((stackSet) => ({ template: createTemplate(), ...stackSet })),
    ...props,
  });
  return stack;
}

export function listWriteCalls(run: Run): Call[] {
  return run.calls.filter(({ operation }) => /^(Create|Update|Delete|Import|Stop)/.test(operation) && operation !== 'UpdateTerminationProtection');
}

export function listCalls(run: Pick<Run, 'calls'>, operation: string): Call[] {
  return run.calls.filter((call) => call.operation === operation);
}

/** Returns the sorted ids of the accounts in which `stackSet` has an instance. */
export function listInstanceAccounts(org: SimulatedOrganization, stackSet: string): string[] {
  return [...new Set(org.instances().filter((instance) => instance.stackSet === stackSet).map((instance) => instance.account))].sort();
}

export function listStackIds(org: SimulatedOrganization): (string | undefined)[] {
  return org.instances().map((instance) => instance.stackId).sort();
}

/** Returns the template `version` of each existing stack of `stackSet`. */
export function listTemplateVersions(org: SimulatedOrganization, stackSet: string): number[] {
  const stacks = org.stacks().filter((stack) => stack.stackSet === stackSet);
  return stacks.map((stack) => JSON.parse(stack.template).Resources.Queue.Properties.DelaySeconds);
}

/** Returns the sorted attempts of `run`, each as `<action> <stack set> <account index>`. */
export function listAttempts(run: Pick<Run, 'attempts'>): string[] {
  return run.attempts.map(({ action, stackSet, account }) => `${action} ${stackSet} ${getAccountIndex(account)}`).sort();
}

/** Asserts that every attempt of `firstStackSet` ended before any attempt of `secondStackSet` started, and that both have attempts. */
export function expectFinishedBeforeStart(run: Pick<Run, 'attempts'>, firstStackSet: string, secondStackSet: string): void {
  const [earlier, later] = [firstStackSet, secondStackSet].map((name) => run.attempts.filter((attempt) => attempt.stackSet === name));
  expect(earlier.length).toBeGreaterThan(0);
  expect(later.length).toBeGreaterThan(0);
  expect(Math.max(...earlier.map(({ end }) => end))).toBeLessThanOrEqual(Math.min(...later.map(({ start }) => start)));
}

/** Returns the provider's JSON log lines whose `event` field is `eventName`. */
export function listLogEvents(run: Run, eventName: string): Record<string, any>[] {
  return run.logs.filter(({ message }) => message.startsWith('{'))
    .map(({ message }) => JSON.parse(message))
    .filter(({ event }) => event === eventName);
}

export async function deployAndExpectSuccess(org: SimulatedOrganization, stack: Stack | AssemblyStack, options?: DeployOptions): Promise<Run> {
  const run = await org.deploy(stack, options);
  expect([run.status, run.reason]).toEqual([expect.stringMatching(/^(CREATE|UPDATE)_COMPLETE$/), undefined]);
  return run;
}

/** Also asserts that the organization has no stack set afterwards. */
export async function destroyAndExpectSuccess(org: SimulatedOrganization, stackName = 'Baseline'): Promise<Run> {
  const run = await org.destroy(stackName);
  expect([run.status, run.reason]).toEqual(['DELETE_COMPLETE', undefined]);
  expect(org.stackSetNames()).toEqual([]);
  return run;
}

/** Returns a template for the custom execution role `roleName` that follows AWS's rules. `properties` are merged into the role's. */
export function createRoleTemplateText(roleName: string, properties: object = {}, sections: object = {}): string {
  const AWS = `arn:aws:iam::${MANAGEMENT_ACCOUNT_ID}:role/aws-service-role/stacksets.cloudformation.amazonaws.com/AWSServiceRoleForCloudFormationStackSetsOrgAdmin`;
  const AssumeRolePolicyDocument = { Statement: [{ Effect: 'Allow', Action: 'sts:AssumeRole', Principal: { AWS } }] };
  return JSON.stringify({
    Resources: { Role: { Type: 'AWS::IAM::Role', Properties: { RoleName: roleName, AssumeRolePolicyDocument, ...properties } } },
    Outputs: { StackSetExecutionRoleName: { Value: { Ref: 'Role' } } },
    ...sections,
  });
}
