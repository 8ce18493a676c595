import type { InstanceLocation } from '../instance-location';
import { type Service, ServiceError } from '../service';
import type { S3 } from '../services/s3';
import { createValidationError, rethrowAsValidationError } from '../validation';
import type { ParentStack, StackDefinition } from './parent-stack';
import type { ParentStacks } from './parent-stacks';

interface ChangeSet {
  readonly id: string;
  readonly name: string;
  readonly stack: ParentStack;
  readonly definition: StackDefinition;
  /** The cdk CLI prints the stack events that follow this time. */
  readonly creationTime: Date;
  readonly DeploymentConfig?: object;
}

/**
 * The CloudFormation API operations that change stacks, for clients of `endpoint()`. Such a client polls in real time, so a call returns only
 * after its stack operation has ended. A change set lists its changes only after it has been executed.
 */
export function createStackWriteApi(stacks: ParentStacks, s3: S3): Service {
  let changeSets: ChangeSet[] = [];

  function createDefinition(stack: ParentStack, input: any): StackDefinition {
    const text = input.TemplateURL ? s3.readTemplate(input.TemplateURL, stack) : input.TemplateBody ?? stack.definition?.text ?? '';
    const provided = (input.Parameters ?? []).filter(({ UsePreviousValue }: any) => !UsePreviousValue);
    const parameters = Object.fromEntries(provided.map(({ ParameterKey, ParameterValue }: any) => [ParameterKey, ParameterValue]));
    return rethrowAsValidationError(() => stacks.createDefinition(stack, text, parameters));
  }

  async function deployStack(stack: ParentStack, definition: StackDefinition, input: any): Promise<object> {
    changeSets = changeSets.filter((changeSet) => changeSet.stack !== stack);
    const express = input.DeploymentConfig?.Mode === 'EXPRESS';
    const rollback = !(input.DisableRollback || (input.DeploymentConfig?.DisableRollback ?? express));
    await stacks.deploy(stack, definition, { rollback, express, direct: !input.ChangeSetName });
    return { StackId: stack.id };
  }

  function findChangeSet({ StackName, ChangeSetName }: any, caller: InstanceLocation): ChangeSet | undefined {
    return changeSets.find(({ id, name, stack }) => id === ChangeSetName || (name === ChangeSetName && stack === stacks.find(StackName, caller)));
  }

  function getChangeSet(input: any, caller: InstanceLocation): ChangeSet {
    const changeSet = findChangeSet(input, caller);
    if (!changeSet) throw new ServiceError('ChangeSetNotFound', `ChangeSet [${input.ChangeSetName}] does not exist`, 404);
    return changeSet;
  }

  return {
    CreateStack(input, caller) {
      if (stacks.find(input.StackName, caller)) throw new ServiceError('AlreadyExistsException', `Stack [${input.StackName}] already exists`);
      const stack = stacks.findOrCreate(input.StackName, caller);
      stacks.updateTerminationProtection(stack, input.EnableTerminationProtection ?? false);
      return deployStack(stack, createDefinition(stack, input), input);
    },
    UpdateStack(input, caller) {
      const stack = stacks.get(input.StackName, caller);
      const definition = createDefinition(stack, input);
      if (stack.isUpToDate(definition)) throw createValidationError('No updates are to be performed.');
      return deployStack(stack, definition, input);
    },
    DeleteStack(input, caller) {
      const stack = stacks.find(input.StackName, caller);
      return stack && stacks.delete(stack, input.RetainResources);
    },
    UpdateTerminationProtection(input, caller) {
      const stack = stacks.get(input.StackName, caller);
      stacks.updateTerminationProtection(stack, input.EnableTerminationProtection);
      return { StackId: stack.id };
    },
    CreateChangeSet(input, caller) {
      const stack = input.ChangeSetType === 'CREATE' ? stacks.findOrCreate(input.StackName, caller) : stacks.get(input.StackName, caller);
      const id = stack.createChangeSetId(input.ChangeSetName);
      const { ChangeSetName: name, DeploymentConfig } = input;
      changeSets.push({ id, name, stack, definition: createDefinition(stack, input), creationTime: stacks.date, DeploymentConfig });
      stacks.register(stack);
      return { Id: id, StackId: stack.id };
    },
    DescribeChangeSet(input, caller) {
      const executed = stacks.listActive().find(({ changeSet }) => changeSet?.id === input.ChangeSetName);
      if (executed) return describeExecutedChangeSet(executed);
      const { id, name, stack, definition, creationTime } = getChangeSet(input, caller);
      const state = stack.isUpToDate(definition)
        ? { Status: 'FAILED', ExecutionStatus: 'UNAVAILABLE', StatusReason: "The submitted information didn't contain changes." }
        : { Status: 'CREATE_COMPLETE', ExecutionStatus: 'AVAILABLE' };
      return { ChangeSetId: id, ChangeSetName: name, StackId: stack.id, StackName: stack.name, CreationTime: creationTime, Changes: [], ...state };
    },
    ExecuteChangeSet(input, caller) {
      const { stack, definition, DeploymentConfig } = getChangeSet(input, caller);
      return deployStack(stack, definition, { ...input, DeploymentConfig });
    },
    DeleteChangeSet(input, caller) {
      const deleted = findChangeSet(input, caller);
      changeSets = changeSets.filter((changeSet) => changeSet !== deleted);
    },
  };
}

function describeExecutedChangeSet({ id, status, changeSet }: ParentStack): object {
  const Changes = changeSet!.removals.map(({ logicalId, physicalId, type, origin }) => ({
    Type: 'Resource',
    ResourceChange: {
      Action: 'Remove',
      PolicyAction: String(origin.template.Resources[logicalId].DeletionPolicy).startsWith('Retain') ? 'Retain' : 'Delete',
      LogicalResourceId: logicalId,
      PhysicalResourceId: physicalId,
      ResourceType: type,
    },
  }));
  const ExecutionStatus = status.endsWith('_IN_PROGRESS') ? 'EXECUTE_IN_PROGRESS' : 'EXECUTE_COMPLETE';
  return { ChangeSetId: changeSet!.id, StackId: id, Status: 'CREATE_COMPLETE', ExecutionStatus, Changes };
}
