import { CloudFormationClient, DescribeStacksCommand, GetTemplateCommand } from '@aws-sdk/client-cloudformation';
import { RESOURCE_TYPES } from '../../lib/contract/resource-properties';
import { OwnerStack } from '../model/stack';

/** A stack in one of these states can never be updated again, so it could not disable its protection. */
const FINAL_STATUS_PATTERN = /^(DELETE_(COMPLETE|FAILED)|ROLLBACK_(COMPLETE|FAILED))$/;

/**
 * Reads which stack sets the stack `ownerStackId` protects, from its template. A marker on the stack set would be a tag, which
 * cannot be added without updating every instance. `stackId` is the id of the calling stack.
 */
export async function readOwnerStack(client: CloudFormationClient, ownerStackId: string, stackId: string): Promise<OwnerStack> {
  const getLocation = (arn: string): string => arn.split(':stack/')[0];
  if (getLocation(ownerStackId) !== getLocation(stackId)) return { protectedNames: [], unverifiedReason: 'is in another account or region' };
  const status = await readStackStatus(client, ownerStackId);
  if (!status || FINAL_STATUS_PATTERN.test(status)) return { protectedNames: [] };

  const { TemplateBody } = await client.send(new GetTemplateCommand({ StackName: ownerStackId }));
  const resources: { Type: string; Properties: any }[] = Object.values(JSON.parse(TemplateBody!).Resources);
  const protectedNames = resources
    .filter(({ Type }) => Type === RESOURCE_TYPES.plan)
    .flatMap(({ Properties }) => Properties.stackSets)
    .filter(({ terminationProtection }) => String(terminationProtection) !== 'false')
    .map(({ name }) => name);
  // In any other state, a rollback can restore a template that protects more stack sets.
  return { protectedNames, unverifiedReason: status.endsWith('_COMPLETE') ? undefined : `is in the state ${status}` };
}

/** Returns undefined if the stack does not exist. CloudFormation lists a deleted stack for only 90 days. */
async function readStackStatus(client: CloudFormationClient, stackId: string): Promise<string | undefined> {
  try {
    return (await client.send(new DescribeStacksCommand({ StackName: stackId }))).Stacks![0].StackStatus;
  } catch (error) {
    if ((error as Error).name === 'ValidationError' && (error as Error).message.includes('does not exist')) return undefined;
    throw error;
  }
}
