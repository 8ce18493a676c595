import { aws_iam as iam } from 'aws-cdk-lib';
import { assertOptionKeys } from './private/model/validation/option-keys';
import { StackSetTemplate } from './template';

/** A role that replaces the default service-managed role, which cannot run transforms or nested stacks. */
export interface CustomExecutionRole {
  /** The role's name, which starts with `stacksets-exec-custom-`. */
  readonly roleName: string;

  /** The template that creates the role in each account. docs/execution-roles.md has an example and AWS's rules. */
  readonly template: StackSetTemplate;
}

/** Options of `PermissionModel.serviceManaged`. */
export interface ServiceManagedOptions {
  /**
   * Whether the stack deploys to a delegated administrator account instead of the management account.
   *
   * @default false
   */
  readonly delegatedAdmin?: boolean;

  /**
   * The role for templates with transforms or nested stacks.
   *
   * @default - the role that StackSets manages
   */
  readonly executionRole?: CustomExecutionRole;
}

/** Options of `PermissionModel.selfManaged`. */
export interface SelfManagedOptions {
  /**
   * The role that StackSets assumes in the stack's account.
   *
   * @default - the existing `AWSCloudFormationStackSetAdministrationRole`
   */
  readonly administrationRole?: iam.IRole;

  /**
   * Whether to create the administration role.
   *
   * @default false
   */
  readonly createAdministrationRole?: boolean;

  /**
   * The name of the role that the administration role assumes in each target account.
   *
   * @default 'AWSCloudFormationStackSetExecutionRole'
   */
  readonly executionRoleName?: string;
}

/** The IAM roles with which StackSets deploys to the target accounts. It cannot be changed on a deployed stack set. */
export class PermissionModel {
  /** Uses the roles that StackSets creates through Organizations. This model cannot deploy to the management account. */
  public static serviceManaged(options: ServiceManagedOptions = {}): PermissionModel {
    assertOptionKeys('PermissionModel.serviceManaged', options, { delegatedAdmin: true, executionRole: true });
    assertOptionKeys('PermissionModel.serviceManaged', options.executionRole, { roleName: true, template: true });
    return new PermissionModel(options, undefined);
  }

  /** Uses an administration role and execution roles that you manage. */
  public static selfManaged(options: SelfManagedOptions = {}): PermissionModel {
    assertOptionKeys('PermissionModel.selfManaged', options, { administrationRole: true, createAdministrationRole: true, executionRoleName: true });
    return new PermissionModel(undefined, options);
  }

  /** @internal */
  public readonly _serviceManaged?: ServiceManagedOptions;
  /** @internal */
  public readonly _selfManaged?: SelfManagedOptions;

  private constructor(serviceManaged: ServiceManagedOptions | undefined, selfManaged: SelfManagedOptions | undefined) {
    this._serviceManaged = serviceManaged;
    this._selfManaged = selfManaged;
  }
}
