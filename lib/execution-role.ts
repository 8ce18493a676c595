import { PermissionModel } from './permission-model';
import { StackSetTargets } from './targets';

/** Options of `OrderedStackSets.addExecutionRole`. */
export interface ExecutionRoleOptions {
  /**
   * The stack set's name.
   *
   * @default 'stackset-execution-role'
   */
  readonly name?: string;

  /**
   * The self-managed permission model that names the execution role to create and the administration role that it trusts.
   *
   * @default - the construct's `permissionModel`
   */
  readonly permissionModel?: PermissionModel;

  /**
   * The accounts in which to create the role. A service-managed stack set cannot deploy to the management account.
   *
   * @default - the construct's `targets`
   */
  readonly targets?: StackSetTargets;

  /**
   * The wave that creates the role, at most the lowest `runOrder` of the self-managed stack sets. Those in the same wave wait for the role.
   *
   * @default 1
   */
  readonly runOrder?: number;

  /**
   * Whether the role is deployed to all accounts in the first stage.
   *
   * @default - true if a stage selects regions, because every region of an account needs the role
   */
  readonly barrier?: boolean;

  /**
   * The ARNs of the role's managed policies.
   *
   * @default - AdministratorAccess
   */
  readonly managedPolicyArns?: string[];

  /**
   * Whether the stack deploys to a delegated administrator account.
   *
   * @default false
   */
  readonly delegatedAdmin?: boolean;
}
