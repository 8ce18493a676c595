import type { Parameter } from '@aws-sdk/client-cloudformation';
import { hasUnknown } from '../../lambda/api';
import { NESTED_STACK_TYPE, SynthesizedStack } from '../assembly/assembly';
import { isVolatile, TemplateValues } from '../assembly/template-values';
import { resolveDeployedParameters } from './stack-parameters';

export interface ParentUpdate {
  readonly synthesized: SynthesizedStack;
  readonly deployedValues: TemplateValues;
  readonly nextValues: TemplateValues;
}

/**
 * Returns the nested stack `logicalId` as the update of its parent leaves it. A nested stack that the update deletes has an empty template.
 * Returns undefined if it is retained, or if its template is not in the assembly.
 */
export function planNestedStack({ synthesized, deployedValues, nextValues }: ParentUpdate, logicalId: string): SynthesizedStack | undefined {
  if (nextValues.listLogicalIds(NESTED_STACK_TYPE).includes(logicalId)) return synthesized.nestedStacks.get(logicalId);
  const isRetained = String(deployedValues.resolveValue(deployedValues.template.Resources[logicalId]?.DeletionPolicy)).startsWith('Retain');
  return isRetained ? undefined : { ...synthesized, template: { Resources: {} }, nestedStacks: new Map() };
}

/** Returns the parameters that the parent passes. A deploy-time value whose inputs are unchanged keeps its value from `deployed`. */
export function resolveNestedParameters(
  { deployedValues, nextValues }: ParentUpdate, logicalId: string, deployed: Parameter[],
): Record<string, string> {
  const [previous, next] = [deployedValues, nextValues].map((values): Record<string, string> => (
    logicalId in values.template.Resources ? values.resolveProperties(logicalId).Parameters ?? {} : {}
  ));
  const deployedParameters = resolveDeployedParameters(deployed);
  return Object.fromEntries(Object.entries(next).map(([name, value]) => (
    [name, hasUnknown(value) && value === previous[name] && !isVolatile(value) ? deployedParameters[name] ?? value : value]
  )));
}
