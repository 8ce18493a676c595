import { CloudFormationClient, DescribeStacksCommand } from '@aws-sdk/client-cloudformation';
import { parseArn } from '../model/stack';
import { assumeRole } from './assume-role';
import { ClientOptions } from './clients';

/** Returns the outputs of the stack `stackId` in another account. A session policy limits the role `roleName` to reading that stack. */
export async function readStackOutputs(options: ClientOptions, roleName: string, stackId: string): Promise<Record<string, string>> {
  const { partition, region, accountId } = parseArn(stackId);
  const credentials = await assumeRole(options, { partition, accountId, roleName }, { Action: 'cloudformation:DescribeStacks', Resource: stackId });
  const { Stacks } = await new CloudFormationClient({ ...options, region, credentials }).send(new DescribeStacksCommand({ StackName: stackId }));
  return Object.fromEntries((Stacks![0].Outputs ?? []).map((output) => [output.OutputKey, output.OutputValue]));
}
