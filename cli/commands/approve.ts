import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { approveDeletions, approveStage, isStackStable, waitForJob } from '../../lambda/api';
import { createCommandClients } from '../aws/session';
import { requireProvider, requireStack } from '../aws/stack';
import { CommandError } from '../error-codes';
import { ExitCode } from '../exit-code';
import { ApproveOptions, AwsOptions } from '../options';
import { printJson, printLines } from '../output/terminal';
import { formatPendingDeletion } from '../status/format-removals';

export async function runApprove(stackName: string, options: ApproveOptions): Promise<number> {
  if (options.stage !== undefined) return runStageApproval(stackName, options.stage, options);
  if (options.deletions) return runDeletionApproval(stackName, options);
  throw new CommandError('InvalidArgument', 'Specify what to approve: --stage NAME or --deletions.');
}

async function runStageApproval(stackName: string, stage: string, options: AwsOptions): Promise<number> {
  const clients = createCommandClients(options);
  const provider = await requireProvider(clients, await requireStack(clients, stackName));
  const { Arn: approver } = await new STSClient(clients.options).send(new GetCallerIdentityCommand());
  const approvals = await approveStage(provider, stage, approver!);
  const consequence = approvals.some(({ isWaiting }) => isWaiting) ? 'The rollout continues' : 'The rollout has not reached it yet, and will not wait';
  if (options.json) printJson({ stack: stackName, stage, approver, approvals });
  else printLines([{ text: `Stage ${stage} is approved by ${approver}. ${consequence}.`, style: 'success' }]);
  return ExitCode.OK;
}

async function runDeletionApproval(stackName: string, options: AwsOptions): Promise<number> {
  const clients = createCommandClients(options);
  const stack = await requireStack(clients, stackName);
  if (!isStackStable(stack.StackStatus!)) {
    throw new CommandError('StackInProgress', `Stack ${stackName} is in ${stack.StackStatus}. Finish or roll back its deployment, and approve then.`);
  }
  const provider = await requireProvider(clients, stack);
  const { approvedDeletions, jobId } = await approveDeletions(provider);
  if (!options.json) {
    printLines(jobId
      ? [{ text: 'Approved for deletion', style: 'heading' }, ...approvedDeletions.flatMap(formatPendingDeletion), 'The job continues if you stop this command.']
      : [`Stack ${stackName} has no pending deletions.`]);
  }

  const { failure } = jobId ? await waitForJob(provider, jobId) : {};
  if (options.json) printJson({ stack: stackName, approvedDeletions, job: jobId, succeeded: !failure, failure });
  else if (jobId) printLines([failure ? { text: failure, style: 'error' } : { text: 'Done.', style: 'success' }]);
  return failure ? ExitCode.FAILED : ExitCode.OK;
}
