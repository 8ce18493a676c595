import { InstanceKey } from '../model/instance-key';
import { planActions, PlannerInput } from './apply-actions';
import { applyExpectedResult, listTargetKeys } from './inventory-update';

/** Far more iterations than one region needs when every operation succeeds. */
const MAX_ITERATIONS_PER_REGION = 20;

/** Calls `planActions` until it converges, assuming that every operation succeeds. Returns the instances that are created or updated. */
export function simulateActions(initialInput: PlannerInput): Set<InstanceKey> {
  const targetedKeys = new Set<InstanceKey>();
  const maxIterations = MAX_ITERATIONS_PER_REGION * (initialInput.regionOrder?.length || 1);
  let input = { ...initialInput, inventory: new Map(initialInput.inventory) };
  for (let iteration = 0; iteration < maxIterations; iteration++) {
    const actions = planActions(input);
    if (actions.length === 0) return targetedKeys;
    for (const action of actions) {
      // The only delete that `planActions` returns detaches an instance without a stack.
      if (action.kind !== 'delete') listTargetKeys(action, input.inventory).forEach((key) => targetedKeys.add(key));
      applyExpectedResult({ id: 'simulated', action }, input.inventory);
      if (action.kind !== 'updateStackSet') continue;
      input = { ...input, definitionChanged: false, autoDeploymentChanged: input.autoDeploymentChanged && action.targets !== undefined };
    }
  }
  throw new Error(`The planner did not converge within ${maxIterations} iterations. This is a bug in cdk-ordered-stacksets.`);
}
