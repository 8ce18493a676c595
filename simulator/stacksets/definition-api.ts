import { isDeepStrictEqual } from 'node:util';
import type { CreateStackSetInput, DeleteStackSetInput, UpdateStackSetInput } from '@aws-sdk/client-cloudformation';
import { getSeededUuid } from '../random';
import { Service, ServiceError } from '../service';
import { checkPattern, createValidationError } from '../validation';
import { getDependencyArns, readAutoDeployment } from './auto-deployment-settings';
import { StackSetsContext } from './context';
import { readDefinition } from './definition';
import { checkToken, createConflictError, createLimitExceededError, createOperationInProgressError } from './errors';
import { checkPreferences } from './preferences';
import { Scheduler } from './scheduler';
import { TargetSelection } from './selection';

const MAX_STACK_SETS = 1000;

/** The API operations that create, update and delete a stack set. */
export function createDefinitionApi(context: StackSetsContext, scheduler: Scheduler): Service {
  const { registry, unknowns } = context;
  return {
    CreateStackSet(input: CreateStackSetInput, caller) {
      const name = input.StackSetName!;
      checkPattern(name, /^[a-zA-Z][-a-zA-Z0-9]{0,127}$/, 'stackSetName');
      checkToken(input.ClientRequestToken, 'clientRequestToken');
      const adminLocation = registry.getAdminLocation(input, caller);
      const definition = readDefinition(context, input, caller);

      const existing = registry.find(name, adminLocation);
      if (existing) {
        const isRepeatedRequest = input.ClientRequestToken !== undefined && input.ClientRequestToken === existing.requestToken;
        if (!isRepeatedRequest || !isDeepStrictEqual(definition, existing.firstDefinition)) {
          throw createConflictError('NameAlreadyExists', `StackSet ${name} already exists`);
        }
        if (existing.definition !== existing.firstDefinition) {
          throw createConflictError('CreatedButModified', `StackSet ${name} exists, but has been changed`);
        }
        return { StackSetId: existing.id };
      }
      if (definition.serviceManaged && !input.AutoDeployment) {
        throw createValidationError('AutoDeployment is required for the SERVICE_MANAGED permission model');
      }
      if (registry.listVisible(input, caller).filter((set) => !set.deleted).length >= MAX_STACK_SETS) {
        throw createLimitExceededError(`An administrator can have at most ${MAX_STACK_SETS} StackSets`);
      }

      const id = `${name}:${getSeededUuid(context.seed, 'set', registry.stackSets.length)}`;
      registry.add({
        name,
        id,
        arn: `arn:${context.partition}:cloudformation:${adminLocation.region}:${adminLocation.account}:stackset/${id}`,
        adminLocation,
        requestToken: input.ClientRequestToken,
        firstDefinition: definition,
        definition,
        deleted: false,
        managedExecution: input.ManagedExecution?.Active ?? false,
        autoDeployment: readAutoDeployment(context, input.AutoDeployment, adminLocation),
        instances: new Map(),
        allInstances: [],
        targets: new Map(),
        operations: [],
        activeOperations: new Set(),
      });
      return { StackSetId: id };
    },

    UpdateStackSet(input: UpdateStackSetInput, caller) {
      const set = registry.get(input, caller);
      return scheduler.acceptOperation(set, input.OperationId, () => {
        const definition = readDefinition(context, input, caller, set.definition);
        if (definition.serviceManaged !== set.definition.serviceManaged && set.instances.size > 0) {
          throw createValidationError('PermissionModel cannot be modified while the StackSet has stack instances');
        }
        const managedExecution = input.ManagedExecution?.Active ?? set.managedExecution;
        if (managedExecution !== set.managedExecution && set.activeOperations.size > 0) throw createOperationInProgressError(set);
        const hasTargets = Boolean(input.Accounts ?? input.DeploymentTargets ?? input.Regions);
        if (hasTargets && input.AutoDeployment) {
          throw createValidationError('AutoDeployment cannot be specified together with DeploymentTargets or Regions');
        }
        if (hasTargets && (input.ExecutionRoleTemplateBody ?? input.ExecutionRoleTemplateUrl ?? input.UseAdminExecutionRole)) {
          throw new ServiceError('InvalidOperationException', 'Cannot specify deployment targets when updating the execution role');
        }
        const selection = hasTargets ? new TargetSelection(context, set, input, 'update') : undefined;
        const ignoresAccountFilter = !unknowns.updateStackSetHonorsAccountFilter && input.DeploymentTargets?.AccountFilterType === 'INTERSECTION';
        checkPreferences(input.OperationPreferences, input.Regions, unknowns);
        const autoDeployment = definition.serviceManaged ? readAutoDeployment(context, input.AutoDeployment, set.adminLocation, set) : undefined;

        Object.assign(set, { definition, managedExecution, autoDeployment });
        return {
          kind: 'UpdateSet',
          preferences: input.OperationPreferences,
          deploymentTargets: input.DeploymentTargets,
          outdatesAll: !input.UsePreviousTemplate || input.Parameters !== undefined,
          selectTargets: () => selection?.listInstances({ ignoresAccountFilter }) ?? [...set.instances.values()],
        };
      });
    },

    DeleteStackSet(input: DeleteStackSetInput, caller) {
      const set = registry.get(input, caller);
      if (set.activeOperations.size > 0) throw createOperationInProgressError(set);
      if (set.instances.size > 0) throw createConflictError('StackSetNotEmpty', 'StackSet is not empty');
      const dependent = unknowns.dependedOnSetUndeletable && registry.listActive().find((other) => getDependencyArns(other).includes(set.arn));
      if (dependent) throw createValidationError(`StackSet ${set.name} cannot be deleted while StackSet ${dependent.name} depends on it`);
      registry.delete(set);
      return {};
    },
  };
}
