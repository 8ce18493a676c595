import { isDeepStrictEqual } from 'node:util';
import { fullDiff, ResourceDifference, ResourceImpact } from '@aws-cdk/cloudformation-diff';
import { loadResourceModel } from '@aws-cdk/cloudformation-diff/lib/diff/util';
import { hasUnknown } from '../../../lambda/api';
import { ResolvedResource, resolveResources, StackInputs } from './resolve-resources';
import { ResourceChange } from './types';

type StackResourceChange = Omit<ResourceChange, 'stackCount'>;

/** The cause of a replacement through the tags that CloudFormation propagates from a stack to its resources. */
const STACK_TAGS_CAUSE = 'stack tags';

/** The resource specification marks every property of these types as causing a replacement, although a macro decides that. */
const SERVERLESS_TYPE_PREFIX = 'AWS::Serverless::';

/**
 * Returns what the update from `current` to `next` does to the resources of one stack. `current` is absent for a new stack.
 * A replaced resource gets a new id, which can replace the resources that refer to it. So the diff is repeated until no more are replaced.
 */
export function diffResources(current: StackInputs | undefined, next: StackInputs, changesTags: boolean): StackResourceChange[] {
  const currentResources = current ? resolveResources(current) : {};
  const replacedIds = new Set<string>();
  for (;;) {
    const nextResources = resolveResources(next, replacedIds);
    const differences = fullDiff({ Resources: currentResources }, { Resources: nextResources }).resources.changes;
    const changes = Object.entries({ ...currentResources, ...nextResources }).flatMap(([logicalId, { Type: type }]) => {
      const change = Object.hasOwn(differences, logicalId) ? classifyDifference(differences[logicalId]) : undefined;
      const isReplacedByTags = changesTags && (change?.action ?? 'update') === 'update' && doTagsCauseReplacement(type);
      if (isReplacedByTags) return { action: 'mayReplace' as const, logicalId, type, causes: [STACK_TAGS_CAUSE] };
      return change ? { action: change.action, logicalId, type, causes: change.causes } : [];
    });
    const newlyReplaced = changes.filter(({ action, logicalId }) => action === 'replace' && !replacedIds.has(logicalId));
    if (newlyReplaced.length === 0) return changes;
    newlyReplaced.forEach(({ logicalId }) => replacedIds.add(logicalId));
  }
}

function classifyDifference(difference: ResourceDifference): Pick<ResourceChange, 'action' | 'causes'> {
  if (difference.isAddition) return { action: 'add', causes: [] };
  if (difference.isRemoval) return { action: difference.changeImpact === ResourceImpact.WILL_ORPHAN ? 'retain' : 'delete', causes: [] };
  if (difference.resourceTypeChanged) return { action: 'replace', causes: ['Type'] };

  const [current, next] = [difference.oldValue, difference.newValue] as ResolvedResource[];
  const isRetained = String(current.DeletionPolicy).startsWith('Retain');
  if (next.Condition !== undefined && !isDeepStrictEqual(current.Condition, next.Condition) && !isRetained) {
    return { action: 'mayDelete', causes: ['Condition'] };
  }
  const updates = Object.entries(difference.propertyUpdates);
  const replacing = updates.filter(([, { changeImpact }]) => [ResourceImpact.WILL_REPLACE, ResourceImpact.MAY_REPLACE].includes(changeImpact!));
  if (replacing.length === 0) return { action: 'update', causes: [...updates.map(([name]) => name), ...Object.keys(difference.otherChanges)] };
  const isCertain = !next.Type.startsWith(SERVERLESS_TYPE_PREFIX)
    && replacing.some(([, { changeImpact, newValue }]) => changeImpact === ResourceImpact.WILL_REPLACE && !hasUnknown(newValue));
  return { action: isCertain ? 'replace' : 'mayReplace', causes: replacing.map(([name]) => name) };
}

function doTagsCauseReplacement(type: string): boolean {
  const model = type.startsWith(SERVERLESS_TYPE_PREFIX) ? undefined : loadResourceModel(type);
  const tagProperty = model?.tagInformation && model.properties[model.tagInformation.tagPropertyName];
  return (tagProperty?.causesReplacement ?? 'no') !== 'no';
}
