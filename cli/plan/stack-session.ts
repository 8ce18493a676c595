import { Clients, describeError, isAccessDeniedError } from '../../lambda/api';
import { getPartition } from '../../simulator';
import { SynthesizedStack } from '../assembly/assembly';
import { AwsEnvironment, createCommandClients, readCallerEnvironment, withRole } from '../aws/session';
import { PlanOptions } from '../options';

export interface StackSession {
  readonly clients: Clients;
  readonly environment: AwsEnvironment;
  /** Why the lookup role of the stack is not used. */
  readonly warnings: string[];
}

/** Uses `--role-arn`, else the lookup role of `stack`. Like the CDK CLI, it falls back to the caller's credentials if that role is denied. */
export async function openStackSession(stack: SynthesizedStack, options: PlanOptions): Promise<StackSession> {
  const clients = createCommandClients({ ...options, region: stack.region ?? options.region });
  const callerEnvironment = await readCallerEnvironment(clients);
  const { lookupRole } = stack;
  if (!lookupRole || options.roleArn || options.lookupRole === false) return { clients, environment: callerEnvironment, warnings: [] };

  const { region } = callerEnvironment;
  const roleArn = lookupRole.arn.replaceAll('${AWS::Partition}', getPartition(region).name)
    .replaceAll('${AWS::AccountId}', stack.account ?? callerEnvironment.account).replaceAll('${AWS::Region}', region);
  const roleClients = withRole(clients, { ...lookupRole.assumeRoleAdditionalOptions, RoleArn: roleArn, ExternalId: lookupRole.assumeRoleExternalId });
  try {
    return { clients: roleClients, environment: await readCallerEnvironment(roleClients), warnings: [] };
  } catch (error) {
    if (!isAccessDeniedError(error)) throw error;
    const warning = `The lookup role ${roleArn} cannot be assumed (${describeError(error)}), so your own credentials were used.`;
    return { clients, environment: callerEnvironment, warnings: [warning] };
  }
}
