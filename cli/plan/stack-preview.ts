import { GetTemplateCommand, paginateListStackResources, Stack } from '@aws-sdk/client-cloudformation';
import {
  Clients, EMPTY_SNAPSHOT, Encryption, findProvider, isStackInProgress, previewDeployment, readSnapshot,
} from '../../lambda/api';
import { isNoEcho, parseTemplate } from '../../simulator';
import { NESTED_STACK_TYPE, SynthesizedStack } from '../assembly/assembly';
import { declaresOrderedStackSets, hasOrderedStackSets } from '../assembly/stack-sets';
import { TemplateValues } from '../assembly/template-values';
import { AwsEnvironment } from '../aws/session';
import { findStack } from '../aws/stack';
import { formatCommandError } from '../error-codes';
import { ComparedPreview, compareStackSets } from './changes/compare-stack-sets';
import { planNestedStack, resolveNestedParameters } from './nested-stacks';
import { resolveDeployedParameters, resolveNextParameters } from './stack-parameters';
import { EvaluatedTemplateUpdate } from './template-update';

/** The cdk CLI treats a stack in one of these statuses as absent: it deletes the stack if necessary, and creates it. */
const RECREATED_STATUSES = ['ROLLBACK_COMPLETE', 'ROLLBACK_FAILED', 'REVIEW_IN_PROGRESS', 'DELETE_COMPLETE'];
const NOT_UPDATABLE_STATUSES = ['UPDATE_ROLLBACK_FAILED', 'DELETE_FAILED', 'IMPORT_ROLLBACK_FAILED'];

export interface StackPreview extends ComparedPreview, AwsEnvironment {
  /** For a nested stack that does not exist yet, the name of its parent and its logical id. */
  readonly stack: string;
  /** Whether the stack exists. */
  readonly deployed: boolean;
}

interface StackUpdate {
  readonly synthesized: SynthesizedStack;
  readonly foundStack?: Stack;
  readonly givenParameters: Record<string, string>;
  /** The known values of the NoEcho parameters of its parent stacks. */
  readonly inheritedNoEchoValues: string[];
}

/** Returns a preview for `synthesized` and for each of its nested stacks, if it has or gets stack sets. Makes only read calls. */
export async function previewStacks(
  clients: Clients, synthesized: SynthesizedStack, environment: AwsEnvironment, givenParameters: Record<string, string> = {},
): Promise<StackPreview[]> {
  const foundStack = await findStack(clients, synthesized.name);
  return previewUpdate(clients, environment, { synthesized, foundStack, givenParameters, inheritedNoEchoValues: [] });
}

async function previewUpdate(clients: Clients, environment: AwsEnvironment, stackUpdate: StackUpdate): Promise<StackPreview[]> {
  const { synthesized, synthesized: { template }, foundStack, givenParameters, inheritedNoEchoValues } = stackUpdate;
  const stack = foundStack && !RECREATED_STATUSES.includes(foundStack.StackStatus!) ? foundStack : undefined;
  const name = stack?.StackName ?? synthesized.name;
  const [provider, nestedStackIds] = await Promise.all([stack && findProvider(clients, stack.StackId!), listNestedStackIds(clients, stack)]);
  const isRelevant = provider !== undefined || hasOrderedStackSets(synthesized);
  if (!isRelevant && nestedStackIds.size === 0) return [];
  const header = { stack: name, ...environment, deployed: stack !== undefined };

  const { StackId: stackId, StackStatus: status = '', Parameters: deployedParameters = [] } = stack ?? {};
  // A nested stack gets only the parameters that its parent passes.
  const { values, errors } = await resolveNextParameters(clients, template, stack?.ParentId ? [] : deployedParameters, givenParameters);
  if (!stack?.ParentId && (isStackInProgress(status) || NOT_UPDATABLE_STATUSES.includes(status))) {
    errors.push(formatCommandError('StackNotUpdatable', `The stack is in ${status}, where CloudFormation accepts no update.`));
  }
  if (errors.length > 0 && isRelevant) {
    return [{ ...header, errors, warnings: [], confirmationTokens: [], waves: [], rollouts: [], pendingDeletions: [], pendingRemovals: [] }];
  }

  const [deployedTemplate, snapshot] = await Promise.all([
    stack && clients.cloudFormation.send(new GetTemplateCommand({ StackName: stackId, TemplateStage: 'Original' })),
    provider ? readSnapshot(provider) : EMPTY_SNAPSHOT,
  ]);
  const identity = { ...environment, stackName: name, stackId };
  const deployedValues = new TemplateValues(
    deployedTemplate ? parseTemplate(deployedTemplate.TemplateBody!) : { Resources: {} }, identity, resolveDeployedParameters(deployedParameters),
  );
  const nextValues = new TemplateValues(template, identity, values);
  const noEchoValues = [
    ...inheritedNoEchoValues, ...Object.entries(values).flatMap(([key, value]) => (value && isNoEcho(template.Parameters![key]) ? value : [])),
  ];

  const previews: StackPreview[] = [];
  if (provider || declaresOrderedStackSets(template)) {
    const update = new EvaluatedTemplateUpdate(deployedValues, nextValues, snapshot, status.endsWith('_FAILED'));
    const preview = await previewDeployment(provider ?? { clients, stackId: stackId ?? name, encryption: new Encryption() }, snapshot, update);
    previews.push({ ...header, ...await compareStackSets(preview, { clients, synthesized, noEchoValues }) });
  }
  const parent = { synthesized, deployedValues, nextValues };
  for (const logicalId of new Set([...synthesized.nestedStacks.keys(), ...nestedStackIds.keys()])) {
    const nested = planNestedStack(parent, logicalId);
    if (!nested) continue;
    const nestedStack = nestedStackIds.has(logicalId) ? await findStack(clients, nestedStackIds.get(logicalId)!) : undefined;
    previews.push(...await previewUpdate(clients, environment, {
      synthesized: nested,
      foundStack: nestedStack,
      givenParameters: resolveNestedParameters(parent, logicalId, nestedStack?.Parameters ?? []),
      inheritedNoEchoValues: noEchoValues,
    }));
  }
  return previews;
}

/** Returns the ids of the stacks that are nested directly in `stack`, by logical id. */
async function listNestedStackIds({ cloudFormation }: Clients, stack: Stack | undefined): Promise<Map<string, string>> {
  const pages = stack ? await Array.fromAsync(paginateListStackResources({ client: cloudFormation }, { StackName: stack.StackId })) : [];
  return new Map(pages.flatMap((page) => page.StackResourceSummaries ?? [])
    .filter(({ ResourceType, PhysicalResourceId }) => ResourceType === NESTED_STACK_TYPE && PhysicalResourceId)
    .map(({ LogicalResourceId, PhysicalResourceId }) => [LogicalResourceId!, PhysicalResourceId!]));
}
