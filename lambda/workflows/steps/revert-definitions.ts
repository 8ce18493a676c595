import { applyStackSet } from '../../controller/apply';
import { RollbackMode } from '../../controller/apply-mode';
import { JobContext } from '../../controller/job-context';
import { StackSetContext } from '../../controller/stack-set-context';
import { withOwnerTag } from '../../model/definition';
import { OrganizationIndex } from '../../model/organization';
import { KeysByStackSet } from '../../model/records/deletion-state';
import { StackSetDefinitionSpec } from '../../model/specs';
import { StackSetResult } from '../../model/stack-set-result';
import { buildRollbackState, RollbackStateInput } from '../../planner/desired-stack-set';
import { resolveOverrides } from '../../planner/desired-state';
import { runWaves, WaveStep } from './run-waves';

export interface ReversionWave extends WaveStep<StackSetDefinitionSpec> {
  readonly organization: OrganizationIndex;
}

export interface ReversionOptions extends Pick<RollbackStateInput, 'isAfterRemoval'>, Pick<RollbackMode, 'skipsUnreachedInstances'> {
  /** If given, no other instance is updated. */
  readonly instances?: KeysByStackSet;
}

/**
 * Restores the definitions and overrides in `waves`, which are those from before the failed deployment.
 * Creates no instance, and continues after a failure.
 */
export function revertDefinitions(job: JobContext, waves: ReversionWave[], options: ReversionOptions): Promise<StackSetResult[]> {
  const { isAfterRemoval, skipsUnreachedInstances, instances } = options;
  return runWaves(job, waves, {
    async runStackSet(spec, { runKey, organization }) {
      const context = await StackSetContext.openRun(job, runKey, spec, organization);
      if (context.record.undoLog) context.record.undoLog.rollbackAttempted = true;
      const desired = buildRollbackState({
        definition: withOwnerTag(spec, job.stackId),
        getPreviousOverrides: (keys) => resolveOverrides(keys, spec.overrides, organization),
        preferences: spec.preferences,
        organization,
        isAfterRemoval,
        selectedKeys: instances?.get(spec.name),
      });
      return applyStackSet(context, desired, { kind: 'rollback', skipsUnreachedInstances });
    },
  });
}
