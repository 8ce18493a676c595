// Fixtures and assertions for tests that deploy to the simulator.
import { CfnStackSet, type CfnStackSetProps, type Stack } from 'aws-cdk-lib';
import { type OrderedStackSetsProps, PermissionModel } from '../../lib';
import type {
  AssemblyStack, Attempt, Call, DeployOptions, FinishedAttempt, Run, SimulatedOrganization, SimulatedOrganizationOptions,
} from '../../simulator';
import {
  type AccountCounts, createEmptyStack, createOrganization, createStack, createTemplate, getAccountId, getAccountIndex, listCalls, listLogEvents,
  listWriteCalls, type StackSetFixture,
} from './fixtures';

/** In seconds. */
export const HOUR = 3600;
export const REGIONS = ['us-east-1', 'eu-west-1'];

export const SERIAL = { operationPreferences: { maxConcurrentCount: 1 } };

export const PERMISSION_MODELS = [
  ['service-managed', PermissionModel.serviceManaged()],
  ['self-managed', PermissionModel.selfManaged()],
] as const;

/** Matches an attempt if each given field equals the value, or one of the values. `reason` is the failure message. */
export type FailurePattern = { readonly [Field in keyof Attempt]?: Attempt[Field] | Attempt[Field][] } & { readonly reason?: string };

export type DeterministicOrganization = SimulatedOrganization & { failing?: FailurePattern };

export function withInstanceDuration(seconds: number): Pick<SimulatedOrganizationOptions, 'instanceSeconds'> {
  return { instanceSeconds: () => seconds };
}

/** Returns an organization in which each attempt takes two seconds, and fails if it matches `org.failing`. */
export function createDeterministicOrganization(
  accountCounts: AccountCounts = { Prod: 2, Dev: 1 },
  options: Partial<SimulatedOrganizationOptions> = {},
): DeterministicOrganization {
  const org: DeterministicOrganization = createOrganization(accountCounts, {
    ...withInstanceDuration(2),
    instanceFailure: (attempt) => {
      const { reason = 'The queue is misconfigured', ...pattern } = org.failing ?? {};
      const isMatch = Object.entries(pattern).every(([field, values]) => [values].flat().includes(attempt[field as keyof Attempt]));
      return org.failing && isMatch ? reason : undefined;
    },
    ...options,
  });
  return org;
}

/** Returns the stack set `broken`, which fails in every account that lacks the SSM parameter `/missing`. */
export function createFailingStackSet(runOrder: number): StackSetFixture {
  return { name: 'broken', runOrder, template: createTemplate({ reads: '/missing' }) };
}

/** Returns a stack with one stack set, `roles`, whose template has `version`. */
export function createRolesStack(version = 1, props: OrderedStackSetsProps = {}): Stack {
  return createStack([{ name: 'roles', template: createTemplate({ version }) }], props);
}

export function targetOus(...organizationalUnits: string[]): Pick<OrderedStackSetsProps, 'targets'> {
  return { targets: { organizationalUnits } };
}

export function getAccountIds(...indexes: number[]): string[] {
  return indexes.map(getAccountId);
}

export async function deployAndExpectRollback(org: SimulatedOrganization, stack: Stack | AssemblyStack, options?: DeployOptions): Promise<Run> {
  const run = await org.deploy(stack, options);
  expect([run.status, run.reason]).toEqual([expect.stringMatching(/^(UPDATE_)?ROLLBACK_COMPLETE$/), expect.any(String)]);
  return run;
}

/** Asserts that the deployment is rejected before any change and asks for a confirmation. Returns the token. */
export async function deployAndExpectConfirmationRequest(org: SimulatedOrganization, stack: Stack | AssemblyStack): Promise<string> {
  const run = await deployAndExpectRollback(org, stack);
  const pattern = /\[ConfirmationRequired\].*confirmationToken: '(\w+)' \(RequestId/;
  expect(run.reason).toMatch(pattern);
  expectNoWrites(run);
  return pattern.exec(run.reason!)![1];
}

export function expectNoWrites(run: Run): void {
  expect(listWriteCalls(run).map(({ operation, input }) => `${operation} ${input.StackSetName}`)).toEqual([]);
}

/** Advances 15 minutes, and asserts that no attempt ends and no write call is made in that time. */
export async function expectNoActivity(org: SimulatedOrganization): Promise<void> {
  const run = await org.advance(900);
  expect(run.attempts).toEqual([]);
  expectNoWrites(run);
}

export function filterAttempts(run: Pick<Run, 'attempts'>, pattern: Partial<FinishedAttempt>): FinishedAttempt[] {
  return run.attempts.filter((attempt) => Object.entries(pattern).every(([field, value]) => attempt[field as keyof FinishedAttempt] === value));
}

export function getFirstStartTime(attempts: FinishedAttempt[]): number {
  expect(attempts).not.toEqual([]);
  return Math.min(...attempts.map(({ start }) => start));
}

export function getLastEndTime(attempts: FinishedAttempt[]): number {
  expect(attempts).not.toEqual([]);
  return Math.max(...attempts.map(({ end }) => end));
}

/** Returns the maximum number of `attempts` that ran at the same time. */
export function getPeakConcurrency(attempts: FinishedAttempt[]): number {
  return Math.max(...attempts.map(({ start: time }) => attempts.filter(({ start, end }) => start <= time && time < end).length));
}

/** Returns the value of `parameterName` in each instance of `stackSet`, by `<account index>`, or `<account index>/<region>` if regions differ. */
export function getParameterValues(org: SimulatedOrganization, stackSet: string, parameterName: string): Record<string, unknown> {
  const instances = org.instances().filter((instance) => instance.stackSet === stackSet);
  const hasSeveralRegions = instances.some(({ region }) => region !== instances[0].region);
  return Object.fromEntries(instances.map(({ account, region, parameters }) => [
    `${getAccountIndex(account)}${hasSeveralRegions ? `/${region}` : ''}`, parameters[parameterName],
  ]));
}

export function sumMetric(run: Run, metricName: string): number {
  return listLogEvents(run, 'metric').reduce((sum, line) => sum + (line[metricName] ?? 0), 0);
}

/** Returns the `Fn::GetAtt` attributes of the wave with `runOrder`, which `run` must have created or updated. */
export function getWaveAttributes(org: SimulatedOrganization, run: Run, runOrder: number): Record<string, unknown> {
  const event = run.events.find(({ resourceType, logicalId }) => resourceType === 'Custom::StackSetWave' && logicalId.includes(`Wave${runOrder}`));
  return org.resourceAttributes('Baseline', event!.logicalId);
}

export function listAcceptedCalls(run: Run, operation: string): Call[] {
  return listCalls(run, operation).filter(({ error }) => !error);
}

/** Returns the stack `Native`, with a retained `CfnStackSet` that targets `Prod`. Its template has version 0 and a parameter `Size`. */
export function createNativeStack(org: SimulatedOrganization, stackSetName: string, props: Partial<CfnStackSetProps> = {}): Stack {
  const stack = createEmptyStack('Native');
  const stackSet = new CfnStackSet(stack, 'Set', {
    stackSetName,
    permissionModel: 'SERVICE_MANAGED',
    autoDeployment: { enabled: false },
    templateBody: JSON.stringify({
      Parameters: { Size: { Type: 'String', Default: 'small' } },
      Resources: { Queue: { Type: 'AWS::SQS::Queue', Properties: { DelaySeconds: 0 } } },
    }),
    stackInstancesGroup: [{ regions: ['us-east-1'], deploymentTargets: { organizationalUnitIds: [org.organizationalUnitId('Prod')] } }],
    ...props,
  });
  stackSet.addOverride('DeletionPolicy', 'Retain');
  return stack;
}

/** With these options the provider survives a failed destroy, so that the destroy can be retried. */
export const STOPS_AT_FAILED_DELETE = { unknowns: { deleteContinuesAfterFailure: false } };
