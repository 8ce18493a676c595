import { GetTemplateCommand, Stack } from '@aws-sdk/client-cloudformation';
import { Clients, hasUnknown, parseArn, parsePlanProperties, StackSetDeclaration } from '../../lambda/api';
import { RESOURCE_TYPES } from '../../lib/contract/resource-properties';
import { getCreationOrder, parseTemplate } from '../../simulator';
import { TemplateValues } from '../assembly/template-values';
import { CommandError } from '../error-codes';
import { resolveDeployedParameters } from '../plan/stack-parameters';

/** Returns the stack sets in the template of `stack`, which CloudFormation keeps after it has deleted the resources. */
export async function readDeclarations({ cloudFormation }: Clients, stack: Stack): Promise<StackSetDeclaration[]> {
  const { TemplateBody } = await cloudFormation.send(new GetTemplateCommand({ StackName: stack.StackId, TemplateStage: 'Original' }));
  const template = parseTemplate(TemplateBody!);
  const { accountId: account, region } = parseArn(stack.StackId!);
  const identity = { account, region, stackName: stack.StackName!, stackId: stack.StackId };
  const values = new TemplateValues(template, identity, resolveDeployedParameters(stack.Parameters ?? []));
  const planIds = values.listLogicalIds(RESOURCE_TYPES.plan);
  if (planIds.length === 0) {
    throw new CommandError('NoStackSets', `Stack ${stack.StackName} contains no ordered stack sets. Give the stack that contains the construct.`);
  }

  const waveIds = new Set(values.listLogicalIds(RESOURCE_TYPES.wave));
  const waves = getCreationOrder(template).filter((logicalId) => waveIds.has(logicalId)).map((logicalId) => values.resolveProperties(logicalId));
  const declarations = planIds.flatMap((planId) => {
    const properties = values.resolveProperties(planId);
    return parsePlanProperties(properties).stackSets.map((spec, index) => ({
      // Preferences and regions only pace the deletion, so deploy-time values in them fall back to the defaults.
      spec: { ...spec, preferences: hasUnknown(spec.preferences) ? {} : spec.preferences, regions: hasUnknown(spec.regions) ? [] : spec.regions },
      // `spec` has false for a deploy-time value.
      settings: {
        retain: parseLiteralFlag(properties.stackSets[index].retain),
        terminationProtection: parseLiteralFlag(properties.stackSets[index].terminationProtection),
      },
      waveIndex: waves.findIndex((wave) => wave.planId === planId && Number(wave.runOrder) === spec.runOrder),
    }));
  });
  // Without its order, a stack set counts as undeclared.
  return declarations.filter(({ spec, waveIndex }) => waveIndex >= 0 && !hasUnknown(spec.dependsOn)
    && declarations.filter((other) => other.spec.name === spec.name).length === 1);
}

function parseLiteralFlag(value: unknown): boolean | undefined {
  return value === 'true' ? true : value === 'false' ? false : undefined;
}
