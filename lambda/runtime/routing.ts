import { RESOURCE_TYPES } from '../../lib/contract/resource-properties';
import { Workflow } from '../controller/job-context';
import { formatProviderError } from '../model/errors';
import { JobInput } from '../model/records/job';
import { getCleanupRevision, PHYSICAL_ID, ResourceRequest } from '../model/request';
import { parseCommonProperties } from '../model/request-schema';
import { StackPhase } from '../model/stack';
import { scanAdoptedStackSets } from '../workflows/adoption-scan';
import { deleteUnusedBuckets, publishAssets } from '../workflows/assets';
import { deployWave, passGate } from '../workflows/deploy';
import { destroyStackSets } from '../workflows/destroy';
import { detectDrift } from '../workflows/drift';
import { encryptRecords } from '../workflows/encryption';
import { readOutput } from '../workflows/outputs';
import { beginDeployment, deactivatePlan, deployPlan, rollBackPlan } from '../workflows/plan';
import { pruneAfterCreate, pruneAfterUpdate } from '../workflows/prune';
import { reconcileStack } from '../workflows/reconcile';
import { completeRollback, rollBackWave } from '../workflows/rollback';
import { checkTemplates } from '../workflows/template-check';

export const NO_OP_WORKFLOW: Workflow = { run: async () => ({}) };

const DEPLOYMENT_ENDED_WORKFLOW: Workflow = {
  run: async () => ({ failure: formatProviderError('DeploymentEnded', 'The deployment ended before this resource began. Nothing was changed.') }),
};

/**
 * Returns the workflow for `input`. The same request means different things in different phases: a Delete of the cleanup resource
 * follows both a successful update and a rollback. docs/architecture.md has the full table.
 */
export function selectWorkflow(input: JobInput, phase: StackPhase): Workflow {
  if (input.kind === 'reconcile') return reconcileStack(input.trigger, phase);
  if (input.kind === 'pruneAfterCreate') return pruneAfterCreate(input.planId, input.revision);
  if (input.kind === 'detectDrift') return detectDrift(input.planId, phase);
  if (input.kind === 'encryptRecords') return encryptRecords();
  const select = input.request.RequestType === 'Delete' ? selectDeleteWorkflow : selectCreateOrUpdateWorkflow;
  return select(input.request, phase) ?? NO_OP_WORKFLOW;
}

function selectCreateOrUpdateWorkflow(request: ResourceRequest, phase: StackPhase): Workflow | undefined {
  const isRollback = phase === 'rollback' && request.RequestType === 'Update';
  if (phase !== 'deploying' && !isRollback) return DEPLOYMENT_ENDED_WORKFLOW;
  switch (request.ResourceType) {
    case RESOURCE_TYPES.cleanup: return isRollback ? undefined : beginDeployment(request);
    case RESOURCE_TYPES.templateCheck: return isRollback ? undefined : checkTemplates(request);
    case RESOURCE_TYPES.adoptionScan: return isRollback ? undefined : scanAdoptedStackSets(request);
    case RESOURCE_TYPES.plan: return isRollback ? rollBackPlan(request) : deployPlan(request);
    case RESOURCE_TYPES.wave: return isRollback ? rollBackWave(request) : deployWave(request);
    case RESOURCE_TYPES.gate: return isRollback ? undefined : passGate(request);
    case RESOURCE_TYPES.output: return readOutput(request, isRollback);
    case RESOURCE_TYPES.assets: return isRollback ? undefined : publishAssets(request);
    default: return undefined;
  }
}

function selectDeleteWorkflow(request: ResourceRequest, phase: StackPhase): Workflow | undefined {
  const { ResourceType: type, ResourceProperties: properties } = request;
  if (type === RESOURCE_TYPES.output || type === RESOURCE_TYPES.templateCheck || type === RESOURCE_TYPES.adoptionScan) return undefined;
  // The wave resources of the first stage remove the stack sets. CloudFormation deletes them after those of all other stages.
  if (type === RESOURCE_TYPES.gate || properties.stage !== undefined) return undefined;
  if (type === RESOURCE_TYPES.assets) return deleteUnusedBuckets(request, phase);
  if (phase === 'deleting' || phase === 'createRollback') {
    return destroyStackSets(parseCommonProperties(properties), {
      minRunOrder: Number(properties.runOrder ?? 0),
      isLastResource: type === RESOURCE_TYPES.cleanup,
      isCreateRollback: phase === 'createRollback',
    });
  }
  if (type === RESOURCE_TYPES.cleanup) {
    if (phase === 'cleanup') return pruneAfterUpdate(parseCommonProperties(properties));
    if (phase === 'rollbackCleanup') return completeRollback(parseCommonProperties(properties), getCleanupRevision(request));
  }
  // In the cleanup phase, a different physical id identifies a failed Create, whose construct is still in the stack.
  const isConstructRemoved = phase === 'rollbackCleanup' || (phase === 'cleanup' && request.PhysicalResourceId === PHYSICAL_ID);
  return type === RESOURCE_TYPES.plan && isConstructRemoved ? deactivatePlan(parseCommonProperties(properties)) : undefined;
}
