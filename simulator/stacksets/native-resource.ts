import { isDeepStrictEqual } from 'node:util';
import { Clock } from '../clock';
import { ServiceError } from '../service';
import { NativeClient, StackSetsCaller } from './native-client';
import { getGroupsWithChangedOverrides, InstanceGroup, subtractGroups } from './native-groups';

type Properties = Record<string, any>;

/** The handlers of `AWS::CloudFormation::StackSet`. */
export interface NativeStackSet {
  /** Calls `onCreated` with the physical id as soon as the stack set exists. */
  create(call: StackSetsCaller, properties: Properties, onCreated?: (id: string) => void): Promise<string>;
  update(call: StackSetsCaller, id: string, properties: Properties, oldProperties: Properties): Promise<void>;
  delete(call: StackSetsCaller, id: string, properties: Properties): Promise<void>;
}

/** Models the behaviour of the resource provider in the aws-cloudformation-resource-providers-cloudformation repository. */
export function createNativeStackSet(clock: Clock): NativeStackSet {
  const createClient = (call: StackSetsCaller, StackSetName: string, { CallAs }: Properties): NativeClient =>
    new NativeClient(clock, call, { StackSetName, CallAs });
  return {
    async create(call, properties, onCreated) {
      const groups = subtractGroups(getGroups(properties), []);
      const { StackSetId } = await createClient(call, properties.StackSetName, properties).send('CreateStackSet', {
        ...getDefinition(properties),
        PermissionModel: properties.PermissionModel,
        ManagedExecution: getManagedExecution(properties),
      });
      onCreated?.(StackSetId);
      await runOperations(createClient(call, StackSetId, properties), 'CreateStackInstances', groups, properties);
      return StackSetId;
    },

    async update(call, id, properties, oldProperties) {
      const client = createClient(call, id, properties);
      const [groups, oldGroups] = [getGroups(properties), getGroups(oldProperties)];
      const OperationPreferences = getPreferences(properties);
      if (!isDeepStrictEqual(getManagedExecution(properties), getManagedExecution(oldProperties))) {
        const { AdministrationRoleARN, ExecutionRoleName, Capabilities, Parameters } = getDefinition(oldProperties);
        await client.runOperation('UpdateStackSet', {
          ...{ AdministrationRoleARN, ExecutionRoleName, Capabilities, Parameters, OperationPreferences },
          UsePreviousTemplate: true,
          ManagedExecution: getManagedExecution(properties),
        });
      }
      await deleteInstances(client, subtractGroups(oldGroups, groups), properties);
      // The resource provider cannot detect whether the object at TemplateURL has changed, so it always updates.
      if (properties.TemplateURL || !isDeepStrictEqual(getDefinition(properties), getDefinition(oldProperties))) {
        await client.runOperation('UpdateStackSet', { ...getDefinition(properties), OperationPreferences });
      }
      await runOperations(client, 'CreateStackInstances', subtractGroups(groups, oldGroups), properties);
      const overridden = getGroupsWithChangedOverrides(groups, oldGroups)
        .map((group) => ({ ...group, ParameterOverrides: group.ParameterOverrides ?? [] }));
      await runOperations(client, 'UpdateStackInstances', overridden, properties);
    },

    async delete(call, id, properties) {
      const client = createClient(call, id, properties);
      await ignoreNotFound('StackSetNotFoundException', async () => {
        await deleteInstances(client, subtractGroups(getGroups(properties), []), properties);
        await client.send('DeleteStackSet');
      });
    },
  };
}

async function runOperations(client: NativeClient, operation: string, inputs: object[], properties: Properties): Promise<void> {
  for (const input of inputs) await client.runOperation(operation, { ...input, OperationPreferences: getPreferences(properties) });
}

async function deleteInstances(client: NativeClient, groups: InstanceGroup[], properties: Properties): Promise<void> {
  for (const { DeploymentTargets, Regions } of groups) {
    const input = { DeploymentTargets, Regions, RetainStacks: false, OperationPreferences: getPreferences(properties) };
    await ignoreNotFound('StackInstanceNotFoundException', () => client.runOperation('DeleteStackInstances', input));
  }
}

/** Ignores the error `code` and unknown OUs, because a rollback also deletes from OUs that the failed update never deployed to. */
async function ignoreNotFound(code: string, action: () => Promise<void>): Promise<void> {
  try {
    await action();
  } catch (error) {
    if (!(error instanceof ServiceError && (error.code === code || error.message.endsWith('not found in StackSet')))) throw error;
  }
}

function getGroups(properties: Properties): InstanceGroup[] {
  return properties.StackInstancesGroup ?? [];
}

function getDefinition(properties: Properties): Properties {
  const { Description, TemplateBody, TemplateURL, Parameters, Capabilities, Tags = [], AdministrationRoleARN, ExecutionRoleName } = properties;
  const AutoDeployment = parseScalars(properties.AutoDeployment);
  return { Description, TemplateBody, TemplateURL, Parameters, Capabilities, Tags, AdministrationRoleARN, ExecutionRoleName, AutoDeployment };
}

function getManagedExecution(properties: Properties): Properties {
  return { Active: false, ...parseScalars(properties.ManagedExecution) };
}

function getPreferences(properties: Properties): Properties | undefined {
  return parseScalars(properties.OperationPreferences);
}

/** Converts numeric and boolean strings, which come from stack parameters and YAML templates, to the types that the API takes. */
function parseScalars(settings: Properties | undefined): Properties | undefined {
  return settings && Object.fromEntries(Object.entries(settings).map(([key, value]) => [
    key, typeof value === 'string' && /^(\d+|true|false)$/.test(value) ? JSON.parse(value) : value,
  ]));
}
