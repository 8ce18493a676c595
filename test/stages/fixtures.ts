import { Stack } from 'aws-cdk-lib';
import { Alarm, IAlarm } from 'aws-cdk-lib/aws-cloudwatch';
import { OrderedStackSetsProps, RolloutStage } from '../../lib';
import { Run, SimulatedOrganizationOptions } from '../../simulator/testing';
import { createDeterministicOrganization, DeterministicOrganization, targetOus, withInstanceDuration } from '../support/deployments';
import {
  createEmptyStack, createStack, createTemplate, deployAndExpectSuccess, getAccountIndex, MANAGEMENT_ACCOUNT_ID, StackSetFixture,
} from '../support/fixtures';

export const SANDBOX = { name: 'sandbox', ...targetOus('Sandbox') };
export const DEV = { name: 'dev', ...targetOus('Dev') };
export const PROD = { name: 'prod' };

/** A stage whose alarms are given by name or ARN. */
export type StageFixture = Omit<RolloutStage, 'alarms'> & { readonly alarms?: string[] };

/** Accounts 1 and 2 are in Sandbox, 3 and 4 in Dev, and 5 and 6 in Prod. */
export function createStagedOrganization(options: Partial<SimulatedOrganizationOptions> = {}): DeterministicOrganization {
  const org = createDeterministicOrganization({ Sandbox: 2, Dev: 2, Prod: 2 }, { ...withInstanceDuration(30), ...options });
  org.setAlarmState('errors', 'OK');
  return org;
}

/** Returns `roles` in wave 1 and `network` in wave 2, with templates of `version`. */
export function createTwoWaves(version: number): StackSetFixture[] {
  return ['roles', 'network'].map((name, index) => ({ name, runOrder: index + 1, template: createTemplate({ version }) }));
}

export function createStagedStack(stackSets: StackSetFixture[], stages: StageFixture[], props: OrderedStackSetsProps = {}): Stack {
  const stack = createEmptyStack();
  const importAlarm = (name: string, id: string): IAlarm => (
    Alarm.fromAlarmArn(stack, id, name.startsWith('arn:') ? name : `arn:aws:cloudwatch:us-east-1:${MANAGEMENT_ACCOUNT_ID}:alarm:${name}`)
  );
  return createStack(stackSets, {
    ...targetOus('Sandbox', 'Dev', 'Prod'),
    stages: stages.map((stage) => ({ ...stage, alarms: stage.alarms?.map((name, index) => importAlarm(name, `${stage.name}${index}`)) })),
    ...props,
  }, stack);
}

/** Returns an organization in which version 1 of `createTwoWaves` was deployed without stages. */
export async function createDeployedOrganization(props: OrderedStackSetsProps = {}): Promise<DeterministicOrganization> {
  const org = createStagedOrganization();
  await deployAndExpectSuccess(org, createStagedStack(createTwoWaves(1), [], props));
  return org;
}

/** Returns the sorted indexes of the accounts in which `run` created, updated or deleted a stack. */
export function listReachedAccounts(run: Pick<Run, 'attempts'>): number[] {
  return [...new Set(run.attempts.map(({ account }) => getAccountIndex(account)))].sort((a, b) => a - b);
}

/** Returns when the first attempt in the accounts `indexes` started and the last one ended, in seconds since the start of `run`. */
export function getTimeSpan(run: Run, indexes: number[], stackSet?: string): { start: number; end: number } {
  const attempts = run.attempts.filter(
    (attempt) => indexes.includes(getAccountIndex(attempt.account)) && (stackSet ?? attempt.stackSet) === attempt.stackSet,
  );
  expect(attempts).not.toEqual([]);
  return { start: Math.min(...attempts.map(({ start }) => start)) - run.start, end: Math.max(...attempts.map(({ end }) => end)) - run.start };
}
