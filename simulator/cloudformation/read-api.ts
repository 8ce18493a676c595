import { Clock } from '../clock';
import type { EventLog } from '../event-log';
import { getLocationKey, type InstanceLocation } from '../instance-location';
import type { Service } from '../service';
import type { SimulationState } from '../simulation-state';
import { toParameterList } from '../views';
import type { ParentStack } from './parent-stack';
import type { ParentStacks } from './parent-stacks';

/** The CloudFormation API operations that read stacks. Responses are not paginated. */
export function createStackReadApi(stacks: ParentStacks, simulation: SimulationState, eventLog: EventLog): Service {
  return {
    DescribeStacks({ StackName }, caller) {
      if (StackName) return { Stacks: [simulation.describeStack(StackName, caller) ?? describeStack(stacks.get(StackName, caller))] };
      return { Stacks: stacks.listActive().filter((stack) => getLocationKey(stack) === getLocationKey(caller)).map(describeStack) };
    },
    ListStacks({ StackStatusFilter = [] }, caller) {
      const isLocal = (stack: InstanceLocation): boolean => getLocationKey(stack) === getLocationKey(caller);
      const summaries: any[] = [
        ...stacks.listAll().filter(isLocal).map(describeStack),
        ...simulation.listStacks().filter(isLocal).map(({ stackId }) => simulation.describeStack(stackId, caller)),
      ];
      return { StackSummaries: summaries.filter(({ StackStatus }) => StackStatusFilter.length === 0 || StackStatusFilter.includes(StackStatus)) };
    },
    ListStackResources: ({ StackName }, caller) => ({ StackResourceSummaries: listResources(stacks.get(StackName, caller)) }),
    DescribeStackResources: ({ StackName, LogicalResourceId }, caller) => ({
      StackResources: listResources(stacks.get(StackName, caller))
        .filter((resource) => !LogicalResourceId || resource.LogicalResourceId === LogicalResourceId),
    }),
    GetTemplate: ({ StackName }, caller) => ({ TemplateBody: stacks.get(StackName, caller).definition?.text }),
    DescribeStackEvents({ StackName }, caller) {
      const { id } = stacks.get(StackName, caller);
      const events = eventLog.events.filter(({ stackId }) => stackId === id).map((event, index) => ({
        StackId: id,
        StackName: event.stackName,
        EventId: String(index),
        LogicalResourceId: event.logicalId,
        PhysicalResourceId: event.physicalId,
        ResourceType: event.resourceType,
        ResourceStatus: event.status,
        ResourceStatusReason: event.reason,
        Timestamp: new Date(Clock.EPOCH_MS + event.time * 1000),
      }));
      return { StackEvents: events.toReversed() };
    },
  };
}

function describeStack(stack: ParentStack): object {
  return {
    StackId: stack.id,
    StackName: stack.name,
    ParentId: stack.parent?.id,
    RootId: stack.parent?.root.id,
    ChangeSetId: stack.changeSet?.id,
    StackStatus: stack.status,
    StackStatusReason: stack.statusReason,
    DeploymentConfig: { Mode: stack.deploymentMode },
    EnableTerminationProtection: stack.terminationProtection,
    CreationTime: stack.creationTime,
    LastUpdatedTime: stack.lastUpdatedTime,
    Outputs: stack.outputs,
    Parameters: stack.definition ? toParameterList(stack.definition.template, stack.definition.parameters) : [],
  };
}

function listResources(stack: ParentStack): Record<string, unknown>[] {
  return [...stack.resources.values()].map((resource) => ({
    StackId: stack.id,
    StackName: stack.name,
    LogicalResourceId: resource.logicalId,
    PhysicalResourceId: resource.physicalId,
    ResourceType: resource.type,
    ResourceStatus: stack.getResourceStatus(resource),
  }));
}
