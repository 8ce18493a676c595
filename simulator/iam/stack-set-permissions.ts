import type { Call } from '../event-log';
import { formatArn, getPartition } from '../partitions';
import { parseObjectUrl, type S3 } from '../services/s3';
import type { SimulationState } from '../simulation-state';
import { parseTemplate, StackFailure } from '../template';
import type { Permission } from './policy';
import { getObjectReadPermission } from './service-permissions';

const WITHOUT_RESOURCE_TYPE = ['CreateStackSet', 'ListStackSets', 'DescribeOrganizationsAccess'];
const INSTANCE_WRITES = ['UpdateStackSet', 'CreateStackInstances', 'UpdateStackInstances', 'DeleteStackInstances'];

/** Returns the permissions that a StackSets call requires, according to the Service Authorization Reference. */
export function getStackSetPermissions(call: Call, simulation: SimulationState, s3: S3): Permission[] {
  const { operation, input } = call;
  const action = `cloudformation:${operation}`;
  const set = input.StackSetName && simulation.findStackSet(input.StackSetName, call, input.CallAs);
  const adminLocation = {
    region: call.region,
    account: input.CallAs === 'DELEGATED_ADMIN' ? simulation.organization.managementAccount : call.account,
  };
  const setArn = formatArn('cloudformation', adminLocation, `stackset/${set ? set.id : `${input.StackSetName}:*`}`);
  const tags: Record<string, string> = Object.fromEntries((input.Tags ?? []).map(({ Key, Value }: any) => [Key, Value]));
  const requestKeys = prefixKeys('aws:RequestTag/', tags);
  const conditionKeys = {
    ...requestKeys, ...prefixKeys('aws:ResourceTag/', set?.tags ?? {}), 'aws:ResourceAccount': adminLocation.account, 'aws:RequestedRegion': call.region,
  };
  const taggingKeys = { ...conditionKeys, 'cloudformation:CreateAction': operation };

  const hasResource = input.StackSetName && !WITHOUT_RESOURCE_TYPE.includes(operation);
  const permissions: Permission[] = [{ action, resource: hasResource ? setArn : '*', conditionKeys }];
  if (input.Tags?.length > 0) permissions.push({ action: 'cloudformation:TagResource', resource: setArn, conditionKeys: taggingKeys });
  if (input.Tags && Object.keys(set?.tags ?? {}).some((key) => !(key in tags))) {
    permissions.push({ action: 'cloudformation:UntagResource', resource: setArn, conditionKeys: taggingKeys });
  }
  if (input.AdministrationRoleARN) {
    permissions.push({
      action: 'iam:PassRole',
      resource: input.AdministrationRoleARN,
      conditionKeys: { 'iam:PassedToService': 'cloudformation.amazonaws.com' },
    });
  }
  if (input.TemplateURL) permissions.push(getObjectReadPermission(parseObjectUrl(input.TemplateURL), call, s3));
  if (set && INSTANCE_WRITES.includes(operation)) {
    // In published policies, a stackset-target ARN has no region and a type ARN has no account.
    const prefix = `arn:${getPartition(call.region).name}:cloudformation`;
    const targets = [input.Accounts, input.DeploymentTargets?.Accounts, input.DeploymentTargets?.OrganizationalUnitIds].flatMap((ids) => ids ?? []);
    const resources = [
      ...targets.map((target) => `${prefix}::${adminLocation.account}:stackset-target/${set.id}/${target}`),
      ...listResourceTypes(call, simulation, s3).map((type) => `${prefix}:${call.region}::type/resource/${type.replaceAll('::', '-')}`),
    ];
    permissions.push(...resources.map((resource) => ({ action, resource, conditionKeys: requestKeys })));
  }
  return permissions;
}

function listResourceTypes(call: Call, simulation: SimulationState, s3: S3): string[] {
  const { TemplateBody, TemplateURL, StackSetName, CallAs } = call.input;
  const getCurrentTemplate = (): string =>
    (simulation.stackSetsService.DescribeStackSet({ StackSetName, CallAs }, call) as any).StackSet.TemplateBody;
  try {
    const template = parseTemplate(TemplateBody ?? (TemplateURL ? s3.readTemplate(TemplateURL, call) : getCurrentTemplate()));
    return [...new Set(Object.values(template.Resources).map(({ Type }) => Type))];
  } catch (error) {
    // The API operation reports the malformed template after authorization.
    if (error instanceof StackFailure) return [];
    throw error;
  }
}

function prefixKeys(prefix: string, tags: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(tags).map(([key, value]) => [prefix + key, value]));
}
