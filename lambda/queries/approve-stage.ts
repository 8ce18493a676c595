import { readDeploymentStartTime, readStackPhase } from '../aws/parent-stack';
import { ProviderContext } from '../controller/job-context';
import { TerminalError } from '../model/errors';
import { awaitAllOrThrow } from '../model/promises';
import { ActivePlan, isActivePlan } from '../model/records/plan';
import { getDeploymentKey } from '../model/records/rollout';
import { listStages } from '../planner/stages';
import { getStageApprovalId } from '../store/schema/record-kinds';

export interface StageApprovalResult {
  /** The logical id of the plan resource of the approved construct. */
  readonly construct: string;
  /** False if the rollout has not reached the stage yet. */
  readonly isWaiting: boolean;
}

/** Approves the stage `stageName` for the running deployment, in each construct that has yet to start a stage of that name. */
export async function approveStage(
  { store, clients, stackId }: ProviderContext, stageName: string, approver: string,
): Promise<StageApprovalResult[]> {
  const [plans, rollouts, phase, startTime] = await awaitAllOrThrow([
    store.listRecords('plan'),
    store.listRecords('rollout'),
    readStackPhase(clients.cloudFormation, stackId),
    readDeploymentStartTime(clients.cloudFormation, stackId),
  ]);
  const listApprovalStages = ({ current: { spec } }: ActivePlan): string[] => (
    listStages(spec).filter(({ approvalTimeoutSeconds }) => approvalTimeoutSeconds !== undefined).map(({ name }) => name)
  );
  const activePlans = plans.filter(isActivePlan);
  const names = [...new Set(activePlans.flatMap(listApprovalStages))];
  if (!names.includes(stageName)) {
    const remediation = names.length > 0 ? `These do: ${names.join(', ')}.` : 'Set requireApproval on a stage.';
    throw new TerminalError('StageNotApprovable', `No stage named ${JSON.stringify(stageName)} requires an approval. ${remediation}`);
  }

  const candidates = activePlans.filter((plan) => phase === 'deploying' && listApprovalStages(plan).includes(stageName)).flatMap((plan) => {
    const rollout = rollouts.find(({ planId, deploymentKey }) => planId === plan.id && deploymentKey === getDeploymentKey(plan, startTime));
    const progress = rollout?.stages.find(({ name }) => name === stageName);
    return rollout && !rollout.failure && progress!.startedAt === undefined ? { rollout, isWaiting: progress!.wait?.gate === 'approval' } : [];
  });
  if (candidates.length === 0) {
    throw new TerminalError('StageNotApprovable', `No running deployment has yet to start stage ${stageName}. `
      + 'An approval holds for one deployment, so give it after that has begun its rollout.');
  }
  await awaitAllOrThrow(candidates.map(({ rollout: { id, planId } }) => (
    store.putRecord('stageApproval', getStageApprovalId(planId, stageName), { rolloutId: id, approver, approvedAt: Date.now() })
  )));
  return candidates.map(({ rollout, isWaiting }) => ({ construct: rollout.planId, isWaiting }));
}
