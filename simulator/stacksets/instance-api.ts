import type {
  CreateStackInstancesInput, DeleteStackInstancesInput, DetectStackSetDriftInput, ImportStacksToStackSetInput, StopStackSetOperationInput,
  UpdateStackInstancesInput,
} from '@aws-sdk/client-cloudformation';
import { Service } from '../service';
import { applyParameterDefaults } from '../template';
import { createValidationError, rethrowAsValidationError } from '../validation';
import { StackSetsContext } from './context';
import { createLimitExceededError } from './errors';
import { prepareImport } from './import';
import { findInstance, OperationRequest, resolveParameterValues, StackSet } from './model';
import { checkPreferences } from './preferences';
import { getOperation, Scheduler } from './scheduler';
import { TargetSelection } from './selection';

const MAX_INSTANCES = 100_000;

/** The API operations that start and stop stack set operations on instances. */
export function createInstanceApi(context: StackSetsContext, scheduler: Scheduler): Service {
  const { registry, unknowns } = context;

  const readOperationSettings = (set: StackSet, input: UpdateStackInstancesInput): Partial<OperationRequest> => {
    const { template, parameters } = set.definition;
    checkPreferences(input.OperationPreferences, input.Regions, unknowns);
    rethrowAsValidationError(
      () => applyParameterDefaults(template, { ...parameters, ...resolveParameterValues(input.ParameterOverrides ?? [], {}) }),
    );
    return { preferences: input.OperationPreferences, deploymentTargets: input.DeploymentTargets, overrides: input.ParameterOverrides };
  };

  return {
    CreateStackInstances(input: CreateStackInstancesInput, caller) {
      const set = registry.get(input, caller);
      return scheduler.acceptOperation(set, input.OperationId, () => {
        const settings = readOperationSettings(set, input);
        const selection = new TargetSelection(context, set, input, 'create');
        const newTargets = selection.listTargets().filter((target) => !findInstance(set, target));
        if (set.instances.size + newTargets.length > MAX_INSTANCES) {
          throw createLimitExceededError(`A StackSet can have at most ${MAX_INSTANCES} stack instances`);
        }
        selection.registerOus();
        return { ...settings, kind: 'CreateInstances', selectTargets: () => selection.listTargets() };
      });
    },

    UpdateStackInstances(input: UpdateStackInstancesInput, caller) {
      const set = registry.get(input, caller);
      return scheduler.acceptOperation(set, input.OperationId, () => {
        const selection = new TargetSelection(context, set, input, 'update');
        return { ...readOperationSettings(set, input), kind: 'UpdateInstances', selectTargets: () => selection.listInstances() };
      });
    },

    DeleteStackInstances(input: DeleteStackInstancesInput, caller) {
      const set = registry.get(input, caller);
      return scheduler.acceptOperation(set, input.OperationId, () => {
        if (input.RetainStacks === undefined) {
          throw createValidationError("Value null at 'retainStacks' failed to satisfy constraint: Member must not be null");
        }
        const settings = readOperationSettings(set, input);
        const selection = new TargetSelection(context, set, input, 'delete');
        selection.unregisterOus();
        return { ...settings, kind: 'DeleteInstances', retainStacks: input.RetainStacks, selectTargets: () => selection.listInstances() };
      });
    },

    ImportStacksToStackSet(input: ImportStacksToStackSetInput, caller) {
      const set = registry.get(input, caller);
      return scheduler.acceptOperation(set, input.OperationId, () => prepareImport(context, set, input));
    },

    DetectStackSetDrift(input: DetectStackSetDriftInput, caller) {
      const set = registry.get(input, caller);
      return scheduler.acceptOperation(set, input.OperationId, () => {
        checkPreferences(input.OperationPreferences, undefined, unknowns);
        return { kind: 'DetectDrift', preferences: input.OperationPreferences, selectTargets: () => [...set.instances.values()] };
      });
    },

    StopStackSetOperation(input: StopStackSetOperationInput, caller) {
      scheduler.stopOperation(getOperation(registry.get(input, caller), input.OperationId));
      return {};
    },
  };
}
