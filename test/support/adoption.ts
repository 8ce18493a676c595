// Fixtures for tests that adopt an existing stack set.
import type { CfnStackSetProps } from 'aws-cdk-lib';
import { PermissionModel } from '../../lib';
import type { SimulatedOrganization } from '../../simulator';
import { createNativeStack, getAccountIds } from './deployments';
import { createTemplateText, deployAndExpectSuccess } from './fixtures';

export interface UnmanagedStackSetOptions extends Pick<CfnStackSetProps, 'templateBody' | 'tags' | 'autoDeployment'> {
  readonly name?: string;
  readonly permissionModel?: PermissionModel;
  readonly parameters?: Record<string, string>;
  /** The overrides of account 1. Account 2 has none. */
  readonly overrides?: Record<string, string>;
}

function toParameterList(values: Record<string, string> = {}): { parameterKey: string; parameterValue: string }[] {
  return Object.entries(values).map(([parameterKey, parameterValue]) => ({ parameterKey, parameterValue }));
}

/** Leaves a stack set, `roles` by default, in the accounts 1 and 2 of `Prod`. No stack manages it. */
export async function createUnmanagedStackSet(org: SimulatedOrganization, options: UnmanagedStackSetOptions = {}): Promise<void> {
  const { name = 'roles', permissionModel, parameters, overrides, ...props } = options;
  const isSelfManaged = permissionModel?._selfManaged !== undefined;
  const ouTargets = { organizationalUnitIds: [org.organizationalUnitId('Prod')], accountFilterType: 'INTERSECTION' };
  await deployAndExpectSuccess(org, createNativeStack(org, name, {
    templateBody: createTemplateText({ version: 0 }),
    ...props,
    ...isSelfManaged && { permissionModel: 'SELF_MANAGED', autoDeployment: undefined },
    parameters: toParameterList(parameters),
    stackInstancesGroup: [1, 2].map((index) => ({
      regions: ['us-east-1'],
      deploymentTargets: { ...!isSelfManaged && ouTargets, accounts: getAccountIds(index) },
      parameterOverrides: index === 1 && overrides ? toParameterList(overrides) : undefined,
    })),
  }));
  await org.destroy('Native');
}
