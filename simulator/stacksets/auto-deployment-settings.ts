import type { AutoDeployment } from '@aws-sdk/client-cloudformation';
import type { InstanceLocation } from '../instance-location';
import { checkAtMost, createValidationError } from '../validation';
import { StackSetsContext } from './context';
import { createLimitExceededError } from './errors';
import { StackSet } from './model';

const MAX_DEPENDENCIES_PER_SET = 10;
const MAX_DEPENDENCIES_PER_ACCOUNT = 100;

/** Validates and returns the AutoDeployment settings of a request. `set` is undefined for CreateStackSet. */
export function readAutoDeployment(
  context: StackSetsContext, provided: AutoDeployment | undefined, adminLocation: InstanceLocation, set?: StackSet,
): AutoDeployment | undefined {
  if (!provided) return set?.autoDeployment;
  if (!provided.Enabled && provided.RetainStacksOnAccountRemoval !== undefined) {
    throw createValidationError('RetainStacksOnAccountRemoval can only be specified when AutoDeployment is enabled');
  }
  const DependsOn = provided.DependsOn ?? (context.unknowns.omittedSettingsKept ? set?.autoDeployment?.DependsOn : undefined);
  if (DependsOn) checkDependencies(context, DependsOn, adminLocation, set);
  return { ...provided, DependsOn };
}

export function getDependencyArns(set: StackSet): string[] {
  return set.autoDeployment?.DependsOn ?? [];
}

function checkDependencies({ registry }: StackSetsContext, arns: string[], adminLocation: InstanceLocation, set?: StackSet): void {
  checkAtMost(arns.length, MAX_DEPENDENCIES_PER_SET, 'dependencies');
  const otherDependencies = registry.listActive().filter((other) => other !== set && other.adminLocation.account === adminLocation.account)
    .flatMap(getDependencyArns);
  if (otherDependencies.length + arns.length > MAX_DEPENDENCIES_PER_ACCOUNT) {
    throw createLimitExceededError(`An account can have at most ${MAX_DEPENDENCIES_PER_ACCOUNT} StackSet dependencies`);
  }
  const visitedArns = new Set(arns);
  for (const arn of visitedArns) {
    const dependency = registry.find(arn, adminLocation);
    if (dependency?.arn !== arn || dependency.deleted) throw createValidationError(`DependsOn must list ARNs of existing StackSets, not ${arn}`);
    if (dependency === set) throw createValidationError(`DependsOn of StackSet ${set.name} would form a cycle`);
    getDependencyArns(dependency).forEach((next) => visitedArns.add(next));
  }
}
