import { NATIVE_STACK_SET_TYPE, RESOURCE_TYPES } from '../../lib/contract/resource-properties';
import { Template } from '../../simulator';
import { listResourcesOfType, listTemplates, SynthesizedStack } from './assembly';

export function declaresOrderedStackSets(template: Template): boolean {
  return listResourcesOfType(template, RESOURCE_TYPES.plan).length > 0;
}

/** Includes the nested stacks of `stack`, as the functions below do. */
export function hasOrderedStackSets(stack: SynthesizedStack): boolean {
  return listTemplates(stack).some(declaresOrderedStackSets);
}

/** Returns true if `stack` has ordered stack sets or native `AWS::CloudFormation::StackSet` resources. */
export function hasStackSets(stack: SynthesizedStack): boolean {
  return hasOrderedStackSets(stack) || listTemplates(stack).some((template) => listResourcesOfType(template, NATIVE_STACK_SET_TYPE).length > 0);
}

export function usesDelegatedAdmin(stack: SynthesizedStack): boolean {
  return listTemplates(stack).flatMap((template) => [
    ...listResourcesOfType(template, RESOURCE_TYPES.plan).flatMap(({ Properties }) => Properties?.stackSets).map((stackSet) => stackSet.callAs),
    ...listResourcesOfType(template, NATIVE_STACK_SET_TYPE).map(({ Properties }) => Properties?.CallAs),
  ]).includes('DELEGATED_ADMIN');
}
