import { JobContext } from '../../controller/job-context';
import { removeFromStackSet } from '../../controller/remove';
import { StackSetContext } from '../../controller/stack-set-context';
import { OrganizationIndex } from '../../model/organization';
import { createNotStartedResult, listFailedAccounts, StackSetResult } from '../../model/stack-set-result';
import { groupInRemovalOrder, resolveInstanceActions, StackSetRemoval } from '../../planner/removal-plan';
import { RUN_KEYS } from '../../store/schema/memo-keys';
import { revertAdoption } from './revert-adoption';
import { runWaves } from './run-waves';

export interface RemovalOptions {
  /** Distinguishes several removals of one job. */
  readonly scope?: string;
  /** If true, a failed instance blocks only the removals in its own account, except for removals of whole stack sets. */
  readonly isolatesAccounts?: boolean;
  /** The results of the removals of constructs that may depend on this one. */
  readonly earlierResults?: StackSetResult[];
}

export interface RemovalResults {
  readonly removalResults: StackSetResult[];
  readonly revertedAdoptionResults: StackSetResult[];
}

/**
 * Executes `removals` in the reverse of the deployment order, and then reverts the adoptions among them.
 *
 * A stack that could not be deleted may still import from earlier waves, so a failure blocks all that would follow it.
 *
 * Example: `network` (wave 1), `dns` (wave 2) and `alarms` (wave 2, depends on `dns`) are removed from accounts A and B.
 * The order is `alarms`, `dns`, `network`. If the stack of `dns` in A fails to delete three times, `network` does not start,
 * and the job fails. With `isolatesAccounts`, `network` is still removed from B.
 */
export async function executeRemovalPlan(
  job: JobContext, removals: StackSetRemoval[], organization: OrganizationIndex, options: RemovalOptions = {},
): Promise<RemovalResults> {
  const removalResults = await removeInReverseOrder(job, removals, organization, options);
  await job.saveRecord();

  // An adoption is reverted only after the instances that the deployment added to the stack set have been removed.
  const reversions = removals.filter(({ spec, stackSetAction }) => stackSetAction === 'revertAdoption'
    && removalResults.find(({ name }) => name === spec.name)!.passed);
  const waves = groupInRemovalOrder(reversions).map((wave) => ({
    runKey: RUN_KEYS.revertAdoption(wave.runOrder),
    stackSets: wave.removals.map(({ spec }) => ({ ...spec, dependsOn: [] })),
  }));
  const revertedAdoptionResults = await runWaves(job, waves, { runStackSet: (spec, { runKey }) => revertAdoption(job, runKey, spec, organization) });
  return { removalResults, revertedAdoptionResults };
}

function removeInReverseOrder(
  job: JobContext, removals: StackSetRemoval[], organization: OrganizationIndex, options: RemovalOptions,
): Promise<StackSetResult[]> {
  const waves = groupInRemovalOrder(removals).map((wave) => ({
    runKey: RUN_KEYS.remove(options.scope ?? '', wave.runOrder),
    stackSets: wave.removals.map((removal) => ({
      removal,
      name: removal.spec.name,
      dependsOn: wave.removals.filter(({ spec }) => spec.dependsOn.includes(removal.spec.name)).map(({ spec }) => spec.name),
    })),
  }));
  return runWaves(job, waves, {
    async runStackSet({ name, removal }, { runKey }, earlierResults) {
      const dependentResults = [...options.earlierResults ?? [], ...earlierResults];
      const isolatesAccounts = options.isolatesAccounts && removal.stackSetAction === 'keep';
      const allowsStart = ({ passed, errorMessage, remainingCount }: StackSetResult): boolean => passed
        || (isolatesAccounts === true && !errorMessage && remainingCount === 0);
      if (!dependentResults.every(allowsStart)) return createNotStartedResult(name, resolveInstanceActions(removal).size);

      const context = await StackSetContext.openRun(job, runKey, removal.spec, organization);
      return removeFromStackSet(context, removal, new Set(listFailedAccounts(dependentResults)));
    },
  });
}
