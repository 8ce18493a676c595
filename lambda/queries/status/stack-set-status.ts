import { readCurrentInventory, refreshInventory } from '../../controller/observe';
import { StackSetView } from '../../controller/stack-set-view';
import { getAccountId, getRegion, InstanceKey } from '../../model/instance-key';
import { OrganizationIndex } from '../../model/organization';
import { runsAppliedDefinition, StackSetRecord } from '../../model/records/stack-set';
import { StackSetTargetSpec } from '../../model/specs';
import { StackSetResult } from '../../model/stack-set-result';
import { getDesiredInstanceKeys } from '../../planner/desired-state';
import { getInstanceLocation } from '../instance-location';
import { getElapsedSeconds } from './job-history';
import { FailedInstance, InstanceCounts, StackSetStatus } from './types';

export interface StackSetStatusInput {
  /** The current time, in milliseconds since the Unix epoch. */
  readonly now: number;
  readonly view: StackSetView;
  readonly targetSpec: StackSetTargetSpec;
  readonly storedRecord?: StackSetRecord;
  /** The state of the active run, or else the result of the last one. */
  readonly runResult?: Pick<StackSetResult, 'failures' | 'skippedAccounts' | 'errorMessage' | 'blockingOperationId'>;
  readonly hasActiveRun: boolean;
  /** False until the deployment reaches the instance `key`. Until then, it may be current and still run the previous definition. */
  readonly hasStarted: (key: InstanceKey) => boolean;
  /** Whether to check the stored inventory against AWS, or to use it as it is. */
  readonly listsInstances: boolean;
  readonly heldBackAccounts: Set<string>;
}

export function sumCounts(parts: InstanceCounts[]): InstanceCounts {
  const sum = (key: keyof InstanceCounts): number => parts.reduce((total, part) => total + part[key], 0);
  return { total: sum('total'), done: sum('done'), running: sum('running'), failed: sum('failed'), heldBack: sum('heldBack') };
}

export function describeFailures(stackSet: string, failures: Iterable<[InstanceKey, string]>, organization: OrganizationIndex): FailedInstance[] {
  return Array.from(failures, ([key, reason]) => ({ stackSet, ...getInstanceLocation(key, organization), reason }));
}

export async function readStackSetStatus(input: StackSetStatusInput): Promise<{ status: StackSetStatus; failures: FailedInstance[] }> {
  const { view, view: { organization }, targetSpec, storedRecord, runResult, hasActiveRun } = input;
  let errorMessage = runResult?.errorMessage;
  if (input.listsInstances && storedRecord?.stackSetId) {
    const live = await view.describeStackSet();
    if (live) {
      // The stored inventory shows neither the progress of `activeBatch` nor a stack set that was replaced.
      await (storedRecord.activeBatch || live.id !== storedRecord.stackSetId ? refreshInventory(view) : readCurrentInventory(view));
    } else {
      view.resetInventory();
      errorMessage = 'The stack set no longer exists.';
    }
  }
  if (hasActiveRun && runResult?.blockingOperationId) errorMessage ??= `It waits for someone else's operation (${runResult.blockingOperationId}).`;

  const failures = new Map<InstanceKey, string>();
  const getCountedState = (key: InstanceKey): keyof InstanceCounts | undefined => {
    const instance = view.record.inventory.get(key);
    const { state, reason } = instance ?? {};
    if (input.heldBackAccounts.has(getAccountId(key))) return 'heldBack';
    if (!input.hasStarted(key)) return undefined;
    // The applied definition is recorded only after the operation that sends it has ended.
    if (state === 'current' || (instance && !hasActiveRun && runsAppliedDefinition(view.record, instance))) return 'done';
    if (state === 'running') return 'running';
    if (!reason) return undefined;
    // The provider has redacted the reasons that it stored. A newly listed reason is withheld from a caller who cannot read the key.
    const safeReason = view.redactor.lacksCipher ? storedRecord!.inventory.get(key)?.reason ?? reason : reason;
    failures.set(key, runResult?.failures.get(key) ?? safeReason);
    return 'failed';
  };
  const skippedAccounts = new Set(runResult?.skippedAccounts);
  const desiredKeys = getDesiredInstanceKeys(targetSpec, organization).filter((key) => !skippedAccounts.has(getAccountId(key)));
  const regions = Array.from(Map.groupBy(desiredKeys, getRegion), ([region, keys]) => {
    const keysByState = Map.groupBy(keys, getCountedState);
    const count = (state: keyof InstanceCounts): number => keysByState.get(state)?.length ?? 0;
    return { region, total: keys.length, done: count('done'), running: count('running'), failed: count('failed'), heldBack: count('heldBack') };
  });

  const batch = hasActiveRun ? storedRecord!.activeBatch : undefined;
  const seconds = batch?.operations.some(({ action }) => action.kind !== 'delete') ? getElapsedSeconds(batch.startedAt, input.now) : undefined;
  const wait = hasActiveRun ? storedRecord!.run.wait : undefined;
  const canaryBakeUntil = wait?.reason === 'canaryBake' && wait.until > input.now ? new Date(wait.until).toISOString() : undefined;
  const { name } = targetSpec;
  const status = { name, ...sumCounts(regions), seconds, canaryBakeUntil, errorMessage, regions };
  return { status, failures: describeFailures(name, failures, organization) };
}
