import { Stack } from '@aws-sdk/client-cloudformation';
import {
  Clients, Encryption, findProvider, hasFailedDestroy, listOrphans, Orphan, OrphanDeletion, ProviderEvent, readOrphanOrganization,
  runOrphanDeletion,
} from '../../lambda/api';
import { formatSuggestion } from '../../lib/contract/suggestion';
import { createCommandClients } from '../aws/session';
import { requireStack } from '../aws/stack';
import { readDeclarations } from '../destroy/declarations';
import { deleteStack } from '../destroy/delete-stack';
import { describeOrphan, formatOrphan } from '../destroy/report';
import { CommandError, formatCommandError } from '../error-codes';
import { ExitCode } from '../exit-code';
import { DestroyOptions } from '../options';
import { Line, printJson, printLines } from '../output/terminal';

export async function runDestroy(stackName: string, options: DestroyOptions): Promise<number> {
  const { retain: retainedNames = [], unprotect: unprotectedNames = [] } = options;
  const clients = createCommandClients(options);
  const stack = await requireStack(clients, stackName);
  await assertDestroyHasFailed(clients, stack);
  const context = { clients, stackId: stack.StackId!, encryption: new Encryption(undefined) };
  const declarations = await readDeclarations(clients, stack);
  const orphans = await listOrphans(context, stack, declarations, { retainedNames, unprotectedNames });
  // A declared stack set that an earlier run has deleted stays a valid name, so that the same command line can be repeated.
  const knownNames = [...orphans.map(({ record }) => record.name), ...declarations.map(({ spec }) => spec.name)];
  assertKnownNames(stack, [...retainedNames, ...unprotectedNames], knownNames);
  const organization = await readOrphanOrganization(context, orphans);

  const stackSets = orphans.map((orphan) => describeOrphan(orphan, organization));
  const printText = (...lines: Line[]): void => (options.json ? undefined : printLines(lines));
  const printResult = (status: string, successText: string, failure?: string): number => {
    if (options.json) printJson({ stack: stack.StackName, status, stackSets, succeeded: !failure, failure });
    printText('', failure ? { text: failure, style: 'error' } : successText);
    return failure ? ExitCode.FAILED : ExitCode.OK;
  };
  const status = stack.StackStatus!;
  printText({ text: `Stack ${stack.StackName}: ${status}`, style: 'heading' }, ...stackSets.flatMap(formatOrphan));
  if (stackSets.some(({ action }) => action === 'blocked')) {
    return printResult(status, '', formatCommandError('DestroyBlocked', 'Nothing was deleted. Decide about each blocked stack set, and run this again.'));
  }
  if (!options.yes) return printResult(status, 'Nothing was deleted. Add --yes to delete these stack sets with their stacks, and then the stack.');

  const printProgress = (event: ProviderEvent): void => (event.type === 'stack-set-deleted' ? printText(`Deleted ${event.stackSet}.`) : undefined);
  const { failure } = await runOrphanDeletion(context, orphans.flatMap(toDeletions), organization, printProgress);
  if (failure) return printResult(status, '', failure);
  const { StackStatus: finalStatus, StackStatusReason: reason = 'see its events' } = await deleteStack(clients, stack);
  const stackFailure = formatCommandError('StackNotDeleted', `The stack sets are deleted, but the stack is ${finalStatus} (${reason}). `
    + 'Fix the cause, and run this again.');
  return printResult(finalStatus!, `Stack ${stack.StackName} is deleted.`, finalStatus === 'DELETE_COMPLETE' ? undefined : stackFailure);
}

async function assertDestroyHasFailed(clients: Clients, stack: Stack): Promise<void> {
  const { StackName: name, StackStatus: status } = stack;
  // A stack that was deleted by force is DELETE_COMPLETE, and can still have stack sets.
  if (status === 'DELETE_COMPLETE') return;
  if (!hasFailedDestroy(status!)) {
    throw new CommandError('DestroyNotFailed', `Stack ${name} is in ${status}, and this command only finishes a destroy that has failed. `
      + 'To delete the stack, run `cdk destroy`.');
  }
  if (stack.EnableTerminationProtection) {
    throw new CommandError('StackProtected', `Stack ${name} has termination protection. To delete it, first run `
      + `\`aws cloudformation update-termination-protection --stack-name ${name} --no-enable-termination-protection\`.`);
  }
  if (await findProvider(clients, stack.StackId!)) {
    throw new CommandError('ProviderStillExists', `Stack ${name} still has its provider, which can finish the removal. Delete the stack again.`);
  }
}

function assertKnownNames({ StackName }: Stack, names: string[], knownNames: string[]): void {
  const unknownName = names.find((name) => !knownNames.includes(name));
  if (unknownName === undefined) return;
  throw new CommandError('UnknownStackSet', `Stack ${StackName} owns no stack set ${unknownName}.${formatSuggestion(unknownName, knownNames)}`);
}

function toDeletions({ record, declaration, decision }: Orphan): OrphanDeletion[] {
  return decision.action === 'delete' ? [{ record, spec: { ...declaration!.spec, runOrder: declaration!.waveIndex } }] : [];
}
