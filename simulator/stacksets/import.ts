import { isDeepStrictEqual } from 'node:util';
import type { ImportStacksToStackSetInput } from '@aws-sdk/client-cloudformation';
import { getLocationKey } from '../instance-location';
import { ServiceError } from '../service';
import { isNoEcho, StackFailure } from '../template';
import { checkAtMost, checkPattern, createValidationError } from '../validation';
import { StackSetsContext } from './context';
import { createNotFoundError } from './errors';
import { findInstance, Instance, Operation, OperationRequest, StackSet, Target } from './model';
import { checkPreferences } from './preferences';

const MAX_INLINE_STACK_IDS = 10;
const STACK_ID_PATTERN = /^arn:[a-z-]+:cloudformation:([a-z0-9-]+):(\d{12}):stack\/.+$/;

/** Returns the operation for an ImportStacksToStackSet request, or throws the error that StackSets would return. */
export function prepareImport(context: StackSetsContext, set: StackSet, input: ImportStacksToStackSetInput): OperationRequest {
  const { StackIds: stackIds = [], OrganizationalUnitIds: ouIds = [] } = input;
  if (input.StackIdsUrl) throw createValidationError('The simulator does not model StackIdsUrl. List the stack ids instead.');
  if (stackIds.length === 0) throw createValidationError('Either StackIds or StackIdsUrl must be specified');
  checkAtMost(stackIds.length, MAX_INLINE_STACK_IDS, 'stack ids');
  if (set.definition.serviceManaged !== ouIds.length > 0) {
    throw createValidationError('OrganizationalUnitIds must be specified if and only if the permission model is SERVICE_MANAGED');
  }
  const targets = stackIds.map((stackId) => resolveTarget(context, set, stackId, ouIds));
  checkPreferences(input.OperationPreferences, targets.map(({ region }) => region), context.unknowns);
  for (const { ouId, region } of targets) if (ouId) set.targets.set(ouId, new Set([...set.targets.get(ouId) ?? [], region]));
  return {
    kind: 'ImportStacks',
    preferences: input.OperationPreferences,
    importedStackIds: new Map(targets.map((target, index) => [getLocationKey(target), stackIds[index]])),
    selectTargets: () => targets,
  };
}

function resolveTarget({ organization, stacks, unknowns }: StackSetsContext, set: StackSet, stackId: string, ouIds: string[]): Target {
  checkPattern(stackId, STACK_ID_PATTERN, 'stackIds');
  const [, region, account] = STACK_ID_PATTERN.exec(stackId)!;
  if (unknowns.missingImportRejected && !stacks.exists(stackId)) throw createNotFoundError('Stack', `Stack with id ${stackId} does not exist`);
  const ouId = organization.getAncestorOuIds(account).find((id) => ouIds.includes(id));
  if (ouIds.length > 0 && !ouId) throw createValidationError(`Account ${account} is in none of the organizational units`);
  // Only a failed import can be repeated.
  const existing = findInstance(set, { account, region });
  if (existing && existing.state.current.detailedStatus !== 'FAILED_IMPORT') {
    throw new ServiceError('InvalidOperationException', `StackSet ${set.name} already has a stack instance in [${account}, ${region}]`);
  }
  return { account, region, ouId };
}

/** Attaches the stack of the import `operation` to `instance`, without changing the stack. Throws a StackFailure if AWS would not import it. */
export function attachStack({ registry, stacks, unknowns }: StackSetsContext, operation: Operation, instance: Instance): void {
  const { definition } = operation;
  const stackId = operation.importedStackIds!.get(getLocationKey(instance))!;
  const stack = stacks.find(stackId);
  if (!stack) throw new StackFailure(`Stack with id ${stackId} does not exist`);
  if (registry.listActive().some((set) => set !== operation.set && findInstance(set, instance)?.stack?.stackId === stackId)) {
    throw new StackFailure(`Stack ${stackId} already belongs to a StackSet`);
  }
  // AWS advises RetainStacks to remove a failed import, so a delete without it is assumed to delete the stack.
  instance.stack = stack;
  if (Object.values(stack.parsedTemplate.Parameters ?? {}).some(isNoEcho)) throw new StackFailure('Stacks with NoEcho parameters cannot be imported');
  if (unknowns.importRequiresSameDefinition && !isDeepStrictEqual([stack.template, stack.tags], [definition.templateText, definition.tags])) {
    throw new StackFailure('The template or the tags of the stack do not match those of the StackSet');
  }
  // The stack keeps its parameter values as overrides, so a later UpdateStackSet does not change them.
  instance.overrides = stack.parameters;
}
