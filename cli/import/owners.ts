// Finds the stack sets that something else manages. An adoption of one would conflict with that owner, which could also delete it.

import { CloudFormationClient, paginateDescribeStacks } from '@aws-sdk/client-cloudformation';
import pLimit from 'p-limit';
import { getOwnerStackId, getStackName, ignoreErrors, listNativeResources } from '../../lambda/api';
import { AwsEnvironment } from '../aws/session';
import { DescribedStackSet } from './types';

const MAX_CONCURRENT_STACK_READS = 4;

/** AWS does not record which service created a stack set, so the name is the only indication. */
const SERVICE_NAME_PATTERNS: [string, RegExp][] = [
  ['AWS Control Tower', /^AWSControlTower/],
  ['Customizations for AWS Control Tower', /^CustomControlTower-/],
  ['AWS Landing Zone', /^AWS-Landing-Zone-/],
  ['AWS Systems Manager Quick Setup', /^(AWS-QuickSetup-|SSMQuickSetup)/],
  ['AWS Service Catalog', /^SC-\d{12}-/],
];

/** The CloudFormation stacks of the caller's account and region. */
export interface LocalStacks {
  readonly environment: AwsEnvironment;
  readonly stackIds: Set<string>;
  /** The stack that declares each stack set as an `AWS::CloudFormation::StackSet` resource. */
  readonly stackIdsByStackSetName: Map<string, string>;
}

export function findOwningService(stackSetName: string): string | undefined {
  return SERVICE_NAME_PATTERNS.find(([, pattern]) => pattern.test(stackSetName))?.[0];
}

export async function readLocalStacks(client: CloudFormationClient, environment: AwsEnvironment): Promise<LocalStacks> {
  const stackIds = (await Array.fromAsync(paginateDescribeStacks({ client }, {})))
    .flatMap(({ Stacks = [] }) => Stacks.map(({ StackId }) => StackId!));
  const entries = await pLimit(MAX_CONCURRENT_STACK_READS).map(stackIds, async (stackId) => {
    // ValidationError means that the stack was deleted after the listing.
    const resources = await ignoreErrors(['ValidationError'], listNativeResources(client, stackId)) ?? [];
    return resources.map(({ stackSetName }) => [stackSetName, stackId] as const);
  });
  return { environment, stackIds: new Set(stackIds), stackIdsByStackSetName: new Map(entries.flat()) };
}

/** Returns the name of the stack that manages `stackSet`, or its id if it is in another account or region. */
export function findOwningStack({ name, live }: DescribedStackSet, localStacks: LocalStacks): string | undefined {
  const { environment, stackIds, stackIdsByStackSetName } = localStacks;
  const stackId = stackIdsByStackSetName.get(name) ?? getOwnerStackId(live);
  if (stackId === undefined) return undefined;
  if (!stackId.includes(`:${environment.region}:${environment.account}:stack/`)) return stackId;
  // A retained stack set keeps the owner tag of a deleted stack.
  return stackIds.has(stackId) ? getStackName(stackId) : undefined;
}
