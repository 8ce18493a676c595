import { CfnResource, RemovalPolicy } from 'aws-cdk-lib';
import { DEFAULT_EXECUTION_ROLE_NAME } from '../../contract/identifiers';
import { StackSetCallOptions, StageProperties } from '../../contract/resource-properties';
import type { RolloutOptions, StackSetOptions } from '../../options';
import type { PermissionModel } from '../../permission-model';
import type { AccountChanges, Canary } from '../../rollout';
import type { StackSet } from '../../stack-set';


/** The options of one `addStackSet` call, with the defaults of the construct applied. */
export interface StackSetDeclaration extends StackSetOptions {
  readonly construct: StackSet;
  readonly runOrder: number;
  readonly regions: string[];
  readonly permissionModel: PermissionModel;
  readonly canary: Canary;
  /** Set only for a self-managed stack set. */
  readonly administrationRoleArn?: string;
  /** The name of the role that the stack set creates. Set only by `addExecutionRole`. */
  readonly createdExecutionRoleName?: string;
}

/** The arguments of one `StackSet.output` call, and the custom resource that reads the output. */
export interface OutputDeclaration {
  readonly resource: CfnResource;
  readonly stackSet: StackSetDeclaration;
  readonly outputName: string;
  readonly account: string;
  readonly region?: string;
  readonly roleName?: string;
}

type DirectOption = 'maxDeletedStacks' | 'confirmationToken' | 'removalPolicy' | 'changeCalendars' | 'alarmRoleName';

/** Everything that was declared on one `OrderedStackSets`. */
export interface DeploymentDeclaration extends Pick<RolloutOptions, DirectOption> {
  /** Includes the implicit last stage. */
  readonly stages?: StageProperties[];
  readonly isPerAccount: boolean;
  /** The logical id of the plan resource. */
  readonly planId: string;
  readonly stackSets: StackSetDeclaration[];
  /** The stack set names of the other `OrderedStackSets` in the stack. */
  readonly siblingStackSetNames: string[];
  /** The number of `OrderedStackSets` in the stack, including this one. */
  readonly constructCount: number;
  readonly accountChanges: AccountChanges;
  /** Maps an attribute name of the plan resource to the account name or email whose account id it returns. */
  readonly accountLookups: Record<string, string>;
  readonly timeoutSeconds: number;
  readonly outputs: OutputDeclaration[];
  /** The user's `revision` prop. */
  readonly revision: string;
}

export function isValidRunOrder(runOrder: number): boolean {
  return Number.isSafeInteger(runOrder) && runOrder > 0;
}

export function isRetained({ removalPolicy }: Pick<RolloutOptions, 'removalPolicy'>): boolean {
  return removalPolicy === RemovalPolicy.RETAIN || removalPolicy === RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE;
}

export function getCallAs({ permissionModel }: StackSetDeclaration): StackSetCallOptions['callAs'] {
  return permissionModel._serviceManaged?.delegatedAdmin ? 'DELEGATED_ADMIN' : 'SELF';
}

/** Returns `undefined` for a service-managed stack set without a custom execution role. */
export function getExecutionRoleName({ permissionModel }: StackSetDeclaration): string | undefined {
  const { _selfManaged: selfManaged, _serviceManaged: serviceManaged } = permissionModel;
  return selfManaged ? selfManaged.executionRoleName ?? DEFAULT_EXECUTION_ROLE_NAME : serviceManaged?.executionRole?.roleName;
}

/** Returns the subject of an error message about the stack set `name`. */
export function formatStackSet({ name }: { readonly name: string }): string {
  return `Stack set ${JSON.stringify(name)}`;
}

export function formatOutput({ outputName, stackSet }: OutputDeclaration): string {
  return `output "${outputName}" of stack set "${stackSet.name}"`;
}
