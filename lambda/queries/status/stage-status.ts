import { RolloutRecord } from '../../model/records/rollout';
import { PlanSpec } from '../../model/specs';
import { buildRolloutGraph } from '../../planner/rollout-graph';
import { StageStatus } from './types';

/** Returns the stages of a deployment of `spec` whose rollout has not begun. */
export function listPendingStages({ planId, stages = [] }: PlanSpec): StageStatus[] {
  return stages.map(({ name }) => ({ construct: planId, name, state: 'pending' }));
}

/** Returns the state of each stage of `rollout`. `isRunning` is false if its deployment has ended. */
export function listStageStatuses(rollout: RolloutRecord, isRunning: boolean): StageStatus[] {
  const bakeGates = buildRolloutGraph([], rollout.stages.length).filter(({ kind }) => kind === 'bakeGate');
  const unpassedIndex = bakeGates.findIndex(({ id }) => rollout.stepStates[id] !== 'passed');
  // The last check of the alarms can fail a rollout whose steps have all passed.
  const currentIndex = unpassedIndex >= 0 ? unpassedIndex : bakeGates.length - (rollout.failure ? 1 : 0);
  return rollout.stages.map(({ name, wait, approval }, stageIndex) => {
    const currentState = rollout.failure || !isRunning ? 'failed' : wait ? 'waiting' : 'running';
    const state = stageIndex < currentIndex ? 'passed' : stageIndex > currentIndex ? 'pending' : currentState;
    return {
      construct: rollout.planId,
      name,
      state,
      wait: state === 'waiting' ? { gate: wait!.gate, until: new Date(wait!.until).toISOString() } : undefined,
      approval: approval && { approver: approval.approver, approvedAt: new Date(approval.approvedAt).toISOString() },
    };
  });
}
