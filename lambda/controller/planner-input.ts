import { isSameAutoDeployment } from '../model/definition';
import { getAccountId, InstanceKey } from '../model/instance-key';
import { hasSequentialRegions } from '../model/operation';
import { DesiredInstances } from '../model/overrides';
import { PlannerInput } from '../planner/apply-actions';
import { DesiredStackSet, Eligibility, getEligibleInstances } from '../planner/desired-stack-set';
import { loadRetainedStackIds } from '../store/retained-stack-store';
import { readUnknownOverrides } from './observe';
import { StackSetView } from './stack-set-view';

/** Returns the eligible instances of `desiredInstances`, after reading the overrides of those that are current, and the retained stack ids. */
export async function readEligibleInstances(view: StackSetView, desiredInstances: DesiredInstances): Promise<Eligibility> {
  const eligibility = getEligibleInstances(desiredInstances, view.record);
  const currentKeys = [...eligibility.eligible.keys()].filter((key) => view.record.inventory.get(key)?.state === 'current');
  if (currentKeys.length > 0) await readUnknownOverrides(view, currentKeys);
  if (view.stack.store && eligibility.eligible.keys().some((key) => !view.record.inventory.get(key)?.hasStack)) {
    view.retainedStackIds ??= await loadRetainedStackIds(view.stack.store, view.record.name);
  }
  return eligibility;
}

export interface PlannerScope {
  readonly eligibility: Eligibility;
  /** The eligible instances to converge now: the canary, or all of them. */
  readonly selected: Map<InstanceKey, string>;
  /** The parameter values of the new definition. */
  readonly parameters: Record<string, string>;
  readonly definitionChanged: boolean;
  /** Given with per-account ordering. Returns true for an account that waits for an earlier wave. */
  readonly isWaiting?: (accountId: string) => boolean;
}

/** Returns the input of `planActions`, for a run or a preview. */
export function buildPlannerInput(view: StackSetView, desired: DesiredStackSet, scope: PlannerScope): PlannerInput {
  const { record, run, live } = view;
  const { eligibility: { eligible, inoperableKeys }, selected, parameters, definitionChanged, isWaiting } = scope;
  const failedKeys = new Set([...run.instances.failures.keys(), ...inoperableKeys]);
  return {
    ...view.targeting,
    desired: selected,
    isExcluded: (key) => desired.isExcluded(key, record) || failedKeys.has(key) || (eligible.has(key) && !selected.has(key)),
    isPendingDeletion: desired.isPendingDeletion,
    isDeferred: isWaiting ? (key) => desired.isDeferred?.(key) === true || isWaiting(getAccountId(key)) : desired.isDeferred,
    retainedStackIds: view.retainedStackIds ?? new Map(),
    importsIndividually: run.imports.importsIndividually,
    failedAttemptCounts: run.instances.failedAttemptCounts,
    definitionChanged,
    autoDeploymentChanged: live !== undefined && !isSameAutoDeployment(desired.autoDeployment, live.autoDeployment),
    isChangedByParameter: new Map(
      Object.entries(live?.parameters ?? {}).map(([name, value]) => [name, name in parameters && parameters[name] !== value]),
    ),
    regionOrder: hasSequentialRegions(view.callOptions.preferences) ? desired.regionOrder : undefined,
  };
}
