import { DescribeStacksCommand, Stack } from '@aws-sdk/client-cloudformation';
import {
  Clients, findProvider, getDeletedProviderRemediation, getStatus, hasErrorName, hasFailedDestroy, ProviderContext, StackStatus,
} from '../../lambda/api';
import { CommandError } from '../error-codes';

/** The server's time when each stack was described. The provider's timestamps are compared with it, because the local clock can differ. */
const responseTimes = new WeakMap<Stack, number | undefined>();

/** Returns undefined if the stack does not exist. */
export async function findStack({ cloudFormation }: Clients, nameOrId: string): Promise<Stack | undefined> {
  const command = new DescribeStacksCommand({ StackName: nameOrId });
  let responseTime: number | undefined;
  command.middlewareStack.add((next) => async (args) => {
    const result = await next(args);
    responseTime = Date.parse((result.response as { headers: Record<string, string> }).headers.date) || undefined;
    return result;
  }, { step: 'deserialize' });
  try {
    const [stack] = (await cloudFormation.send(command)).Stacks!;
    responseTimes.set(stack, responseTime);
    return stack;
  } catch (error) {
    if (hasErrorName(error, 'ValidationError') && (error as Error).message.includes('does not exist')) return undefined;
    throw error;
  }
}

export async function requireStack(clients: Clients, nameOrId: string): Promise<Stack> {
  const stack = await findStack(clients, nameOrId);
  if (stack) return stack;
  const region = await clients.cloudFormation.config.region();
  throw new CommandError('StackNotFound', `Stack ${nameOrId} does not exist in ${region}. Check the name, --region and --profile.`);
}

export async function requireProvider(clients: Clients, stack: Stack): Promise<ProviderContext> {
  return await findProvider(clients, stack.StackId!) ?? throwMissingProvider(stack);
}

export async function readStackStatus(clients: Clients, nameOrId: string): Promise<StackStatus> {
  const stack = await requireStack(clients, nameOrId);
  return await getStatus(clients, stack, responseTimes.get(stack)) ?? throwMissingProvider(stack);
}

function throwMissingProvider({ StackName, StackStatus: status }: Stack): never {
  if (hasFailedDestroy(status!)) throw new CommandError('ProviderDeleted', `Stack ${StackName} is in ${status}. ${getDeletedProviderRemediation(StackName!)}`);
  throw new CommandError('NoStackSets', `Stack ${StackName} (${status}) contains no ordered stack sets. Give the stack that contains the construct.`);
}
