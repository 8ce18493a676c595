import { OWNER_TAG } from '../../../lib/contract/resource-properties';
import { applyStackSet } from '../../controller/apply';
import { JobContext } from '../../controller/job-context';
import { StackSetContext } from '../../controller/stack-set-context';
import { formatProviderError } from '../../model/errors';
import { OrganizationIndex } from '../../model/organization';
import { StackSetRecord } from '../../model/records/stack-set';
import { StackSetTargetSpec } from '../../model/specs';
import { createNotStartedResult, StackSetResult } from '../../model/stack-set-result';
import { buildRestoredDefinition, getRestoredOverrides, mustKeepTemplate } from '../../planner/adoption-reversion';
import { buildRollbackState } from '../../planner/desired-stack-set';
import { RunKey } from '../../store/schema/memo-keys';

/** Restores an adopted stack set to its state before the adoption, including its owner tag, and deletes its record. */
export async function revertAdoption(
  job: JobContext, runKey: RunKey, spec: StackSetTargetSpec, organization: OrganizationIndex,
): Promise<StackSetResult> {
  const context = await StackSetContext.openRun(job, runKey, spec, organization);
  const { record, run } = context;
  const result = await restoreAdoptionBackup(context) ?? { ...createNotStartedResult(spec.name, 0), passed: true };

  // CloudFormation deletes the grants of the stack set three hours into the cleanup phase, so every later attempt would be denied too.
  if (run.error?.accessDenied) {
    await job.store.deleteRecord('stackSet', spec.name);
    return { ...result, remainingCount: 0, errorMessage: `${formatUnrevertedAdoptionError(record)} ${result.errorMessage}` };
  }
  // After the previous owner tag is restored, this stack may not repair the remaining instances.
  const hasLostOwnership = context.live !== undefined && !context.isOwned(context.live);
  if (!record.activeBatch && (result.passed || hasLostOwnership)) await job.store.deleteRecord('stackSet', spec.name);
  return result;
}

/** Returns undefined if the deployment did not change the stack set, or if it has since been deleted or adopted by another stack. */
async function restoreAdoptionBackup(context: StackSetContext): Promise<StackSetResult | undefined> {
  const { undoLog } = context.record;
  if (!undoLog?.adoptionBackup || !undoLog.hasUpdates) return undefined;
  const live = await context.describeStackSet();
  if (!live || !(undoLog.isRevertingAdoption || context.isOwned(live))) return undefined;

  undoLog.isRevertingAdoption = true;
  const backup = undoLog.adoptionBackup;
  const definition = buildRestoredDefinition(backup, live);
  if (mustKeepTemplate(backup, live)) {
    context.emit({ type: 'notice', message: `The previous template cannot be restored without loss. Its backup is ${backup.definition.template.url}.` });
  }
  const desired = buildRollbackState({
    definition,
    autoDeployment: backup.autoDeployment,
    getPreviousOverrides: (keys) => getRestoredOverrides(backup, definition, keys),
    preferences: context.callOptions.preferences,
    organization: context.organization,
    isAfterRemoval: true,
  });
  return applyStackSet(context, desired, { kind: 'rollback' });
}

function formatUnrevertedAdoptionError({ activeBatch, undoLog }: StackSetRecord): string {
  const activeOperation = activeBatch?.operations.find(({ result }) => !result);
  const templateUrl = undoLog!.adoptionBackup!.definition.template.url;
  return formatProviderError('AdoptionNotReverted', activeOperation
    ? `The provider can no longer monitor the operation ${activeOperation.id}, which reverts the adoption. `
      + `Follow it in the StackSets console. The previous template is ${templateUrl}.`
    : 'The adoption could not be reverted, and the stack set keeps its stacks. '
      + `Update it manually with its previous template, ${templateUrl}, and without the tag ${OWNER_TAG}.`);
}
