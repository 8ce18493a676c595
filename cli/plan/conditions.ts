import { mayDeleteStacks, UNKNOWN_TARGETS } from '../../lambda/api';
import { PlanOptions } from '../options';
import { ComparedPreview, ComparedStackSet, listStackSets } from './changes/compare-stack-sets';
import { ResourceChange } from './changes/types';

export function isDestructive({ action }: ResourceChange): boolean {
  return ['delete', 'mayDelete', 'replace', 'mayReplace'].includes(action);
}

/** Returns true if the deployment would delete or replace a resource or a whole stack, or if that cannot be ruled out. */
export function mayDeleteResources(stackSet: ComparedStackSet): boolean {
  const { instances, changes } = stackSet;
  if (mayDeleteStacks(stackSet)) return true;
  if (changes?.template === 'unreadable') return instances.some(({ action }) => action === 'update' || action === 'unknown');
  return changes?.resources.some(isDestructive) ?? false;
}

/** Returns true if the deployment would or might change the stack set or a stack, other than by adding the owner tag. */
export function hasChanges({ action, unknown, instances, changes }: ComparedStackSet): boolean {
  if ((action !== 'keep' && action !== 'adopt') || unknown.includes(UNKNOWN_TARGETS)) return true;
  // An adoption updates every instance for the owner tag, so only `changes` shows whether that update does more.
  const noOpActions = action === 'adopt' ? ['revisit', 'update'] : ['revisit'];
  if (instances.some((instance) => !noOpActions.includes(instance.action))) return true;
  return changes !== undefined
    && (changes.template !== 'unchanged' || changes.values.length > 0 || changes.resources.length > 0 || changes.outdatedStackCount > 0);
}

/** Returns a sentence for each option in `options` that forbids a change in `previews`. */
export function listViolations(previews: ComparedPreview[], options: PlanOptions): string[] {
  const conditions = [
    { isSet: options.failOnDelete, isViolated: mayDeleteStacks, text: '--fail-on-delete: stacks would or might be deleted' },
    {
      isSet: options.failOnResourceDelete,
      isViolated: mayDeleteResources,
      text: '--fail-on-resource-delete: resources would or might be deleted or replaced',
    },
    { isSet: options.expectNoChanges, isViolated: hasChanges, text: '--expect-no-changes: there are changes' },
  ];
  return conditions.filter(({ isSet }) => isSet).flatMap(({ isViolated, text }) => {
    const names = new Set(previews.flatMap(listStackSets).filter(isViolated).map(({ name }) => name));
    return names.size > 0 ? `${text} in ${[...names].join(', ')}.` : [];
  });
}
