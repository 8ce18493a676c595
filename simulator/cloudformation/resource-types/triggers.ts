import { formatArn } from '../../partitions';
import type { EventRules } from '../../services/event-rules';
import type { StateMachines } from '../../step-functions/state-machines';
import { getPhysicalName, type ResourceTypes } from '../resource-type';

/** The resource types that invoke functions: state machines, event rules and their permissions. */
export function createTriggerTypes(stateMachines: StateMachines, rules: EventRules): ResourceTypes {
  return {
    'AWS::StepFunctions::StateMachine': {
      put({ stack, logicalId, properties, previous }) {
        const Name = properties.StateMachineName ?? previous?.attributes?.Name ?? stack.generatePhysicalName(logicalId);
        const Arn = formatArn('states', stack, `stateMachine:${Name}`);
        const text: string = properties.DefinitionString ?? JSON.stringify(properties.Definition ?? {});
        const substituted = text.replace(/\$\{(\w+)\}/g, (variable, name) => properties.DefinitionSubstitutions?.[name] ?? variable);
        stateMachines.put(Arn, JSON.parse(substituted), properties.RoleArn);
        return { physicalId: Arn, attributes: { Arn, Name } };
      },
      delete: ({ physicalId }) => stateMachines.remove(physicalId),
    },
    'AWS::Events::Rule': {
      put(change) {
        const { account, region } = change.stack;
        const name = getPhysicalName(change, 'Name');
        const Arn = formatArn('events', change.stack, `rule/${name}`);
        rules.put(Arn, { ...change.properties, account, region });
        return { physicalId: name, attributes: { Arn } };
      },
      delete: ({ attributes }) => rules.remove(attributes!.Arn as string),
    },
    'AWS::Lambda::Permission': {
      put({ stack, logicalId, properties: { FunctionName, SourceArn } }) {
        const physicalId = stack.generatePhysicalName(logicalId);
        rules.permissions.set(physicalId, { FunctionName, SourceArn });
        return { physicalId };
      },
      delete: ({ physicalId }) => rules.permissions.delete(physicalId),
    },
  };
}
