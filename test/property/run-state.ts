import type { Unknowns } from '../../simulator';
import type { Configuration } from './configuration';
import type { DeletionCauses } from './deletion-causes';
import type { DeployedStacks, Membership } from './model';
import { UNSTAGED } from './stages';

export type Stage = 'idle' | 'preparing' | 'waves' | 'cleanup' | 'rollback' | 'destroy';

/** What the scenario has done so far. The runner updates it, and the invariants read it. */
export class RunState {
  stage: Stage = 'idle';
  /** The configuration of the last successful deployment. */
  deployedConfiguration?: Configuration;
  /** The configuration of the running deployment. */
  attemptedConfiguration?: Configuration;
  /** The rollout options of the running or last deployment. */
  rollout = UNSTAGED;
  /** Whether a staged deployment has failed. The instances of its later stages then stay OUTDATED. */
  hasFailedStagedDeployment = false;
  /** Every membership that the provider may have read, oldest first. */
  memberships: Membership[];
  /** The stacks at the start of the run. */
  stacksBeforeRun: DeployedStacks = new Map();
  /** The stacks that a rollback must not delete. */
  stableStacks: DeployedStacks = new Map();
  /** Whether the existing instances are exactly those of `deployedConfiguration`. */
  isConverged = true;

  /** The accounts in which an injected failure has failed a create or an update during this deployment. */
  failedAccounts = new Set<string>();
  /** The stack sets on which an external operation has run. */
  externallyModifiedSets = new Set<string>();
  readonly externalOperationIds: string[] = [];
  /** The retained and adopted stack sets, which may still exist after they leave the configuration. */
  readonly retainableSets = new Set<string>();
  /** The name of an existing stack set that the configuration does not adopt. The provider must never modify it. */
  unmanagedSetName?: string;
  /** The stack set whose original template AWS returns with `?`, so that no rollback restores it. */
  lossyTemplateSetName?: string;
  /** The value of the NoEcho parameter `Unstated` in each stack that existed before the adoption. */
  unstatedValuesByStackId = new Map<string, unknown>();

  /** Whether the templates have a NoEcho parameter. */
  hasNoEchoParameter = true;
  /** The accounts that have had a retained stack which AWS may be unable to import. The provider may hold them back. */
  readonly blockedAccounts = new Set<string>();
  /** The ids of the retained stacks at the start of the run. */
  retainedStackIds: string[] = [];

  /** Whether an injected failure makes deletes fail permanently. */
  deletesFail = false;
  /** Whether an injected failure also fails the attempts of a rollback. */
  restoresFail = false;
  /** Whether the deployment has a short `timeout`. */
  mayTimeOut = false;
  /** Whether the scenario has given the deployment a reason to fail. */
  mayFail = false;
  /** Whether this is the first deployment, and it adopts a stack set. */
  isInitialAdoption = false;

  constructor(readonly selfManagedSets: string[], readonly unknowns: Unknowns, membership: Membership, readonly deletions: DeletionCauses) {
    this.memberships = [membership];
  }

  get currentMembership(): Membership {
    return this.memberships.at(-1)!;
  }
}
