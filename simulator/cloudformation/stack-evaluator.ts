import type { InstanceLocation } from '../instance-location';
import { formatArn, getPartition } from '../partitions';
import { readParameter } from '../services/ssm';
import type { SimulationState } from '../simulation-state';
import {
  applyParameterDefaults, ASSUMED_VALUE, Evaluator, expandLoops, getCreationOrder, getDependencies, type ParameterValues, parseTemplate,
  resolveSsmParameters, StackFailure,
} from '../template';
import type { ParentStack, Resource, StackDefinition } from './parent-stack';

const MAX_RESOURCES = 500;
const MAX_TEMPLATE_BYTES = 1024 * 1024;

/** Parses the template `text` and runs the validation that CloudFormation runs before it starts an operation. */
export function createStackDefinition(simulation: SimulationState, stack: ParentStack, text: string, provided: ParameterValues): StackDefinition {
  if (Buffer.byteLength(text) > MAX_TEMPLATE_BYTES) throw new StackFailure(`Template may not exceed ${MAX_TEMPLATE_BYTES} bytes in size.`);
  const source = parseTemplate(text);
  // Like the cdk CLI, reuse the values that the previous deployment provided.
  const previousParameters = Object.entries(stack.definition?.providedParameters ?? {}).filter(([key]) => source.Parameters?.[key]);
  const providedParameters = { ...Object.fromEntries(previousParameters), ...provided };
  const parameters = resolveSsmParameters(
    source, applyParameterDefaults(source, providedParameters), (name) => getPlaintextParameter(simulation, name, stack),
  );
  const sourceDefinition = { text, template: source, providedParameters, parameters, graph: new Map() };
  const template = expandLoops(source, (collection) => createStackEvaluator(simulation, stack, sourceDefinition).evaluate(collection));
  const logicalIds = getCreationOrder(template);
  if (logicalIds.length > MAX_RESOURCES) {
    throw new StackFailure(`Template format error: Number of resources, ${logicalIds.length}, is greater than maximum allowed, ${MAX_RESOURCES}`);
  }
  for (const logicalId of logicalIds) {
    const { Type, DependsOn = [] } = template.Resources[logicalId];
    const unresolvedIds = [DependsOn].flat().filter((name) => !template.Resources[name]);
    if (unresolvedIds.length > 0) throw new StackFailure(`Template format error: Unresolved resource dependencies [${unresolvedIds.join(', ')}]`);
    if ((stack.resources.get(logicalId)?.type ?? Type) !== Type) {
      throw new StackFailure(
        `Update of resource type is not permitted. The new template modifies resource type of the following resources: [${logicalId}]`,
      );
    }
  }
  return { text, template, providedParameters, parameters, graph: new Map(logicalIds.map((id) => [id, getDependencies(template, id)])) };
}

/** Creates an evaluator for `definition`. `Fn::GetAtt` reads a resource from `attributeSource`, or else from `stack.resources`. */
export function createStackEvaluator(
  simulation: SimulationState, stack: ParentStack, definition: StackDefinition, attributeSource = stack.resources,
): Evaluator {
  return new Evaluator({
    ...definition,
    partition: getPartition(stack.region).name,
    account: stack.account,
    region: stack.region,
    stackName: stack.name,
    stackId: stack.id,
    ref: (logicalId) => stack.resources.get(logicalId)!.physicalId,
    getAtt: (logicalId, name) => getAttribute(attributeSource.get(logicalId) ?? stack.resources.get(logicalId)!, name, stack),
    ssmParameter: (name) => getPlaintextParameter(simulation, name, stack),
    importValue(name) {
      stack.imports.add(name);
      return simulation.getExport(name, stack);
    },
  });
}

function getAttribute(resource: Resource, name: string, location: InstanceLocation): unknown {
  const value = resource.attributes?.[name];
  if (value !== undefined) return value;
  if (resource.attributesAreComplete) {
    throw new StackFailure(`CustomResource attribute error: Vendor response doesn't contain ${name} attribute in object ${resource.logicalId}`);
  }
  return name.endsWith('Arn')
    ? formatArn(resource.type.split('::')[1].toLowerCase(), location, resource.physicalId!)
    : `${resource.physicalId}.${name}-${ASSUMED_VALUE}`;
}

function getPlaintextParameter(simulation: SimulationState, name: string, location: InstanceLocation): string | undefined {
  const parameter = readParameter(simulation, name, location);
  return parameter?.secure ? undefined : parameter?.value;
}
