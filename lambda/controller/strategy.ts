import { StackSetOperation } from '@aws-sdk/client-cloudformation';
import { OperationPayload } from '../aws/stack-set-writer';
import { DefinitionHashes, LiveStackSet } from '../model/definition';
import { InstanceKey } from '../model/instance-key';
import { Action, OperationBatch } from '../model/operation';

/**
 * The next step of the control loop. `replan` calls `planNextActions` again, after `RunState.wait` if that is set.
 * A function is awaited first, outside the limit on concurrent planning.
 */
export type Decision = 'done' | 'replan' | PlannedActions | (() => Promise<void>);

export interface PlannedActions {
  readonly actions: Action[];
  /** One entry for each change that remains. The run stalls if their number stops decreasing. */
  readonly remainingKeys: InstanceKey[];
  /** The definition that an `updateStackSet` action sends. */
  readonly definitionHashes?: DefinitionHashes;
}

/** The part of the control loop that differs between applying a definition and removing instances. */
export interface Strategy {
  /** If true, the loop validates a cached inventory while the first operations run. */
  readonly validatesInventory: boolean;
  planNextActions(): Promise<Decision>;
  getPayload(): Promise<OperationPayload>;
  canModifyStackSet(live: LiveStackSet): boolean;
  /** Returns true if a failure of the instance `key` counts as a failure of the run. */
  isInScope(key: InstanceKey): boolean;
  /** Returns true if the instance `key` has other overrides than the desired ones, so an attempt with those may succeed. */
  hasWrongOverrides?(key: InstanceKey): boolean;
  /** Called after each poll of `batch`, with the `descriptions` of its active operations. Returns actions to add to the batch. */
  advanceBatch?(batch: OperationBatch, descriptions: StackSetOperation[]): Promise<Action[]>;
  /** Called before the record is saved and `actions` are sent. */
  recordActions?(actions: Action[]): void;
}
