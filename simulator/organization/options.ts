import type { InstanceLocation } from '../instance-location';
import { Attempt } from '../random';
import { AssumptionListener } from '../template';
import { Unknowns } from '../unknowns';

export interface AccountOptions {
  readonly id: string;
  readonly name: string;
  /** A path such as `Workloads/Prod`. Default: `Root`. */
  readonly organizationalUnit?: string;
  readonly email?: string;
}

export interface SimulationOptions {
  /** The accounts of the organization. The first is the management account. */
  readonly accounts: readonly AccountOptions[];
  /** Paths of additional OUs that contain no account. */
  readonly organizationalUnits?: readonly string[];
  readonly seed?: number;
  readonly partition?: string;
  readonly unknowns?: Partial<Unknowns>;
  /** Ids of the accounts that may call as DELEGATED_ADMIN. */
  readonly delegatedAdministrators?: readonly string[];
  /** Names of roles that exist in every account, in addition to the two default self-managed roles. */
  readonly executionRoles?: readonly string[];
  readonly instanceSeconds?: (attempt: Attempt) => number;
  /** Returns a reason to fail `attempt` with, or undefined to let it proceed. */
  readonly instanceFailure?: (attempt: Attempt) => string | undefined;
  /** Returns a reason to fail the provisioning of a custom execution role in `account`. StackSets then skips that account's instances. */
  readonly roleProvisioningFailure?: (account: string) => string | undefined;
  /** Supplies SSM parameters and exports that nothing in the simulation has created. */
  readonly assumeExternalValues?: (kind: 'ssm' | 'export', name: string) => string | undefined;
  /** Returns true if the id `account` replaces an unknown real one. `Fn::FindInMap` yields an assumed value for such a key. */
  readonly isAssumedAccount?: (account: string) => boolean;
  /** Called each time that the evaluation of an instance's template assumes something that the simulator does not model. */
  readonly onAssumption?: AssumptionListener;
  /** Returns a reason to fail the instance that creates or updates this resource, or undefined. */
  readonly checkResource?: (type: string, properties: Record<string, any>, location: InstanceLocation) => string | undefined;
  /** Returns the template at `url`. Throws a ServiceError if `caller` cannot read it. */
  readonly readTemplateUrl: (url: string, caller: InstanceLocation) => string;
}
