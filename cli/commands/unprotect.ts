import { isStackInProgress, overrideProtection, readSnapshot } from '../../lambda/api';
import { formatSuggestion } from '../../lib/contract/suggestion';
import { createCommandClients } from '../aws/session';
import { requireProvider, requireStack } from '../aws/stack';
import { CommandError } from '../error-codes';
import { ExitCode } from '../exit-code';
import { AwsOptions } from '../options';
import { printJson, printLines } from '../output/terminal';

export async function runUnprotect(stackName: string, stackSetNames: string[], options: AwsOptions): Promise<number> {
  const clients = createCommandClients(options);
  const stack = await requireStack(clients, stackName);
  // A running deployment would restore the protection at once.
  if (isStackInProgress(stack.StackStatus!)) {
    throw new CommandError('StackInProgress', `Stack ${stackName} is in ${stack.StackStatus}. Wait until that has ended.`);
  }
  const provider = await requireProvider(clients, stack);
  const snapshot = await readSnapshot(provider);
  const managedNames = snapshot.stackSets.map(({ name }) => name);
  const unknownName = stackSetNames.find((name) => !managedNames.includes(name));
  if (unknownName) {
    const suggestion = formatSuggestion(unknownName, managedNames) || ` It manages: ${managedNames.join(', ') || 'none'}.`;
    throw new CommandError('UnknownStackSet', `Stack ${stackName} manages no stack set ${unknownName}.${suggestion}`);
  }

  const unprotected = await overrideProtection(provider, snapshot, stackSetNames);
  const formatResult = (name: string): string => (
    unprotected.includes(name) ? `${name} can now be deleted. The next deployment of it restores its protection.` : `${name} is not protected.`
  );
  if (options.json) printJson({ stack: stackName, unprotected });
  else printLines(stackSetNames.map(formatResult));
  return ExitCode.OK;
}
