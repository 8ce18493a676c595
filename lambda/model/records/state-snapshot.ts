import { OrganizationIndex } from '../organization';
import { NO_OPERATOR_INPUT, OperatorInput } from './operator-input';
import { PlanRecord } from './plan';
import { RolloutRecord } from './rollout';
import { StackSetRecord } from './stack-set';
import { WaveRecord } from './wave';

/** The records that describe the constructs of one stack. All lists are empty before the first deployment. */
export interface StateSnapshot {
  readonly plans: PlanRecord[];
  readonly waves: WaveRecord[];
  readonly stackSets: StackSetRecord[];
  readonly rollouts: RolloutRecord[];
  readonly operatorInput: OperatorInput;
  /** By plan id: the organization as it was read for the plan's current revision, or else for its previous revision. */
  readonly organizations: Map<string, OrganizationIndex>;
}

export const EMPTY_SNAPSHOT: StateSnapshot = {
  plans: [], waves: [], stackSets: [], rollouts: [], operatorInput: NO_OPERATOR_INPUT, organizations: new Map(),
};
